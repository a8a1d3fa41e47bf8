"""Meshes as FBX and OBJ store them: polygons whose corners each have a position, a normal and a UV of their own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..face.character import Material, Mesh, Shape
from ..face.weld import weld
from . import assembly, limits
from .errors import DamagedError


@dataclass(frozen=True, eq=False)
class Polygons:
    points: np.ndarray
    corners: np.ndarray
    """The point at each corner, polygon after polygon."""
    sizes: np.ndarray
    """How many corners each polygon has."""
    materials: np.ndarray
    """Each polygon's material index."""
    normals: np.ndarray | None
    """Each corner's normal."""
    uvs: np.ndarray | None
    """Each corner's UV, with v increasing up the image."""
    colors: np.ndarray | None = None
    """Each corner's sRGB colour, in 0..1. A texture replaces it, since it is then usually a mask for a shader."""

    def meshes(
        self, name: str, materials: Sequence[Material], skin: tuple[np.ndarray, np.ndarray], shapes: dict[str, Shape]
    ) -> Iterator[Mesh]:
        """Yield a mesh for each material in use. `skin` and `shapes` are indexed by point."""
        limits.VERTICES.check(len(self.points))
        if len(self.corners) and (self.corners.min() < 0 or self.corners.max() >= len(self.points)):
            raise DamagedError(f"{name} has a face with a vertex that does not exist")
        triangles, polygon = self._fans()
        normals = self.normals
        if normals is None:
            normals = assembly.smooth_normals(self.points, self.corners[triangles])[self.corners]
        uvs = np.zeros((len(self.corners), 2)) if self.uvs is None else self.uvs * (1, -1) + (0, 1)
        colors = None if self.colors is None else assembly.vertex_colors(self.colors.clip(0, 1) ** 2.2)
        # Corners that agree in everything become one vertex, in the order of the points.
        keys = np.column_stack([self.corners, uvs, normals.round(4), *([] if colors is None else [colors])])
        kept, vertex_of = weld(keys)
        slots = self.materials[polygon].clip(0, len(materials) - 1)
        for slot in np.unique(slots):
            used, faces = np.unique(vertex_of[triangles[slots == slot]], return_inverse=True)
            corner = kept[used]
            point = self.corners[corner]
            surface = self.points[point], faces, normals[corner], uvs[corner], materials[slot]
            own_shapes = {shape_name: _on_vertices(shape, point) for shape_name, shape in shapes.items()}
            tint = None if colors is None or materials[slot].texture else colors[corner]
            yield Mesh(name, *surface, skin[0][point], skin[1][point], own_shapes, points=point, colors=tint)

    def _fans(self) -> tuple[np.ndarray, np.ndarray]:
        """Triangulate the polygons as fans. Return each triangle's corners, and the polygon that it came from."""
        counts = np.maximum(self.sizes - 2, 0)
        limits.TRIANGLES.check(counts.sum())
        polygon, step = _runs(counts)
        first = (self.sizes.cumsum() - self.sizes)[polygon]
        return np.stack([first, first + step + 1, first + step + 2], axis=1), polygon


def _on_vertices(shape: Shape, points: np.ndarray) -> Shape:
    """Reindex a shape from points to vertices. `points` has each vertex's point, in ascending order."""
    first, after = (points.searchsorted(shape.indices, side) for side in ("left", "right"))
    rows, step = _runs(after - first)
    return Shape(first[rows] + step, shape.offsets[rows], shape.default)


def _runs(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each element's run and its offset in that run, for consecutive runs of these lengths."""
    run = np.repeat(np.arange(len(counts)), counts)
    return run, np.arange(len(run)) - (counts.cumsum() - counts)[run]
