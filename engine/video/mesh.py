"""The tracker's 478 landmarks as a surface: its triangles, its openings, and a typical face on it."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from safetensors.numpy import load_file

from ...assets import ASSETS

FILE = ASSETS / "heads" / "landmarks.safetensors"

OUTLINE = [
    10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377,
    152, 148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109,
]  # fmt: skip
"""The landmarks around the face, from the top of the forehead."""


@dataclass(frozen=True, eq=False)
class OpeningLandmarks:
    """An eye or the mouth: rows of landmarks above it and below it, from its edge outwards, in matching columns."""

    corners: tuple[int, int]
    above: np.ndarray
    below: np.ndarray
    following: tuple[float, ...]
    """The share of the edge's motion that each row takes."""

    @property
    def edge(self) -> np.ndarray:
        """From the first corner along the top, and back along the bottom."""
        return np.r_[self.corners[0], self.above[0], self.corners[1], self.below[0, ::-1]]

    def gaps(self, points: np.ndarray) -> np.ndarray:
        """Return the vector from the lower edge to the upper, for each column."""
        return points[self.above[0]] - points[self.below[0]]

    def move(self, points: np.ndarray, upper: np.ndarray, lower: np.ndarray) -> None:
        """Move each column's two edges in place, and the skin beyond with them."""
        following = np.array(self.following)[:, None, None]
        points[self.above] += following * upper
        points[self.below] += following * lower


LIPS = OpeningLandmarks(
    (78, 308),
    np.array(
        [
            [191, 80, 81, 82, 13, 312, 311, 310, 415],
            [183, 42, 41, 38, 12, 268, 271, 272, 407],
            [184, 74, 73, 72, 11, 302, 303, 304, 408],
            [185, 40, 39, 37, 0, 267, 269, 270, 409],
            [186, 92, 165, 167, 164, 393, 391, 322, 410],
        ]
    ),
    np.array(
        [
            [95, 88, 178, 87, 14, 317, 402, 318, 324],
            [96, 89, 179, 86, 15, 316, 403, 319, 325],
            [77, 90, 180, 85, 16, 315, 404, 320, 307],
            [146, 91, 181, 84, 17, 314, 405, 321, 375],
            [43, 106, 182, 83, 18, 313, 406, 335, 273],
        ]
    ),
    (1, 0.95, 0.9, 0.8, 0.4),
)
LID_FOLLOWING = (1, 0.45, 0.1)
EYES = {
    "Left": OpeningLandmarks(
        (263, 362),
        np.array(
            [
                [466, 388, 387, 386, 385, 384, 398],
                [467, 260, 259, 257, 258, 286, 414],
                [342, 445, 444, 443, 442, 441, 413],
            ]
        ),
        np.array(
            [
                [249, 390, 373, 374, 380, 381, 382],
                [255, 339, 254, 253, 252, 256, 341],
                [261, 448, 449, 450, 451, 452, 453],
            ]
        ),
        LID_FOLLOWING,
    ),
    "Right": OpeningLandmarks(
        (33, 133),
        np.array(
            [[246, 161, 160, 159, 158, 157, 173], [247, 30, 29, 27, 28, 56, 190], [113, 225, 224, 223, 222, 221, 189]]
        ),
        np.array(
            [[7, 163, 144, 145, 153, 154, 155], [25, 110, 24, 23, 22, 26, 112], [31, 228, 229, 230, 231, 232, 233]]
        ),
        LID_FOLLOWING,
    ),
}
IRISES = {"Left": slice(473, 478), "Right": slice(468, 473)}


@cache
def _stored() -> dict[str, np.ndarray]:
    return load_file(FILE)


def typical_face() -> np.ndarray:
    """Return (478, 3) landmarks in millimetres from between the eyes: x to the face's left, y up, z forward."""
    return _stored()["rest"]


@cache
def shape_offsets() -> np.ndarray:
    """Return each shape's (SHAPES, 478, 3) offsets. Those of the eye shapes are 0."""
    return _stored()["shapes"].astype(np.float32)


def skin() -> np.ndarray:
    """Return the face's triangles, which leave the eyes and the mouth open."""
    return _stored()["triangles"]


def band(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Triangulate between two rows of points."""
    return np.r_[np.c_[one[:-1], one[1:], other[:-1]], np.c_[one[1:], other[1:], other[:-1]]]


def filling(edge: np.ndarray) -> np.ndarray:
    """Triangulate an opening, given as `Opening.edge` is."""
    half = len(edge) // 2
    return band(edge[: half + 1], np.r_[edge[0], edge[: half - 1 : -1]])


def collar(loops: np.ndarray) -> np.ndarray:
    """Triangulate between nested closed loops. The outermost triangles come first."""
    closed = np.c_[loops, loops[:, 0]]
    return np.vstack([band(closed[index - 1], closed[index]) for index in range(len(closed) - 1, 0, -1)])
