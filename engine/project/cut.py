"""A trimmed and shifted animation, with handles.

As in video editing, a handle is extra time before or after the trim. In it, the face eases from rest or back to rest.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from ..direction.curve import smoothstep
from ..face.sampling import sample
from ..face.take import Take
from ..timing.rates import frame_count, frame_times

if TYPE_CHECKING:
    from ..face.take import Animation

REST = Take.resting(Fraction(1), Fraction(1)).values[0]
STILL_BEFORE, STILL_AFTER = 0.02, 0.065
"""The seconds at each end that are fully at rest, since a frame blends two rows and the last one starts early."""


@dataclass(frozen=True, eq=False)
class Cut:
    """A part of an animation. It shifts the original rows and does not resample them, so a trim changes no value."""

    whole: Animation
    start: Fraction
    end: Fraction
    shift: Fraction
    """The seconds that are added to the times of `whole`."""
    duration: Fraction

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
        last = min(frame_count(self.end, self.rate), len(self.whole)) - 1
        first = min(math.floor(self.start * self.rate), last)
        held = np.clip(np.arange(frames.start, frames.stop) - self._shift_in_rows, first, last)
        if not len(held):
            return self.whole.rows(range(0))
        rows = self.whole.rows(range(held[0], held[-1] + 1))[held - held[0]]
        self._ease(rows, REST, frame_times(frames, self.rate) + float(self.origin))
        return rows

    def retouch(self, values: np.ndarray, times: np.ndarray) -> None:
        untouched = values.copy()
        self.whole.retouch(values, times - float(self.shift))
        self._ease(values, untouched, times)

    def baked(self) -> Take:
        frames = range(frame_count(self.duration, self.rate))
        values = sample(self, frames, self.rate)
        self.retouch(values, frame_times(frames, self.rate))
        return Take(values, self.rate, self.duration, self.model)

    @property
    def _shift_in_rows(self) -> int:
        """`shift` as a number of rows, rounded up."""
        return math.ceil(self.shift * self.rate)

    def _ease(self, values: np.ndarray, towards: np.ndarray, times: np.ndarray) -> None:
        """Blend the values that lie in a handle towards other values, in place."""
        before, after = float(self.start + self.shift), float(self.duration - self.end - self.shift)
        presence = np.ones(len(times))
        for handle, still, inside in (
            (before, STILL_BEFORE, times),
            (after, STILL_AFTER, float(self.duration) - times),
        ):
            if handle:
                still = min(still, handle / 2)
                presence *= smoothstep((inside - still) / (handle - still))
        easing = presence < 1
        values[easing] = (towards + presence[:, None] * (values - towards))[easing]
