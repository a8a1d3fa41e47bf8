"""Moving a picture's pixels with a mesh."""

import numpy as np


def far_to_near(triangles: np.ndarray, points: np.ndarray) -> np.ndarray:
    return triangles[np.argsort(points[triangles, 2].sum(1))]


def pixel_grid(shape: tuple[int, int]) -> np.ndarray:
    """Return the (H, W, 2) x and y of each pixel, as OpenCV counts them."""
    return np.stack(np.meshgrid(np.arange(shape[1], dtype=np.float32), np.arange(shape[0], dtype=np.float32)), 2)


def pull(source: np.ndarray, target: np.ndarray, triangles: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Rasterise a backward warp: the (H, W, 2) offset from each pixel under `target` to its place in `source`.

    It is 0 outside the mesh, and later triangles cover earlier ones.
    """
    height, width = shape
    corners = np.take_along_axis(triangles, np.argsort(target[triangles, 1], axis=1), 1)
    # The tracker counts from the first pixel's corner, and arrays from its middle. A shift is one complex number.
    x, y = (target[corners, :2] - 0.5).T
    shift = ((source - target)[:, :2] @ [1, 1j])[corners].T

    owner, row = _runs(y[0], y[2], height)
    bent = (row >= y[1, owner]).astype(np.intp)

    def crossing(upper: np.ndarray | int, lower: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
        along = (row - y[upper, owner]) / (y[lower, owner] - y[upper, owner])
        at, by = (values[upper, owner] + along * (values[lower, owner] - values[upper, owner]) for values in (x, shift))
        return at, by

    (start, first), (end, last) = crossing(0, 2), crossing(bent, bent + 1)
    slope = (last - first) / np.where(end == start, 1, end - start)
    span, column = _runs(np.minimum(start, end), np.maximum(start, end), width)
    field = np.zeros(height * width, np.complex64)
    field[(row * width)[span] + column] = first[span] + slope[span] * (column - start[span])
    return field.view(np.float32).reshape(height, width, 2)


def _runs(starts: np.ndarray, ends: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """List every integer in each half-open range and below `limit`. Return each one's range index, and the integers."""
    first, stop = (np.clip(np.ceil(values), 0, limit).astype(np.intp) for values in (starts, ends))
    counts = stop - first
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + (stop - np.cumsum(counts))[owner]
