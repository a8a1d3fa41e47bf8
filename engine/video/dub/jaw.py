"""Moving a frame's own chin and cheeks to where a take has them."""

import numpy as np

from ...capture.opencv import cv2
from ..warp import pixel_grid
from .mesh import JAW, OUTER_LIPS, SKIN, STILL, spread

MOVED = np.r_[OUTER_LIPS, SKIN, JAW]
REACH = 2 + 9 * np.sin(np.linspace(0, np.pi, len(JAW))) ** 2
"""Millimetres beyond each point of the jaw: the strip of neck that is squeezed or stretched as the chin moves."""
CELL = 1.5
"""Millimetres."""


def move_jaw(picture: np.ndarray, points: np.ndarray, target: np.ndarray, scale: float) -> None:
    """Warp the lower face and its `REACH` from `points` to `target`, in place. `scale` is pixels to a millimetre."""
    outwards = points[JAW] - points[STILL].mean(0)
    outwards /= np.linalg.norm(outwards, axis=1, keepdims=True)
    lead = ((target[JAW] - points[JAW]) * outwards).sum(1).clip(0)
    anchors = np.r_[points[STILL], points[JAW] + outwards * (lead + REACH * scale)[:, None]]
    low = np.clip(anchors.min(0), 0, picture.shape[1::-1]).astype(int)
    size = np.clip(anchors.max(0) + 1, 0, picture.shape[1::-1]).astype(int) - low
    if size.min() > 0:
        shifts = np.r_[(points - target)[MOVED], np.zeros_like(anchors)]
        cells = np.ceil(size / max(CELL * scale, 1)).astype(int)
        [field] = spread(np.r_[target[MOVED], anchors] - low, shifts[None], size, tuple(cells))
        where = cv2.resize(field + low.astype(np.float32), tuple(size))
        where += pixel_grid(tuple(size[::-1]))
        part = cv2.remap(picture, where, None, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE)
        picture[low[1] : low[1] + size[1], low[0] : low[0] + size[0]] = part
