"""The edges of the lips and the lids, found on the mesh itself, since the tracker is a millimetre or two out."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra

from .landmarks import LOWER_LIP, UPPER_LIP
from .raster import Grid, Raster, rasterize
from .surface import WeldedSurface, smoothstep

COLUMNS = np.linspace(0.02, 0.98, 25)
"""Where an opening's edges are sampled, as shares of its width."""
UPPER_BORDER = [61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291]
LOWER_BORDER = [61, 146, 91, 181, 84, 17, 314, 405, 321, 375, 291]
LIP_DEPTH = 12.0
"""How far behind the front of the lips they may meet."""
SOCKET_DEPTH = 30.0
"""Skin that shows this far behind the face is seen through an empty socket."""
PARTED = 1.7
"""The least jump in `side` from lip to lip. A crease 10 mm deep gives this much."""


@dataclass(frozen=True, eq=False)
class Opening:
    """The mouth or an eye. Its (N, P) matrices interpolate the points' values along its edges, from right to left."""

    upper: sparse.csr_array
    lower: sparse.csr_array
    top: np.ndarray
    bottom: np.ndarray
    """(N, 3) positions of those edges."""

    @property
    def middle(self) -> np.ndarray:
        return (self.top + self.bottom) / 2

    @property
    def centre(self) -> np.ndarray:
        return self.middle[len(COLUMNS) // 2]

    @property
    def width(self) -> float:
        return float(np.ptp(self.middle[:, 0]))

    @property
    def height(self) -> float:
        return float((self.top - self.bottom)[:, 1].max())

    def at(self, values: np.ndarray, x: np.ndarray) -> np.ndarray:
        """Interpolate the columns' (N, ...) values at some x."""
        place = np.interp(x, self.middle[:, 0], np.arange(len(COLUMNS)))
        before = place.astype(int).clip(max=len(COLUMNS) - 2)
        share = (place - before).reshape(-1, *[1] * (values.ndim - 1))
        return values[before] * (1 - share) + values[before + 1] * share


def along(curve: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Return the height of an (N, 2) curve at some x."""
    return np.interp(x, np.maximum.accumulate(curve[:, 0]), curve[:, 1])


def lip_line(landmarks: np.ndarray) -> np.ndarray:
    return (landmarks[UPPER_LIP] + landmarks[LOWER_LIP]) / 2


def close_up(curve: np.ndarray) -> Grid:
    """Make a grid around the outline of an eye or a mouth."""
    x, y = (curve.min(axis=0) + curve.max(axis=0))[:2] / 2
    return Grid(x, y, max(1.7 * np.ptp(curve, axis=0)[:2].max(), 80), 384)


def find_mouth(surface: WeldedSurface, skin: np.ndarray, landmarks: np.ndarray) -> tuple[Opening | None, np.ndarray]:
    """Find the lips' edges, or None if they are sealed, and each point's side: 1 above the mouth, and -1 below."""
    line = lip_line(landmarks)
    raster = rasterize(surface.points, surface.triangles_in(skin), close_up(line))
    x = surface.points[:, 0]
    above = np.maximum(along(landmarks[UPPER_BORDER], x), along(line, x) + 4)
    below = np.minimum(along(landmarks[LOWER_BORDER], x), along(line, x) - 4)
    length = min(np.ptp(line[:, 0]) / 6, 8)
    side, away = _sides(surface, skin, raster, above, below, length)
    if (mouth := _lips(surface, raster, side, line, np.zeros_like(away))) is None:
        return None, side
    side, away = _sides(
        surface, skin, raster, mouth.at(mouth.top, x)[:, 1] + 2.5, mouth.at(mouth.bottom, x)[:, 1] - 2.5, length
    )
    return _lips(surface, raster, side, mouth.middle, away) or mouth, side


def find_eye(
    surface: WeldedSurface, skin: np.ndarray, eyeball: np.ndarray, upper: np.ndarray, lower: np.ndarray
) -> Opening:
    """Find the lids' edges around the eyeball or an empty socket. With neither, use the tracker's curves."""
    grid = close_up(np.vstack([upper, lower]))
    raster = rasterize(surface.points, surface.triangles_in(skin), grid)
    probes = grid.index(np.linspace(upper, lower, 9))
    if eyeball.any():
        inside = rasterize(surface.points, surface.triangles_in(eyeball), grid).depth > raster.depth
    else:
        behind = np.median(raster.depth) - raster.depth
        # A socket that is lined with skin is shallower than a hole.
        lining = np.quantile(behind[probes], 0.9, method="nearest")
        inside = behind > (min(0.6 * lining, SOCKET_DEPTH) if lining > SOCKET_DEPTH / 2 else SOCKET_DEPTH)
    patches, count = ndimage.label(inside)
    votes = np.bincount(patches[probes].ravel(), minlength=count + 1)[1:]
    if votes.any():
        shown = patches == votes.argmax() + 1
        first, last = np.flatnonzero(shown.any(axis=0))[[0, -1]]
        columns = (first + COLUMNS * (last - first)).round().astype(int)
        rows = shown[:, columns].argmax(axis=0) - 2, grid.size + 1 - shown[::-1, columns].argmax(axis=0)
        top, bottom = (grid.points(np.c_[columns, row] + 0.5) for row in rows)
    else:
        x = upper[0, 0] + COLUMNS * (upper[-1, 0] - upper[0, 0])
        top, bottom = np.c_[x, along(upper, x)], np.c_[x, np.minimum(along(lower, x), along(upper, x))]
    return _opening(surface, raster, top, bottom)


def eye_sides(eye: Opening, points: np.ndarray) -> np.ndarray:
    """Return 1 for points above an eye and -1 for those below, fading to 0 away from it."""
    top, bottom = eye.at(eye.top, points[:, 0])[:, 1], eye.at(eye.bottom, points[:, 0])[:, 1]
    side = ((2 * points[:, 1] - top - bottom) / np.maximum(top - bottom, 1)).clip(-1, 1)
    return side * smoothstep(np.linalg.norm(points - eye.centre, axis=1), eye.width, 0.6 * eye.width)


def _sides(
    surface: WeldedSurface, skin: np.ndarray, raster: Raster, above: np.ndarray, below: np.ndarray, length: float
) -> tuple[np.ndarray, np.ndarray]:
    """Compare each point's distances along the skin, over `length`, to what shows `above` and `below` the mouth.

    Return its side, and the shorter distance.
    """
    points, grid = surface.points, raster.grid
    beyond = np.abs(points[:, :2] - (grid.x, grid.y)).max(axis=1) > grid.side / 2
    lips = ndimage.maximum_filter1d(raster.depth, 21, axis=0)[grid.index(points)]
    shown = skin & ~beyond & (points[:, 2] > np.maximum(raster.depth_at(points) - 1.5, lips - LIP_DEPTH))
    # The face around the grid counts too, since a coarse mesh may have few points inside it.
    shown |= skin & (np.abs(points[:, 1] - grid.y) > grid.side / 2)
    to_upper, to_lower = (
        dijkstra(surface.lengths, indices=np.flatnonzero(shown & seeds), min_only=True).clip(max=1e6)
        for seeds in (points[:, 1] > above, points[:, 1] < below)
    )
    # Deep in the mouth both ways are long, and height tells more.
    deep = smoothstep(raster.depth_at(points).clip(-200) - points[:, 2], 8, 20) * (np.abs(points[:, 0]) < 40)
    side = np.tanh((to_lower - to_upper) / length + deep * (points[:, 1] - (above + below) / 2) / 4)
    return side, np.minimum(to_upper, to_lower)


def _lips(
    surface: WeldedSurface, raster: Raster, side: np.ndarray, line: np.ndarray, away: np.ndarray
) -> Opening | None:
    """Follow the jump from the upper lip to the lower, from the middle of the mouth out to where it vanishes."""
    grid, columns = raster.grid, np.arange(raster.grid.size)
    x, y = grid.points(np.c_[columns, columns] + 0.5).T
    near = np.abs(y[:, None] - along(line, x)) < 14
    depth = np.where(near, raster.depth, -np.inf)
    front, sides = depth > depth.max(axis=0) - 1.5 * LIP_DEPTH, raster.interpolate(side)
    # Teeth that are joined to the skin may show between the lips, but are far from them along it.
    front &= raster.interpolate(away) < LIP_DEPTH
    is_upper, is_lower = front & (sides > 0), front & (sides < 0)
    top, bottom = grid.size - 1 - is_upper[::-1].argmax(axis=0), is_lower.argmax(axis=0)
    jump = (sides[top, columns] - sides[bottom, columns]) * (is_upper.any(axis=0) & is_lower.any(axis=0))
    centre = grid.size // 2
    middle = slice(centre - 20, centre + 20)
    is_ajar = np.median((~front & near & (y[:, None] < y[top]) & (y[:, None] > y[bottom])).sum(axis=0)[middle]) > 1
    if np.median(jump[middle]) < (0.5 if is_ajar else PARTED):
        return None
    runs, _ = ndimage.label(ndimage.median_filter(jump, 7) > 0.4)
    first, last = np.flatnonzero(runs == runs[centre])[[0, -1]]
    chosen = (first + COLUMNS * (last - first)).round().astype(int)
    return _opening(surface, raster, np.c_[x[chosen], y[top[chosen]]], np.c_[x[chosen], y[bottom[chosen]]])


def _opening(surface: WeldedSurface, raster: Raster, top: np.ndarray, bottom: np.ndarray) -> Opening:
    # An edge that misses the skin, as in an empty socket, moves to the nearest pixel that has some.
    nearest = ndimage.distance_transform_edt(~raster.covered, return_distances=False, return_indices=True)
    pixels = (np.stack([axis[raster.grid.index(edge)] for axis in nearest[::-1]], axis=1) for edge in (top, bottom))
    upper, lower = (raster.sampler(raster.grid.points(each + 0.5), len(surface.points)) for each in pixels)
    return Opening(upper, lower, upper @ surface.points, lower @ surface.points)
