"""A performance as curves over time."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

import numpy as np

from ..timing import frame_count, frame_times
from .channels import CHANNELS, COLUMN, columns, sides


@dataclass(frozen=True, eq=False)
class Take:
    """Every channel, sampled evenly from time 0. Models make takes, layers change them, characters wear them."""

    values: np.ndarray
    """Frames by `CHANNELS`, float32."""
    rate: Fraction
    duration: Fraction
    """Seconds. There are `frame_count(duration, rate)` frames."""

    @classmethod
    def resting(cls, duration: Fraction, rate: Fraction) -> Self:
        values = np.zeros((frame_count(duration, rate), len(CHANNELS)), np.float32)
        values[:, COLUMN["sil"]] = 1
        return cls(values, rate, duration)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, names: str | tuple[str, ...]) -> np.ndarray:
        """One channel's curve, or frames by several channels."""
        return self.values[:, COLUMN[names] if isinstance(names, str) else columns(names)]

    @property
    def times(self) -> np.ndarray:
        return frame_times(range(len(self)), self.rate)

    def with_curves(self, curves: Mapping[str, np.ndarray | float]) -> Self:
        """A copy with some curves replaced. The name of a pair, such as "eyeBlink", sets both sides."""
        values = self.values.copy()
        for name, curve in curves.items():
            for side in sides(name):
                values[:, COLUMN[side]] = curve
        return replace(self, values=values)

    def at(self, times: np.ndarray) -> np.ndarray:
        """Times by `CHANNELS`, interpolated linearly and held beyond the ends."""
        position = np.clip(np.asarray(times) * float(self.rate), 0, len(self) - 1)
        before = position.astype(np.intp)
        after = np.minimum(before + 1, len(self) - 1)
        blend = (position - before).astype(np.float32)[:, None]
        return self.values[before] * (1 - blend) + self.values[after] * blend
