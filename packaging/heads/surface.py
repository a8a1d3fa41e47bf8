"""Surfaces of quads, and how they become a character's meshes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import trimesh
from scipy.sparse import csr_array, diags_array, eye_array, vstack

from lipwright.engine.face.channels import SHAPES
from lipwright.engine.face.character import Material, Mesh, Shape

MILLIMETRE = 1e-3
JOINTS = ("root", "neck", "head", "eyeLeft", "eyeRight", "tongue")
MIRROR = np.array([-1, 1, 1])
STILL = 0.03
"""A shape leaves out the vertices that it moves by less than this."""


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def ramp(values: np.ndarray | float, start: float | np.ndarray, end: float | np.ndarray) -> np.ndarray:
    """Ease from 0 at `start` to 1 at `end`, which may be the lower of the two."""
    share = np.clip((values - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


def blob(points: np.ndarray, centre: Sequence[float], radii: Sequence[float]) -> np.ndarray:
    """Evaluate a Gaussian spot, mirrored across the midline."""
    folded = np.concatenate([abs(points[..., :1]), points[..., 1:]], axis=-1)
    return np.exp(-(((folded - centre) / radii) ** 2).sum(axis=-1))


@dataclass(frozen=True, eq=False)
class QuadSurface:
    """A quad mesh. Points and UVs are indexed separately, so that it stays connected across UV seams."""

    points: np.ndarray
    quads: np.ndarray
    uvs: np.ndarray
    uv_quads: np.ndarray
    shapes: dict[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def grid(cls, points: np.ndarray, uvs: np.ndarray | None = None) -> "QuadSurface":
        """Build a surface from (rows, columns, 3) points. From its front, rows run down and columns run right."""
        rows, columns = points.shape[:2]
        index = np.arange(rows * columns).reshape(rows, columns)
        quads = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1).reshape(-1, 4)
        if uvs is None:
            uvs = np.stack(np.meshgrid(np.linspace(0.01, 0.99, columns), np.linspace(0.01, 0.99, rows)), axis=-1)
        return cls(points.reshape(-1, 3), quads, uvs.reshape(-1, 2), quads)

    @classmethod
    def tube(
        cls, path: np.ndarray, radius: float | np.ndarray, across: Sequence[float], sides: int = 6
    ) -> "QuadSurface":
        """Build a tube around a path that is never parallel to `across`."""
        onward = unit(np.gradient(path, axis=0))
        first = unit(np.cross(onward, across))
        turn = np.linspace(0, 2 * np.pi, sides + 1)[:, None]
        ring = np.cos(turn) * first[:, None] - np.sin(turn) * np.cross(onward, first)[:, None]
        return cls.grid(path[:, None] + np.reshape(radius, (-1, 1, 1)) * ring)

    @classmethod
    def joined(cls, parts: Sequence["QuadSurface"]) -> "QuadSurface":
        point_starts = np.cumsum([0] + [len(part.points) for part in parts])
        uv_starts = np.cumsum([0] + [len(part.uvs) for part in parts])
        names = {name for part in parts for name in part.shapes}
        return cls(
            np.vstack([part.points for part in parts]),
            np.vstack([part.quads + start for part, start in zip(parts, point_starts, strict=False)]),
            np.vstack([part.uvs for part in parts]),
            np.vstack([part.uv_quads + start for part, start in zip(parts, uv_starts, strict=False)]),
            {name: np.vstack([part.shapes.get(name, 0 * part.points) for part in parts]) for name in names},
        )

    def flipped(self) -> "QuadSurface":
        return replace(self, quads=self.quads[:, ::-1], uv_quads=self.uv_quads[:, ::-1])

    def mirrored(self) -> "QuadSurface":
        """Mirror across the midline, dropping the shapes."""
        return replace(self.flipped(), points=self.points * MIRROR, shapes={})

    def coarsened(self, chosen: np.ndarray) -> "QuadSurface":
        """Undo `subdivision` for the old quads whose four new ones are all chosen."""
        undone = chosen.reshape(-1, 4).all(axis=1)
        corners, middles = np.moveaxis(self.quads.reshape(-1, 4, 4)[undone, :, :2], 2, 0)

        def straightened(values: np.ndarray) -> np.ndarray:
            """Straighten the coarse quads' edges, so that no crack opens beside the quads that stay fine."""
            values = values.copy()
            values[middles] = (values[corners] + values[np.roll(corners, -1, axis=1)]) / 2
            return values

        quads, uv_quads = (
            np.vstack([fours[~undone].reshape(-1, 4), fours[undone, :, 0]])
            for fours in (self.quads.reshape(-1, 4, 4), self.uv_quads.reshape(-1, 4, 4))
        )
        shapes = {name: straightened(offsets) for name, offsets in self.shapes.items()}
        return QuadSurface(straightened(self.points), quads, self.uvs, uv_quads, shapes)

    def carrying(self, model: Callable[[np.ndarray], "QuadSurface"]) -> "QuadSurface":
        """Model a surface on this one's points, and derive its shapes by modelling it on each of this one's shapes."""
        rest = model(self.points)
        shapes = {name: model(self.points + moves).points - rest.points for name, moves in self.shapes.items()}
        return replace(rest, shapes=shapes)

    @cached_property
    def solid(self) -> trimesh.Trimesh:
        return trimesh.Trimesh(self.points, triangulated(self.quads), process=False)

    @cached_property
    def normals(self) -> np.ndarray:
        _, twin = np.unique(self.points.round(6) + 0.0, axis=0, return_inverse=True)
        corners = self.points[self.quads]
        sums = np.zeros_like(self.points)
        np.add.at(
            sums, twin[self.quads], np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])[:, None]
        )
        return unit(sums[twin] + (0, 0, 1e-9))

    @cached_property
    def neighbours(self) -> csr_array:
        """The matrix that averages, for each point, the values of the points that share an edge with it."""
        edges, _ = _edges(self.quads)
        return _means(np.vstack([edges, edges[:, ::-1]]), len(self.points), len(self.points))

    def smoothed(self, values: np.ndarray, passes: int) -> np.ndarray:
        for _ in range(passes):
            values = (values + self.neighbours @ values) / 2
        return values

    def reach(self, origins: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """Return each ray's distance to this surface, or infinity."""
        shape = directions.shape[:-1]
        origins, directions = np.broadcast_to(origins, directions.shape).reshape(-1, 3), directions.reshape(-1, 3)
        hits, rays, _ = self.solid.ray.intersects_location(origins, directions, multiple_hits=False)
        distances = np.full(len(origins), np.inf)
        distances[rays] = np.linalg.norm(hits - origins[rays], axis=1)
        return distances.reshape(shape)

    def mesh(self, name: str, material: Material, skin: Mapping[str, np.ndarray | float]) -> Mesh:
        """Convert to a mesh in metres, split along the seams.

        `skin` gives each point's weight for up to four joints.
        """
        pairs, quads = np.unique(np.stack([self.quads, self.uv_quads], -1).reshape(-1, 2), axis=0, return_inverse=True)
        point, uv = pairs.T
        weights = np.zeros((len(point), 4), np.float32)
        for column, shares in enumerate(skin.values()):
            weights[:, column] = np.broadcast_to(shares, len(self.points))[point]
        joints = np.resize([JOINTS.index(joint) for joint in skin], 4) * (weights > 0)
        shapes = {}
        for shape in (shape for shape in SHAPES if shape in self.shapes):
            offsets = self.shapes[shape][point]
            moved = np.flatnonzero(np.linalg.norm(offsets, axis=1) > STILL)
            if len(moved):
                shapes[shape] = Shape(moved, (offsets[moved] * MILLIMETRE).astype(np.float32))
        return Mesh(
            name,
            (self.points[point].round(6) * MILLIMETRE).astype(np.float32),
            triangulated(quads.reshape(-1, 4)),
            self.normals[point].astype(np.float32),
            self.uvs[uv].astype(np.float32),
            material,
            joints,
            weights,
            shapes,
        )


def triangulated(quads: np.ndarray) -> np.ndarray:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def subdivision(quads: np.ndarray, count: int) -> tuple[csr_array, np.ndarray]:
    """Return one Catmull-Clark step: the matrix from `count` points to the new ones, and the new quads.

    The old points keep their indices, and those on a border keep their places too.
    """
    edges, quad_edges = _edges(quads)
    face = np.repeat(np.arange(len(quads)), 4)
    edge = np.repeat(np.arange(len(edges)), 2)
    centres = _means(np.stack([face, quads.ravel()], axis=1), len(quads), count)
    middles = _means(np.stack([edge, edges.ravel()], axis=1), len(edges), count)

    inner_edge = np.bincount(quad_edges.ravel()) == 2
    beside = _means(np.stack([quad_edges.ravel(), face], axis=1), len(edges), len(quads)) @ centres
    edge_points = middles + diags_array(inner_edge / 2) @ (beside - middles)

    valence = np.bincount(edges.ravel(), minlength=count)
    inner_point = (valence > 0) & ~np.isin(np.arange(count), edges[~inner_edge])
    around = _means(np.stack([quads.ravel(), face], axis=1), count, len(quads)) @ centres
    spokes = _means(np.stack([edges.ravel(), edge], axis=1), count, len(edges)) @ middles
    same = eye_array(count)
    old_points = same + diags_array(inner_point / np.maximum(valence, 1)) @ (around + 2 * spokes - 3 * same)

    leaving = count + quad_edges
    centre = count + len(edges) + face.reshape(-1, 4)
    finer = np.stack([quads, leaving, centre, np.roll(leaving, 1, axis=1)], axis=-1).reshape(-1, 4)
    return vstack([old_points, edge_points, centres], format="csr"), finer


def _edges(quads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the unique edges, and the index of the one that leaves each corner of each quad."""
    ends = np.sort(np.stack([quads, np.roll(quads, -1, axis=1)], axis=-1), axis=-1).reshape(-1, 2)
    edges, which = np.unique(ends, axis=0, return_inverse=True)
    return edges, which.reshape(-1, 4)


def _means(pairs: np.ndarray, rows: int, columns: int) -> csr_array:
    """Build the matrix in which each row averages the columns that are paired with it."""
    row, column = pairs.T
    return csr_array((1 / np.bincount(row)[row], (row, column)), shape=(rows, columns))
