"""The landmarks that dubbing moves, and interpolation between them."""

import numpy as np
from scipy.spatial import Delaunay

from .. import mesh
from ..warp import pull

_OUTER = (61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291, 375, 321, 405, 314, 17, 84, 181, 91, 146)
_INNER = tuple(mesh.LIPS.edge.tolist())
_AROUND = (164, 165, 186, 57, 106, 83, 313, 335, 287, 410, 391)
_SKIN = (2, 203, 423, 205, 425, 214, 434, 211, 431, 199)
_JAW = (132, 58, 172, 136, 150, 149, 176, 148, 152, 377, 400, 378, 379, 365, 397, 288, 361)
_STILL = (93, 117, 4, 346, 323)

POINTS = [*_OUTER, *_INNER, *_AROUND, *_SKIN, *_JAW, *_STILL]
"""MediaPipe's number for each of ours."""


def _ours(numbers: tuple[int, ...]) -> np.ndarray:
    return np.array([POINTS.index(number) for number in numbers])


OUTER_LIPS, INNER_LIPS, SKIN, JAW, STILL = map(_ours, (_OUTER, _INNER, (*_AROUND, *_SKIN), _JAW, _STILL))
LIPS = _ours((*_OUTER, *_INNER, *_AROUND))
UPPER_EDGE, LOWER_EDGE = INNER_LIPS[1:10], INNER_LIPS[:10:-1]
"""The inner edges of the lips, point opposite point."""


def spread(points: np.ndarray, pairs: np.ndarray, extent: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Interpolate each (N, 2) set of values at `points` onto a grid of `size` cells, from the origin to `extent`.

    Beyond the points it is 0. SciPy's interpolator does the same, but wakes the threads of BLAS for every triangle.
    """
    triangles, cells = Delaunay(points).simplices, points * (size / extent)
    return np.array([pull(cells + values, cells, triangles, size[::-1]) for values in pairs])
