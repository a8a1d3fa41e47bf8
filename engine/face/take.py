"""A performance as curves over time."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import ClassVar, Protocol, Self

import numpy as np

from ..timing.rates import frame_count, frame_times
from .channels import CHANNELS, COLUMN, columns, sides


class Animation(Protocol):
    """What a puppet poses and a format writes: a take, or something that works out its frames on demand."""

    @property
    def rate(self) -> Fraction: ...

    @property
    def duration(self) -> Fraction: ...

    @property
    def origin(self) -> Fraction:
        """The time of its first frame: 0, or up to a frame earlier if it has been moved."""

    @property
    def model(self) -> str: ...

    def __len__(self) -> int: ...

    def rows(self, frames: range) -> np.ndarray:
        """Some of its own frames by `CHANNELS`, before any hand edit. Not to be written to."""

    def retouch(self, values: np.ndarray, times: np.ndarray) -> None:
        """Make the hand edits, in place. They come last, after a character's lips have been made to meet."""

    def baked(self) -> "Take":
        """Every frame, with its hand edits."""


@dataclass(frozen=True, eq=False)
class Take:
    """Every channel, sampled evenly from time 0. Models make takes, layers change them, characters wear them."""

    values: np.ndarray
    """Frames by `CHANNELS`, float32."""
    rate: Fraction
    duration: Fraction
    """Seconds. There are `frame_count(duration, rate)` frames."""
    model: str = ""
    """NAME@CHECKSUM of the model that made it, where that is known."""
    origin: ClassVar = Fraction(0)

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
        before, after, blend = between(times, self.rate, len(self))
        return self.values[before] * (1 - blend) + self.values[after] * blend

    def rows(self, frames: range) -> np.ndarray:
        return self.values[frames.start : frames.stop]

    def retouch(self, values: np.ndarray, times: np.ndarray) -> None:
        """A take has no hand edits."""

    def baked(self) -> Self:
        return self


def between(times: np.ndarray, rate: Fraction, frames: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The frames either side of each time, and a column of how far it lies from the one to the other."""
    position = np.clip(np.asarray(times) * float(rate), 0, frames - 1)
    before = position.astype(np.intp)
    return before, np.minimum(before + 1, frames - 1), (position - before).astype(np.float32)[:, None]
