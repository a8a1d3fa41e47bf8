"""Resampling a take at any frame rate, without losing lip closures between frames."""

from fractions import Fraction

import numpy as np

from ..timing.rates import frame_times
from .channels import CHANNELS, MOUTH, VISEMES, columns
from .reference import lip_gap
from .take import Animation, between
from .visemes import OPEN

CLOSURE = 2.5
"""Millimetres. A local minimum of the lip gap at or below this is a closure."""
SEALED = 1.0
"""Millimetres. A frame with this gap or less already shows closed lips."""
LONGEST_SHIFT = 1 / 24
"""The most seconds that a closure may move: half a frame at 12 fps. At lower rates, most frames would get one."""
SOFTENING = 0.04
"""The radius of viseme smoothing, in seconds."""

SPEECH = columns((*MOUTH, *VISEMES))
OPEN_VISEMES = columns(tuple(OPEN))


def sample(take: Animation, frames: range, rate: Fraction, soften: bool = False, sharpness: float = 1) -> np.ndarray:
    """Sample (T, C) values. If a closure falls between two frames, the nearer one gets its tightest mouth pose.

    A frame's values do not depend on the range. `soften` smooths the visemes, for rigs that have them as shapes:
    predicted visemes switch instantly, and a mouth cannot. They are first raised to the power `sharpness`.
    """
    if not frames:
        return np.empty((0, len(CHANNELS)), np.float32)
    times, step, own_rate = frame_times(frames, rate) - float(take.origin), float(1 / rate), float(take.rate)
    reach = round(SOFTENING * own_rate) if soften else 0
    first = int(np.clip((times[0] - step) * own_rate - 2 - reach, 0, len(take) - 1))
    rows = take.rows(range(first, int(np.clip((times[-1] + step) * own_rate + 3 + reach, first + 1, len(take)))))
    if sharpness != 1:
        rows = _sharpened(rows, sharpness)
    if reach:
        own_times = frame_times(range(first, first + len(rows)), take.rate) + float(take.origin)
        rows = _softened(rows, reach, take.custom_curves(own_times).get(("control", "snap"), np.zeros(1)))
    before, after, blend = between(times, take.rate, len(take))
    values = rows[before - first] * (1 - blend) + rows[after - first] * blend
    moved, closures = _missed_closures(lip_gap(rows), first, own_rate, frames, step, float(take.origin))
    values[np.ix_(moved, SPEECH)] = rows[np.ix_(closures, SPEECH)]
    return values


def _sharpened(rows: np.ndarray, power: float) -> np.ndarray:
    """Raise the open visemes to a power, and keep their sum."""
    rows, visemes = rows.copy(), rows[:, OPEN_VISEMES].astype(np.float64).clip(0)
    raised = visemes**power
    rows[:, OPEN_VISEMES] = raised * (visemes.sum(axis=1) / np.maximum(raised.sum(axis=1), 1e-30))[:, None]
    return rows


def _softened(rows: np.ndarray, reach: int, snap: np.ndarray) -> np.ndarray:
    """Smooth the open visemes over `reach` frames each way, except as far as (T,) `snap` holds them.

    PP and FF stay sharp, like the lip contact.
    """
    window = np.bartlett(2 * reach + 3)[1:-1] / (reach + 1)
    padded = np.pad(rows[:, OPEN_VISEMES], ((reach, reach), (0, 0)), "edge")
    rows = rows.copy()
    smooth = sum(share * padded[shift : shift + len(rows)] for shift, share in enumerate(window))
    rows[:, OPEN_VISEMES] = smooth * (1 - snap[:, None]) + rows[:, OPEN_VISEMES] * snap[:, None]
    return rows


def _missed_closures(
    gap: np.ndarray, first: int, rate: float, frames: range, step: float, origin: float
) -> tuple[np.ndarray, np.ndarray]:
    """Find the frames that miss a closure, and each closure's index in `gap`, which starts at frame `first`."""
    dips = np.flatnonzero((gap[1:-1] < gap[:-2]) & (gap[1:-1] <= gap[2:]) & (gap[1:-1] <= CLOSURE)) + 1
    # Deepest last, so that it wins where two dips share a frame.
    dips = dips[np.argsort(-gap[dips], kind="stable")]
    position = ((first + dips) / rate + origin) / step
    either_side = (np.stack([np.floor(position), np.ceil(position)]) * step - origin) * rate
    shown = np.interp(either_side, first + np.arange(len(gap)), gap).min(axis=0)
    nearest = np.floor(position + 0.5)
    frame = (nearest - frames.start).astype(np.intp)
    missed = (shown > np.maximum(gap[dips], SEALED) + 1e-3) & (np.abs(position - nearest) * step <= LONGEST_SHIFT)
    missed &= (frame >= 0) & (frame < len(frames))
    return frame[missed], dips[missed]
