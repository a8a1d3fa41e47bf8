"""Which seconds lie under which pixels."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

Span = tuple[float, float]
Times = TypeVar("Times", float, np.ndarray)

GUTTER = 116
"""The pixels at the left that hold the lanes' names."""


@dataclass(frozen=True)
class Axis:
    """The view at one moment, which a lane's picture and a drag can be tied to."""

    start: float = 0.0
    end: float = 5.0
    pixels: int = 800
    """From `start`, which lies at `GUTTER`, to `end`."""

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
        """The middle of each column of a screen with `ratio` dots to the pixel."""
        return self.time(GUTTER + (np.arange(round(self.pixels * ratio)) + 0.5) / ratio)
