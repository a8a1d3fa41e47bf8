"""Steps that every loader shares: ordering joints, binding meshes, and converting them to the character's space."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..face.character import Joint, Mesh, Shape, world_matrices
from . import limits
from .errors import DamagedError

STILL = 1e-6
"""Metres. Smaller offsets are an exporter's rounding errors."""
FARTHEST = 1e6
"""Metres. A position farther than this from the origin is an error."""


def unique(names: Iterable[str]) -> list[str]:
    """Make names unique by adding a number to each repeat."""
    taken: dict[str, int] = {}
    for name in names:
        candidate = name
        while candidate in taken:
            taken[name] += 1
            candidate = f"{name}.{taken[name]:03}"
        taken[candidate] = 0
    return list(taken)


def parents_first(wanted: Iterable[int], parents: dict[int, int]) -> list[int]:
    """List the wanted nodes and their ancestors, each after its parent."""
    depths: dict[int | None, int] = {None: 0}
    for start in wanted:
        chain: dict[int, None] = {}
        node: int | None = start
        while node is not None and node not in depths:
            if node in chain:
                raise DamagedError("a node is its own ancestor")
            chain[node] = None
            node = parents.get(node)
        limits.DEPTH.check(depths[node] + len(chain))
        depths.update({link: depth for depth, link in enumerate(reversed(chain), depths[node] + 1)})
    return [node for node in depths if node is not None]


def rgba(*parts: float) -> tuple[float, float, float, float]:
    red, green, blue, alpha = np.nan_to_num(parts).clip(0, 1).tolist()
    return red, green, blue, alpha


def vertex_colors(linear: np.ndarray) -> np.ndarray | None:
    """Make (V, 3) colours from RGB or RGBA. Return None if all are white, as on an unpainted mesh."""
    colors = np.nan_to_num(linear[:, :3]).clip(0, 1).astype(np.float32)
    return colors if (colors < 1).any() else None


def sparse_shape(offsets: np.ndarray, default: float = 0.0) -> Shape:
    """Make a sparse shape from dense (V, 3) offsets."""
    indices = np.flatnonzero(np.einsum("vi,vi->v", offsets, offsets) != 0)
    return Shape(indices, offsets[indices], default)


def strongest_four(joints: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Reduce (V, N) skin influences to each vertex's four strongest, with weights that sum to 1."""
    joints, weights = (np.pad(array, ((0, 0), (0, max(4 - array.shape[1], 0)))) for array in (joints, weights))
    order = np.argsort(-weights, axis=1, kind="stable")[:, :4]
    joints, weights = np.take_along_axis(joints, order, 1), np.take_along_axis(weights, order, 1).clip(0)
    weights[~weights.any(axis=1), 0] = 1
    return np.where(weights > 0, joints, joints[:, :1]), weights / weights.sum(axis=1, keepdims=True)


def unskinned(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the (count, 4) joints and weights of vertices that all follow bone 0."""
    return np.zeros((count, 4), np.int32), np.tile([1.0, 0, 0, 0], (count, 1))


def smooth_normals(vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Compute (V, 3) area-weighted vertex normals. `bind` normalises them later."""
    first, second, third = vertices[triangles.T]
    normals = np.zeros(vertices.shape)
    np.add.at(normals, triangles, np.cross(second - first, third - first)[:, None])
    return normals


def bind(mesh: Mesh, bones: Sequence[int], matrices: np.ndarray) -> Mesh:
    """Transform a mesh from its own space to the character's.

    The mesh's `joints` index both `bones` (the character's joints) and `matrices` (each bone's transform at rest).
    """
    if mesh.joints.min() < 0 or mesh.joints.max() >= len(bones):
        raise DamagedError(f"{mesh.name} follows a joint that its skin does not have")
    blended = np.einsum("vk,vkij->vij", mesh.skin, matrices[:, :3][mesh.joints])
    linear = np.ascontiguousarray(blended[:, :, :3], np.float32)
    # The cofactors turn normals correctly under any scale, and need no inverse.
    cofactors = np.cross(np.roll(blended[:, :, :3], -1, axis=1), np.roll(blended[:, :, :3], -2, axis=1))
    mirrored = np.einsum("vi,vi->", cofactors[:, 0], blended[:, 0, :3]) < 0
    normals = _apply(cofactors, mesh.normals) * (-1 if mirrored else 1)
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    usable = np.isfinite(lengths) & (lengths > 0)
    bound = replace(
        mesh,
        vertices=(_apply(blended[:, :, :3], mesh.vertices) + blended[:, :, 3]).astype(np.float32),
        triangles=np.ascontiguousarray(mesh.triangles[:, ::-1] if mirrored else mesh.triangles, np.int32),
        normals=np.where(usable, normals / np.where(usable, lengths, 1), (0, 0, 1)).astype(np.float32),
        uvs=np.nan_to_num(mesh.uvs).clip(-FARTHEST, FARTHEST).astype(np.float32),
        joints=np.asarray(bones, np.int32)[mesh.joints],
        skin=mesh.skin.astype(np.float32),
        shapes={name: _bound_shape(shape, linear) for name, shape in mesh.shapes.items()},
        bind_axes=dict(zip(bones, matrices[:, :3, :3], strict=True)),
    )
    numbers = [bound.vertices, bound.skin, *(part for s in bound.shapes.values() for part in (s.offsets, s.default))]
    if not all(np.abs(array).max(initial=0) < FARTHEST for array in numbers):
        raise DamagedError(f"{mesh.name} has a position or a weight that is not a usable number")
    return bound


def rigid_joints(joints: Sequence[Joint], rotations: Sequence[np.ndarray], placement: np.ndarray) -> tuple[Joint, ...]:
    """Convert joints to the character's space, with unique names and no scale.

    `rotations` are the (3, 3) parts of their matrices that the file animates. Each joint keeps its own axes, so that
    exported curves play on the original rig.
    """
    in_source = world_matrices(joints)
    world = placement @ in_source
    if not (np.abs(world[:, :3, 3]) < FARTHEST).all() or not np.isfinite([*rotations, *world[:, :3, :3]]).all():
        raise DamagedError("a joint has a position or a rotation that is not a usable number")
    top = placement[:3, :3] / np.cbrt(np.linalg.det(placement))
    rigid, result = np.tile(np.eye(4), (len(joints), 1, 1)), []
    inherited = np.empty((len(joints), 3, 3))
    for index, (joint, name) in enumerate(zip(joints, unique(joint.name for joint in joints), strict=True)):
        axes = (top if joint.parent is None else inherited[joint.parent]) @ rotations[index]
        rigid[index, :3] = np.c_[axes, world[index, :3, 3]]
        # Under a reflection, a rotation's axis is reflected and then reversed.
        signs = np.where(np.diagonal(rotations[index].T @ joint.rest[:3, :3]) < 0, -1, 1)
        inherited[index] = axes * signs * signs.prod()
        rest = rigid[index] if joint.parent is None else np.linalg.solve(rigid[joint.parent], rigid[index])
        above = np.eye(3) if joint.parent is None else in_source[joint.parent, :3, :3]
        result.append(replace(joint, name=name, rest=rest, parent_space=np.linalg.pinv(np.nan_to_num(above))))
    return tuple(result)


def _apply(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.einsum("vij,vj->vi", matrices, vectors)


def _bound_shape(shape: Shape, linear: np.ndarray) -> Shape:
    offsets = _apply(linear.take(shape.indices, axis=0), shape.offsets.astype(np.float32))
    moved = ~(np.einsum("vi,vi->v", offsets, offsets) <= STILL**2)  # NaN stays, to be refused.
    return Shape(shape.indices[moved].astype(np.int32), offsets[moved], shape.default)
