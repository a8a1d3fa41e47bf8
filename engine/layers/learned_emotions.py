"""Emotions that the model has learned. A variant holds its answer to each, so that a slider only has to mix them."""

import numpy as np

from ..direction.curve import smoothstep
from ..face.sampling import CLOSURE
from .emotion_mix import Mood
from .frames import Frames


def feel(frames: Frames, mood: Mood, spoken: np.ndarray) -> None:
    """`spoken` is the gap that lip contact will keep to. It follows the model, but no mix undoes a closure."""
    felt = frames.generated.felt
    if not (names := [name for name in mood.amounts if name in felt]):
        return
    plain = frames.gap
    for name in names:
        frames.shapes[:] += mood.amounts[name] * felt[name][frames.numbers].T
    np.clip(frames.shapes, 0, 1, out=frames.shapes)
    free = 1 - frames["speaking"] * smoothstep(2 - spoken / CLOSURE)
    spoken[:] = np.maximum(spoken + free * (frames.gap - plain), np.minimum(spoken, 0))
