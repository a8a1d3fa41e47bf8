"""All of a character's vertices and triangles, on the GPU."""

from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import meshopt
import numpy as np

from ..face.character import Mesh
from ..face.deformer import Deformer
from .decimation import decimate, with_triangles
from .gl import Geometry
from .lighting import unit
from .normals import Normals

POSITION, NORMAL, UV, EXPOSURE_SHUT, EXPOSURE_OPEN, PAINT, TINT, IRIS = range(8)
"""The input locations of surface.vert."""

SHIFT, EDGE, TURN, SHADOW, STRETCH = 0.4, 14.0, 0.9, 0.5, 3.0
"""What one collapse may change, at most: the pixels by which the surface shifts, the edge's length in pixels, the
normal, the exposure, and the pixels by which a pose moves one end of the edge more than the other."""


class GpuMesh:
    """One level of detail of a character."""

    def __init__(self, deformer: Deformer) -> None:
        self.deformer, self.meshes = deformer, deformer.character.meshes
        self.normals = Normals(self.meshes, deformer.triangles)
        ordered = [_in_cache_order(mesh) + start for mesh, start in zip(self.meshes, deformer.starts, strict=False)]
        self._geometry = Geometry(np.vstack(ordered))
        self._ranges = [range(*ends) for ends in pairwise(np.cumsum([0, *map(len, ordered)]).tolist())]
        self._attributes: dict[int, np.ndarray] = {}

    def set(self, location: int, values: np.ndarray) -> None:
        """Set a (V, N) attribute that no pose changes."""
        self._attributes[location] = values
        self._geometry.upload(location, values)

    def move(self, points: np.ndarray) -> None:
        """Move the vertices to (3, V) points."""
        for location, values in ((POSITION, points), (NORMAL, self.normals.of(points))):
            self._geometry.upload(location, np.stack(list(values), axis=1))

    def draw(self, mesh: int) -> None:
        self._geometry.draw(self._ranges[mesh])

    def draw_wireframe(self) -> None:
        self._geometry.draw_lines(self._edges)

    def decimate(self, pixel: float, poses: list[np.ndarray]) -> tuple[Deformer, np.ndarray]:
        """Make a character that looks the same where a pixel is `pixel` metres wide, at rest and in some (3, V) poses.

        Return its deformer, and the indices of the vertices that it keeps. This needs no OpenGL context.
        """
        deformer, rest = self.deformer, self.deformer.rest.T
        features = [
            rest / (EDGE * pixel),
            unit(self.normals.of(deformer.rest).T) / TURN,
            self._attributes[EXPOSURE_OPEN] / SHADOW,
            self._attributes[TINT] / SHADOW,
            *((pose.T - rest) / (STRETCH * pixel) for pose in poses),
        ]
        triangles, kept = decimate(rest / (SHIFT * pixel), deformer.triangles, np.hstack(features, dtype=np.float32))
        shares = np.split(triangles, kept.searchsorted([each.start for each in self._ranges[1:]]))
        meshes, used = [], []
        for mesh, own, start in zip(self.meshes, shares, deformer.starts, strict=False):
            coarse, vertices = with_triangles(mesh, own - start)
            meshes.append(coarse)
            used.append(vertices + start)
        return Deformer(replace(deformer.character, meshes=tuple(meshes))), np.concatenate(used)

    def subset(self, deformer: Deformer, vertices: np.ndarray) -> "GpuMesh":
        """Make the model of a decimated character, with this one's attributes at the vertices that it keeps."""
        model = GpuMesh(deformer)
        for location, values in self._attributes.items():
            model.set(location, values[vertices])
        return model

    @cached_property
    def _edges(self) -> np.ndarray:
        """The wireframe's (N, 2) vertex pairs. It leaves out hair cards, whose overlapping edges would clutter it."""
        placed = zip(self.meshes, self.deformer.starts, strict=False)
        edges = [_outline(mesh) + start for mesh, start in placed if mesh.shapes or mesh.material.alpha != "blend"]
        return np.vstack([np.empty((0, 2), int), *edges])


def _in_cache_order(mesh: Mesh) -> np.ndarray:
    """Order triangles so that their vertices are shaded fewer times. The order of blended ones shows, so it is kept."""
    if mesh.material.alpha == "blend":
        return mesh.triangles
    indices, places, _ = meshopt.reorder_mesh(mesh.triangles.astype(np.uint32).ravel(), triangles=True, optsize=False)
    return np.argsort(places)[indices].reshape(-1, 3)


def _outline(mesh: Mesh) -> np.ndarray:
    """List a mesh's edges without quad diagonals: edges that are the longest of both their triangles."""
    triangles, vertices = mesh.triangles.astype(np.int64), mesh.vertices
    ends = np.sort(np.stack([triangles, np.roll(triangles, 1, axis=1)], axis=2), axis=2)
    lengths = np.linalg.norm(vertices[ends[..., 0]] - vertices[ends[..., 1]], axis=2)
    keys = ends @ (len(vertices), 1)
    longest, counts = np.unique(keys[np.arange(len(keys)), lengths.argmax(axis=1)], return_counts=True)
    return np.stack(np.divmod(np.setdiff1d(keys, longest[counts > 1]), len(vertices)), axis=1)
