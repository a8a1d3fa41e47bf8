"""Three-point lighting, and the poses in which its shadows are precomputed.

Casting shadows on every frame is too slow on software GL, so they are computed once with the mouth shut and once with
it open. Each frame blends the two, so a mouth darkens with depth and as the lips close over it.
"""

import numpy as np

from ..errors import LipwrightError
from ..face.poses import Poses
from ..face.puppet import Puppet


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


LIGHTS = unit(np.array([[-0.5, 0.48, 0.72], [0.75, 0.02, 0.66], [0.72, 0.38, -0.58]]))
"""The directions to the key, fill and rim lights."""

SHUT = {"eyeBlink": 0.3}
OPEN = SHUT | {"jawOpen": 0.3, "mouthUpperUp": 1, "mouthLowerDown": 0.8, "mouthSmile": 0.2, "tongueOut": 0.2}
"""These poses pull the lids and lips back from the surfaces that blinks and speech will uncover."""
GAZE_BY_JOINTS = ({"eyeYaw": 30.0}, {"eyeYaw": -30.0})
GAZE_BY_SHAPES = ({"eyeLookOutLeft": 1.0, "eyeLookInRight": 1.0}, {"eyeLookInLeft": 1.0, "eyeLookOutRight": 1.0})
STILL = 1e-5
"""Metres. Less travel than this is a rounding error."""
OPENING = (0.8, 5.0)
"""The gaps between the lips, in millimetres, over which light enters the mouth."""


def mouth_open(puppet: Puppet, poses: Poses, index: int) -> float:
    """Return how open the mouth is, in 0..1. A character whose lips cannot be found is lit as if they were apart."""
    try:
        gap = puppet.lip_gap(poses.frames([index]))[0]
    except LipwrightError:
        return 1.0
    return float(np.interp(gap, OPENING, (0, 1)) ** 0.7)


def eyeballs(puppet: Puppet, gaze: tuple[dict[str, float], ...] = GAZE_BY_JOINTS) -> np.ndarray:
    """Return a (V,) mask of the vertices that turn with the gaze. Lids follow it too, but by much less."""
    left, right = (puppet.posed(curves) for curves in gaze)
    travel = np.linalg.norm(left - right, axis=0)
    return travel > max(0.3 * travel.max(), STILL)
