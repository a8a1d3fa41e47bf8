"""A character in the terms that scene formats use."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.transform import Rotation

from ..face.character import Character


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Every joint at rest, relative to its parent."""

    names: tuple[str, ...]
    parents: tuple[int | None, ...]
    translations: np.ndarray
    rotations: np.ndarray
    scales: np.ndarray
    world: np.ndarray

    @classmethod
    def of(cls, character: Character) -> Self:
        rest = np.array([joint.rest for joint in character.joints], np.float64)
        scales = np.linalg.norm(rest[:, :3, :3], axis=1)
        scales[:, 0] *= np.sign(np.linalg.det(rest[:, :3, :3]))
        rotations = Rotation.from_matrix(rest[:, :3, :3] / scales[:, None]).as_quat()
        world = rest.copy()
        for index, joint in enumerate(character.joints):
            if joint.parent is not None:
                world[index] = world[joint.parent] @ rest[index]
        names, parents = zip(*((joint.name, joint.parent) for joint in character.joints), strict=True)
        return cls(names, parents, rest[:, :3, 3], rotations, scales, world)


def unit_normals(normals: np.ndarray) -> np.ndarray:
    """With some direction for those of no length, which readers refuse."""
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    return np.where(lengths > 1e-9, normals / np.maximum(lengths, 1e-9), (0, 0, 1))
