"""Applying a direction to a variant's curves."""

from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar

import numpy as np

from ..direction import Direction
from ..direction.controls import HAND_EDITS
from ..face.channels import CHANNELS, COLUMN, GAZE, SIGNED, columns
from ..face.take import Take, between
from ..timing.rates import frame_times
from .blinks import blink_times, direct_lids
from .brows import pose_brows
from .consonants import shape_consonants
from .corrections import correct
from .effort import add_effort
from .emotion_mix import EmotionMix
from .expression import adjust, express, scale, smooth
from .eyes import LOOKS, direct_gaze, look_weights
from .frames import Frames
from .head import direct_head
from .learned_emotions import add_learned_emotions
from .lips import keep_contact, sealing
from .variant_curves import BLOCK, VariantCurves


@dataclass(frozen=True, eq=False)
class Performance:
    """An `Animation` that is free to construct: each frame is computed when it is asked for."""

    generated: VariantCurves
    direction: Direction
    origin: ClassVar = Fraction(0)

    @property
    def rate(self) -> Fraction:
        return self.generated.rate

    @property
    def duration(self) -> Fraction:
        return self.generated.duration

    @property
    def model(self) -> str:
        return self.generated.model

    def __len__(self) -> int:
        return len(self.generated)

    def rows(self, frames: range) -> np.ndarray:
        return self._directed(np.arange(frames.start, frames.stop))

    def retouch(self, values: np.ndarray, times: np.ndarray) -> None:
        edits = [(layer, *edit) for layer in HAND_EDITS for edit in self.direction.curves.get(layer, {}).items()]
        if not edits:
            return
        gaze = values[:, columns(GAZE)].T
        for layer, name, curve in edits:
            keyed, hold = curve.edit_at(times)
            channel = values[:, COLUMN[name]]
            channel += hold * (keyed if layer == "add" else keyed - channel)
            if name not in SIGNED:
                np.clip(channel, 0, 1, out=channel)
        # Some rigs turn their eyes with joints and some with shapes, and a key must reach both.
        turned = look_weights(values[:, columns(GAZE)].T) - look_weights(gaze)
        values[:, columns(LOOKS)] = np.clip(values[:, columns(LOOKS)] + turned.T, 0, 1)

    def baked(self) -> Take:
        frames = range(len(self))
        values = self.rows(frames)
        self.retouch(values, frame_times(frames, self.rate))
        return Take(values, self.rate, self.duration, self.model)

    def at(self, times: np.ndarray, edited: bool = True) -> np.ndarray:
        """Interpolate (N, C) values at (N,) times, for drawing curves. Only the adjacent frames are computed."""
        before, after, blend = between(times, self.rate, len(self))
        numbers, places = np.unique(np.r_[before, after], return_inverse=True)
        earlier, later = np.split(self._directed(numbers)[places], 2)
        values = earlier * (1 - blend) + later * blend
        if edited:
            self.retouch(values, np.asarray(times, float))
        return values

    def blinks(self, start: float = 0, end: float = np.inf) -> np.ndarray:
        """List the blink times from `start` to `end`, in seconds."""
        return blink_times(self.generated, self.direction, start, end)

    def _directed(self, numbers: np.ndarray) -> np.ndarray:
        values = np.empty((len(numbers), len(CHANNELS)), np.float32)
        for start in range(0, len(numbers), BLOCK):
            frames = Frames(self.generated, self.direction, numbers[start : start + BLOCK])
            _direct(frames)
            values[start : start + BLOCK] = frames.rows[: len(CHANNELS)].T
        return values


def _direct(frames: Frames) -> None:
    """Apply the layers in order."""
    mix, spoken = EmotionMix(frames.direction, frames.times), frames.gap
    smooth(frames)
    add_learned_emotions(frames, mix, spoken)
    correct(frames, spoken)
    add_effort(frames)
    shape_consonants(frames)
    pose_brows(frames)
    scale(frames, frames.shapes)

    sealed, plain = sealing(frames, spoken), frames.gap
    offsets = frames.generated.emotion_offsets
    express(frames, EmotionMix(frames.direction, frames.times, without=offsets) if offsets else mix, sealed)
    moved = frames.gap - plain
    direct_gaze(frames, mix, direct_head(frames, mix))
    direct_lids(frames)
    adjust(frames, sealed)

    np.clip(frames.shapes, 0, 1, out=frames.shapes)
    keep_contact(frames, spoken, frames.gap - moved)
    np.clip(frames.shapes, 0, 1, out=frames.shapes)
