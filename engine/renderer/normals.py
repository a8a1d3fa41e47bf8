"""Normals that follow a mesh as it deforms."""

import numpy as np
from scipy.sparse import csr_array

from ..face.character import Mesh


class Normals:
    """Vertex normals that are smooth across a mesh's UV seams, and sharp wherever its own normals are."""

    def __init__(self, mesh: Mesh) -> None:
        _, twin = np.unique(np.hstack([mesh.vertices, mesh.normals.round(2)]) + 0.0, axis=0, return_inverse=True)
        self._corners = np.ascontiguousarray(mesh.triangles.T, np.intp)
        triangle = np.tile(np.arange(len(mesh.triangles)), 3)
        self._touching = csr_array(
            (np.ones(len(triangle), np.float32), (twin[self._corners.ravel()], triangle)),
            shape=(len(twin), len(mesh.triangles)),
        )[twin]

    def of(self, vertices: np.ndarray) -> np.ndarray:
        """Compute the normals of (V, 3) vertices. The shader normalises them."""
        first, second, third = (vertices.take(corner, axis=0) for corner in self._corners)
        return self._touching @ np.cross(second - first, third - first)

    def blur(self, values: np.ndarray) -> np.ndarray:
        """Average each vertex's values with those of its neighbours."""
        around = self._touching @ values[self._corners].mean(axis=0)
        return around / np.maximum(self._touching.sum(axis=1), 1)[:, None]
