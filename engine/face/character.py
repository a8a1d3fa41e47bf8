"""A rig as plain data, whatever file it came from: metres, y up, the face looking along +z."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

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
    """By the rig's own names. Shapes of one name on several meshes move together."""


@dataclass(frozen=True, eq=False)
class Joint:
    name: str
    parent: int | None
    """Parents come before their children."""
    rest: np.ndarray
    """4 by 4, from the joint's space to its parent's, for column vectors."""


@dataclass(frozen=True, eq=False)
class Character:
    name: str
    meshes: tuple[Mesh, ...]
    joints: tuple[Joint, ...]
    """At least one: a rig with no skeleton gets a root."""
    source: Path | None = None

    @property
    def shape_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for mesh in self.meshes for name in mesh.shapes))
