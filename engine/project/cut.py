"""A trimmed and shifted animation, with handles.

As in video editing, a handle is extra time before or after the trim. See `HandleMode` for what the face does in it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..direction import Direction
from ..direction.curve import SAME_TIME, smoothstep
from ..face.channels import CHANNELS, COLUMN, MOUTH, VISEMES
from ..face.sampling import sample
from ..face.take import CustomCurves, Take, bake, crossfaded
from ..layers.performance import Performance
from ..layers.variant_curves import VariantCurves
from ..timing.rates import frame_count, frames_within
from .handles import HandleMode

STILL_BEFORE, STILL_AFTER = 0.02, 0.065
"""The seconds at each end that are fully at rest, since a frame blends two rows and the last one starts early."""
MOUTH_EASE = 0.4
"""The most seconds that the mouth takes to ease, so that it does not hang open through a long handle."""
IS_MOUTH = np.isin(CHANNELS, (*MOUTH, *VISEMES))


class HandleSpan(NamedTuple):
    """One handle, with its ends in seconds of the recording."""

    mode: HandleMode
    inner: float
    outer: float
    still: float

    def weights(self, times: np.ndarray) -> np.ndarray:
        """Return the (T, C) weights of the line's own pose, against the rest pose, at (T,) seconds."""
        length = abs(self.outer - self.inner)
        moving = np.full(len(CHANNELS), length - min(self.still, length / 2))
        if self.mode == "ease":
            moving[IS_MOUTH] = moving[IS_MOUTH].clip(max=MOUTH_EASE)
        return smoothstep(1 - (times - self.inner)[:, None] * np.sign(self.outer - self.inner) / moving)


@dataclass(frozen=True, eq=False)
class Cut:
    """A part of an animation. It shifts the original rows and does not resample them, so a trim changes no value."""

    whole: Performance
    start: Fraction
    end: Fraction
    shift: Fraction
    """The seconds that are added to the times of `whole`."""
    duration: Fraction
    modes: tuple[HandleMode, HandleMode] = ("ease", "ease")

    @property
    def rate(self) -> Fraction:
        return self.whole.rate

    @property
    def origin(self) -> Fraction:
        """The time of the first row, which is less than a row before 0."""
        return self.shift - self._shift_in_rows / self.rate

    @property
    def model(self) -> str:
        return self.whole.model

    def __len__(self) -> int:
        return frame_count(self.duration - self.origin, self.rate)

    def rows(self, frames: range) -> np.ndarray:
        if not frames:
            return self.whole.rows(range(0))
        used = frames_within(self.start, self.end, self.rate, len(self.whole))
        first, last = used[0], used[-1]
        numbers = np.arange(frames.start, frames.stop) - self._shift_in_rows
        plays_before, plays_after = (handle.mode != "fade" and handle.inner != handle.outer for handle in self._handles)
        directed = np.clip(
            numbers, min(numbers[0], first) if plays_before else first, max(numbers[-1], last) if plays_after else last
        )
        performance = replace(self.whole, used=used)
        rows = performance.rows(range(directed[0], directed[-1] + 1))[directed - directed[0]]
        for handle, weights, easing in self._easing(numbers / float(self.rate)):
            rest = self._at_rest(handle).rows(range(numbers[easing[0]], numbers[easing[-1]] + 1))
            rows[easing] = rest + weights * (rows[easing] - rest)
        return rows

    def retouch(self, values: np.ndarray, times: np.ndarray) -> None:
        times, untouched = times - float(self.shift), values.copy()
        self.whole.retouch(values, times)
        for handle, weights, easing in self._easing(times):
            self._at_rest(handle).retouch(rest := untouched[easing], times[easing])
            values[easing] = rest + weights * (values[easing] - rest)

    def custom_curves(self, times: np.ndarray) -> CustomCurves:
        times = times - float(self.shift)
        curves = self.whole.custom_curves(times)
        for handle, weights, easing in self._easing(times):
            eased = np.zeros(len(times))
            eased[easing] = 1 - weights[:, COLUMN["browInnerUp"]]
            curves = crossfaded(curves, self._at_rest(handle).custom_curves(times), eased)
        return curves

    def unedited_at(self, times: np.ndarray) -> np.ndarray:
        """Return (N, C) values before hand edits, at seconds of the recording. Beyond the handles, there is no trim."""
        values = self.whole.at(times, edited=False)
        for handle in self._handles:
            if (inside := (times - handle.inner) * (handle.outer - times) > 0).any():
                numbers = np.rint(times[inside] * float(self.rate)).astype(np.intp) + self._shift_in_rows
                values[inside] = self.rows(range(numbers.min(), numbers.max() + 1))[numbers - numbers.min()]
        return values

    def baked(self) -> Take:
        return bake(self, sample(self, range(frame_count(self.duration, self.rate)), self.rate))

    @property
    def _shift_in_rows(self) -> int:
        """`shift` as a number of rows, rounded up."""
        return math.ceil(self.shift * self.rate)

    @cached_property
    def _handles(self) -> tuple[HandleSpan, HandleSpan]:
        return (
            HandleSpan(self.modes[0], float(self.start), float(-self.shift), STILL_BEFORE),
            HandleSpan(self.modes[1], float(self.end), float(self.duration - self.shift), STILL_AFTER),
        )

    def _easing(self, times: np.ndarray) -> Iterator[tuple[HandleSpan, np.ndarray, np.ndarray]]:
        """Yield each handle that eases at some of the times, with its `weights` there and their indices."""
        for handle in self._handles:
            inside = np.flatnonzero((times - handle.inner) * (handle.outer - handle.inner) > 0)
            if handle.mode != "hold" and len(inside):
                yield handle, handle.weights(times[inside]), inside

    def _at_rest(self, handle: HandleSpan) -> Performance:
        """Return what a handle eases to: a face at rest, with the curves keyed in it, its events and its blinks."""
        rest, direction = VariantCurves.of(Take.resting(1 / self.rate, self.rate), {}), Direction()
        if handle.mode == "ease":
            whole = self.whole.direction
            start, end = sorted((handle.inner + math.copysign(SAME_TIME, handle.outer - handle.inner), handle.outer))
            curves = {
                layer: {name: curve for name, curve in named.items() if curve.keys_within(start, end)}
                for layer, named in whole.curves.items()
            }
            gestures = tuple(gesture for gesture in whole.gestures if gesture.start < end and gesture.end > start)
            blinks = tuple(self.whole.blinks(start, end))
            direction = replace(whole.during(start, end), curves=curves, gestures=gestures, blinks=blinks)
        return Performance(rest, direction, range(1))
