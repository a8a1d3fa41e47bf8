"""The stresses and phrases of a line, read from what the model heard."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..face.channels import VOWELS
from ..face.take import Take
from .curves import blurred, peaks, widened


@dataclass(frozen=True, eq=False)
class Prosody:
    speaking: np.ndarray
    """1 through a phrase and 0 between phrases."""
    stresses: np.ndarray
    """At the peak of each stressed syllable, its strength in 0..1. Zero elsewhere."""

    @classmethod
    def of(cls, take: Take) -> Self:
        # Stressed vowels are louder and longer than their neighbours, and a blur measures both at once.
        weight = blurred(take[VOWELS].sum(1) * take["loudness"] ** 2, 0.06, take)
        strength = np.clip((weight - 0.15) / 0.45, 0, 1)
        speaking = blurred(widened(1 - take["sil"], 0.12, take), 0.1, take)
        return cls(speaking, strength * peaks(weight, 0.3, take))

    def edges(self, take: Take) -> np.ndarray:
        """Towards 1 where a phrase begins and -1 where one ends."""
        return np.diff(self.speaking, prepend=self.speaking[0]) * float(take.rate) / 4
