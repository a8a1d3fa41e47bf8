"""Driving viseme or vowel shapes: predicted visemes choose the shapes, and the take's lip gap sets their weights."""

from collections.abc import Collection

import numpy as np

from .channels import COLUMN, columns, sides

OPEN = {
    "TH": (5, 0), "DD": (5, 0), "kk": (7, 0), "CH": (5, 0.6), "SS": (4, 0), "nn": (5, 0), "RR": (5, 0.6),
    "aa": (13, 0), "E": (9, 0), "ih": (6, 0), "oh": (10, 1), "ou": (5, 1),
}  # fmt: skip
"""The visemes that part the lips, each with its opening in millimetres at full weight, and its rounding."""

NAMES = tuple(OPEN)
OPENINGS, ROUNDINGS = np.array(list(OPEN.values()), np.float32).T
WIDEST = 20
"""Millimetres. Towards this opening, every viseme blends into aa or oh, since no other shape opens so far."""
PREDICTED = 0.7
"""The predicted visemes' share in the choice of shape. The lip pose decides the rest, and all of a tracked take."""


class VisemeMixer:
    def __init__(self, mapped: Collection[str]) -> None:
        distance = np.abs(OPENINGS[:, None] - OPENINGS) + 10 * np.abs(ROUNDINGS[:, None] - ROUNDINGS)
        # TH shows the tongue, so it is the last choice as a substitute.
        distance += (1 - np.eye(len(NAMES))) * [5 if name == "TH" else 1 for name in NAMES]
        distance[:, [name not in mapped for name in NAMES]] = np.inf
        self._substitutes = np.eye(len(NAMES), dtype=np.float32)[distance.argmin(axis=1)]

    def mix(self, values: np.ndarray, opening: np.ndarray) -> None:
        """Convert the visemes of (T, C) values from probabilities to weights, in place.

        `opening` is the (T,) lip gap in millimetres above rest.
        """
        predicted = PREDICTED * values[:, columns(NAMES)]
        shares = predicted + (1 - predicted.sum(axis=1, keepdims=True)) * _vowels_from_lips(values, opening)
        shares = _widened(shares, opening) @ self._substitutes
        amount = np.tanh(1.3 * opening / np.maximum(shares @ OPENINGS, 1)) * (1 - values[:, COLUMN["FF"]] / 2)
        values[:, columns(NAMES)] = shares * amount[:, None]
        values[:, COLUMN["PP"]] *= np.clip(1 - opening / 4, 0, 1)
        values[:, COLUMN["FF"]] *= 1 - amount


def _widened(shares: np.ndarray, opening: np.ndarray) -> np.ndarray:
    usual, rounded = shares @ OPENINGS, shares @ ROUNDINGS
    beyond = np.clip((opening - usual) / (WIDEST - usual), 0, 1)
    shares = shares * (1 - beyond[:, None])
    shares[:, NAMES.index("aa")] += beyond * (1 - rounded)
    shares[:, NAMES.index("oh")] += beyond * rounded
    return shares


def _vowels_from_lips(values: np.ndarray, opening: np.ndarray) -> np.ndarray:
    """Estimate the shares of the five vowels from the lip pose."""
    rounded = np.clip(1.6 * values[:, columns(("mouthPucker", "mouthFunnel"))].sum(axis=1), 0, 1)
    spread = np.clip(values[:, columns((*sides("mouthStretch"), *sides("mouthSmile")))].sum(axis=1), 0, 1)
    wide = np.clip(opening / OPEN["oh"][0], 0, 1)
    vowels = {
        "aa": (1 - rounded) * wide * (1 - spread),
        "E": (1 - rounded) * wide * spread,
        "ih": (1 - rounded) * (1 - wide),
        "oh": rounded * wide,
        "ou": rounded * (1 - wide),
    }
    shares = np.zeros((len(values), len(NAMES)), np.float32)
    for name, share in vowels.items():
        shares[:, NAMES.index(name)] = share
    return shares
