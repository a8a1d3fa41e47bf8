"""The dubbing network's inputs for one frame: the target mouth's outline, and references warped to it."""

import numpy as np

from ...capture.opencv import cv2
from .mesh import INNER_LIPS, JAW, LOWER_EDGE, OUTER_LIPS, SKIN, UPPER_EDGE, spread
from .references import SURROUNDINGS

CANVAS = (96, 72)
"""The canvas's size in millimetres, which are the unit of points on it."""
MARGIN, FEATHER = 6.5, 2.0
"""Millimetres: how far the inpainted region extends around the lips, and the softness of its edge."""
DRAWING = 3
"""Pixels to a millimetre, for outlines."""
SUBPIXEL_BITS = 4
FIELD = (64, 48)
"""The grid on which a warp is computed, whatever the size that it is applied at."""
WARPED = np.r_[OUTER_LIPS, INNER_LIPS, SKIN, JAW[::2]]
FAR_CORNERS = np.array([[-1, -1], [2, -1], [-1, 2], [2, 2]]) * CANVAS
_INSIDE = np.outer(*(np.interp(np.arange(n), (1, 5, n - 6, n - 2), (0, 1, 1, 0)) for n in CANVAS[::-1]))


def size_of(width: int) -> tuple[int, int]:
    return width, width * CANVAS[1] // CANVAS[0]


def outline(target: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Draw (H, W, 3) masks in 0..1: the inpainted region, the lips, and the opening."""
    outer, inner = (
        np.round((target[None, loop] * DRAWING - 0.5) * 2**SUBPIXEL_BITS).astype(np.int32)
        for loop in (OUTER_LIPS, INNER_LIPS)
    )
    lips, opening = (
        cv2.fillPoly(np.zeros(np.multiply(CANVAS[::-1], DRAWING), np.uint8), loop, 255, cv2.LINE_AA, SUBPIXEL_BITS)
        for loop in (outer, inner)
    )
    hole = cv2.polylines(lips.copy(), outer, True, 255, round(2 * MARGIN * DRAWING), cv2.LINE_8, SUBPIXEL_BITS)
    hole = cv2.GaussianBlur(resized(hole, CANVAS).astype(np.float32), None, FEATHER)
    hole = ((hole - 8) * (255 / 239)).clip(0, 255) * _INSIDE
    return np.dstack([resized(mask, size) for mask in (hole, lips, opening)]).astype(np.float32) / 255


def fields(target: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Compute a warp field for each reference's points: where each cell of the canvas lies in its crop, in 0..1."""
    # Teeth keep their height as the mouth opens, and what lies between them takes up the difference.
    (top, drop), (tops, drops) = (
        (points[..., UPPER_EDGE[::2], :], (points[..., LOWER_EDGE, :] - points[..., UPPER_EDGE, :])[..., ::2, :])
        for points in (target, sources)
    )
    share = np.clip(stretches(target, sources) / 3, 0.2, 0.48)[:, None, None]
    far = np.c_[FAR_CORNERS, np.ones(4)] @ np.linalg.pinv(np.c_[target, np.ones(len(target))]) @ sources
    here = np.concatenate([target[WARPED], top + drop / 3, top + 2 * drop / 3, FAR_CORNERS])
    there = np.concatenate([sources[:, WARPED], tops + drops * share, tops + drops * (1 - share), far], axis=1)
    return spread(here, there / SURROUNDINGS, np.array(CANVAS), FIELD)


def stretches(target: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Return the factor by which each reference's opening must grow."""
    wanted, own = (
        np.linalg.norm((points[..., LOWER_EDGE, :] - points[..., UPPER_EDGE, :])[..., 2:-2, :], axis=-1).mean(-1)
        for points in (target, sources)
    )
    return (wanted + 1) / (own + 1)


def warped(crops: np.ndarray, fields: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return np.array([sampled(crop, cv2.resize(field, size)) for crop, field in zip(crops, fields, strict=True)])


def sampled(crop: np.ndarray, field: np.ndarray, interpolation: int = cv2.INTER_LINEAR) -> np.ndarray:
    where = cv2.transform(field, np.c_[np.diag(crop.shape[1::-1]), (-0.5, -0.5)])
    return cv2.remap(crop, where, None, interpolation, None, cv2.BORDER_REPLICATE)


def resized(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if size[0] < image.shape[1] else cv2.INTER_LINEAR)
