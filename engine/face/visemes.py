"""Speaking through visemes or vowels: what was heard picks the shapes, and the take's mouth says how far they go."""

from collections.abc import Collection

import numpy as np

from .channels import COLUMN, columns, sides

OPEN = {
    "TH": (5, 0), "DD": (5, 0), "kk": (7, 0), "CH": (5, 0.6), "SS": (4, 0), "nn": (5, 0), "RR": (5, 0.6),
    "aa": (13, 0), "E": (9, 0), "ih": (6, 0), "oh": (10, 1), "ou": (5, 1),
}  # fmt: skip
"""The visemes that part the lips: the millimetres of opening that each stands for at full weight, and its rounding."""

NAMES = tuple(OPEN)
OPENINGS, ROUNDINGS = np.array(list(OPEN.values()), np.float32).T
WIDEST = 20
"""Millimetres. Toward this opening, whatever was heard gives way to aa or oh: no other shape can follow."""
PREDICTED = 0.7
"""How much of the choice of shape is the ear's. The rest, and all of it in a filmed take, follows the lips."""


class VisemeMixer:
    def __init__(self, mapped: Collection[str]) -> None:
        distance = np.abs(OPENINGS[:, None] - OPENINGS) + 10 * np.abs(ROUNDINGS[:, None] - ROUNDINGS)
        # TH shows the tongue, so it is the last to stand in for another.
        distance += (1 - np.eye(len(NAMES))) * [5 if name == "TH" else 1 for name in NAMES]
        distance[:, [name not in mapped for name in NAMES]] = np.inf
        self._stand_ins = np.eye(len(NAMES), dtype=np.float32)[distance.argmin(axis=1)]

    def mix(self, values: np.ndarray, opening: np.ndarray) -> None:
        """Turn the viseme columns from probabilities into weights. `opening` is in millimetres past rest."""
        predicted = PREDICTED * values[:, columns(NAMES)]
        shares = predicted + (1 - predicted.sum(axis=1, keepdims=True)) * _seen(values, opening)
        shares = _widened(shares, opening) @ self._stand_ins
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


def _seen(values: np.ndarray, opening: np.ndarray) -> np.ndarray:
    """The shares of the five vowels that the lips' own shape suggests."""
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
