"""The orbit camera."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

FIELD_OF_VIEW = 18.0
"""Degrees across the picture's shorter side: a portrait lens, since a wide one enlarges the nose."""
MARGIN = 1.42
"""The size of a framed picture relative to the face."""
DROP = 0.09
"""How far below the face's centre the camera aims, as a fraction of the face's size, to include the neck."""
CLOSEST, FARTHEST = 0.8, 150.0
"""The limits of zoom, in multiples of the subject's size."""

_HALF_VIEW = math.tan(math.radians(FIELD_OF_VIEW / 2))


@dataclass(frozen=True)
class Camera:
    """A camera that orbits a target. At yaw and pitch 0 it faces the character's front."""

    target: tuple[float, float, float]
    distance: float
    subject_size: float
    yaw: float = 0.0
    """Degrees toward the character's left."""
    pitch: float = 0.0
    """Degrees above the target."""

    @classmethod
    def framing(cls, bounds: np.ndarray) -> Self:
        """Make a camera that frames a (2, 3) bounding box as a portrait."""
        low, high = np.asarray(bounds, float)
        size = float((high - low).max()) or 1.0
        x, y, z = ((low + high) / 2 - (0, DROP * size, 0)).tolist()
        return cls((x, y, z), MARGIN * size / 2 / _HALF_VIEW, size)

    def orbited(self, yaw: float, pitch: float) -> Self:
        """Return the camera moved around the target by these degrees."""
        return replace(self, yaw=(self.yaw + yaw) % 360, pitch=min(max(self.pitch + pitch, -89.0), 89.0))

    def panned(self, right: float, up: float) -> Self:
        """Return the camera moved so that the subject follows a drag, in fractions of the picture's shorter side."""
        x, y, z = (self.target - self.axes @ (right, up, 0) * 2 * _HALF_VIEW * self.distance).tolist()
        return replace(self, target=(x, y, z))

    def zoomed(self, factor: float) -> Self:
        """Return the camera moved so that the subject looks `factor` times as large."""
        distance = min(max(self.distance / factor, CLOSEST * self.subject_size), FARTHEST * self.subject_size)
        return replace(self, distance=distance)

    def following(self, movement: np.ndarray) -> Self:
        """Return the camera moved by a rigid (4, 4) transform, but kept upright."""
        x, y, z, _ = (movement @ (*self.target, 1)).tolist()
        across, up, ahead = movement[:3, :3] @ self.axes[:, 2]
        yaw, pitch = math.atan2(across, ahead), math.atan2(up, math.hypot(across, ahead))
        return replace(self, target=(x, y, z), yaw=math.degrees(yaw) % 360, pitch=math.degrees(pitch))

    def pixel(self, point: np.ndarray, width: int, height: int) -> tuple[float, float]:
        """Project a point to pixels from the picture's top left corner."""
        x, y, _, depth = (self.matrix(width / height) @ (*point, 1)).tolist()
        return (1 + x / depth) * width / 2, (1 - y / depth) * height / 2

    def pixel_size(self, width: int, height: int) -> float:
        """Return the metres that one pixel covers at the target."""
        return 2 * _HALF_VIEW * self.distance / min(width, height)

    @property
    def axes(self) -> np.ndarray:
        """Right, up and backward, as columns."""
        yaw, pitch = math.radians(self.yaw), math.radians(self.pitch)
        (sy, cy), (sp, cp) = ((math.sin(angle), math.cos(angle)) for angle in (yaw, pitch))
        return np.array([[cy, -sy * sp, sy * cp], [0, cp, sp], [-sy, -cy * sp, cy * cp]])

    @property
    def position(self) -> np.ndarray:
        return self.target + self.axes[:, 2] * self.distance

    def matrix(self, aspect: float) -> np.ndarray:
        """Return the (4, 4) matrix from the character's space to clip space. `aspect` is width / height."""
        view = np.eye(4)
        view[:3, :3] = self.axes.T
        view[:3, 3] = -self.axes.T @ self.position
        near = self.distance / 20
        projection = np.diag([1 / _HALF_VIEW / max(aspect, 1), min(aspect, 1) / _HALF_VIEW, -1, 0])
        projection[2, 3], projection[3, 2] = -2 * near, -1  # With no far plane, nothing behind is cut off.
        return projection @ view
