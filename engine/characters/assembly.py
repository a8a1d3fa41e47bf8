"""What every loader does with what it has read: order the joints, bind the meshes, and stand them in our space."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..face.character import Joint, Mesh, Shape
from .errors import DamagedError

STILL = 1e-6
"""Metres. Offsets under this are an exporter's rounding."""
FARTHEST = 1e9


def unique(names: Iterable[str]) -> list[str]:
    """The names, with a number after any that an earlier one has taken."""
    taken: dict[str, int] = {}
    for name in names:
        candidate = name
        while candidate in taken:
            taken[name] += 1
            candidate = f"{name}.{taken[name]:03}"
        taken[candidate] = 0
    return list(taken)


def parents_first(wanted: Iterable[int], parents: dict[int, int]) -> list[int]:
    """The wanted nodes and their ancestors, each after its parent."""
    ordered: dict[int, None] = {}
    for start in wanted:
        chain: dict[int, None] = {}
        node: int | None = start
        while node is not None and node not in ordered:
            if node in chain:
                raise DamagedError("a node is its own ancestor")
            chain[node] = None
            node = parents.get(node)
        ordered |= dict.fromkeys(reversed(chain))
    return list(ordered)


def sparse_shape(offsets: np.ndarray, default: float = 0.0) -> Shape:
    """From an offset for every vertex."""
    indices = np.flatnonzero(np.einsum("vi,vi->v", offsets, offsets) != 0)
    return Shape(indices, offsets[indices], default)


def strongest_four(joints: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cut vertices by any number of influences down to four that sum to 1."""
    joints, weights = (np.pad(array, ((0, 0), (0, max(4 - array.shape[1], 0)))) for array in (joints, weights))
    order = np.argsort(-weights, axis=1, kind="stable")[:, :4]
    joints, weights = np.take_along_axis(joints, order, 1), np.take_along_axis(weights, order, 1).clip(0)
    weights[~weights.any(axis=1), 0] = 1
    return np.where(weights > 0, joints, joints[:, :1]), weights / weights.sum(axis=1, keepdims=True)


def unskinned(count: int) -> tuple[np.ndarray, np.ndarray]:
    """The joints and weights of vertices that all follow bone 0."""
    return np.zeros((count, 4), np.int32), np.tile([1.0, 0, 0, 0], (count, 1))


def smooth_normals(vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Not of unit length: `bind` sees to that."""
    first, second, third = vertices[triangles.T]
    normals = np.zeros(vertices.shape)
    np.add.at(normals, triangles, np.cross(second - first, third - first)[:, None])
    return normals


def bind(mesh: Mesh, bones: Sequence[int], matrices: np.ndarray) -> Mesh:
    """Carry a mesh from its own space to the character's.

    Its `joints` index `bones` (the character's joints) and `matrices` (where each bone takes the mesh at rest).
    """
    _check(mesh, matrices)
    blended = np.einsum("vk,vkij->vij", mesh.skin, matrices[:, :3][mesh.joints])
    linear = np.ascontiguousarray(blended[:, :, :3], np.float32)
    # The cofactors turn normals correctly under any scale, and need no inverse.
    cofactors = np.cross(np.roll(blended[:, :, :3], -1, axis=1), np.roll(blended[:, :, :3], -2, axis=1))
    mirrored = np.einsum("vi,vi->", cofactors[:, 0], blended[:, 0, :3]) < 0
    normals = _apply(cofactors, mesh.normals) * (-1 if mirrored else 1)
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    return replace(
        mesh,
        vertices=(_apply(blended[:, :, :3], mesh.vertices) + blended[:, :, 3]).astype(np.float32),
        triangles=np.ascontiguousarray(mesh.triangles[:, ::-1] if mirrored else mesh.triangles, np.int32),
        normals=np.where(lengths > 0, normals / np.maximum(lengths, 1e-300), (0, 0, 1)).astype(np.float32),
        uvs=np.nan_to_num(mesh.uvs).astype(np.float32),
        joints=np.asarray(bones, np.int32)[mesh.joints],
        skin=mesh.skin.astype(np.float32),
        shapes={name: _bound_shape(shape, linear) for name, shape in mesh.shapes.items()},
    )


def rigid_joints(joints: Sequence[Joint], world: np.ndarray, placement: np.ndarray) -> tuple[Joint, ...]:
    """Joints with unique names and no scale, that stand where `world` has them and keep their own local rotations.

    Those rotations are what lets exported curves land on the original rig.
    """
    if not np.isfinite(world).all():
        raise DamagedError("a joint's position is not a number")
    rigid = np.tile(np.eye(4), (len(joints), 1, 1))
    result = []
    for index, (joint, name) in enumerate(zip(joints, unique(joint.name for joint in joints), strict=True)):
        above = _rotation(placement) if joint.parent is None else rigid[joint.parent, :3, :3]
        rigid[index, :3, :3] = above @ _rotation(joint.rest)
        rigid[index, :3, 3] = world[index, :3, 3]
        rest = rigid[index] if joint.parent is None else np.linalg.solve(rigid[joint.parent], rigid[index])
        result.append(replace(joint, name=name, rest=rest))
    return tuple(result)


def _rotation(matrix: np.ndarray) -> np.ndarray:
    """The nearest rotation, taking a mirror to be along x."""
    left, _, right = np.linalg.svd(matrix[:3, :3])
    return left @ right * (np.sign(np.linalg.det(left @ right)), 1, 1)


def _apply(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.einsum("vij,vj->vi", matrices, vectors)


def _bound_shape(shape: Shape, linear: np.ndarray) -> Shape:
    offsets = _apply(linear.take(shape.indices, axis=0), shape.offsets.astype(np.float32))
    moved = np.einsum("vi,vi->v", offsets, offsets) > STILL**2
    return Shape(shape.indices[moved].astype(np.int32), offsets[moved], shape.default)


def _check(mesh: Mesh, matrices: np.ndarray) -> None:
    count = len(mesh.vertices)
    if (mesh.vertices.shape, mesh.normals.shape, mesh.uvs.shape) != ((count, 3), (count, 3), (count, 2)):
        raise DamagedError(f"the arrays of {mesh.name} differ in length")
    if mesh.triangles.min() < 0 or mesh.triangles.max() >= count:
        raise DamagedError(f"{mesh.name} has a face with a vertex that does not exist")
    arrays = [matrices, mesh.vertices, mesh.skin, *(shape.offsets for shape in mesh.shapes.values())]
    if not all(np.abs(array).max(initial=0) < FARTHEST for array in arrays):
        raise DamagedError(f"{mesh.name} has a position or a weight that is not a usable number")
