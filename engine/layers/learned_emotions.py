"""Emotions that the model has learned. A variant stores each one's offsets, so that a slider only has to mix them."""

import numpy as np

from ..direction.curve import smoothstep
from ..face.sampling import CLOSURE
from .emotion_mix import EmotionMix
from .frames import Frames


def add_learned_emotions(frames: Frames) -> None:
    """Add the learned emotions. `frames.spoken` follows them, except at closures."""
    if not (offsets := frames.generated.emotion_offsets):
        return
    mix, spoken = EmotionMix(frames.direction, frames.times), frames.spoken
    if not (names := [name for name in mix.amounts if name in offsets]):
        return
    plain = frames.gap
    for name in names:
        frames.shapes[:] += mix.amounts[name] * offsets[name][frames.numbers].T
    np.clip(frames.shapes, 0, 1, out=frames.shapes)
    free = 1 - frames["speaking"] * smoothstep(2 - spoken / CLOSURE)
    spoken[:] = np.maximum(spoken + free * (frames.gap - plain), np.minimum(spoken, 0))
