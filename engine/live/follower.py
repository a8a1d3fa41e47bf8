"""Performing sound as it arrives, by running a model again and again on the last moments."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..models.draw import Draw
from ..models.encoders.loudness import LEVELLER_REACH
from ..models.frames import HOP
from .plan import Moment, Plan

if TYPE_CHECKING:
    from ..models.performer import Performer

STEP = 2
"""The frames from one run of the model to the next."""
ENCODED, PERFORMED = 40, 24
"""The frames that the encoder is given, and those of them that the denoiser is."""
DELAY = 0.08
"""The seconds by which the face is behind the sound that has arrived: the model's only sight of the future."""


class Follower:
    """A streaming performer. One thread may call `hear` while others call `show` and set the `draw`."""

    def __init__(self, performer: Performer, draw: Draw) -> None:
        self.draw = draw
        """The mouth is always the style's likeliest, so the seed and the variation act on idle motion alone."""
        self._performer, self._plan = performer, Plan("emotion" in performer.consumes)
        self._sound = np.zeros(LEVELLER_REACH * HOP, np.float32)
        self._frames = 0

    def hear(self, samples: np.ndarray) -> None:
        """Any number of samples at `SAMPLE_RATE`. After a wait it catches up in one run, rather than stay behind."""
        self._sound = np.concatenate([self._sound, samples], dtype=np.float32)
        new = (len(self._sound) // HOP - LEVELLER_REACH) // STEP * STEP
        if not new:
            return
        self._sound, draw = self._sound[new * HOP :], self.draw
        speech = self._performer.listen_live(self._sound[: LEVELLER_REACH * HOP], ENCODED)
        sampled = self._performer.sample(speech.during(slice(ENCODED - PERFORMED, ENCODED)), Draw(draw.style, steps=1))
        self._plan.revise(sampled, self._frames + new, draw)
        self._frames += new

    def show(self, time: float) -> Moment:
        """The face for when `time` seconds of sound have arrived. Later sound changes nothing up to there."""
        return self._plan.show(time - DELAY)
