"""Vertex positions in a pose: blend shapes, then skinning."""

from collections.abc import Collection
from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse

from . import quaternions
from .character import Character
from .lips import Lips
from .poses import Poses


class Deformer:
    """Deforms all of a character's meshes at once, as one (3, V) array."""

    def __init__(self, character: Character) -> None:
        self.character = character
        self.rest = np.ascontiguousarray(np.vstack([mesh.vertices for mesh in character.meshes]).T, np.float32)
        self.starts = np.cumsum([0, *(len(mesh.vertices) for mesh in character.meshes)])
        self.shapes = self._shape_matrix()
        self._skin_weights: dict[tuple[int, ...], sparse.csr_array] = {}

    @cached_property
    def triangles(self) -> np.ndarray:
        meshes = self.character.meshes
        return np.vstack([mesh.triangles + start for mesh, start in zip(meshes, self.starts, strict=False)])

    @cached_property
    def skin(self) -> sparse.csr_array:
        """The (V, J) skin weights."""
        joints, weights = (np.vstack([getattr(m, part) for m in self.character.meshes]) for part in ("joints", "skin"))
        places = np.arange(len(joints)).repeat(4), joints.ravel()
        return sparse.csr_array((weights.ravel(), places), shape=(len(joints), len(self.character.joints)))

    def offsets(self, weights: np.ndarray) -> np.ndarray:
        """Compute the (3, V) vertex offsets for (S,) shape weights."""
        return (self.shapes @ weights.astype(np.float32)).reshape(3, -1)

    def blend(self, gains: dict[str, float]) -> np.ndarray:
        """Compute the (3, V) vertex offsets for the weights of some named shapes."""
        columns = [self.character.shape_names.index(name) for name in gains]
        return (self.shapes[:, columns] @ np.array(list(gains.values()), np.float32)).reshape(3, -1)

    def shapes_at(self, vertices: np.ndarray) -> np.ndarray:
        """Return every shape's offsets at some vertices: (S, N, 3)."""
        rows = vertices[:, None] + self.rest.shape[1] * np.arange(3)
        return self.shapes[rows.ravel()].toarray().T.reshape(-1, len(vertices), 3).astype(np.float64)

    def gap_slopes(self, lips: Lips) -> np.ndarray:
        """Return the (S,) millimetres that each shape adds to the gap between these lips."""
        return 1000 * self.shapes_at(lips.vertices)[..., 1] @ lips.factors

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
            changes = (self.movements(poses.frames([index]))[0] - np.eye(4))[:, :3].astype(np.float32)
            blended = (self._weights(poses.joints) @ changes.reshape(-1, 12)).T.copy().reshape(3, 4, -1)
            points += np.einsum("rcv,cv->rv", blended[:, :3], points) + blended[:, 3]
        return points

    def meshes(self, poses: Poses, index: int) -> list[np.ndarray]:
        return np.split(np.stack(list(self.points(poses, index)), axis=1), self.starts[1:-1])

    def movements(self, poses: Poses, held: Collection[int] = ()) -> np.ndarray:
        """Compute each driven joint's skinning matrix: (T, J, 4, 4). The `held` joints stay at rest."""
        joints = list(poses.joints)
        world = self.character.world_rest[joints]
        parents = world[:, :3, :3] @ self._local_rest[joints].transpose(0, 2, 1)
        turns = (
            parents @ quaternions.to_matrix(poses.rotations.astype(np.float64)) @ world[:, :3, :3].transpose(0, 2, 1)
        )
        movements = np.tile(np.eye(4), (len(poses), len(joints), 1, 1))
        movements[..., :3, :3] = turns
        movements[..., :3, 3:] = world[:, :3, 3:] - turns @ world[:, :3, 3:]
        if poses.shifts is not None:
            movements[..., :3, 3:] += parents @ poses.shifts[..., None]
        movements[:, np.isin(joints, list(held))] = np.eye(4)
        for place, joint in enumerate(joints):
            if (above := self._driver(self.character.joints[joint].parent, poses.joints)) >= 0:
                movements[:, place] = movements[:, above] @ movements[:, place]
        return movements

    def skinned(self, points: np.ndarray, vertices: np.ndarray, poses: Poses, held: Collection[int]) -> np.ndarray:
        """Move the (T, N, 3) positions of a few vertices by the poses' joints, except the `held` ones."""
        changes = (self.movements(poses, held) - np.eye(4))[..., :3, :]
        blended = np.einsum("nj,tjrc->tnrc", self._weights(poses.joints)[vertices].toarray(), changes)
        return points + np.einsum("tnrc,tnc->tnr", blended[..., :3], points) + blended[..., 3]

    @cached_property
    def _local_rest(self) -> np.ndarray:
        return np.array([joint.rest[:3, :3] for joint in self.character.joints])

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

    def _weights(self, driven: tuple[int, ...]) -> sparse.csr_array:
        """Return the driven joints' (V, J) skin weights. Other joints follow rigidly, so a body costs no extra time."""
        if driven not in self._skin_weights:
            drivers = np.array([self._driver(joint, driven) for joint in range(len(self.character.joints))])
            self._skin_weights[driven] = self.skin @ sparse.csr_array(drivers[:, None] == np.arange(len(driven)))
        return self._skin_weights[driven]


@lru_cache(maxsize=2)
def deformer_of(character: Character) -> Deformer:
    """Return a cached deformer, since editing a mapping makes many puppets from one character."""
    return Deformer(character)
