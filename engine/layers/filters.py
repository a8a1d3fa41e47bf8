"""Filters for (T,) curves at the models' frame rate."""

from functools import cache, lru_cache

import numpy as np

RATE = 50
"""The models' frame rate, in frames a second."""


def frames_in(seconds: float) -> int:
    return round(seconds * RATE)


def blurred(curve: np.ndarray, seconds: float) -> np.ndarray:
    """Smooth a curve, or each row of (N, T) curves, with a Hann window that reaches `seconds` each way."""
    if curve.ndim > 1:
        return np.array([blurred(row, seconds) for row in curve])
    kernel = _hann(frames_in(seconds))
    return np.correlate(_extended(curve, len(kernel) // 2), kernel)


def widened(curve: np.ndarray, seconds: float) -> np.ndarray:
    """Take the running maximum over `seconds` each way."""
    width, covered = 2 * frames_in(seconds) + 1, 1
    curve = _extended(curve, width // 2)
    while covered < width:
        step = min(covered, width - covered)
        curve, covered = np.maximum(curve[:-step], curve[step:]), covered + step
    return curve


def delayed(curve: np.ndarray, seconds: float) -> np.ndarray:
    """Move a curve, or each row, later, or earlier if `seconds` is negative."""
    shift = frames_in(seconds)
    return _extended(curve, abs(shift))[..., abs(shift) - shift :][..., : curve.shape[-1]]


def peaks(curve: np.ndarray, seconds: float) -> np.ndarray:
    """Find the frames that are the maximum within `seconds` each way."""
    return np.flatnonzero(curve == widened(curve, seconds))


def pulses(heights: np.ndarray, rise: float, fall: float) -> np.ndarray:
    """Turn each impulse in `heights` into a smooth pulse that rises in `rise` seconds and decays in `fall`."""
    before = frames_in(rise)
    return np.convolve(heights, _bump(before, frames_in(fall)))[before : before + len(heights)]


def plateaus(heights: np.ndarray, move: float, hold: float) -> np.ndarray:
    """Turn each impulse in `heights` into a move that takes `move` seconds, and one back `hold` seconds later."""
    before = frames_in(move / 2)
    return np.convolve(heights, _plateau(before, frames_in(hold)))[before : before + len(heights)]


def spline(knots: np.ndarray, step: int) -> np.ndarray:
    """Evaluate cubic B-splines through (N, K) knots that are `step` frames apart. Return (N, (K - 3) * step)."""
    # Under twenty minutes of frames, this product is too small to wake the threads of BLAS.
    return (knots.take(_knots_of_segments(knots.shape[1]), axis=1) @ _spline_basis(step)).reshape(len(knots), -1)


@lru_cache(128)
def _knots_of_segments(count: int) -> np.ndarray:
    return np.arange(count - 3)[:, None] + np.arange(4)


@cache
def _spline_basis(step: int) -> np.ndarray:
    t = np.arange(step, dtype=np.float32) / step
    return np.stack([(1 - t) ** 3, (3 * t - 6) * t * t + 4, ((3 - 3 * t) * t + 3) * t + 1, t**3]) / 6


@cache
def _bump(before: int, after: int) -> np.ndarray:
    phase = np.concatenate([np.arange(-before, 0) / (before + 1), np.arange(after + 1) / (after + 1)])
    return np.cos(phase * np.pi / 2, dtype=np.float32) ** 2


@cache
def _hann(reach: int) -> np.ndarray:
    return _bump(reach, reach) / _bump(reach, reach).sum()


@cache
def _plateau(reach: int, hold: int) -> np.ndarray:
    return np.convolve(_hann(reach), np.ones(hold, np.float32))


def _extended(curve: np.ndarray, frames: int) -> np.ndarray:
    return np.concatenate([curve[..., :1].repeat(frames, -1), curve, curve[..., -1:].repeat(frames, -1)], -1)
