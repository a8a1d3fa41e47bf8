"""Normals that follow a character as it deforms."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from ..face.character import Mesh
from ..face.weld import weld


class Normals:
    """Vertex normals that are smooth across a mesh's UV seams, and sharp wherever its own normals are."""

    def __init__(self, meshes: Sequence[Mesh], triangles: np.ndarray) -> None:
        """Weld the meshes' seams. The (T, 3) `triangles` index the vertices of all the meshes together."""
        keys = [
            np.c_[mesh.vertices, mesh.normals.round(2), np.full(len(mesh.vertices), n)] for n, mesh in enumerate(meshes)
        ]
        _, twin = weld(np.vstack(keys))
        self._corners = np.ascontiguousarray(triangles.T, np.intp)
        triangle = np.tile(np.arange(len(triangles), dtype=np.int32), 3)
        self._touching = csr_array(
            (np.ones(len(triangle), np.float32), (twin[self._corners.ravel()], triangle)),
            shape=(len(twin), len(triangles)),
        )[twin]

    def of(self, points: np.ndarray) -> np.ndarray:
        """Compute the (3, V) normals of (3, V) points. The shader normalises them."""
        return np.stack([self._touching @ component for component in face_normals(points, self._corners)])

    def blur(self, values: np.ndarray) -> np.ndarray:
        """Average each vertex's (V, N) values with those of its neighbours."""
        around = self._touching @ values[self._corners].mean(axis=0)
        return around / np.maximum(self._touching.sum(axis=1), 1)[:, None]


def face_normals(points: np.ndarray, corners: np.ndarray) -> list[np.ndarray]:
    """Compute x, y and z of the normals of (3, T) triangles on (3, V) points. Their lengths are twice the areas."""
    first, second, third = (points.take(corner, axis=1, mode="wrap") for corner in corners)  # That mode is fastest.
    second -= first
    third -= first
    return [second[a] * third[b] - second[b] * third[a] for a, b in ((1, 2), (2, 0), (0, 1))]
