"""Vertical slices through a mesh, and what is visible of them from the front."""

from typing import NamedTuple

import numpy as np


class RayHits(NamedTuple):
    """The surface that each of N rays hits first, as weights on four vertices."""

    vertices: np.ndarray
    weights: np.ndarray
    hits: np.ndarray
    """(N,) whether the ray hits anything."""

    def of(self, values: np.ndarray) -> np.ndarray:
        """Interpolate (..., V) values of the vertices at the hits: (..., N)."""
        return (values[..., self.vertices] * self.weights).sum(axis=-1)


def cut(x: np.ndarray, triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Find the edges that cross x = 0, and the fraction along each. Crossings 2n and 2n + 1 form a segment."""
    first, second, third = (x > 0)[triangles.T]
    crossed = triangles[(first != second) | (second != third)]
    edges = np.stack([crossed, np.roll(crossed, 1, axis=1)], axis=2).reshape(-1, 2)
    edges = edges[(x[edges[:, 0]] > 0) != (x[edges[:, 1]] > 0)]
    return edges, x[edges[:, 0]] / (x[edges[:, 0]] - x[edges[:, 1]])


def front_hits(y: np.ndarray, z: np.ndarray, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Cast rays at a slice, at rising heights. Return each one's segment, fraction along it, and z (-inf if none)."""
    ends = np.stack([y, z]).astype(np.float64).reshape(2, -1, 2)
    near = np.flatnonzero((ends[0].max(axis=1) > heights[0]) & (ends[0].min(axis=1) < heights[-1]))
    if not len(near):
        return np.zeros(len(heights), np.intp), np.zeros(len(heights)), np.full(len(heights), -np.inf)
    start, change = ends[:, near, 0], ends[:, near, 1] - ends[:, near, 0]
    along = (heights[:, None] - start[0]) / np.where(change[0] == 0, 1e-12, change[0])
    depths = np.where((along >= 0) & (along <= 1), start[1] + along * change[1], -np.inf)
    first = np.arange(len(heights)), depths.argmax(axis=1)
    return near[first[1]], along[first].clip(0, 1), depths[first]


def scan(points: np.ndarray, triangles: np.ndarray, x: float, heights: np.ndarray) -> RayHits:
    """Cast rays at (3, V) vertices from the front, at one x and rising heights."""
    edges, along = cut(points[0] - x, triangles)
    if not len(edges):
        return RayHits(np.zeros((len(heights), 4), np.intp), np.zeros((len(heights), 4)), np.zeros(len(heights), bool))
    shares = np.stack([1 - along, along], axis=1)
    y, z = (points[1:, edges] * shares).sum(axis=2)
    segments, part, depths = front_hits(y, z, heights)
    weights = shares.reshape(-1, 4)[segments] * np.stack([1 - part, part], axis=1).repeat(2, axis=1)
    return RayHits(edges.reshape(-1, 4)[segments], weights, np.isfinite(depths))
