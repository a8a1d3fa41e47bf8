"""The stresses, phrases and intonation of a line, from its predicted visemes, its loudness and its pitch."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..direction.curve import smoothstep
from ..face.channels import VOWELS
from ..face.take import Take
from .filters import RATE, blurred, delayed, pulses, widened

SPEAKING_REACH = 0.2
"""The seconds before and after a sound that count as speaking."""


@dataclass(frozen=True, eq=False)
class Prosody:
    """(T,) curves that are continuous in the take, with no argmax or threshold, so similar sounds give similar ones."""

    take: Take
    pitch: np.ndarray
    """Semitones, and NaN where the sound is unvoiced."""

    @classmethod
    def of(cls, take: Take, pitch: np.ndarray | None = None) -> Self:
        """Make the prosody of a take. A relinked recording's `pitch` may be a few frames shorter or longer."""
        known = np.full(len(take), np.nan, np.float32)
        if pitch is not None:
            known[: len(pitch)] = pitch[: len(take)]
        return cls(take, known)

    @cached_property
    def speaking(self) -> np.ndarray:
        """1 through a phrase and 0 between phrases."""
        return blurred(widened(self._sounding, SPEAKING_REACH), 0.16)

    @cached_property
    def engaged(self) -> np.ndarray:
        """1 through a phrase and the pauses near it, and 0 a second from any speech."""
        return blurred(widened(self._sounding, 0.5), 0.5)

    @cached_property
    def syllables(self) -> np.ndarray:
        """The prominence of each vowel, in 0..1. Stressed vowels are louder and longer, and a blur measures both."""
        return blurred(self.take[VOWELS].sum(1) * self.take["loudness"] ** 2, 0.14)

    @cached_property
    def firmness(self) -> np.ndarray:
        """How fully a consonant is formed: 1 next to a stressed vowel, and 0.55 among weak ones."""
        return 0.55 + 0.45 * smoothstep(widened(self.syllables, 0.16) / 0.7)

    @cached_property
    def stresses(self) -> np.ndarray:
        """Over the few frames at the peak of a stressed syllable, this sums to its strength in 0..1."""
        sharpened = np.square(np.square(np.square(self.syllables)))
        return sharpened / (pulses(sharpened, 0.5, 0.5) + 1e-12) * smoothstep((self.syllables - 0.05) / 0.5)

    @cached_property
    def accents(self) -> np.ndarray:
        """`stresses`, up to 1.8 times as strong where the pitch is high, and weaker where it is low."""
        return self.stresses * (1 + 0.8 * np.tanh(self.intonation / 3))

    @cached_property
    def intonation(self) -> np.ndarray:
        """The semitones, up to 6, by which the voice is above its mean in the seconds around. It is 0 in silence."""
        # Weighting by the vowels leaves out music, hum and creak.
        voiced = np.isfinite(self.pitch)
        weight, pitch = voiced * self.syllables, np.where(voiced, self.pitch, 0)
        usual = blurred(weight * pitch, 3) / (blurred(weight, 3) + 1e-6)
        return blurred(weight * np.clip(pitch - usual, -6, 6), 0.2) / (blurred(weight, 0.2) + 0.03)

    @cached_property
    def effort(self) -> np.ndarray:
        """The effort of the speech nearby, which falls to 0 in silence."""
        return blurred(self.take["effort"] * self._sounding, 0.8) / (blurred(self._sounding, 0.8) + 0.05)

    @cached_property
    def edges(self) -> np.ndarray:
        """Towards 1 where a phrase begins and -1 where one ends, at pauses too short for `speaking` to fall."""
        phrase = blurred(widened(self._sounding, 0.04), 0.16)
        return (phrase - delayed(phrase, 1 / RATE)) * RATE / 6

    @cached_property
    def inhaling(self) -> np.ndarray:
        """Towards 1 in the quarter second before a phrase, if the pause is longer than a consonant's closure."""
        near = widened(self._sounding, 0.12)
        return blurred(delayed(near, -0.14) * (1 - delayed(near, 0.08)), 0.06)

    @cached_property
    def voice(self) -> np.ndarray:
        """Vocal intensity, in 0..1. It rises before a stress and decays after it."""
        return np.minimum(0.35 * blurred(self.speaking, 0.3) + 0.65 * pulses(self.stresses, 0.24, 0.6), 1)

    @cached_property
    def _sounding(self) -> np.ndarray:
        return smoothstep(2 * blurred(1 - self.take["sil"], 0.04) - 0.4)
