"""A value over time: one number, or keys."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from ..errors import LipwrightError

Ease = Literal["smooth", "linear", "step", "release"]
"""The interpolation to the next key. After "release", a hand edit has no effect until the next key."""

SAME_TIME = 1e-4
"""Seconds. Keys nearer than this are one key."""
FADE = 0.12
"""The seconds in which a hand edit fades in before its keys, and fades out after them."""


@dataclass(frozen=True)
class Key:
    time: float
    value: float
    ease: Ease = "smooth"

    def __post_init__(self) -> None:
        as_floats(self, "time", "value")


@dataclass(frozen=True)
class Curve:
    keys: tuple[Key, ...] = ()
    """Sorted by time. Of two keys at one time, the one given last is kept."""
    value: float = 0.0
    """The curve's value if it has no keys."""

    def __post_init__(self) -> None:
        as_floats(self, "value")
        by_time = {_tick(key): key for key in self.keys}
        object.__setattr__(self, "keys", tuple(by_time[tick] for tick in sorted(by_time)))

    def with_key(self, time: float, value: float, ease: Ease = "smooth") -> Self:
        """Insert one key by bisection, without sorting the rest again, so that a loop over many stays quick."""
        key = Key(time, value, ease)
        start, stop = (find(self.keys, _tick(key), key=_tick) for find in (bisect_left, bisect_right))
        curve = replace(self, keys=())
        object.__setattr__(curve, "keys", (*self.keys[:start], key, *self.keys[stop:]))
        return curve

    def with_keys(self, keys: Iterable[Key]) -> Self:
        return replace(self, keys=(*self.keys, *keys))

    def without_keys(self, start: float, end: float | None = None) -> Self:
        """Remove the key at `start`, or all keys from `start` to `end`."""
        first, last = start - SAME_TIME / 2, (start if end is None else end) + SAME_TIME / 2
        return replace(self, keys=tuple(key for key in self.keys if not first <= key.time <= last))

    def retimed(self, move: Callable[[float], float]) -> Self:
        return replace(self, keys=tuple(replace(key, time=move(key.time)) for key in self.keys))

    def at(self, times: np.ndarray) -> np.ndarray:
        """Evaluate at `(T,)` seconds. The curve is constant outside its keys, and smooth keys never overshoot."""
        if len(self.keys) < 2:
            return np.full(len(times), self.keys[0].value if self.keys else self.value)
        index = np.clip(np.searchsorted(self._times, times, "right") - 1, 0, len(self.keys) - 1)
        since = np.maximum(times - self._times[index], 0)
        cubic, square, slope, start = self._polynomials[:, index]
        return ((cubic * since + square) * since + slope) * since + start

    def edit_at(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Evaluate as a hand edit: return `(T,)` values, and weights that are 1 between keys and 0 beyond `FADE`."""
        if not self.keys:
            return self.at(times), np.zeros(len(times))
        following = np.searchsorted(self._times, times, "right")
        before, after = np.maximum(following - 1, 0), np.minimum(following, len(self.keys) - 1)
        leaving = (following > 0) * smoothstep(1 - (times - self._times[before]) / FADE)
        nearing = (following < len(self.keys)) * smoothstep(1 - (self._times[after] - times) / FADE)
        # Where two fades overlap, blend from one key's value to the other's.
        last, coming = leaving * np.abs(self._times[after] - times), nearing * np.abs(times - self._times[before])
        share = coming / (last + coming + 1e-30)
        loose = self._values[before] + (self._values[after] - self._values[before]) * share
        joined = (before < after) & (self._eases[before] != "release")
        return np.where(joined, self.at(times), loose), np.where(joined, 1, np.minimum(leaving + nearing, 1))

    @cached_property
    def _times(self) -> np.ndarray:
        return np.array([key.time for key in self.keys])

    @cached_property
    def _values(self) -> np.ndarray:
        return np.array([key.value for key in self.keys])

    @cached_property
    def _eases(self) -> np.ndarray:
        return np.array([key.ease for key in self.keys])

    @cached_property
    def _polynomials(self) -> np.ndarray:
        """The `(4, keys)` coefficients of the cubic after each key, with Fritsch and Butland's monotone slopes."""
        spans, eases = np.diff(self._times), self._eases[:-1]
        chords = np.where(eases == "step", 0, np.diff(self._values) / spans)
        product, total = chords[:-1] * chords[1:], chords[:-1] + chords[1:]
        slopes = np.pad(np.divide(2 * product, total, out=np.zeros(len(total)), where=product > 0), 1)
        out, into = (np.where(eases == "linear", chords, ends) for ends in (slopes[:-1], slopes[1:]))
        terms = [(out + into - 2 * chords) / spans**2, (3 * chords - 2 * out - into) / spans, out]
        return np.vstack([np.pad(terms, ((0, 0), (0, 1))), self._values])


def _tick(key: Key) -> int:
    return round(key.time / SAME_TIME)


def smoothstep(share: np.ndarray) -> np.ndarray:
    """Rise smoothly from 0 at 0 to 1 at 1, and stay constant outside that range."""
    share = np.minimum(np.maximum(share, 0), 1)
    return share * share * (3 - 2 * share)


def as_floats(frozen: object, *fields: str) -> None:
    """Convert fields to plain floats, so that a value made of fractions or NumPy numbers is equal after loading."""
    for field in fields:
        object.__setattr__(frozen, field, checked(getattr(frozen, field), field))


def checked(number: float, role: str) -> float:
    if not abs(number) < 1e9:
        raise LipwrightError(f"{number} is not a possible {role}.")
    return float(number)
