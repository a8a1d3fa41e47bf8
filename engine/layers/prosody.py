"""The stresses and phrases of a line, from its predicted visemes and loudness."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..direction.curve import smoothstep
from ..face.channels import VOWELS
from ..face.take import Take
from .filters import RATE, blurred, pulses, widened


@dataclass(frozen=True, eq=False)
class Prosody:
    """Curves that are continuous in the take, with no argmax or threshold, so similar sounds give similar curves."""

    speaking: np.ndarray
    """1 through a phrase and 0 between phrases."""
    stresses: np.ndarray
    """Over the few frames at the peak of a stressed syllable, this sums to its strength in 0..1."""
    edges: np.ndarray
    """Towards 1 where a phrase begins and -1 where one ends, at pauses too short for `speaking` to fall."""

    @classmethod
    def of(cls, take: Take) -> Self:
        # Stressed vowels are louder and longer than their neighbours, and a blur measures both at once.
        weight = blurred(take[VOWELS].sum(1) * take["loudness"] ** 2, 0.14)
        sharpened = np.square(np.square(np.square(weight)))
        share = sharpened / (pulses(sharpened, 0.5, 0.5) + 1e-12)
        speaking = smoothstep(2 * blurred(1 - take["sil"], 0.04) - 0.4)
        phrase = blurred(widened(speaking, 0.04), 0.16)
        edges = np.diff(phrase, prepend=phrase[0]) * RATE / 6
        return cls(blurred(widened(speaking, 0.2), 0.16), share * smoothstep((weight - 0.05) / 0.5), edges)

    @property
    def voice(self) -> np.ndarray:
        """Vocal intensity, in 0..1. It rises before a stress and decays after it."""
        return np.minimum(0.35 * blurred(self.speaking, 0.3) + 0.65 * pulses(self.stresses, 0.24, 0.6), 1)
