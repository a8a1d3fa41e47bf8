"""Orthographic views along -z that know the triangle and the depth at each pixel, which OpenGL's pictures do not."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

BATCH = 1_000_000
"""The pixels that are tested at a time, which bounds memory."""

AlphaTest = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From (N,) triangles and (N, 3) barycentric weights, to whether those points are opaque."""


@dataclass(frozen=True)
class Grid:
    """A square of pixels in the xy plane, with the top row first."""

    x: float
    y: float
    side: float
    size: int

    @property
    def step(self) -> float:
        return self.side / self.size

    def pixels(self, points: np.ndarray) -> np.ndarray:
        """Convert points to (..., 2) pixels from the top left corner."""
        return (points[..., :2] - (self.x, self.y)) * (1, -1) / self.step + self.size / 2

    def points(self, pixels: np.ndarray) -> np.ndarray:
        return (pixels[..., :2] - self.size / 2) * (1, -1) * self.step + (self.x, self.y)

    def index(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the row and the column of the pixel nearest to each point."""
        pixels = self.pixels(points).clip(0, self.size - 1).astype(int)
        return pixels[..., 1], pixels[..., 0]


@dataclass(frozen=True, eq=False)
class Raster:
    grid: Grid
    corners: np.ndarray
    """(H, W, 3): the vertices of the nearest triangle."""
    weights: np.ndarray
    """(H, W, 3) barycentric weights."""
    depth: np.ndarray
    """(H, W) z, or minus infinity where nothing is drawn."""

    @property
    def covered(self) -> np.ndarray:
        return np.isfinite(self.depth)

    def depth_at(self, points: np.ndarray) -> np.ndarray:
        return self.depth[self.grid.index(points)]

    def interpolate(self, values: np.ndarray) -> np.ndarray:
        """Interpolate the vertices' values at every pixel."""
        return np.einsum("hwk,hwk...->hw...", self.weights, values[self.corners])

    def sampler(self, points: np.ndarray, vertex_count: int) -> sparse.csr_array:
        """Make the (N, V) matrix that interpolates the vertices' values at the surface seen at some points."""
        index = self.grid.index(points)
        entries = self.weights[index].ravel(), self.corners[index].ravel(), 3 * np.arange(len(points) + 1)
        return sparse.csr_array(entries, (len(points), vertex_count))


def rasterize(points: np.ndarray, triangles: np.ndarray, grid: Grid, is_opaque: AlphaTest | None = None) -> Raster:
    flat = (grid.pixels(points) - 0.5)[triangles]
    low = np.ceil(flat.min(axis=1)).clip(0, grid.size).astype(int)
    spans = np.floor(flat.max(axis=1)).clip(-1, grid.size - 1).astype(int) + 1 - low
    first, second = flat[:, 1] - flat[:, 0], flat[:, 2] - flat[:, 0]
    areas = first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]
    counts = spans.prod(axis=1) * (np.abs(areas) > 1e-9)
    drawn = np.flatnonzero(counts)
    shape = (grid.size, grid.size)
    depth, corners, weights = np.full(shape, -np.inf), np.zeros((*shape, 3), int), np.zeros((*shape, 3), np.float32)
    for batch in np.split(drawn, np.flatnonzero(np.diff(counts[drawn].cumsum() // BATCH)) + 1):
        triangle = np.repeat(batch, counts[batch])
        place = np.arange(len(triangle)) - np.repeat(counts[batch].cumsum() - counts[batch], counts[batch])
        row, column = np.divmod(place, spans[triangle, 0])
        row, column = row + low[triangle, 1], column + low[triangle, 0]
        x, y = column - flat[triangle, 0, 0], row - flat[triangle, 0, 1]
        u = (x * second[triangle, 1] - y * second[triangle, 0]) / areas[triangle]
        v = (y * first[triangle, 0] - x * first[triangle, 1]) / areas[triangle]
        kept = np.flatnonzero((u >= -1e-6) & (v >= -1e-6) & (u + v <= 1 + 1e-6))
        shares = np.stack([1 - u[kept] - v[kept], u[kept], v[kept]], axis=1)
        if is_opaque:
            opaque = is_opaque(triangle[kept], shares)
            kept, shares = kept[opaque], shares[opaque]
        row, column, own = row[kept], column[kept], triangles[triangle[kept]]
        z = np.einsum("nk,nk->n", shares, points[own, 2])
        np.maximum.at(depth.reshape(-1), row * grid.size + column, z)
        front = z == depth[row, column]
        corners[row[front], column[front]], weights[row[front], column[front]] = own[front], shares[front]
    return Raster(grid, corners, weights, depth)
