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
    tangents: tuple[float, float] | None = None
    """The slopes into and out of the key, in units a second. None gives automatic ones, which never overshoot."""

    def __post_init__(self) -> None:
        as_floats(self, "time", "value")
        if self.tangents is not None:
            into, out = (checked(slope, "slope") for slope in self.tangents)
            object.__setattr__(self, "tangents", (into, out))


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

    def with_key(
        self, time: float, value: float, ease: Ease = "smooth", tangents: tuple[float, float] | None = None
    ) -> Self:
        """Insert one key by bisection, without sorting the rest again, so that a loop over many stays quick."""
        key = Key(time, value, ease, tangents)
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

    def keys_within(self, start: float, end: float) -> tuple[Key, ...]:
        """Return the keys from `start` to `end`, both included."""
        first = bisect_left(self.keys, start - SAME_TIME / 2, key=lambda key: key.time)
        return self.keys[first : bisect_right(self.keys, end + SAME_TIME / 2, key=lambda key: key.time)]

    def tangents_of(self, key: Key) -> tuple[float, float]:
        """Return the slopes into and out of one of the keys, whether they are its own or automatic."""
        into, out = self._tangents[:, bisect_left(self.keys, _tick(key), key=_tick)].tolist()
        return into, out

    def split_at(self, time: float) -> Self:
        """Add a key that does not change the curve's shape. It and its neighbours get fixed tangents."""
        index = bisect_right(self.keys, time, key=lambda key: key.time)
        near = self.keys[max(index - 1, 0) : index + 1]
        value, slope, ease = float(self.at(np.array([time]))[0]), 0.0, near[0].ease if near else "smooth"
        if len(near) == 2:
            cubic, square, start, _ = self._polynomials[:, index - 1]
            slope = (3 * cubic * (time - near[0].time) + 2 * square) * (time - near[0].time) + start
        fixed = [replace(key, tangents=self.tangents_of(key)) for key in near]
        return self.with_keys([Key(time, value, ease, (slope, slope) if len(near) == 2 else None), *fixed])

    def retimed(self, move: Callable[[float], float]) -> Self:
        return replace(self, keys=tuple(replace(key, time=move(key.time)) for key in self.keys))

    def at(self, times: np.ndarray) -> np.ndarray:
        """Evaluate at `(T,)` seconds. The curve is constant outside its keys."""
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
    def _chords(self) -> np.ndarray:
        return np.where(self._eases[:-1] == "step", 0, np.diff(self._values) / np.diff(self._times))

    @cached_property
    def _tangents(self) -> np.ndarray:
        """The `(2, keys)` slopes into and out of each key: its own, or Fritsch and Butland's monotone ones."""
        product, total = self._chords[:-1] * self._chords[1:], self._chords[:-1] + self._chords[1:]
        slopes = np.zeros((2, len(self.keys)))
        slopes[:, 1:-1] = np.divide(2 * product, total, out=np.zeros(len(total)), where=product > 0)
        for index, key in enumerate(self.keys):
            if key.tangents:
                slopes[:, index] = key.tangents
        slopes[0, 0] = slopes[1, -1] = 0  # The curve is constant outside its keys.
        return slopes

    @cached_property
    def _polynomials(self) -> np.ndarray:
        """The `(4, keys)` coefficients of the cubic after each key."""
        spans, chords, straight = np.diff(self._times), self._chords, np.isin(self._eases[:-1], ("linear", "step"))
        out, into = (np.where(straight, chords, ends) for ends in (self._tangents[1, :-1], self._tangents[0, 1:]))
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
