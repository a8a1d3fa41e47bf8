"""The mouth's timing: retimed visemes, and snap. Both make each frame a weighted sum of generated frames."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..direction.retiming import source_times
from ..face.channels import SHAPES
from ..face.reference import lip_gap, lip_width
from ..face.sampling import CLOSURE
from .filters import RATE, peaks, widened
from .frames import Frames
from .variant_curves import VariantCurves

PROMINENCE = 1.0
"""Millimetres. A smaller peak of the lips' gap or width is not a key pose."""

_HELD: WeakKeyDictionary[VariantCurves, np.ndarray] = WeakKeyDictionary()


class Taps(NamedTuple):
    """The (K, T) numbers and weights of the generated frames that the mouths of T frames are mixed from."""

    numbers: np.ndarray
    weights: np.ndarray


def mouth_taps(frames: Frames) -> Taps | None:
    """Return the frames to mix, or None if the direction does not change the mouth's timing."""
    snap = frames.setting("snap")
    if not (frames.direction.time_keys or np.any(snap)):
        return None
    taps = _retimed(frames)
    return _snapped(taps, held_poses(frames.generated), np.asarray(snap)) if np.any(snap) else taps


def _retimed(frames: Frames) -> Taps:
    generated, rate = frames.generated, float(frames.generated.rate)
    shown = (frames.numbers + np.array([[-0.5], [0], [0.5]])) / rate
    source = np.round(source_times(frames.direction.time_keys, shown) * rate, 4)
    low, position, high = np.clip(source, 0, len(generated) - 1)
    # Interpolating would blur a short closure, and compressing would skip it, so the nearest frame shows it exactly.
    moved = np.flatnonzero(position != frames.numbers)
    first, stop = np.ceil(low[moved]).astype(np.intp), np.ceil(high[moved]).astype(np.intp)
    covered = np.minimum(first + np.arange((stop - first).max(initial=1))[:, None], len(generated) - 1)
    gaps = np.where(covered < stop, lip_gap(generated.values[covered]), np.inf)
    tightest = covered[gaps.argmin(axis=0), np.arange(len(moved))]
    position[moved] = np.where(gaps.min(axis=0) <= CLOSURE, tightest, position[moved])
    before = position.astype(np.intp)
    blend = position - before
    return Taps(np.stack([before, np.minimum(before + 1, len(generated) - 1)]), np.stack([1 - blend, blend]))


def _snapped(taps: Taps, held: np.ndarray, snap: np.ndarray) -> Taps:
    """Blend towards the held poses. Below full snap, a change of pose is spread over three frames."""
    numbers, side = taps.numbers, np.minimum((1 - snap) / 2, 1 / 3)
    is_key = held[numbers] == numbers
    before, after = (np.where(is_key, numbers, held.take(numbers + step, mode="clip")) for step in (-1, 1))
    shares = (1 - snap, snap * side, snap * (1 - 2 * side), snap * side)
    return Taps(
        np.concatenate([numbers, before, held[numbers], after]),
        np.concatenate([taps.weights * share for share in shares]),
    )


def held_poses(generated: VariantCurves) -> np.ndarray:
    """Return the (T,) key pose that each frame holds. A pose changes where the lips are half way to the next."""
    if (held := _HELD.get(generated)) is None:
        gap, width = lip_gap(generated.values), lip_width(generated.values[:, : len(SHAPES)])
        keys = _key_poses(generated, gap, width)
        steps = np.hypot(np.diff(gap, prepend=gap[0]), np.diff(width, prepend=width[0]))
        travelled = np.cumsum(steps + 1e-3, dtype=float)
        held = _HELD[generated] = keys[np.searchsorted((travelled[keys[:-1]] + travelled[keys[1:]]) / 2, travelled)]
    return held


def _key_poses(generated: VariantCurves, gap: np.ndarray, width: np.ndarray) -> np.ndarray:
    """Find every closure and vowel, and the lesser extremes that have time to be held. Pauses keep all their frames."""
    stretch = float(generated.rate) / RATE

    def extremes(curve: np.ndarray, prominence: float) -> np.ndarray:
        found = peaks(curve, 0.06 * stretch)
        return found[(curve + widened(-curve, 0.16 * stretch))[found] >= prominence]

    is_key = generated["speaking"] < 0.5
    dips = peaks(-gap, 0.02 * stretch)
    is_key[np.r_[0, len(gap) - 1, dips[gap[dips] <= CLOSURE], extremes(gap, PROMINENCE)]] = True
    for lesser, room in (
        (extremes(generated["lipOnTeeth"], 0.4), 0.02),
        (extremes(-gap, PROMINENCE), 0.04),
        (extremes(-width, 2 * PROMINENCE), 0.06),
    ):
        is_key[lesser[~widened(is_key, room * stretch)[lesser]]] = True
    return np.flatnonzero(is_key)
