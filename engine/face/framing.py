"""Bounding boxes of the face and mouth of a character, which may be a whole body."""

from collections.abc import Collection

import numpy as np

from .deformer import Deformer
from .lips import Lips

REACH = 1.5
"""A multiple of the face's size. Hair, horns or a hat beyond this distance are left out of the frame."""
MOUTH = 0.25
"""The side of the box around a mouth, as a fraction of the face's size."""


def face_bounds(deformer: Deformer, shapes: Collection[str], head: int | None) -> np.ndarray:
    """Return the (2, 3) bounding box of the head, from the chin up. `shapes` names the face's shapes."""
    character, points = deformer.character, deformer.rest
    carried = np.ones(points.shape[1]) if head is None else character.carried_by(head)
    inside = carried >= carried.max() / 2
    motion = deformer.motion(shapes)
    if motion.any():
        moving = motion > motion.max() / 10
        low, high = points[:, moving].min(axis=1), points[:, moving].max(axis=1)
        centre, size = (low + high) / 2, (high - low).max()
        if head is not None:
            # If only a small mouth moves, its distance to the head joint gives the head's size.
            size = np.clip(np.linalg.norm(centre - character.world_rest[head, :3, 3]), size, 4 * size)
        near = (np.abs(points - centre[:, None]) <= REACH * size).all(axis=0) & (points[1] >= low[1])
        inside = moving | (inside & near)
    return np.array([points[:, inside].min(axis=1), points[:, inside].max(axis=1)], np.float64)


def mouth_bounds(shut: np.ndarray, opened: np.ndarray, lips: Lips | None, face: np.ndarray) -> np.ndarray:
    """Return the (2, 3) bounding box of the mouth, given (3, V) vertices with it shut and open.

    Without `lips`, the box is centred on the front of the region that opens, or else on the lower face.
    """
    low, high = face
    travel = np.linalg.norm(opened - shut, axis=0)
    if lips:
        centre = shut[:, lips.vertices].mean(axis=1)
    elif travel.any():
        moving = shut[:, travel > travel.max() / 2]
        centre = np.append(moving[:2].mean(axis=1), moving[2].max())
    else:
        centre = low + (high - low) * (0.5, 0.25, 1)
    return centre + np.array([[-0.5], [0.5]]) * max(MOUTH * (high - low).max(), 1.2 * travel.max())
