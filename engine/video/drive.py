"""What a face on video is to do, and the sound that goes with it."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..audio.soundtrack import Soundtrack
from ..face.sampling import sample
from ..face.take import Animation
from ..timing.rates import frame_times


@dataclass(frozen=True, eq=False)
class Drive:
    take: Animation
    sound: Soundtrack | None = None

    @property
    def duration(self) -> Fraction:
        return self.take.duration

    def values(self, frames: range, rate: Fraction) -> np.ndarray:
        """Frames by `CHANNELS`, with every lip closure shown and the hand edits made. The ends are held."""
        values = sample(self.take, frames, rate)
        self.take.retouch(values, frame_times(frames, rate))
        return values
