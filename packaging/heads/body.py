"""The base mesh given a design's face, cut to a head and neck, and subdivided."""

from functools import cached_property

import makehuman
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, dijkstra

from lipwright.engine.face.channels import SHAPES

from .design import Design
from .surface import MILLIMETRE, Surface, blob, ramp, subdivision

MEASURED = [makehuman.UPPER_LIP, makehuman.LOWER_LIP, makehuman.RIGHT_CORNER, makehuman.LEFT_CORNER]
MOUTH = (0, 660.5, 148)
CORNER_LIFT = 1.6
"""Both corners rise alike, which makes a resting face friendly and changes neither the gap nor the width."""
LIP_SEAL = 1.0


class Piece:
    """Some quads of the base mesh, subdivided."""

    def __init__(self, chosen: np.ndarray, exact: list[int] | None = None) -> None:
        """Subdivision shrinks a surface away from its cage, except that it is bent to pass through `exact`."""
        base = makehuman.base_mesh()
        self._cage, quads = np.unique(base.quads[chosen], return_inverse=True)
        self._finer, self.quads = subdivision(quads, len(self._cage))
        used, uv_quads = np.unique(base.uv_quads[chosen], return_inverse=True)
        finer_uvs, self.uv_quads = subdivision(uv_quads, len(used))
        self.uvs = finer_uvs @ base.uvs[used]

        self._exact = np.searchsorted(self._cage, exact or [])
        spread = (np.arange(len(self._cage))[:, None] == self._exact).astype(float)
        for _ in range(6):
            spread = self._finer[: len(self._cage)] @ spread
        spread = self._finer @ spread
        self._bend = spread @ np.linalg.inv(spread[self._exact])

    def refine(self, values: np.ndarray) -> np.ndarray:
        """From values for every vertex of the base mesh to values for this piece's points."""
        coarse = values[self._cage]
        fine = self._finer @ coarse
        return fine + self._bend @ (coarse[self._exact] - fine[self._exact])

    def surface(self, points: np.ndarray, shapes: dict[str, np.ndarray]) -> Surface:
        refined = {name: self.refine(offsets) for name, offsets in shapes.items()}
        return Surface(self.refine(points), self.quads, self.uvs, self.uv_quads, refined)


class Body:
    def __init__(self, design: Design) -> None:
        self.base = makehuman.base_mesh()
        self.plain = self.base.vertices / MILLIMETRE
        """The base mesh with no design. Features are placed on it, so that they fall rightly on any face."""
        self.points = self._modelled(design)
        self.shapes = {name: makehuman.face_unit(name) / MILLIMETRE for name in SHAPES}
        _, height, depth = self.plain[self.base.quads].mean(axis=1).T
        self.piece = Piece((self.base.groups == "body") & (height > 560 - 0.45 * depth) & self._near_neck(), MEASURED)
        self.skin = self.piece.surface(self.points, self.shapes)

    def centre(self, group: str) -> np.ndarray:
        return self.points[self.base.members(group)].mean(axis=0)

    @cached_property
    def islands(self) -> dict[str, np.ndarray]:
        """Which of the skin's quads lie in each island of the base mesh's UVs."""
        uv_quads, size = self.skin.uv_quads, len(self.skin.uvs)
        links = (uv_quads.ravel(), np.repeat(uv_quads[:, 0], 4))
        _, island = connected_components(coo_array((np.ones(uv_quads.size), links), (size, size)), directed=False)
        inside = {
            "head": (0.85, 0.48),
            "mouth": (0.84, 0.07),
            "socketLeft": (0.11, 0.59),
            "socketRight": (0.035, 0.59),
            "neck": (0.38, 0.9),
        }
        nearest = {name: np.linalg.norm(self.skin.uvs - uv, axis=1).argmin() for name, uv in inside.items()}
        return {name: island[uv_quads[:, 0]] == island[index] for name, index in nearest.items()}

    def rings(self, island: str) -> np.ndarray:
        """How many edges lie between each of the skin's points and an island. They make loops round an opening."""
        sources = np.unique(self.skin.quads[self.islands[island]])
        return dijkstra(self.skin.neighbours, indices=sources, unweighted=True, min_only=True)

    def _near_neck(self) -> np.ndarray:
        across, height, _ = self.plain[self.base.quads].mean(axis=1).T
        return (height > 620) | (abs(across) < 95)

    def _modelled(self, design: Design) -> np.ndarray:
        """The design's face round the base mesh's own mouth, on which lips are measured and models are trained."""
        points = self.plain.copy()
        for pattern, weight in design.targets.items():
            for name in dict.fromkeys(pattern.replace("*", side) for side in "lr"):
                points += weight * makehuman.target(name) / MILLIMETRE
        points += (self.plain - points)[MEASURED].mean(axis=0)
        own_mouth = ramp(np.linalg.norm((self.plain - MOUTH) / (1.9, 1, 2), axis=1), 30, 15)
        points += own_mouth[:, None] * (self.plain - points)
        points[:, 1] += CORNER_LIFT * blob(self.plain, (29, 661, 141), (13, 11, 20))
        return points
