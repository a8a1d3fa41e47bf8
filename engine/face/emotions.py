"""The emotions that a rig may have as whole expressions, such as a VRM's presets. They are read from a take's face."""

import numpy as np

from .channels import CHANNELS, columns, sides

CUES = {"joy": "mouthSmile", "anger": "browDown", "sadness": "mouthFrown", "amazement": "eyeWide"}
"""Each emotion, and the channels that show it most. A rig with the whole expression needs no shapes for those."""
EMOTIONS = tuple(CUES)

DRIVERS = (*CHANNELS, *EMOTIONS)
"""All that can drive a rig. In array shapes, D counts them."""
DRIVER = {name: column for column, name in enumerate(DRIVERS)}

SPEECH_LEVEL = 0.15
"""The level that an emotion's cues reach in neutral speech."""


def with_emotions(values: np.ndarray) -> np.ndarray:
    """Extend (T, C) values to (T, D). An emotion needs two action units together, since speech moves each alone."""

    def level(name: str) -> np.ndarray:
        return values[:, columns(sides(name))].mean(axis=1)

    amounts = {
        "joy": np.minimum(level("mouthSmile"), level("cheekSquint") / 0.85),
        "anger": np.minimum(level("browDown") - level("browInnerUp"), level("noseSneer") / 0.75),
        "sadness": np.minimum(level("browInnerUp"), level("mouthFrown") / 0.9),
        "amazement": np.minimum(level("eyeWide") / 0.85, level("browOuterUp")) - level("browDown"),
    }
    levels = np.stack([amounts[name] for name in EMOTIONS], axis=1)
    return np.hstack([values, ((levels - SPEECH_LEVEL) / (1 - SPEECH_LEVEL)).clip(0, 1)], dtype=np.float64)
