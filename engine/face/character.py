"""A rig as plain data, whatever file it came from: metres, y up, the face looking along +z."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np


@dataclass(frozen=True, eq=False)
class Material:
    name: str
    color: tuple[float, float, float, float] = (0.8, 0.8, 0.8, 1.0)
    """Linear RGBA, which multiplies the texture."""
    texture: bytes | None = None
    """The base colour, as a PNG or JPEG file's bytes."""
    roughness: float = 0.6
    alpha: Literal["opaque", "mask", "blend"] = "opaque"
    double_sided: bool = False


@dataclass(frozen=True, eq=False)
class Shape:
    """A blend shape: the vertices that it moves, and how far at weight 1."""

    indices: np.ndarray
    offsets: np.ndarray
    default: float = 0.0
    """Its weight while nothing drives it."""


@dataclass(frozen=True)
class InBetween:
    """A corrective shape that rises and falls as another one's weight passes `start`, `peak` and `end`."""

    name: str
    follows: str
    start: float
    peak: float
    end: float


@dataclass(frozen=True, eq=False)
class Mesh:
    """One surface with one material, in the character's space at rest. Every array of it is per vertex."""

    name: str
    vertices: np.ndarray
    triangles: np.ndarray
    normals: np.ndarray
    uvs: np.ndarray
    """With v running down the image, as in glTF."""
    material: Material
    joints: np.ndarray
    """Vertices by 4: indices into the character's joints."""
    skin: np.ndarray
    """Vertices by 4: the weights of those joints, which sum to 1."""
    shapes: dict[str, Shape] = field(default_factory=dict)
    """By the rig's own names and in its order, empty ones too. Shapes of one name on several meshes move together."""
    node: int | None = None
    """Its node in a glTF source."""
    points: np.ndarray | None = None
    """Each vertex's number in an FBX or OBJ source, where seams and materials do not split the mesh."""


@dataclass(frozen=True, eq=False)
class Joint:
    name: str
    parent: int | None
    """Parents come before their children."""
    rest: np.ndarray
    """4 by 4, from the joint's space to its parent's, for column vectors. A character's have no scale."""
    node: int | None = None
    """Its node in a glTF source."""
    pre_rotation: np.ndarray | None = None
    """3 by 3: the part of `rest` that an FBX source keeps apart from the animated rotation (Maya's joint orient)."""


def world_matrices(joints: Sequence[Joint]) -> np.ndarray:
    """Joints by 4 by 4: from each joint's space to the space that the roots stand in."""
    world = np.empty((len(joints), 4, 4))
    for index, joint in enumerate(joints):
        world[index] = joint.rest if joint.parent is None else world[joint.parent] @ joint.rest
    return world


@dataclass(frozen=True, eq=False)
class Character:
    name: str
    meshes: tuple[Mesh, ...]
    joints: tuple[Joint, ...]
    """At least one: a rig with no skeleton gets a root."""
    source: Path | None = None
    placement: np.ndarray = field(default_factory=lambda: np.eye(4))
    """4 by 4, from the source file's space to the character's."""
    inbetweens: tuple[InBetween, ...] = ()
    declared_shapes: dict[str, dict[str, float]] = field(default_factory=dict)
    """The shapes and gains that the file itself gives for a channel, as a VRM's expressions do."""
    declared_joints: dict[str, str] = field(default_factory=dict)
    """Likewise the joint that it gives for a role."""
    mapping: dict[str, Any] | None = None
    """A whole mapping that the file carries, as JSON."""
    notes: tuple[str, ...] = ()
    """What could not be loaded, a sentence each."""

    @cached_property
    def shape_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for mesh in self.meshes for name in mesh.shapes))

    @cached_property
    def joint_names(self) -> tuple[str, ...]:
        return tuple(joint.name for joint in self.joints)

    @cached_property
    def world_rest(self) -> np.ndarray:
        return world_matrices(self.joints)

    def subtree(self, root: int) -> np.ndarray:
        """For each joint, whether it is `root` or hangs from it."""
        inside = np.zeros(len(self.joints), bool)
        for index, joint in enumerate(self.joints):
            inside[index] = index == root or (joint.parent is not None and inside[joint.parent])
        return inside

    def carried_by(self, joint: int) -> np.ndarray:
        """How far each vertex follows a joint, in 0..1, with the meshes end to end."""
        inside = self.subtree(joint)
        return np.concatenate([np.einsum("vk,vk->v", mesh.skin, inside[mesh.joints]) for mesh in self.meshes])
