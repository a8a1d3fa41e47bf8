"""The mouth's timing: retimed visemes, and snap. Both make each frame a weighted sum of generated frames."""

from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..direction.retiming import source_times
from ..face.channels import SHAPES
from ..face.reference import lip_gap, lip_width
from ..face.sampling import CLOSURE
from .filters import RATE, peaks, widened
from .frames import Frames
from .variant_curves import BLOCK, VariantCurves

PROMINENCE = 1.0
"""Millimetres. A smaller peak of the lips' gap or width is not a key pose."""
CONTEXT = 500
"""The frames on each side of a block in which its neighbouring key poses are looked for."""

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
    if not np.any(snap):
        return taps
    held = _held_poses(frames.generated, taps.numbers)
    return Taps(np.r_[taps.numbers, held], np.r_[taps.weights * (1 - snap), taps.weights * snap])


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


def _held_poses(generated: VariantCurves, numbers: np.ndarray) -> np.ndarray:
    """Return the key pose that each of some frames holds. They are found a block at a time, and kept."""
    if (held := _HELD.get(generated)) is None:
        held = _HELD[generated] = np.full(len(generated), -1, np.int32)
    for start in BLOCK * np.unique(numbers[held[numbers] < 0] // BLOCK):
        first = max(start - CONTEXT, 0)
        excerpt = replace(generated, values=generated.values[first : start + BLOCK + CONTEXT])
        held[start : start + BLOCK] = first + _nearest_poses(excerpt)[start - first :][:BLOCK]
    return held[numbers]


def _nearest_poses(generated: VariantCurves) -> np.ndarray:
    """Return the (T,) key pose that is nearest to each frame, along the path that the lips travel."""
    gap, width = lip_gap(generated.values), lip_width(generated.values[:, : len(SHAPES)])
    keys = _key_poses(generated, gap, width)
    steps = np.hypot(np.diff(gap, prepend=gap[0]), np.diff(width, prepend=width[0]))
    travelled = np.cumsum(steps + 1e-3, dtype=float)
    return keys[np.searchsorted((travelled[keys[:-1]] + travelled[keys[1:]]) / 2, travelled)]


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
