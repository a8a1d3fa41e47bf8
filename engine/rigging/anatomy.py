"""Which parts of a mesh are the skin, the eyeballs and the contents of the mouth, going by where they are."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.ndimage import maximum_filter

from ..face.character import Mesh
from .landmarks import LIDS, Landmarks, our_landmarks
from .openings import Opening, close_up, eye_sides, find_eye, find_mouth, lip_line
from .raster import Grid, Raster, rasterize
from .surface import WeldedSurface

SKIN_SHARE = 0.2
"""A part that lies under this share of the landmarks is skin."""
GLASSES_DEPTH = 50.0
"""A part that is less than this in front of the main skin is worn on it."""
TEETH_DEPTH = 16.0
"""Skin within this distance behind the lips is the mouth's own teeth."""
MOUTH_SPACE = np.array([[-50, -65, -125], [50, 45, 5]])
"""The box that holds teeth, gums and a tongue."""


class Anatomy:
    """A face in face space. Each part is a mask of the surface's points."""

    def __init__(self, meshes: Sequence[Mesh], landmarks: Landmarks) -> None:
        self.meshes, self.landmarks = tuple(meshes), landmarks
        self.surface = WeldedSurface(meshes, landmarks.frame)
        self.points = self.surface.points
        self.skin = self._find_skin()
        self.front = rasterize(self.points, self.surface.triangles_in(self.skin), Grid(0, 35, 240, 480))
        self.mouth, self.mouth_sides = find_mouth(self.surface, self.skin, landmarks.points)

    @cached_property
    def eyeballs(self) -> dict[str, np.ndarray]:
        return {side: self._find_eyeball(self.landmarks.points[upper + lower]) for side, (upper, lower) in LIDS.items()}

    @cached_property
    def eyes(self) -> dict[str, Opening]:
        marks, by_mesh = self.landmarks.points, self.surface.by_mesh(np.arange(len(self.points)))
        # In anime characters, the white of the eye is a hollow in the skin, with a material of its own.
        white, rest = np.zeros((2, len(self.points)), bool)
        for points in by_mesh:
            is_at_eyes = np.abs(self.points[points, 1] - marks[LIDS["Left"][0], 1].mean()).max() < 35
            (white if is_at_eyes else rest)[points] = True
        return {
            side: find_eye(
                self.surface, self.skin & rest, self.eyeballs[side] | white & self.skin, marks[upper], marks[lower]
            )
            for side, (upper, lower) in LIDS.items()
        }

    @cached_property
    def sides(self) -> np.ndarray:
        """(P, 2): which side of the mouth each point is on, and which side of an eye."""
        return np.c_[self.mouth_sides, sum(eye_sides(eye, self.points) for eye in self.eyes.values())]

    @cached_property
    def in_mouth(self) -> np.ndarray:
        """The separate parts that lie behind the lips."""
        low, high = MOUTH_SPACE * (max(np.ptp(lip_line(self.landmarks.points)[:, 0]) / 55, 1), 1, 1)
        boxed = ((self.points > low) & (self.points < high)).all(axis=1)
        hidden = boxed & (self.points[:, 2] < self.front.depth_at(self.points) - 1)
        return ~self.skin & (self._share(boxed) > 0.9) & (self._share(hidden) > 0.7)

    @cached_property
    def behind_lips(self) -> Raster:
        """The skin that the lips hide and that faces forward: the back of the mouth, or teeth that are joined to it."""
        triangles = self.surface.triangles_in(self.skin)
        first, second, third = self.points[triangles.T]
        middle = (first + second + third) / 3
        lips = maximum_filter(self.front.depth, (13, 1))[self.front.grid.index(middle)]
        hidden = middle[:, 2] < np.minimum(self.front.depth_at(middle) + 0.1, lips - 7)
        forward = np.cross(second - first, third - first)[:, 2] > 0
        return rasterize(self.points, triangles[forward & hidden], Grid(0, 0, 80, 160))

    def mouth_depth(self, mouth: Opening) -> float:
        """Measure how far behind the lips the skin inside the mouth is. That is infinite if there is none."""
        probes = mouth.middle[8:17] + np.array([(0, -3, 0), (0, 3, 0)])[:, None]
        return float(np.quantile(probes[..., 2] - self.behind_lips.depth_at(probes), 0.5, method="nearest"))

    @cached_property
    def others(self) -> np.ndarray:
        """Lashes, brows, hair, clothes and the like."""
        return ~(self.skin | self.in_mouth | self.eyeballs["Left"] | self.eyeballs["Right"])

    def _share(self, mask: np.ndarray) -> np.ndarray:
        """Return the share of each point's component that is in a mask."""
        component = self.surface.component
        return (np.bincount(component, mask) / np.bincount(component))[component]

    def _find_skin(self) -> np.ndarray:
        """Find the parts under the landmarks, ignoring what is far in front of a face, such as a visor."""
        marks, component = self.landmarks.points, self.surface.component
        is_solid = self.surface.from_meshes(
            [np.full(len(m.vertices), m.material.alpha != "blend") for m in self.meshes]
        )
        near = self.points[:, 2] < our_landmarks()[:, 2].max() + 60
        shown = near & is_solid if is_solid.mean() > 0.2 else near
        raster = rasterize(self.points, self.surface.triangles_in(shown), close_up(marks))
        index = raster.grid.index(marks)
        seen = component[raster.corners[index][:, 0]]
        main = np.bincount(seen, raster.covered[index]).argmax()
        behind = rasterize(self.points, self.surface.triangles_in(component == main), raster.grid).depth[index]
        # Glasses hide many landmarks, but have the face close behind them.
        counts = raster.covered[index] & ((seen == main) | (behind < raster.depth[index] - GLASSES_DEPTH))
        votes = np.bincount(seen, counts, component.max() + 1)
        return (votes >= min(SKIN_SHARE * len(marks), votes.max()))[component]

    def _find_eyeball(self, outline: np.ndarray) -> np.ndarray:
        """Find the parts behind the lids that cross the middle of an eye, which lashes do not."""
        centre, width = outline.mean(axis=0), np.ptp(outline[:, 0])
        turns = np.linspace(0, 2 * np.pi, 32)
        around = centre + 0.7 * width * np.c_[np.cos(turns), np.sin(turns)]
        lids = np.quantile(self.front.depth_at(around).clip(-200), 0.7)
        near = np.linalg.norm(self.points - (*centre, lids - width / 3), axis=1) < 3 * width
        eyeball = np.zeros(len(self.points), bool)
        grid = Grid(centre[0], centre[1], 0.7 * width, 21)
        for part in self.surface.components(~self.skin & (self._share(near) > 0.95)):
            own = self.surface.component == self.surface.component[part[0]]
            covered = rasterize(self.points, self.surface.triangles_in(own), grid).covered
            is_behind = np.median(self.points[part, 2]) < lids + width / 8
            eyeball[part] = is_behind and covered[9:12].all(axis=0).mean() > 0.15
        return eyeball
