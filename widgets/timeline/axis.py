"""Converting between the timeline's seconds and pixels."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

Span = tuple[float, float]
Times = TypeVar("Times", float, np.ndarray)

GUTTER = 116
"""The pixels at the left that hold the lanes' names."""


@dataclass(frozen=True)
class Axis:
    """The visible time range and its width. It is immutable, so a cached picture or a drag can keep one."""

    start: float = 0.0
    end: float = 5.0
    pixels: int = 800
    """The width from `start`, which lies at `GUTTER`, to `end`."""

    @property
    def right(self) -> int:
        return GUTTER + self.pixels

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def pixel(self) -> float:
        """The seconds that one pixel covers."""
        return self.length / self.pixels

    def x(self, time: Times) -> Times:
        return GUTTER + (time - self.start) / self.pixel

    def time(self, x: Times) -> Times:
        return self.start + (x - GUTTER) * self.pixel

    def column_times(self, ratio: float) -> np.ndarray:
        """Return the time at the middle of each column of device pixels, of which there are `ratio` per pixel."""
        return self.time(GUTTER + (np.arange(round(self.pixels * ratio)) + 0.5) / ratio)
