"""A performance as curves over time."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import ClassVar, Protocol, Self

import numpy as np

from ..timing.rates import frame_count, frame_times
from .channels import CHANNELS, COLUMN, columns, sides

CustomCurves = dict[tuple[str, str], np.ndarray]
"""(T,) curves that are not channels, by a direction's layer and name: the emotions, snap, and a rig's own shapes.

One that is absent is 0.
"""


class Animation(Protocol):
    """What a puppet poses and a format writes: a take, or an object that computes its frames on demand."""

    @property
    def rate(self) -> Fraction: ...

    @property
    def duration(self) -> Fraction: ...

    @property
    def origin(self) -> Fraction:
        """The time of the first frame, in seconds: 0, or up to a frame earlier if the animation has been shifted."""

    @property
    def model(self) -> str: ...

    def __len__(self) -> int: ...

    def rows(self, frames: range) -> np.ndarray:
        """Return (T, C) values for some frames at its own rate, before hand edits. Do not modify the result."""

    def retouch(self, values: np.ndarray, times: np.ndarray) -> None:
        """Apply the hand edits to (T, C) values in place. They are applied last, after lip contact."""

    def custom_curves(self, times: np.ndarray) -> CustomCurves:
        """Evaluate the curves that are not channels, at (T,) times in seconds."""

    def baked(self) -> "Take":
        """Compute every frame, with the hand edits."""


@dataclass(frozen=True, eq=False)
class Take:
    """One curve for each channel, sampled evenly from time 0.

    Get one from `Performer.animate` or `read_take`, and write it with `export`. `take["jawOpen"]` is a channel's curve,
    and `len(take)` is the number of frames.

    Attributes:
        values: A (T, C) float32 array, with a column for each of `face.channels.CHANNELS`. ARKit's shapes, visemes and
            loudness are in 0..1, and head and gaze angles are in degrees.
        rate: Frames a second.
        duration: Seconds. There are `frame_count(duration, rate)` frames.
        model: NAME@CHECKSUM of the model that made the take, or empty if that is unknown.
        custom: The (T,) curves of the direction that a rig's own poses and shapes follow, such as `("rig", "Angry")`.
    """

    values: np.ndarray
    rate: Fraction
    duration: Fraction
    model: str = ""
    custom: CustomCurves = field(default_factory=dict)
    origin: ClassVar = Fraction(0)

    @classmethod
    def resting(cls, duration: Fraction, rate: Fraction) -> Self:
        """Make a take of a silent, neutral face, `duration` seconds long at `rate` frames a second."""
        values = np.zeros((frame_count(duration, rate), len(CHANNELS)), np.float32)
        values[:, COLUMN["sil"]] = 1
        return cls(values, rate, duration)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, names: str | tuple[str, ...]) -> np.ndarray:
        """Return a channel's (T,) curve, or (T, N) curves for a tuple of N names. An unknown name raises `KeyError`."""
        return self.values[:, COLUMN[names] if isinstance(names, str) else columns(names)]

    @property
    def times(self) -> np.ndarray:
        """The (T,) times of the frames, in seconds."""
        return frame_times(range(len(self)), self.rate)

    def with_curves(self, curves: Mapping[str, np.ndarray | float]) -> Self:
        """Return a copy with some curves replaced.

        Args:
            curves: A (T,) array or a constant for each channel's name. A pair's name, such as "eyeBlink", sets both
                sides.

        Raises:
            KeyError: A name is not a channel or a pair.
            ValueError: An array has the wrong length.
        """
        values = self.values.copy()
        for name, curve in curves.items():
            for side in sides(name):
                values[:, COLUMN[side]] = curve
        return replace(self, values=values)

    def at(self, times: np.ndarray) -> np.ndarray:
        """Interpolate (N, C) values linearly at (N,) times in seconds. Times beyond an end get that end's values."""
        before, after, blend = between(times, self.rate, len(self))
        return self.values[before] * (1 - blend) + self.values[after] * blend

    def rows(self, frames: range) -> np.ndarray:
        """Return a (T, C) view of the values on a range of consecutive frames."""
        return self.values[frames.start : frames.stop]

    def retouch(self, values: np.ndarray, times: np.ndarray) -> None:
        """Do nothing, since a take has no hand edits. This is part of the `Animation` protocol."""

    def custom_curves(self, times: np.ndarray) -> CustomCurves:
        """Interpolate the `custom` curves at (T,) times in seconds."""
        sampled = {}
        for key, curve in self.custom.items():
            before, after, blend = between(times, self.rate, len(curve))
            sampled[key] = curve[before] + blend[:, 0] * (curve[after] - curve[before])
        return sampled

    def baked(self) -> Self:
        """Return this take, whose frames are already computed. This is part of the `Animation` protocol."""
        return self


def bake(animation: Animation, values: np.ndarray) -> Take:
    """Make a take from an animation's (T, C) values on every frame, to which the hand edits are applied in place."""
    times = frame_times(range(len(values)), animation.rate)
    animation.retouch(values, times)
    return Take(values, animation.rate, animation.duration, animation.model, animation.custom_curves(times))


def crossfaded(first: CustomCurves, second: CustomCurves, share: np.ndarray) -> CustomCurves:
    """Mix two sets of curves, with a (T,) share of the second."""
    return {key: (1 - share) * first.get(key, 0) + share * second.get(key, 0) for key in first | second}


def between(times: np.ndarray, rate: Fraction, frames: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the frames before and after each of N times, and the (N, 1) interpolation weights between them."""
    position = np.clip(np.asarray(times) * float(rate), 0, frames - 1)
    before = position.astype(np.intp)
    return before, np.minimum(before + 1, frames - 1), (position - before).astype(np.float32)[:, None]
