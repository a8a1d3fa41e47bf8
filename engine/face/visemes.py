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
FULL_OPENING = 16
"""The millimetres of a take's opening at which a rig's aa is at full weight."""


class VisemeMixer:
    """Blends the visemes by their usual openings, as mappings of version 1 do."""

    sharpness = 1
    """The power to which the predicted visemes are raised."""
    predicted = 0.7
    """The predicted visemes' share in the choice of shape. The lip pose decides the rest, and all of a tracked take."""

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
        shares = _widened(self._shares(values, opening), opening) @ self._substitutes
        amount = np.tanh(1.3 * opening / np.maximum(shares @ OPENINGS, 1)) * (1 - values[:, COLUMN["FF"]] / 2)
        _set_weights(values, shares * amount[:, None], opening, amount)

    def _shares(self, values: np.ndarray, opening: np.ndarray) -> np.ndarray:
        predicted = self.predicted * values[:, columns(NAMES)]
        return predicted + (1 - predicted.sum(axis=1, keepdims=True)) * _vowels_from_lips(values, opening)


class MeasuredVisemeMixer(VisemeMixer):
    """Shows one leading shape at a time, and opens the rig's own lips in proportion to the take's."""

    sharpness, predicted = 3, 0.95

    def __init__(self, mapped: Collection[str], slopes: np.ndarray | None) -> None:
        """Prepare to mix. `slopes` holds what each channel adds to the rig's lip gap, if that is known."""
        super().__init__(mapped)
        own = OPENINGS if slopes is None else slopes[columns(NAMES)].clip(0)
        widest = (self._substitutes @ own)[NAMES.index("aa")]
        self._openings = FULL_OPENING * (own / widest if widest > 0 else OPENINGS / OPENINGS.max())

    def mix(self, values: np.ndarray, opening: np.ndarray) -> None:
        shares = self._shares(values, opening) @ self._substitutes
        # The widest openings are compressed, and not clipped, so that loud syllables still differ.
        wanted = np.minimum(opening, FULL_OPENING * (0.7 + 0.3 * np.tanh((opening / FULL_OPENING - 0.7) / 0.4)))
        amount = np.clip(wanted / np.maximum(shares @ self._openings, 3), 0, 1) * (1 - values[:, COLUMN["FF"]] / 2)
        weights = shares * amount[:, None]
        # What the leading shape cannot open, aa does, or oh for a rounded one.
        rounded = shares @ ROUNDINGS
        wide = np.outer(1 - rounded, self._substitutes[NAMES.index("aa")])
        wide += np.outer(rounded, self._substitutes[NAMES.index("oh")])
        reached = weights @ self._openings
        blend = ((wanted - reached) / np.maximum(wide @ self._openings - reached, 3)).clip(0, 1)
        blend = (blend * (1 - values[:, COLUMN["FF"]]))[:, None]
        _set_weights(values, weights * (1 - blend) + wide * blend, opening, np.tanh(opening / 8))


def _set_weights(values: np.ndarray, weights: np.ndarray, opening: np.ndarray, amount: np.ndarray) -> None:
    """Set the open visemes' weights, and fade PP and FF as the mouth opens."""
    values[:, columns(NAMES)] = weights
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
