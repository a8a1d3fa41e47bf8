"""Channels that are on or off, and emotions that override a part of the face, as VRM defines them."""

from collections.abc import Collection

import numpy as np

from .channels import GAZE, MOUTH, SHAPES, VISEMES, columns, sides
from .emotions import DRIVER
from .mapping import Overrides, Part

PARTS: dict[Part, np.ndarray] = {
    "mouth": columns((*MOUTH, *VISEMES)),
    "blink": columns(sides("eyeBlink")),
    "lookAt": columns((*GAZE, *(name for name in SHAPES if name.startswith("eyeLook")))),
}
LEAST_VISEME = 0.25
"""The sum of the visemes' weights above which a binary mouth opens."""


def make_binary(values: np.ndarray, channels: Collection[str]) -> None:
    """Round some channels of (T, D) values to 0 or 1, in place. Of binary visemes, only the strongest is on."""
    others = [DRIVER[name] for name in channels if name not in VISEMES]
    values[:, others] = values[:, others] > 0.5
    if visemes := [DRIVER[name] for name in channels if name in VISEMES]:
        weights = values[:, visemes]
        is_on = weights.sum(axis=1, keepdims=True) > LEAST_VISEME
        values[:, visemes] = np.eye(len(visemes))[weights.argmax(axis=1)] * is_on


def apply_overrides(values: np.ndarray, overrides: dict[str, Overrides]) -> None:
    """Stop or fade the overridden parts of (T, D) values, in place."""
    for part, chosen in PARTS.items():
        kinds = [(values[:, DRIVER[name]], parts.get(part)) for name, parts in overrides.items()]
        if amounts := [weight > 0 if kind == "block" else weight for weight, kind in kinds if kind]:
            values[:, chosen] *= (1 - np.sum(amounts, axis=0)).clip(0)[:, None]
