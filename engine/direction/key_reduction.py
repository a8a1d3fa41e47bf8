"""Choosing the frames of a curve that need a key."""

import numpy as np

STRETCH = 8192
"""The number of frames that are reduced at a time, which bounds the worst case."""


def thin(values: np.ndarray, tolerance: float, required: np.ndarray) -> np.ndarray:
    """Choose frames to key, so that linear interpolation stays within `tolerance` of `(T, C)` values."""
    if (values == values[0]).all():
        return np.array(sorted({0, len(values) - 1}))
    if not tolerance:
        return np.arange(len(values))
    keyed = np.zeros(len(values), bool)
    keyed[required] = keyed[::STRETCH] = keyed[-1] = True
    for start in range(0, len(values) - 1, STRETCH):
        _add_keys(values[start : start + STRETCH + 1], tolerance, keyed[start : start + STRETCH + 1])
    return np.flatnonzero(keyed)


def _add_keys(values: np.ndarray, tolerance: float, keyed: np.ndarray) -> None:
    """Key the worst frame of each span until all are within tolerance (Douglas-Peucker, on all spans at once)."""
    frames = np.flatnonzero(~keyed)
    while len(frames):
        keys = np.flatnonzero(keyed)
        span = np.searchsorted(keys, frames)
        before, after = keys[span - 1], keys[span]
        blend = ((frames - before) / (after - before))[:, None]
        error = np.abs(values[before] * (1 - blend) + values[after] * blend - values[frames]).max(axis=1)
        worst = np.zeros(len(keys))
        np.maximum.at(worst, span, error)
        unsettled = worst[span] > tolerance
        peaks = np.flatnonzero(unsettled & (error == worst[span]))
        keyed[frames[peaks[np.unique(span[peaks], return_index=True)[1]]]] = True
        frames = frames[unsettled & ~keyed[frames]]
