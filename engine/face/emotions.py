"""The emotions that a rig may have as whole expressions, such as a VRM's presets or an animator's poses."""

from collections.abc import Collection

import numpy as np

from .channels import CHANNELS, columns, sides
from .take import CustomCurves

EMOTIONS = (
    "amazement", "anger", "cheekiness", "disgust", "fear", "grief", "joy", "out_of_breath", "pain", "sadness",
    "confidence", "confusion",
)  # fmt: skip
CUES = {"joy": "mouthSmile", "anger": "browDown", "sadness": "mouthFrown", "amazement": "eyeWide"}
"""The emotions that are also read from a face, each with the channels that show it most."""

DRIVERS = (*CHANNELS, *EMOTIONS)
"""All that can drive a rig. In array shapes, D counts them."""
DRIVER = {name: column for column, name in enumerate(DRIVERS)}

SPEECH_LEVEL = 0.15
"""The level that an emotion's cues reach in neutral speech."""
MOST_SHOWN = 1.5
"""The most emotion that is read from a face, for each unit of the slider that made it."""


def with_emotions(values: np.ndarray, custom: CustomCurves, mapped: Collection[str]) -> np.ndarray:
    """Extend (T, C) values to (T, D). An emotion is its slider's value, plus what the face shows beyond the sliders.

    Only the sliders of `mapped` emotions count, so grief shows as sadness unless it has a pose of its own.
    """
    drivers = np.hstack([values, np.zeros((len(values), len(EMOTIONS)))])
    sliders = {name: custom["control", name] for name in EMOTIONS if ("control", name) in custom}
    explained = MOST_SHOWN * sum(amount for name, amount in sliders.items() if name in mapped)
    for name, shown in _shown(values).items():
        drivers[:, DRIVER[name]] = (shown - explained).clip(0)
    for name, amount in sliders.items():
        drivers[:, DRIVER[name]] += amount
    return drivers


def _shown(values: np.ndarray) -> dict[str, np.ndarray]:
    """Read emotions from a face. Each needs two action units together, since speech moves each alone."""

    def level(name: str) -> np.ndarray:
        return values[:, columns(sides(name))].mean(axis=1)

    amounts = {
        "joy": np.minimum(level("mouthSmile"), level("cheekSquint") / 0.85),
        "anger": np.minimum(level("browDown") - level("browInnerUp"), level("noseSneer") / 0.75),
        "sadness": np.minimum(level("browInnerUp"), level("mouthFrown") / 0.9),
        "amazement": np.minimum(level("eyeWide") / 0.85, level("browOuterUp")) - level("browDown"),
    }
    return {name: ((amount - SPEECH_LEVEL) / (1 - SPEECH_LEVEL)).clip(0, 1) for name, amount in amounts.items()}
