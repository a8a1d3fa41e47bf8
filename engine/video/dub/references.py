"""Choosing reference mouths that cover a person's range, and the nearest of them for each frame."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from .face_track import TrackedFace

REFERENCES = 5
BANK = 24
"""The mouths that are kept, from which each frame takes its references."""
SURROUNDINGS = (120, 96)
"""Millimetres of a kept mouth's crop."""
IMPORTANCE = np.array([1.0, 0.6, 0.3, 0.5, 0.3, 0.3, 0.4, 0.2, 0.2])
"""The weight in a distance of a millimetre of each measurement, then of a degree of yaw and of pitch."""
ALIKE = 0.7
"""Mouths nearer than this are about as good as each other."""


Cutting = tuple[np.ndarray, ...]
"""One frame of `Mouths`."""


def cut_out(picture: np.ndarray, tracked: TrackedFace, density: float) -> Cutting:
    """Crop one frame's mouth, at `density` pixels to a millimetre."""
    crop, size = tracked.crop(SURROUNDINGS), (round(SURROUNDINGS[0] * density), round(SURROUNDINGS[1] * density))
    return crop.resized(size).cut(picture), crop.place(tracked.points), tracked.measures, tracked.turn


@dataclass(frozen=True, eq=False)
class Mouths:
    """Frames, cropped to `SURROUNDINGS`."""

    pixels: np.ndarray
    points: np.ndarray
    """In millimetres of the crop."""
    measures: np.ndarray
    turns: np.ndarray

    @classmethod
    def of(cls, cuttings: Iterable[Cutting]) -> Self:
        return cls(*map(np.array, zip(*cuttings, strict=True)))

    def __len__(self) -> int:
        return len(self.pixels)

    def __getitem__(self, frames: np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[frames] for field in fields(self)))


def traits(measures: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """Return features whose distance says how different two mouths look. The first millimetres of gap count most."""
    return np.concatenate([4 * np.sqrt(measures[..., :1] + 0.25), measures[..., 1:], turns], axis=-1) * IMPORTANCE


def covering(places: np.ndarray, count: int = BANK) -> np.ndarray:
    """Choose the indices of `count` points that cover `places`, by farthest-point sampling.

    Each is then replaced by the medoid of its cluster, since the most unusual frames are often tracking errors.
    """
    chosen: list[np.intp] = []
    nearest = cdist(places, places.mean(0, keepdims=True))[:, 0]
    while len(chosen) < count and (not chosen or nearest.max() > 0):
        chosen.append(nearest.argmax())
        distances = cdist(places, places[chosen[-1:]])[:, 0]
        nearest = np.minimum(nearest, distances) if len(chosen) > 1 else distances
    owners = cdist(places, places[chosen]).argmin(1)
    groups = (np.flatnonzero(owners == owner) for owner in range(len(chosen)))
    return np.sort([group[cdist(places[group], places[group]).sum(1).argmin()] for group in groups])


def nearest(places: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of the `REFERENCES` nearest places, and a weight for each.

    A weight falls to 0 as its place leaves the nearest (Franke and Nielson's weights), so the picture never jumps.
    """
    closeness = 1 / np.hypot(np.linalg.norm(places - wanted, axis=1), ALIKE)
    order = np.argsort(-closeness, kind="stable")
    overtaking = closeness[order[REFERENCES]] if len(order) > REFERENCES else 0
    chosen = np.resize(order, REFERENCES)
    shares = (np.square(closeness[chosen] - overtaking) + 1e-9) * (np.arange(REFERENCES) < len(order))
    return chosen, (shares / shares.sum()).astype(np.float32)
