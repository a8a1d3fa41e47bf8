"""Retargeting a take to a face in a picture: from a frame's channels to the positions of its landmarks."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..capture.geometry import RIGID
from ..capture.solver import head_angles
from ..face import quaternions
from ..face.channels import COLUMN, HEAD, SHAPES, columns
from ..face.reference import gap_terms
from .mesh import EYES, IRISES, LIPS, shape_offsets, typical_face

UP = np.array([0.0, 1.0, 0.0])
NECK = np.array([0.0, -45.0, -50.0])
"""The head's pivot, in the millimetres of `typical_face`."""
TOUCHING = 0.3
"""Millimetres between the landmarks of closed lips."""
PARTED, JAW_SHARE = 3.0, 0.6
"""The millimetres that lips part without the jaw, and the fraction of any further gap that is put down to the jaw."""
LID_TRAVEL = {"eyeLookDown": (-0.4, -0.12), "eyeLookUp": (0.2, 0.08), "eyeWide": (0.25, 0), "eyeSquint": (-0.1, 0.3)}
"""How far each shape raises the upper lid and the lower, as shares of the open eye."""
EYEBALL = 12.0
"""Its radius in millimetres."""


@dataclass(frozen=True, eq=False)
class Placement:
    """A head's position in a picture: the transform from the head's own millimetres to pixels."""

    axes: np.ndarray
    """(3, 3): a millimetre along each of the head's axes, as rows."""
    origin: np.ndarray

    @classmethod
    def fitted(cls, landmarks: np.ndarray, face: np.ndarray | None = None) -> Self:
        """Fit `face`, or else the typical face, to the landmarks that speech does not move."""
        own, seen = (typical_face() if face is None else face)[RIGID], landmarks[RIGID]
        centred = own - own.mean(0)
        left, sizes, right = np.linalg.svd(centred.T @ (seen - seen.mean(0)))
        axes = left @ right * sizes.sum() / np.square(centred).sum()
        return cls(axes, seen.mean(0) - own.mean(0) @ axes)

    @property
    def scale(self) -> float:
        """Pixels to a millimetre."""
        return float(np.linalg.norm(self.axes[0]))

    def to_picture(self, points: np.ndarray) -> np.ndarray:
        return points @ self.axes + self.origin

    def to_head(self, pixels: np.ndarray) -> np.ndarray:
        return (pixels - self.origin) @ np.linalg.inv(self.axes)

    def turned(self, angles: np.ndarray) -> Self:
        """Rotate about the neck by a take's yaw, pitch and roll, in degrees."""
        axes = quaternions.to_matrix(quaternions.from_angles(*angles)).T @ self.axes
        return type(self)(axes, self.to_picture(NECK) - NECK @ axes)

    def angles_to(self, other: Self) -> np.ndarray:
        """Return the yaw, pitch and roll in degrees from this placement to another."""
        turn = self.axes @ other.axes.T / (self.scale * other.scale)
        return head_angles(turn[None], from_mean=False)[0]


@dataclass(frozen=True, eq=False)
class LandmarkRig:
    placement: Placement
    seen: np.ndarray
    """The landmarks as they were found, in the head's millimetres."""
    rest: np.ndarray
    """The same with the mouth closed. Any other expression, such as a smile, is taken to be the person's own."""

    @classmethod
    def fitted(cls, landmarks: np.ndarray) -> Self:
        placement = Placement.fitted(landmarks)
        seen = placement.to_head(landmarks)
        jaw = shape_offsets()[COLUMN["jawOpen"]]
        rest = seen - jaw * JAW_SHARE * max(lip_gap(seen) - PARTED, 0) / lip_gap(jaw)
        _part_lips(rest, TOUCHING)
        return cls(placement, seen, rest)

    def shaped(self, row: np.ndarray) -> np.ndarray:
        """Return the landmarks in the head's millimetres, with the expression of a row of `CHANNELS`."""
        weights = row[: len(SHAPES)]
        points = self.rest + np.tensordot(weights, shape_offsets(), 1)
        _part_lips(points, TOUCHING + max(weights @ gap_terms()[1:], 0))
        for side, eye in EYES.items():
            upper, lower = np.array([row[COLUMN[name + side]] for name in LID_TRAVEL]) @ list(LID_TRAVEL.values())
            eye.move(points, upper * eye.gaps(points), lower * eye.gaps(points))
            gaze = np.radians([row[COLUMN[f"eyeYaw{side}"]], row[COLUMN[f"eyePitch{side}"]]])
            points[IRISES[side], :2] = self.rest[IRISES[side], :2] + EYEBALL * np.sin(gaze)
        return blinked(points, row)

    def posed(self, row: np.ndarray) -> np.ndarray:
        """Return the landmarks in pixels, with the row's expression and its head angles from the original pose."""
        return self.placement.turned(row[columns(HEAD)]).to_picture(self.shaped(row))


def lip_gap(points: np.ndarray) -> float:
    """Return the gap on the midline, for landmarks in a head's millimetres."""
    heights = LIPS.gaps(points)[:, 1]
    return float(heights[len(heights) // 2])


def blinked(points: np.ndarray, row: np.ndarray) -> np.ndarray:
    """Return the landmarks with the lids closed by the row's blink weights."""
    points = points.copy()
    for side, eye in EYES.items():
        closing = row[COLUMN[f"eyeBlink{side}"]] * eye.gaps(points)
        eye.move(points, -0.88 * closing, 0.12 * closing)
    return points


def _part_lips(points: np.ndarray, gap: float) -> None:
    """Give the lips a gap on the midline, in place. They never cross, and they meet all along at once."""
    heights = LIPS.gaps(points)[:, 1]
    arch = np.sin(np.linspace(0, np.pi, len(heights) + 2)[1:-1])
    change = np.outer(np.clip(heights + (gap - lip_gap(points)) * arch, 0, 1.2 * gap) - heights, UP)
    LIPS.move(points, 0.4 * change, -0.6 * change)
