"""A mesh over a portrait's whole head. The skull and hair follow the face, and the background stays still."""

from collections.abc import Sequence

import numpy as np

from ...capture.geometry import eye_span
from ...direction.curve import smoothstep
from ..mesh import EYES, IRISES, LIPS, OUTLINE, collar, filling, skin
from ..rig import LandmarkRig, Placement
from ..warp import far_to_near, pull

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
HIDDEN = 5.0
"""A landmark counts as hidden from this many millimetres behind the surface."""
SLIDING = np.array([0, 0.45, 0.85, 1, 1, 1, 0.85, 0.45, 0])
"""The fraction of the iris's motion that each column of an eye follows, so that only the white is distorted."""
FARTHEST_GLANCE = 4.2
"""The furthest that an iris moves, in millimetres, before the white runs out."""


class Bust:
    def __init__(self, rig: LandmarkRig, bystanders: Sequence[np.ndarray] = ()) -> None:
        """Build the mesh. `bystanders` are the landmarks of other faces, which are kept still."""
        self.rig = rig
        share, beyond, self._jaw, crown, throat = LOOPS.T[..., None, None]
        landmarks, middle = rig.placement.to_picture(rig.seen), rig.placement.to_picture(SKULL)
        surface = _on_surface(landmarks, rig.placement.scale)
        outline = _silhouette(surface, middle)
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
        self._lift = (surface + _forward(surface, rig.placement) - landmarks) @ np.linalg.inv(rig.placement.axes)
        self._following = crown + (throat - crown) * smoothstep(-1.25 * up)
        for face in bystanders:
            apart = np.linalg.norm(self._loops[1:, :, :2] - face[:, :2].mean(0), axis=2, keepdims=True)
            self._following[1:] *= smoothstep(apart / eye_span(face) - 1)

        self.source = self.vertices(rig.seen, rig.placement)
        loops = len(rig.seen) + np.arange(self._loops[..., 0].size).reshape(len(LOOPS), -1)
        eyeballs = np.arange(loops.max() + 1, len(self.source)).reshape(len(EYES), -1)
        self._behind = np.vstack([collar(np.vstack([OUTLINE, loops])), *map(filling, (LIPS.edge, *eyeballs))])

    def vertices(self, points: np.ndarray, placement: Placement) -> np.ndarray:
        """Return the mesh's vertices in pixels, for landmarks in the head's millimetres."""
        carried = placement.to_picture(self.rig.placement.to_head(self._loops)) - self._loops
        jaw = (points - self.rig.seen)[OUTLINE] @ placement.axes
        loops = self._loops + self._following * carried + self._jaw * jaw
        eyeballs = [self._eyeball(side, points) for side in EYES]
        return np.vstack([self.landmarks(points, placement), *loops, *map(placement.to_picture, eyeballs)])

    def landmarks(self, points: np.ndarray, placement: Placement) -> np.ndarray:
        return placement.to_picture(points + self._lift)

    def triangles(self, vertices: np.ndarray) -> np.ndarray:
        """Return the triangles in drawing order."""
        return np.vstack([self._behind, far_to_near(skin(), vertices)])

    def _eyeball(self, side: str, points: np.ndarray) -> np.ndarray:
        """Return the outline of the visible eyeball. Lids close over it, and stretch it when they open wider."""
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


def _on_surface(landmarks: np.ndarray, scale: float) -> np.ndarray:
    """Bring landmarks that a turned face hides forward onto what hides them, so that they stay hidden."""
    points = (landmarks - landmarks.min(0)) / scale
    width, height = np.ceil(points[:, :2].max(0)).astype(int) + 1
    # A shift of x by z is carried to every pixel, which makes a map of depth.
    depths = pull(points + points[:, 2:] * (1, 0, 0), points, far_to_near(skin(), points), (height, width))[..., 0]
    hidden = depths[points[:, 1].astype(int), points[:, 0].astype(int)] - points[:, 2]
    return landmarks + np.outer(np.maximum(hidden - HIDDEN, 0), (0, 0, scale))


def _silhouette(landmarks: np.ndarray, middle: np.ndarray) -> np.ndarray:
    """Return the tracked outline, moved out to the cheek wherever a turned face shows that instead."""
    spokes = (landmarks - middle)[:, :2] @ [1, 1j]
    near = np.abs(np.angle(spokes * spokes[OUTLINE, None].conj())) < np.radians(6)
    farthest = (np.abs(spokes) * near).argmax(1)
    hidden = ~np.isin(farthest, OUTLINE)
    edge, outline = np.where(hidden, farthest, OUTLINE), landmarks[OUTLINE]
    stretch = np.abs(spokes[edge] / spokes[OUTLINE])[:, None]
    return np.c_[middle[:2] + (outline - middle)[:, :2] * stretch, landmarks[edge, 2]]


def _forward(pixels: np.ndarray, placement: Placement) -> np.ndarray:
    """Return how far flattening moves points towards the camera. The eyes and the mouth stay, at any head angle."""
    behind = -placement.to_head(pixels)[..., 2:] - 12
    return FLATTENING * np.maximum(behind, 0) * placement.scale * (0, 0, 1)
