"""The noise that idle motion is made of."""

from dataclasses import dataclass

import numpy as np

from ..chance import Chance
from .filters import frames_in, spline

SPLINE_SPREAD = 0.69
"""The standard deviation of a cubic B-spline whose knots have 1."""


@dataclass(frozen=True, eq=False)
class Whim:
    chance: Chance
    frames: int
    variation: float

    def drift(self, purpose: str, seconds: float, rows: int = 1) -> np.ndarray:
        """Rows of noise that takes some `seconds` to change. Its standard deviation is `variation`."""
        return self.variation * self.timing(purpose, seconds, rows)

    def timing(self, purpose: str, seconds: float, rows: int = 1) -> np.ndarray:
        """Likewise with a standard deviation of 1, for deciding when something happens."""
        step = frames_in(seconds)
        knots = self.chance.normal(purpose, self.frames // step + 4, rows).T
        return spline(knots / SPLINE_SPREAD, step)[:, : self.frames]
