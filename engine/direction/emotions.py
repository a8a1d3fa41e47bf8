"""The twelve emotions, read from their files in assets/emotions."""

import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from ...assets import ASSETS
from ..face.channels import CHANNELS, COLUMN, SHAPES, sides
from ..face.emotions import DRIVERS, with_emotions

FOLDER = ASSETS / "emotions"
VISIBLE = 0.1
"""The weight from which a shape shows."""

_OTHER_NAMES = {
    "neutral": "neu calm",
    "amazement": "amazed surprise surprised",
    "anger": "ang angry",
    "cheekiness": "cheeky",
    "confidence": "confident",
    "confusion": "confused",
    "disgust": "dis disgusted",
    "fear": "fea fearful afraid",
    "joy": "hap happy happiness joyful",
    "sadness": "sad",
}
SYNONYMS = {word: name for name, words in _OTHER_NAMES.items() for word in words.split()}
"""The emotion that each word of a script, or each code of a data set, stands for."""


@dataclass(frozen=True)
class EmotionDynamics:
    """How an emotion changes motion. The first four fields are factors, and the next five are degrees."""

    jaw: float = 1
    blink_rate: float = 1
    darts: float = 1
    head_motion: float = 1
    head_yaw: float = 0
    head_pitch: float = 0
    head_roll: float = 0
    gaze_yaw: float = 0
    gaze_pitch: float = 0
    breath_depth: float = 0
    """1 is panting."""
    breath_rate: float = 15
    """Breaths a minute."""


@dataclass(frozen=True, eq=False)
class Emotion:
    description: str
    face: np.ndarray
    """The weights of `SHAPES` at the peak of a stressed syllable."""
    voiced: np.ndarray
    """The weights that are added while the voice sounds."""
    manner: EmotionDynamics


@cache
def emotion(name: str) -> Emotion:
    """Load one of `EMOTIONS`."""
    content = _read(name)
    face, voiced = (_weights(content[table]) for table in ("face", "voiced"))
    return Emotion(content["description"], face, voiced, EmotionDynamics(**content["manner"]))


def moves_face(name: str, mapped: Collection[str]) -> bool:
    """Tell whether an emotion shows on a rig with these mapped channels, other than by its jaw, head or gaze."""
    face = np.pad(emotion(name).face, (0, len(CHANNELS) - len(SHAPES)))[None]
    weights = with_emotions(face, {("control", name): np.ones(1)}, mapped)[0]
    shown = {driver for driver, weight in zip(DRIVERS, weights, strict=True) if weight > VISIBLE}
    return not (shown - {"jawOpen", "mouthClose"}).isdisjoint(mapped)


def _weights(units: dict[str, float]) -> np.ndarray:
    """Convert action units to shape weights. A unit that ends in _left or _right moves only that side."""
    weights = np.zeros(len(SHAPES), np.float32)
    for coded, intensity in units.items():
        unit = coded.removesuffix("_left").removesuffix("_right")
        side = coded.removeprefix(unit).strip("_").capitalize()
        for name, weight in _read("action_units")[unit]["shapes"].items():
            weights[[COLUMN[shape] for shape in sides(name) if shape.endswith(side)]] += intensity * weight
    return weights


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
