"""The reference head's motion, carried over to another face by its mouth and eyes."""

from functools import cache
from typing import NamedTuple

import numpy as np

from .channels import COLUMN, SHAPES
from .lips import jaw_opening
from .mouth import Mouth
from .reference import part, width_terms

EYE = (31.0, 70.0)
"""The millimetres to the side of the reference head's mouth, and above it, at which an eye is."""
NEIGHBOURS = 4
MOST_VERTICES = 4000
DEPTH, SIDE = 0.3, 12
"""How much depth and the side of the mouth count, beside x and y, in finding the nearest points."""


class TransferredShapes(NamedTuple):
    vertices: np.ndarray
    """(N,) vertices of the character's face."""
    offsets: np.ndarray
    """(52, N, 3): how each of ARKit's shapes would move them, in metres."""


def fit_template(rest: np.ndarray, mouth: Mouth, eyes: np.ndarray | None, chosen: np.ndarray) -> TransferredShapes:
    """Transfer the reference shapes to those of the `chosen` (V,) vertices that are on the face.

    `eyes` holds the (3, N) positions of the eyes, if they are known.
    """
    from scipy.spatial import KDTree  # Slow to import, and most rigs do not need it.

    x, y, z = rest - mouth.centre[:, None]
    unit = mouth.scale / 1000
    wide = tall = unit
    if eyes is not None:
        aside, above, _ = np.abs(eyes - mouth.centre[:, None]).mean(axis=1)
        wide, tall = np.clip([aside / EYE[0], above / EYE[1]], unit / 3, 4 * unit)
    points = np.stack(
        [x / np.interp(y, (0, EYE[1] * tall), (unit, wide)), y / np.where(y > 0, tall, unit), z / unit], 1
    )
    on_face = (np.abs(points[:, 0]) < 70) & (np.abs(points[:, 1] - 35) < 90) & (points[:, 2] > -70)
    vertices = np.flatnonzero(chosen & on_face)
    vertices = vertices[:: len(vertices) // MOST_VERTICES + 1]
    known, offsets = _reference()
    distances, nearest = KDTree(known).query(_features(points[vertices], mouth.side[vertices]), NEIGHBOURS)
    shares = 1 / (distances + 1) ** 2
    shares /= shares.sum(axis=1, keepdims=True)
    return TransferredShapes(vertices, unit * np.einsum("nk,snkc->snc", shares.astype(np.float32), offsets[:, nearest]))


@cache
def _reference() -> tuple[np.ndarray, np.ndarray]:
    """Return the reference face's (N, 4) features and (52, N, 3) offsets."""
    face = np.concatenate([part("face"), part("lips")], axis=1)
    drop = -face[1 + COLUMN["jawOpen"], :, 1] / jaw_opening()
    return _features(face[0], (3 * drop - 1).clip(-1, 1)), face[1 : 1 + len(SHAPES)]


def _features(points: np.ndarray, side: np.ndarray) -> np.ndarray:
    """Add the side of the mouth to positions near it, where the two lips are close together but move apart."""
    nearness = np.exp(-np.square(points[:, :2] / width_terms()[0] / (0.7, 0.4)).sum(axis=1))
    return np.c_[points * (1, 1, DEPTH), SIDE * side * nearness]
