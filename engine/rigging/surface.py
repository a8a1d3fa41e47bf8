"""A character's meshes as one surface, welded across the seams of their UVs and materials."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from trimesh import transform_points

from ..face.character import Mesh
from ..face.weld import weld

WELD = 0.01
"""Millimetres. Vertices on open edges that are nearer than this are one point."""


class WeldedSurface:
    def __init__(self, meshes: Sequence[Mesh], frame: np.ndarray) -> None:
        """Weld the meshes, in the space that the (4, 4) `frame` leads to."""
        vertices, triangles = joined(meshes)
        vertices = transform_points(vertices, frame)
        # Only open edges are welded, since lips that were modelled to touch must still part.
        seam = np.unique(open_edges(triangles))
        first, twin = weld(np.round(vertices[seam] / WELD))
        same = np.arange(len(vertices))
        same[seam] = seam[first][twin]
        kept, self.point_of = np.unique(same, return_inverse=True)
        self.points: np.ndarray = vertices[kept]
        triangles = self.point_of[triangles]
        self.triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
        self._ends = np.cumsum([len(mesh.vertices) for mesh in meshes])

    @cached_property
    def lengths(self) -> sparse.csr_array:
        """The symmetric (P, P) matrix of the edges' lengths."""
        pairs = edges(self.triangles)
        count = len(self.points)
        start, end = np.divmod(np.unique(np.vstack([pairs, pairs[:, ::-1]]) @ (count, 1)), count)
        lengths = np.linalg.norm(self.points[start] - self.points[end], axis=1) + WELD
        return sparse.csr_array((lengths, (start, end)), (count, count))

    @cached_property
    def component(self) -> np.ndarray:
        """The number of each point's connected component."""
        return connected_components(self.lengths, directed=False)[1]

    def components(self, among: np.ndarray) -> list[np.ndarray]:
        """List the points of each component in a (P,) mask."""
        points = np.flatnonzero(among)
        points = points[np.argsort(self.component[points], kind="stable")]
        return np.split(points, np.flatnonzero(np.diff(self.component[points])) + 1) if len(points) else []

    def triangles_in(self, mask: np.ndarray) -> np.ndarray:
        return self.triangles[mask[self.triangles].all(axis=1)]

    def by_mesh(self, values: np.ndarray) -> list[np.ndarray]:
        """Convert the points' values to those of each mesh's vertices."""
        return [values[points] for points in np.split(self.point_of, self._ends[:-1])]

    def from_meshes(self, values: Sequence[np.ndarray]) -> np.ndarray:
        """Convert the values of each mesh's vertices to those of the points."""
        result = np.zeros((len(self.points), *values[0].shape[1:]), values[0].dtype)
        result[self.point_of] = np.concatenate(values)
        return result


def joined(meshes: Sequence[Mesh]) -> tuple[np.ndarray, np.ndarray]:
    """Concatenate the meshes' vertices and triangles."""
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])])
    triangles = [mesh.triangles + start for mesh, start in zip(meshes, starts, strict=True)]
    return np.vstack([mesh.vertices for mesh in meshes], dtype=float), np.vstack(triangles)


def edges(triangles: np.ndarray) -> np.ndarray:
    """List the (3T, 2) directed edges, triangle after triangle."""
    return np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=2).reshape(-1, 2).astype(np.int64)


def open_edges(triangles: np.ndarray) -> np.ndarray:
    """List the directed edges that only one triangle has."""
    pairs = edges(triangles)
    _, first, counts = np.unique(np.sort(pairs, axis=1) @ (2**32, 1), return_index=True, return_counts=True)
    return pairs[first[counts == 1]]


def smoothstep(values: np.ndarray, zero: float | np.ndarray, one: float | np.ndarray) -> np.ndarray:
    """Ease from 0 where the values are `zero` to 1 where they are `one`."""
    share = np.clip((values - zero) / (one - zero), 0, 1)
    return share * share * (3 - 2 * share)
