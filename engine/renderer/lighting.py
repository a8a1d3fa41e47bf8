"""A portrait studio's lights, and how much of each reaches every vertex.

Casting shadows in every frame is too slow on software GL, so they are worked out beforehand, once with the mouth shut
and once with it open. Each frame blends the two, so a mouth darkens with depth and as the lips close over it.
"""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from ..errors import LipwrightError
from ..face.poses import Poses
from ..face.puppet import Puppet
from ..face.take import Take
from .gl import Canvas, Program


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


LIGHTS = _unit(np.array([[-0.5, 0.48, 0.72], [0.75, 0.02, 0.66], [0.72, 0.38, -0.58]]))
"""The directions to the key, fill and rim lights."""
RAYS = (8, 3, 2, 14)
"""How many directions stand for each light, and last for the sky."""
SOFTNESS = 0.3
"""The radius of each light, in radians."""
MAP_SIZE = 448

SHUT = {"eyeBlink": 0.3}
OPEN = SHUT | {"jawOpen": 0.3, "mouthUpperUp": 1, "mouthLowerDown": 0.8, "mouthSmile": 0.2, "tongueOut": 0.2}
"""The lids and lips are drawn back from whatever blinks and speech will uncover."""
OPENING = (0.8, 5.0)
"""The gaps between the lips, in millimetres, over which light enters the mouth."""
EYE_EXPOSURE = (0.9, 0.8, 0.0, 0.7)
"""Eyeballs turn, and would carry the shadow of their sockets into view, so they are lit evenly."""


def posed(puppet: Puppet, curves: dict[str, float]) -> list[np.ndarray]:
    """Each mesh's vertices with some channels held."""
    rate = Fraction(1)
    take = Take.resting(Fraction(1), rate).with_curves(curves)
    return [vertices.copy() for vertices in puppet.deform(puppet.pose(take, range(1), rate), 0)]


def mouth_open(puppet: Puppet, poses: Poses, index: int) -> float:
    """From 0 to 1. A character whose lips cannot be found is lit as if they were apart."""
    try:
        gap = puppet.lip_gap(Poses(poses.weights[[index]], poses.joints, poses.rotations[[index]]))[0]
    except LipwrightError:
        return 1.0
    return float(np.interp(gap, OPENING, (0, 1)) ** 0.7)


def eyeballs(puppet: Puppet) -> np.ndarray:
    """Which of all the vertices turn with the gaze. Lids follow it too, but by much less."""
    left, right = (np.concatenate(posed(puppet, {"eyeYaw": yaw})) for yaw in (30, -30))
    travel = np.linalg.norm(left - right, axis=1)
    return travel > 0.3 * travel.max()


def exposure(points: np.ndarray, normals: np.ndarray, draw_casters: Callable[[], None]) -> np.ndarray:
    """Points by 4: the share of the key, fill, rim and sky light that is not blocked on its way to each."""
    normals = _unit(normals)
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    radius = 1.02 * float(np.linalg.norm(points - centre, axis=1).max()) or 1.0
    texel = 2 / MAP_SIZE
    lifted = (points - centre) / radius + normals * 1.5 * texel
    canvas, program = Canvas(MAP_SIZE, MAP_SIZE), Program("depth")

    def reached(direction: np.ndarray) -> np.ndarray:
        view = _frame(direction) * (1, 1, -1)
        with canvas.drawing():
            program.use(view=view.T / radius, centre=centre)
            draw_casters()
            nearest = canvas.depths()
        x, y, depth = (lifted @ view).T
        column, row = (((side + 1) / texel).astype(np.intp) for side in (x, y))
        behind = depth - (2 * nearest[row, column] - 1)
        return np.clip(1.5 - behind / (3 * texel), 0, 1)

    shares = []
    for directions in _directions():
        facing = np.maximum(directions @ normals.T + 0.2, 1e-3)
        shares.append(np.average([reached(direction) for direction in directions], axis=0, weights=facing))
    canvas.release()
    program.release()
    return np.stack(shares, axis=1)


def _directions() -> list[np.ndarray]:
    """Spirals that cover each light's disc, and then the whole sphere."""
    spirals = []
    for axis, reach, count in zip([*LIGHTS, np.array([0, 0, 1.0])], [SOFTNESS] * 3 + [np.pi], RAYS, strict=True):
        steps = np.arange(count) + 0.5
        height, turn = 1 - (1 - np.cos(reach)) * steps / count, steps * np.pi * (3 - np.sqrt(5))
        width = np.sqrt(1 - height**2)
        spirals.append(np.stack([width * np.cos(turn), width * np.sin(turn), height], axis=1) @ _frame(axis).T)
    return spirals


def _frame(direction: np.ndarray) -> np.ndarray:
    """Right-handed axes, as columns, of which the last is `direction`."""
    right = _unit(np.cross((0, 1, 0), direction))
    return np.stack([right, np.cross(direction, right), direction], axis=1)
