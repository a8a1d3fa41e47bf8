"""The mix of emotions over time."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from ..direction import EMOTIONS, Direction
from ..direction.emotions import emotion
from ..face.channels import SHAPES
from .frames import Amount, setting

FULLEST = 1.4
"""The largest total of emotion amounts. Larger totals are scaled down to it."""
AT_REST = 0.78
"""The fraction of an emotion's expression that remains during silence."""


class EmotionMix:
    def __init__(self, direction: Direction, times: np.ndarray, without: Collection[str] = ()) -> None:
        """Mix the direction's emotions at `times`. Those in `without` are not applied, but count towards the total."""
        self._times = times
        names = [name for name in EMOTIONS if name in direction.curves.get("control", ())]
        amounts = [setting(direction, name, times) for name in names]
        scale = setting(direction, "emotion_strength", times) / np.maximum(sum(amounts) / FULLEST, 1, dtype=np.float32)
        self.amounts = {name: amount * scale for name, amount in zip(names, amounts, strict=True)}
        self._mix = [(emotion(name), amount) for name, amount in self.amounts.items() if name not in without]

    def __bool__(self) -> bool:
        return bool(self._mix)

    def offset(self, manner: str) -> Amount:
        return sum(amount * getattr(preset.manner, manner) for preset, amount in self._mix)

    def factor(self, manner: str) -> Amount:
        return np.maximum(1 + sum(amount * (getattr(preset.manner, manner) - 1) for preset, amount in self._mix), 0.1)

    @cached_property
    def breath(self) -> Amount:
        """The breathing signal, positive when inhaling. Each emotion has its own rate, so a new mix skips no breath."""
        return sum(
            amount * preset.manner.breath_depth * np.sin(self._times * preset.manner.breath_rate * np.pi / 30)
            for preset, amount in self._mix
        )

    def face(self, voice: np.ndarray) -> np.ndarray:
        """Compute the mix's (52, T) shape weights, given the (T,) `voice` cue."""
        face = np.zeros((len(SHAPES), len(voice)), np.float32)
        for preset, amount in self._mix:
            rows = np.flatnonzero(preset.face + preset.voiced)
            held, voiced = preset.face[rows, None], preset.voiced[rows, None]
            face[rows] += amount * (AT_REST * held + ((1 - AT_REST) * held + voiced) * voice)
        return face
