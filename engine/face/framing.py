"""Where the face is on a character, which may be a whole body."""

from collections.abc import Collection

import numpy as np

from .deformer import Deformer

REACH = 1.5
"""In sizes of the face. Hair, horns or a hat beyond this are left out of the frame."""


def face_bounds(deformer: Deformer, shapes: Collection[str], head: int | None) -> np.ndarray:
    """The low and high corners of the head, from the chin up. `shapes` are those of the face."""
    character, points = deformer.character, deformer.rest
    carried = np.ones(points.shape[1]) if head is None else character.carried_by(head)
    inside = carried >= carried.max() / 2
    motion = deformer.motion(shapes)
    if motion.any():
        moving = motion > motion.max() / 10
        low, high = points[:, moving].min(axis=1), points[:, moving].max(axis=1)
        centre, size = (low + high) / 2, (high - low).max()
        if head is not None:
            # Where only a small mouth moves, the way from it to the neck says how large the head is.
            size = np.clip(np.linalg.norm(centre - character.world_rest[head, :3, 3]), size, 4 * size)
        near = (np.abs(points - centre[:, None]) <= REACH * size).all(axis=0) & (points[1] >= low[1])
        inside = moving | (inside & near)
    return np.array([points[:, inside].min(axis=1), points[:, inside].max(axis=1)], np.float64)
