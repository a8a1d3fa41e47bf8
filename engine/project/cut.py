"""A stretch of an animation, moved in time, between handles that ease from rest and back to it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from ..direction.curve import smoothstep
from ..face.sampling import sample
from ..face.take import Take
from ..timing import frame_count, frame_times

if TYPE_CHECKING:
    from ..face.take import Animation

REST = Take.resting(Fraction(1), Fraction(1)).values[0]
STILL = 0.2
"""The outermost share of a handle, which is wholly at rest."""


@dataclass(frozen=True, eq=False)
class Cut:
    """Its rows are those of the whole, at whatever times they come to lie, so a trim changes nothing that it keeps."""

    whole: Animation
    start: Fraction
    end: Fraction
    shift: Fraction
    """What is added to the whole's times."""
    duration: Fraction

    @property
    def rate(self) -> Fraction:
        return self.whole.rate

    @property
    def origin(self) -> Fraction:
        """The time of the first row, which is less than a row before 0."""
        return self.shift - self._rows_ahead / self.rate

    def __len__(self) -> int:
        return frame_count(self.duration - self.origin, self.rate)

    def rows(self, frames: range) -> np.ndarray:
        last = min(frame_count(self.end, self.rate), len(self.whole)) - 1
        first = min(math.floor(self.start * self.rate), last)
        held = np.clip(np.arange(frames.start, frames.stop) - self._rows_ahead, first, last)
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
        return Take(values, self.rate, self.duration)

    @property
    def _rows_ahead(self) -> int:
        return math.ceil(self.shift * self.rate)

    def _ease(self, values: np.ndarray, towards: np.ndarray, times: np.ndarray) -> None:
        """Draw the values that lie in a handle towards others, in place."""
        before, after = float(self.start + self.shift), float(self.duration - self.end - self.shift)
        presence = np.ones(len(times))
        for handle, inside in ((before, times), (after, float(self.duration) - times)):
            if handle:
                # The last frame begins up to a frame before the end, and must be at rest all the same.
                presence *= smoothstep((inside / handle - STILL) / (1 - STILL))
        easing = presence < 1
        values[easing] = (towards + presence[:, None] * (values - towards))[easing]
