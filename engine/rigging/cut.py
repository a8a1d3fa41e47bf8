"""Cutting sealed lips apart. Every vertex keeps its number, and new ones follow them."""

from dataclasses import fields, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter, gaussian_filter1d
from trimesh import transform_points

from ..face.character import Mesh, Shape
from .anatomy import Anatomy
from .openings import LIP_DEPTH, along, close_up, lip_line
from .picture import Painter
from .surface import edges
from .template import offsets_of

SLIT = 0.03
"""How far each lip is moved from the cut, so that programs which weld vertices leave them apart."""
SEARCH = 3.0
"""How far from the tracker's line the crease is sought."""


class EdgeSplit(NamedTuple):
    """Where a mesh's new vertices are: the (N, 2) ends of their edges, and how far along those."""

    ends: np.ndarray
    shares: np.ndarray

    def between(self, values: np.ndarray) -> np.ndarray:
        start, end = values[self.ends.T]
        return (start + (end - start) * self.shares[:, None]).astype(values.dtype)

    def extended(self, values: np.ndarray) -> np.ndarray:
        """Append the new vertices' values to the (V, N) values of the old."""
        return np.r_[values, self.between(values)]


def cut_lips(face: Anatomy) -> tuple[list[Mesh], dict[int, EdgeSplit]]:
    """Return all the meshes, and the cuts by the numbers of their meshes."""
    line, frame = _crease(face), face.landmarks.frame
    next_point = max((int(mesh.points.max()) + 1 for mesh in face.meshes if mesh.points is not None), default=0)
    numbers: dict[tuple[int, ...], int] = {}
    meshes: list[Mesh] = []
    cuts = {}
    for mesh, skin in zip(face.meshes, face.surface.by_mesh(face.skin), strict=True):
        points = transform_points(mesh.vertices, frame)
        height = points[:, 1] - along(line, points[:, 0])
        pairs = edges(mesh.triangles)
        crossing = np.flatnonzero((height[pairs[:, 0]] > 0) != (height[pairs[:, 1]] > 0))
        # Each edge goes from its upper end, so that both triangles that have it agree.
        ends = np.where(height[pairs[crossing, :1]] > 0, pairs[crossing], pairs[crossing, ::-1])
        shares = (height[ends[:, 0]] / (height[ends[:, 0]] - height[ends[:, 1]])).clip(0.05, 0.95)
        places = EdgeSplit(ends, shares).between(points)
        inside = skin[ends[:, 0]] & (line[0, 0] < places[:, 0]) & (places[:, 0] < line[-1, 0])
        inside &= places[:, 2] > face.front.depth_at(places) - LIP_DEPTH
        if not inside.any():
            meshes.append(mesh)
            continue
        ends, first, number = np.unique(ends[inside], return_index=True, return_inverse=True, axis=0)
        cut_at = np.full(len(pairs), -1)
        cut_at[crossing[inside]] = len(points) + 2 * number
        cuts[len(meshes)] = EdgeSplit(np.repeat(ends, 2, axis=0), np.repeat(shares[inside][first], 2))
        cut = _with_vertices(mesh, cuts[len(meshes)])
        cut.vertices[len(points) :] += np.outer(np.tile([SLIT, -SLIT], len(ends)), np.linalg.inv(frame)[:3, 1])
        if mesh.points is not None:
            keys = [(*pair, lip) for pair in mesh.points[ends].tolist() for lip in (0, 1)]
            added = [numbers.setdefault(key, next_point + len(numbers)) for key in keys]
            cut = replace(cut, points=np.r_[mesh.points, added])
        meshes.append(replace(cut, triangles=_split(mesh.triangles, cut_at.reshape(-1, 3), height > 0)))
    return meshes, cuts


def _crease(face: Anatomy) -> np.ndarray:
    """Find the (N, 2) line between the lips: the darkest one near the tracker's."""
    line = lip_line(face.landmarks.points)
    grid = close_up(line)
    light = gaussian_filter(Painter(face.meshes).draw(face.landmarks.frame, grid)[0].mean(axis=2), (1.5, 4))
    x, shifts = np.linspace(line[0, 0], line[-1, 0], 49), np.linspace(-SEARCH, SEARCH, 41)
    y = along(line, x) + shifts[:, None]
    levels = light[grid.index(np.stack(np.broadcast_arrays(x, y), axis=2))]
    costs = levels / (levels.mean() + 1) + 0.05 * (shifts[:, None] / SEARCH) ** 2
    return np.c_[x, along(line, x) + gaussian_filter1d(shifts[costs.argmin(axis=0)], 2, mode="nearest")]


def _with_vertices(mesh: Mesh, cut: EdgeSplit) -> Mesh:
    """Add vertices along some edges. They take the skin weights of the nearer end."""
    nearer = np.where(cut.shares < 0.5, *cut.ends.T)
    arrays = {
        field.name: getattr(mesh, field.name) for field in fields(mesh) if field.name not in ("triangles", "points")
    }
    longer: dict[str, Any] = {
        name: np.r_[array, array[nearer]] if name in ("joints", "skin") else cut.extended(array)
        for name, array in arrays.items()
        if isinstance(array, np.ndarray)
    }
    longer["normals"] /= np.linalg.norm(longer["normals"], axis=1, keepdims=True) + 1e-30
    added = len(mesh.vertices) + np.arange(len(nearer))
    shapes = {}
    for name, shape in mesh.shapes.items():
        offsets = cut.between(offsets_of(mesh, (name,))[:, 0])
        moved = offsets.any(axis=1)
        shapes[name] = Shape(np.r_[shape.indices, added[moved]], np.r_[shape.offsets, offsets[moved]], shape.default)
    return replace(mesh, **longer, shapes=shapes)


def _split(triangles: np.ndarray, cut_at: np.ndarray, is_above: np.ndarray) -> np.ndarray:
    """Split the triangles whose edges are cut. `cut_at` has each edge's new upper vertex, before its lower, or -1."""
    touched = (cut_at >= 0).any(axis=1)
    pieces = []
    for corners, cuts in zip(triangles[touched].tolist(), cut_at[touched].tolist(), strict=True):
        # Start from the only cut edge, or from the first of two.
        start = next(n for n in range(3) if cuts[n] >= 0 > cuts[n - 1])
        (a, b, c), (ab, bc, _) = corners[start:] + corners[:start], cuts[start:] + cuts[:start]
        near_a, near_b = int(not is_above[a]), int(not is_above[b])
        if bc < 0:
            pieces += [(a, ab + near_a, c), (ab + near_b, b, c)]
        else:
            pieces += [(ab + near_b, b, bc + near_b), (a, ab + near_a, bc + near_a), (a, bc + near_a, c)]
    return np.vstack([triangles[~touched], pieces]).astype(np.int32)
