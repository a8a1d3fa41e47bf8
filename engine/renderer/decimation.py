"""Fewer triangles for a small picture, by half-edge collapses under a quadric error metric.

Every vertex that remains is one of the original's, so it keeps its UV, skin, shapes and shadows.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csc_array

from ..face.character import Mesh, Shape
from .lighting import unit
from .normals import face_normals

PASSES = 8
LEAST_ALIGNMENT = 0.5
"""The cosine of the largest angle by which a collapse may turn a triangle."""


def decimate(points: np.ndarray, triangles: np.ndarray, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Collapse the edges that move a surface by less than 1, and whose ends' (V, N) features differ by less than 1.

    Return the triangles that remain, in their order, and their indices. Borders and UV seams are kept.
    """
    count, random = len(points), np.random.default_rng(0)
    triangles, remaining = triangles.astype(np.intp), np.arange(len(triangles))
    points = points - points.mean(axis=0, dtype=float)
    normals = _normals(points, triangles)
    planes = np.c_[normals, -np.einsum("tc,tc->t", normals, points[triangles[:, 0]])]
    quadrics = _summed(triangles, np.einsum("ti,tj->tij", planes, planes).reshape(-1, 16), count)
    squares = np.einsum("vi,vj->vij", *[np.c_[points, np.ones(count)]] * 2).reshape(-1, 16)
    for _ in range(PASSES):
        start, end = triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()
        # Around an inner vertex, the edges that leave and those that arrive have the same other ends.
        is_inner = np.bincount(start, end, count) == np.bincount(end, start, count)
        error = np.einsum("ek,ek->e", quadrics[start], squares[end]) / np.maximum(_weights(quadrics), 1e-9)[start]
        change = features[start] - features[end]
        cost = error + np.einsum("ek,ek->e", change, change)
        least = np.ones(count)
        np.minimum.at(least, start, cost)
        chosen, target = is_inner[start] & (cost == least[start]), np.arange(count)
        target[start[chosen]] = end[chosen]

        moved = np.c_[target[start], end, np.roll(triangles, -2, axis=1).ravel()][target[start] != start]
        corner = np.flatnonzero(target[start] != start)
        turned = np.einsum("ec,ec->e", _normals(points, moved), normals[remaining[corner // 3]]) < LEAST_ALIGNMENT
        folding = start[corner[turned & _is_triangle(moved)]]
        target[folding] = folding

        removed = _independent(target != np.arange(count), start, end, random)
        quadrics += _summed(target[removed, None], quadrics[removed], count)
        triangles = np.where(removed, target, np.arange(count))[triangles]
        is_kept = _is_triangle(triangles)
        triangles, remaining = triangles[is_kept], remaining[is_kept]
    return triangles, remaining


def with_triangles(mesh: Mesh, triangles: np.ndarray) -> tuple[Mesh, np.ndarray]:
    """Return the mesh with other triangles and only the vertices that they use, and those vertices' indices."""
    used, renumbered = np.unique(triangles, return_inverse=True)
    place = np.full(len(mesh.vertices), -1)
    place[used] = np.arange(len(used))

    def kept(shape: Shape) -> Shape:
        indices = place[shape.indices]
        return Shape(indices[indices >= 0], shape.offsets[indices >= 0], shape.default)

    arrays = {name: getattr(mesh, name)[used] for name in ("vertices", "normals", "uvs", "joints", "skin")}
    shapes = {name: kept(shape) for name, shape in mesh.shapes.items()}
    return replace(mesh, triangles=renumbered, shapes=shapes, points=None, colors=None, **arrays), used


def _independent(free: np.ndarray, start: np.ndarray, end: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Choose many of the `free` vertices, with no edge between any two, by Luby's algorithm."""
    chosen, rank = np.zeros_like(free), random.permutation(len(free))
    for _ in range(4):
        contested = free[start] & free[end]
        start, end, winners = start[contested], end[contested], free.copy()
        winners[start[rank[start] > rank[end]]] = False
        chosen, free = chosen | winners, free & ~winners
        free[end[winners[start]]] = False
    return chosen


def _weights(quadrics: np.ndarray) -> np.ndarray:
    """Count the planes in each quadric. Their normals have length 1, so this is a trace."""
    return quadrics[:, [0, 5, 10]].sum(axis=1)


def _summed(places: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    """Add each of (N, C) rows at all its (N, K) places. Repeating the rows instead would hold the GIL for long."""
    starts = places.shape[1] * np.arange(len(rows) + 1)
    return csc_array((np.ones(places.size), places.ravel(), starts), shape=(count, len(rows))) @ rows


def _normals(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    return unit(np.stack(face_normals(np.ascontiguousarray(points.T), triangles.T), axis=1))


def _is_triangle(triangles: np.ndarray) -> np.ndarray:
    first, second, third = triangles.T
    return (first != second) & (second != third) & (third != first)
