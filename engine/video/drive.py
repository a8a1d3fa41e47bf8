"""The input that animates a face on video."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..audio.mix import Sound
from ..face.sampling import sample
from ..face.take import Animation
from ..timing.rates import frame_times


@dataclass(frozen=True, eq=False)
class DrivingSignal:
    """What a dubbed video or a portrait follows: the curves that move the face, and the sound to write with it."""

    take: Animation
    sound: Sound | None = None

    @property
    def duration(self) -> Fraction:
        return self.take.duration

    def values(self, frames: range, rate: Fraction) -> np.ndarray:
        """Return (T, CHANNELS) values with every lip closure kept and corrections applied. The ends are held."""
        values = sample(self.take, frames, rate)
        self.take.retouch(values, frame_times(frames, rate))
        return values
