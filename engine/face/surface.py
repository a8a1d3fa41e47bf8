"""A character's meshes as a graph, joined across UV and material seams."""

from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from .deformer import Deformer
from .weld import weld

PRECISION = 1e-6
"""The fraction of a character's size within which two vertices are at one place."""


class MeshGraph:
    def __init__(self, deformer: Deformer) -> None:
        rest, character = deformer.rest, deformer.character
        step = PRECISION * (float(np.ptp(rest, axis=1).max()) or 1)
        # Closed lips may share positions, but do not move alike.
        motion = deformer.motion(set(character.shape_names)) / 1000
        skin = deformer.skin @ np.sqrt(np.arange(len(character.joints)))
        keys = np.round(np.vstack([rest / step, motion / step, 10 * skin]))
        kept, self._welded = weld(keys.T)
        corners = self._welded[deformer.triangles]
        links = np.ones(corners.size, bool), (corners.ravel(), np.roll(corners, 1, axis=1).ravel())
        starts, ends = sparse.csr_array(links, shape=(len(kept), len(kept))).nonzero()
        lengths = np.linalg.norm(rest[:, kept[starts]] - rest[:, kept[ends]], axis=0).astype(np.float64) + step
        self._graph = sparse.csr_array((lengths, (starts, ends)), shape=(len(kept), len(kept)))

    @cached_property
    def parts(self) -> np.ndarray:
        """The (V,) label of each vertex's connected component."""
        return connected_components(self._graph, directed=False)[1][self._welded]

    def connected_to(self, vertices: np.ndarray) -> np.ndarray:
        """Return a (V,) mask of the components that hold these vertices."""
        return np.isin(self.parts, self.parts[vertices])

    def distances(self, vertices: np.ndarray) -> np.ndarray:
        """Compute the (N, V) distances along edges from each of N vertices. They are infinite to other components."""
        return dijkstra(self._graph, directed=False, indices=self._welded[vertices])[:, self._welded]

    def means(self, values: np.ndarray) -> np.ndarray:
        """Replace each of (V,) values with its mean over the vertex's component."""
        return (np.bincount(self.parts, values) / np.bincount(self.parts))[self.parts]


@lru_cache(maxsize=1)
def surface_of(deformer: Deformer) -> MeshGraph:
    return MeshGraph(deformer)
