"""Which seconds lie under which pixels."""

from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np

Span = tuple[float, float]
Times = TypeVar("Times", float, np.ndarray)

GUTTER = 116
"""The pixels at the left that hold the lanes' names."""
MARGIN = 10
"""The pixels left free at each end of a line, so that the playhead and the grips show there."""
SHORTEST_VIEW = 0.25


@dataclass(frozen=True)
class Axis:
    start: float = 0.0
    end: float = 5.0
    right: int = 800
    """The canvas's width. `start` lies at `GUTTER`, and `end` here."""

    @property
    def pixels(self) -> int:
        return max(self.right - GUTTER, 4 * MARGIN)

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

    def showing(self, span: Span) -> Self:
        middle, length = sum(span) / 2, max(span[1] - span[0], SHORTEST_VIEW)
        half = length / 2 * self.pixels / (self.pixels - 2 * MARGIN)
        return replace(self, start=middle - half, end=middle + half)

    def panned(self, seconds: float) -> Self:
        return replace(self, start=self.start + seconds, end=self.end + seconds)

    def zoomed(self, factor: float, around: float) -> Self:
        factor = min(factor, self.length / SHORTEST_VIEW)
        start = around - (around - self.start) / factor
        return replace(self, start=start, end=start + self.length / factor)

    def within(self, span: Span) -> Self:
        """Moved, or else narrowed, to show nothing beyond a span and its margins."""
        whole = self.showing(span)
        if self.length >= whole.length:
            return whole
        return self.panned(max(whole.start - self.start, 0) + min(whole.end - self.end, 0))
