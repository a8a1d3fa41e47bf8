"""Landmarks from a few points that the user places, for a face that the tracker does not find."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.interpolate import RBFInterpolator

from ..face.character import Character
from .landmarks import Landmarks, NoFaceError, our_landmarks, view_frame
from .picture import Painter
from .raster import Grid

SIZE = 640
CLICKS = {
    "the tip of the nose": (4, 4),
    "the middle of the line between the lips": (13, 13),
    "the bottom of the chin": (152, 152),
    "one corner of the mouth": (308, 78),
    "the inner corner of one eye": (362, 133),
    "the outer corner of that eye": (263, 33),
    "the middle of its upper lid's edge": (386, 159),
    "the middle of its lower lid's edge": (374, 145),
}
"""What the user points at, with the tracker's numbers for it on the face's left and right."""


@dataclass(frozen=True, eq=False)
class View:
    """A view of a mesh, and the points placed in it. A position is in fractions of the picture, from its top left."""

    painter: Painter
    frame: np.ndarray
    grid: Grid
    points: tuple[np.ndarray, ...] = ()

    @classmethod
    def of(cls, character: Character) -> Self:
        painter = Painter(character.meshes)
        return cls(painter, np.eye(4), painter.framing(np.eye(4), SIZE))

    @property
    def wanted(self) -> str | None:
        """What to point at next, or None once all the points are placed."""
        return [*CLICKS, None][len(self.points)]

    def picture(self) -> np.ndarray:
        return self.painter.draw(self.frame, self.grid)[0]

    def places(self) -> list[tuple[float, float]]:
        return [tuple(self.grid.pixels(point) / SIZE) for point in self.points]

    def with_point(self, x: float, y: float) -> Self:
        return replace(self, points=(*self.points, self._point(x, y))[: len(CLICKS)])

    def without_last_point(self) -> Self:
        return replace(self, points=self.points[:-1])

    def zoomed(self, x: float, y: float, factor: float) -> Self:
        """Return the view enlarged around a place."""
        fixed = self._point(x, y)
        x, y = fixed + ((self.grid.x, self.grid.y) - fixed) / factor
        return replace(self, grid=Grid(x, y, self.grid.side / factor, SIZE))

    def turned(self, yaw: float, pitch: float, roll: float) -> Self:
        """Return a view of the whole mesh turned by these degrees, with no points."""
        frame = view_frame(yaw, pitch, roll) @ self.frame
        return replace(self, frame=frame, grid=self.painter.framing(frame, SIZE), points=())

    def landmarks(self) -> Landmarks:
        """Warp our head's landmarks to the points, and to their mirror images on the face's other side."""
        points = np.array(self.points)
        middle = points[:3, 0].mean()
        across, height = np.abs(points[3:, 0] - middle), points[3:, 1]
        nose, lips, chin, *_, upper, lower = points[:, 1]
        if not (upper >= lower > lips > chin and nose > lips and across[0] > 0 < across[1] < across[2]):
            raise NoFaceError("Those points do not make an upright face.")
        left, right = np.array(list(CLICKS.values())).T
        ours = our_landmarks()[:, :2]
        known = ours[np.r_[left, right[3:]]]
        placed = np.vstack([points[:3], np.c_[middle + across, height], np.c_[middle - across, height]])
        depth = self.painter.draw(self.frame, Grid(points[1, 0], lips, across[0] / 2, 16))[1].depth.max()
        if not np.isfinite(depth):
            raise NoFaceError("Those points are not on the mesh.")
        scale = np.sqrt(known.var(axis=0).sum() / placed.var(axis=0).sum())
        to_face = np.diag([scale, scale, scale, 1])
        to_face[:3, 3] = (0, 0, 5) - scale * np.append(points[1], depth)
        warp = RBFInterpolator(known, scale * (placed - points[1]), kernel="thin_plate_spline")
        return Landmarks(to_face @ self.frame, warp(ours))

    def _point(self, x: float, y: float) -> np.ndarray:
        return self.grid.points(np.array([x, y]) * SIZE)
