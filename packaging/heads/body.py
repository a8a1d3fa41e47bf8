"""The base mesh given a design's face, cut to a head and neck, and subdivided."""

from functools import cached_property

import makehuman
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, dijkstra

from lipwright.engine.face.channels import SHAPES, sides

from .design import HeadDesign
from .piece import Piece
from .retouch import cleared_squints, fitted_blink, raised_inner_brows, retouched_lips
from .surface import MILLIMETRE, blob, ramp

MEASURED = [makehuman.UPPER_LIP, makehuman.LOWER_LIP, makehuman.RIGHT_CORNER, makehuman.LEFT_CORNER]
MOUTH = (0, 660.5, 148)


class Body:
    def __init__(self, design: HeadDesign) -> None:
        self.base = makehuman.base_mesh()
        self.plain = self.base.vertices / MILLIMETRE
        """The base mesh with no design. Features are placed on it, so that they fall rightly on any face."""
        self.shapes = {name: makehuman.face_unit(name) / MILLIMETRE for name in SHAPES}
        self.points = self._modelled(design)
        across, height, depth = self.plain[self.base.quads].mean(axis=1).T
        above_collar = (height > 545 - 0.45 * depth) & (abs(across) < 95)
        self.piece = Piece((self.base.groups == "body") & above_collar, MEASURED)
        self.skin = self.piece.surface(self.points, self.shapes)
        self.places = self.piece.refine(self.plain)
        """Where each of the skin's points lies on the plain base mesh."""
        self.skin = retouched_lips(self.skin, self.places, self.rings("mouth"))
        self.skin = raised_inner_brows(self.skin, self.places)
        for side in ("Left", "Right"):
            rings, eye = self.rings(f"socket{side}"), self.centre(f"helper-{side[0].lower()}-eye")
            self.skin = fitted_blink(self.skin, side, rings)
            if design.hollow_eyes:
                self.skin = cleared_squints(self.skin, side, rings, eye, self.eye_radius + 1.2)

    @property
    def eye_radius(self) -> float:
        return float(np.ptp(self.points[self.base.members("helper-l-eye"), 2])) / 2 - 0.4

    def centre(self, group: str) -> np.ndarray:
        return self.points[self.base.members(group)].mean(axis=0)

    def near(self, place: tuple[float, float, float]) -> np.ndarray:
        """Return the skin's point that is nearest to a place on the plain base mesh."""
        return self.skin.points[np.linalg.norm(self.places - place, axis=1).argmin()]

    @cached_property
    def weights(self) -> dict[str, np.ndarray]:
        """The skin weights of each joint."""
        head = self.piece.refine(makehuman.bone_weights("head")).clip(0, 1)
        _, height, depth = self.places.T
        neck = (1 - head) * ramp(height + 0.4 * depth, 590, 630)
        return {"head": head, "neck": neck, "root": 1 - head - neck}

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
        """Count the edges from each of the skin's points to an island. Equal counts make loops around an opening."""
        sources = np.unique(self.skin.quads[self.islands[island]])
        return dijkstra(self.skin.neighbours, indices=sources, unweighted=True, min_only=True)

    def _modelled(self, design: HeadDesign) -> np.ndarray:
        """Model the design's face around the base mesh's mouth, on which lips are measured and models are trained."""
        points = self.plain + _offsets(design.targets)
        for name, weight in design.expression.items():
            points += weight * sum(self.shapes[side] for side in sides(name))
        points *= design.size
        points += (self.plain - points)[MEASURED].mean(axis=0)
        nose = ramp(self.plain[:, 1], 670, 682)
        own_mouth = ramp(np.linalg.norm((self.plain - MOUTH) / (1.9, 1, 2), axis=1), 30, 15) * (1 - nose)
        points += own_mouth[:, None] * (self.plain - points)
        off_the_seam = ramp(abs(self.plain[:, 1] - MOUTH[1]), 1, 6)
        off_the_seam[MEASURED] = 0
        points += off_the_seam[:, None] * _offsets(design.lip_targets)
        points[:, 1] += design.corner_lift * blob(self.plain, (31, 663, 140), (14, 14, 24))
        return points


def _offsets(targets: dict[str, float]) -> np.ndarray:
    named = {pattern.replace("*", side): weight for pattern, weight in targets.items() for side in "lr"}
    return np.sum([weight * makehuman.target(name) / MILLIMETRE for name, weight in named.items()], axis=0)
