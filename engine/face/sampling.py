"""A take's values on the frames of any rate, with no lip closure lost between two of them."""

from fractions import Fraction

import numpy as np

from ..timing import frame_times
from .channels import CHANNELS, MOUTH, SHAPES, VISEMES, columns
from .reference import gap_terms
from .take import Animation, between

CLOSURE = 2.5
"""Millimetres. A dip of the gap to this or less is a closure."""
SEALED = 1.0
"""Millimetres. A frame with this gap or less already shows one."""
LONGEST_SHIFT = 1 / 24
"""Seconds: half a frame at 12 fps. At lower rates nearly every frame would find a closure within reach."""

SPEECH = columns((*MOUTH, *VISEMES))


def sample(take: Animation, frames: range, rate: Fraction) -> np.ndarray:
    """Frames by `CHANNELS`. Where a closure falls between frames, the nearer one shows the mouth at its tightest.

    Each frame depends on its own number alone, so it is the same in any range.
    """
    if not frames:
        return np.empty((0, len(CHANNELS)), np.float32)
    times, step, own_rate = frame_times(frames, rate), float(1 / rate), float(take.rate)
    first = int(np.clip((times[0] - step) * own_rate - 2, 0, len(take) - 1))
    rows = take.rows(range(first, int(np.clip((times[-1] + step) * own_rate + 3, first + 1, len(take)))))
    before, after, blend = between(times, take.rate, len(take))
    values = rows[before - first] * (1 - blend) + rows[after - first] * blend
    catching, closures = _missed_closures(reference_gap(rows), first, own_rate, times, step)
    values[np.ix_(catching, SPEECH)] = rows[np.ix_(closures, SPEECH)]
    return values


def reference_gap(values: np.ndarray) -> np.ndarray:
    """The gap on the reference head, for rows of `CHANNELS`, summed alike however many rows there are."""
    terms = gap_terms()
    return terms[0] + np.einsum("fs,s->f", values[:, : len(SHAPES)], terms[1:])


def _missed_closures(
    gap: np.ndarray, first: int, rate: float, times: np.ndarray, step: float
) -> tuple[np.ndarray, np.ndarray]:
    """The frames that must move, and where each moves to in `gap`, which is the take's from its frame `first` on."""
    dips = np.flatnonzero((gap[1:-1] < gap[:-2]) & (gap[1:-1] <= gap[2:]) & (gap[1:-1] <= CLOSURE)) + 1
    # Deepest last, so that it wins where two dips share a frame.
    dips = dips[np.argsort(-gap[dips], kind="stable")]
    position = (first + dips) / rate / step
    either_side = np.stack([np.floor(position), np.ceil(position)]) * step * rate
    shown = np.interp(either_side, first + np.arange(len(gap)), gap).min(axis=0)
    nearest = np.floor(position + 0.5)
    frame = (nearest - round(times[0] / step)).astype(np.intp)
    missed = (shown > np.maximum(gap[dips], SEALED) + 1e-3) & (np.abs(position - nearest) * step <= LONGEST_SHIFT)
    missed &= (frame >= 0) & (frame < len(times))
    return frame[missed], dips[missed]
