"""A mesh over a portrait's whole head. The face leads, the skull and hair follow, and what is round them stays."""

from collections.abc import Sequence

import numpy as np

from ...direction.curve import smoothstep
from ..crop import eye_span
from ..mesh import EYES, IRISES, LIPS, OUTLINE, collar, filling, skin
from ..rig import Placement, Rig
from ..warp import far_to_near

SKULL = np.array([0.0, 0.0, -55.0])
SKULL_WIDTH, SKULL_HEIGHT = 88.0, 118.0
"""The middle of a head with its hair, and the radii of its outline, in the millimetres of `typical_face`."""
RIM, NECK_BAND = 4.0, 26.0
"""Millimetres beyond the tracked outline: what still counts as face, and the least that the skull's loop lies at."""
LOOPS = np.array(
    [
        (0.0, 0, 1.0, 1.0, 1.0),
        (0.6, 0, 0.4, 1.0, 0.6),
        (1.0, 0, 0.1, 1.0, 0.4),
        (1.0, 30, 0.0, 0.7, 0.12),
        (1.0, 70, 0.0, 0.28, 0.0),
        (1.0, 120, 0.0, 0.0, 0.0),
    ]
)
"""The loops round the face. Each lies a share of the way to the skull's outline, and some millimetres beyond. It takes
a share of the jaw's motion, and of the head's where it passes the crown and where it passes the throat."""
FLATTENING = 0.25
"""The share of their depth that parts behind the eyes lose. A photograph has no pixels for the side of a head."""
SLIDING = np.array([0, 0.45, 0.85, 1, 1, 1, 0.85, 0.45, 0])
"""The share of a glance that each column of an eye takes. The iris keeps its shape, and the white gives way."""
FARTHEST_GLANCE = 4.2
"""Millimetres. There is no more white to give."""


class Bust:
    def __init__(self, rig: Rig, bystanders: Sequence[np.ndarray] = ()) -> None:
        """`bystanders` are the landmarks of other faces, which are kept still."""
        self.rig = rig
        share, beyond, self._jaw, crown, throat = LOOPS.T[..., None, None]
        outline, middle = rig.placement.to_picture(rig.seen[OUTLINE]), rig.placement.to_picture(SKULL)
        spokes = (outline - middle) * (1, 1, 0)
        lengths = np.linalg.norm(spokes, axis=1, keepdims=True)
        upright = rig.placement.axes[1, :2] / np.linalg.norm(rig.placement.axes[1, :2])
        up = spokes[:, :2] @ upright[:, None] / lengths
        radii = (
            np.hypot(up / np.where(up > 0, SKULL_HEIGHT, SKULL_WIDTH), np.sqrt(np.abs(1 - up**2)) / SKULL_WIDTH) ** -1
        )
        reach = RIM + share * np.maximum(radii - lengths / rig.placement.scale, NECK_BAND) + beyond
        depths = (middle - outline) * (0, 0, 1) * (1 - np.sqrt(1 - share**2))
        self._loops = outline + spokes / lengths * reach * rig.placement.scale + depths
        self._loops += _forward(self._loops, rig.placement)
        self._lift = _forward(rig.placement.to_picture(rig.seen), rig.placement) @ np.linalg.inv(rig.placement.axes)
        self._following = crown + (throat - crown) * smoothstep(-1.25 * up)
        for face in bystanders:
            apart = np.linalg.norm(self._loops[1:, :, :2] - face[:, :2].mean(0), axis=2, keepdims=True)
            self._following[1:] *= smoothstep(apart / eye_span(face) - 1)

        self.source = self.vertices(rig.seen, rig.placement)
        loops = len(rig.seen) + np.arange(self._loops[..., 0].size).reshape(len(LOOPS), -1)
        eyeballs = np.arange(loops.max() + 1, len(self.source)).reshape(len(EYES), -1)
        self._behind = np.vstack([collar(np.vstack([OUTLINE, loops])), *map(filling, (LIPS.edge, *eyeballs))])

    def vertices(self, points: np.ndarray, placement: Placement) -> np.ndarray:
        """In pixels, for landmarks in the head's millimetres."""
        carried = placement.to_picture(self.rig.placement.to_head(self._loops)) - self._loops
        jaw = (points - self.rig.seen)[OUTLINE] @ placement.axes
        loops = self._loops + self._following * carried + self._jaw * jaw
        eyeballs = [self._eyeball(side, points) for side in EYES]
        return np.vstack([self.landmarks(points, placement), *loops, *map(placement.to_picture, eyeballs)])

    def landmarks(self, points: np.ndarray, placement: Placement) -> np.ndarray:
        return placement.to_picture(points + self._lift)

    def triangles(self, vertices: np.ndarray) -> np.ndarray:
        """In the order to draw them."""
        return np.vstack([self._behind, far_to_near(skin(), vertices)])

    def _eyeball(self, side: str, points: np.ndarray) -> np.ndarray:
        """The edge of what the portrait shows of an eye. Lids close over it, and stretch it when they open wider."""
        eye, iris = EYES[side], IRISES[side]
        glance = np.clip((points - self.rig.seen)[iris].mean(0), -FARTHEST_GLANCE, FARTHEST_GLANCE)
        arcs = []
        for lid, outward in ((eye.above[0], 1), (eye.below[0], -1)):
            arc = np.r_[eye.corners[0], lid, eye.corners[1]]
            own, now = self.rig.seen[arc], points[arc]
            x, order = now[:, 0] + SLIDING * glance[0], np.argsort(now[:, 0])
            own_y, lid_y, z = (np.interp(x, now[order, 0], each[order]) for each in (own[:, 1], now[:, 1], now[:, 2]))
            arcs.append(np.c_[x, outward * np.maximum(outward * (own_y + SLIDING * glance[1]), outward * lid_y), z])
        return np.r_[arcs[0], arcs[1][-2:0:-1]]


def _forward(pixels: np.ndarray, placement: Placement) -> np.ndarray:
    """How far flattening brings points towards the camera. The eyes and the mouth stay, however the head is turned."""
    behind = -placement.to_head(pixels)[..., 2:] - 12
    return FLATTENING * np.maximum(behind, 0) * placement.scale * (0, 0, 1)
