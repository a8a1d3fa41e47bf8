"""Vertex positions in a pose: blend shapes, then skinning."""

from collections.abc import Collection
from functools import lru_cache

import numpy as np
from scipy import sparse

from . import quaternions
from .character import Character
from .poses import Poses


class Deformer:
    """Deforms all of a character's meshes at once, as one (3, V) array."""

    def __init__(self, character: Character) -> None:
        self.character = character
        self.rest = np.ascontiguousarray(np.vstack([mesh.vertices for mesh in character.meshes]).T, np.float32)
        self.starts = np.cumsum([0, *(len(mesh.vertices) for mesh in character.meshes)])
        self.shapes = self._shape_matrix()
        self._skin_weights: dict[tuple[int, ...], np.ndarray] = {}

    @property
    def triangles(self) -> np.ndarray:
        meshes = self.character.meshes
        return np.vstack([mesh.triangles + start for mesh, start in zip(meshes, self.starts, strict=False)])

    def offsets(self, weights: np.ndarray) -> np.ndarray:
        """Compute the (3, V) vertex offsets for (S,) shape weights."""
        return (self.shapes @ weights.astype(np.float32)).reshape(3, -1)

    def motion(self, names: Collection[str]) -> np.ndarray:
        """Sum the absolute offsets of the named shapes at each vertex: (V,)."""
        chosen = np.array([name in names for name in self.character.shape_names], np.float32)
        # Not abs(), which would sort the matrix in place while another thread draws with it.
        sizes = sparse.csc_array((np.abs(self.shapes.data), self.shapes.indices, self.shapes.indptr), self.shapes.shape)
        return (sizes @ chosen).reshape(3, -1).sum(axis=0)

    def points(self, poses: Poses, index: int) -> np.ndarray:
        """Compute the (3, V) vertex positions on one frame."""
        points = self.rest + self.offsets(poses.weights[index])
        if poses.joints:
            changes = self.movements(poses, index) - np.eye(4)
            # einsum, because starting BLAS's threads for @ costs more than this product.
            shifts = np.einsum("rc,cv->rv", changes[:, :3, :3].reshape(-1, 3).astype(np.float32), points)
            shifts += changes[:, :3, 3].reshape(-1, 1).astype(np.float32)
            points += np.einsum("jv,jcv->cv", self._weights(poses.joints), shifts.reshape(len(changes), 3, -1))
        return points

    def meshes(self, poses: Poses, index: int) -> list[np.ndarray]:
        return np.split(np.stack(list(self.points(poses, index)), axis=1), self.starts[1:-1])

    def movements(self, poses: Poses, index: int) -> np.ndarray:
        """Compute each driven joint's skinning matrix, from the rest pose to one frame: (J, 4, 4)."""
        movements = np.tile(np.eye(4), (len(poses.joints) + 1, 1, 1))
        rotations = quaternions.to_matrix(poses.rotations[index].astype(np.float64))
        for place, joint in enumerate(poses.joints):
            source, world = self.character.joints[joint], self.character.world_rest[joint]
            turn = np.eye(4)
            turn[:3, :3] = world[:3, :3] @ source.rest[:3, :3].T @ rotations[place] @ world[:3, :3].T
            turn[:3, 3] = world[:3, 3] - turn[:3, :3] @ world[:3, 3]
            movements[place] = movements[self._driver(source.parent, poses.joints)] @ turn
        return movements[:-1]

    def _shape_matrix(self) -> sparse.csc_array:
        count = self.rest.shape[1]
        rows, values, ends = [np.empty(0, np.int32)], [np.empty(0, np.float32)], [0]
        for name in self.character.shape_names:
            ends.append(ends[-1])
            for mesh, start in zip(self.character.meshes, self.starts, strict=False):
                if shape := mesh.shapes.get(name):
                    rows.append((shape.indices + start + np.arange(3)[:, None] * count).ravel())
                    values.append(shape.offsets.T.ravel())
                    ends[-1] += shape.offsets.size
        arrays = (
            np.concatenate(values, dtype=np.float32),
            np.concatenate(rows, dtype=np.int32),
            np.array(ends, np.int32),
        )
        return sparse.csc_array(arrays, shape=(3 * count, len(ends) - 1))

    def _driver(self, joint: int | None, driven: tuple[int, ...]) -> int:
        """Return the index in `driven` of the joint or of its nearest driven ancestor, or -1."""
        while joint is not None and joint not in driven:
            joint = self.character.joints[joint].parent
        return -1 if joint is None else driven.index(joint)

    def _weights(self, driven: tuple[int, ...]) -> np.ndarray:
        """Return the driven joints' (J, V) skin weights. Other joints follow rigidly, so a body costs no extra time."""
        if driven not in self._skin_weights:
            drivers = np.array([self._driver(joint, driven) for joint in range(len(self.character.joints))])
            owners = drivers[np.vstack([mesh.joints for mesh in self.character.meshes])]
            skin = np.vstack([mesh.skin for mesh in self.character.meshes])
            rows = [np.einsum("vk,vk->v", skin, owners == place) for place in range(len(driven))]
            self._skin_weights[driven] = np.array(rows, np.float32)
        return self._skin_weights[driven]


@lru_cache(maxsize=1)
def deformer_of(character: Character) -> Deformer:
    """Return a cached deformer, since editing a mapping makes many puppets from one character."""
    return Deformer(character)
