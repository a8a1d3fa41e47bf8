"""Generating motion from audio as it arrives, by running the model repeatedly on a sliding window."""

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
ENCODED, DENOISED = 40, 24
"""The frames in the encoder's window, and how many of the last of them the denoiser gets."""
DELAY = 0.08
"""The seconds by which the face lags the audio. This is the model's only look-ahead."""


class Follower:
    """A face that follows streaming audio. Call `hear` with the audio, and `show` for each frame.

    One thread may call `hear` while others call `show` and set `draw`.

    Args:
        performer: The loaded model.
        draw: The style, seed and variation, kept as the attribute `draw`. The mouth is always the style's most likely
            motion, so the seed and the variation affect only idle motion.
    """

    def __init__(self, performer: Performer, draw: Draw) -> None:
        self.draw = draw
        self._performer, self._plan = performer, Plan("emotion" in performer.consumes)
        self._sound = np.zeros(LEVELLER_REACH * HOP, np.float32)
        self._frames = 0

    def hear(self, samples: np.ndarray) -> None:
        """Add audio, and run the model if a step's worth is waiting. A backlog is caught up in one run.

        Args:
            samples: Any number of mono float samples at 16 kHz.

        Raises:
            LipwrightError: The model lacks the draw's style.
        """
        self._sound = np.concatenate([self._sound, samples], dtype=np.float32)
        new = (len(self._sound) // HOP - LEVELLER_REACH) // STEP * STEP
        if not new:
            return
        self._sound, draw = self._sound[new * HOP :], self.draw
        speech = self._performer.listen_live(self._sound[: LEVELLER_REACH * HOP], ENCODED)
        sampled = self._performer.sample(speech.during(slice(ENCODED - DENOISED, ENCODED)), Draw(draw.style, steps=1))
        self._plan.revise(sampled, self._frames + new, draw, self._performer.habits(draw), speech.pitch)
        self._frames += new

    def show(self, time: float) -> Moment:
        """Return the face to show at a time. It lags by 0.08 s, and later audio never changes what has been shown.

        Args:
            time: The seconds of audio that have arrived. Past the audio given to `hear`, the face holds still.

        Returns:
            A `Moment`. Its `frame(direction, rate)` gives the frame to pass to `Link.send`.
        """
        return self._plan.show(time - DELAY)
