"""A rig as plain data, whatever file it came from: metres, y up, the face looking along +z."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np


@dataclass(frozen=True)
class Toon:
    """Cel shading in two colours, as in VRM's MToon."""

    shade: tuple[float, ...]
    """Linear RGB, which replaces the material's colour on the side away from the light."""
    edge: tuple[float, float]
    """The cosines of the angle to the light between which the shade gives way to the colour."""


@dataclass(frozen=True, eq=False)
class Material:
    name: str
    color: tuple[float, float, float, float] = (0.8, 0.8, 0.8, 1.0)
    """Linear RGBA, which multiplies the texture."""
    texture: bytes | None = None
    """The base colour, as a PNG, JPEG or WebP file's bytes."""
    roughness: float = 0.6
    alpha: Literal["opaque", "mask", "blend"] = "opaque"
    double_sided: bool = False
    normal_map: bytes | None = None
    """Tangent-space normals with green up the image, in a file like `texture` and with the same UVs."""
    normal_scale: float = 1.0
    unlit: bool = False
    toon: Toon | None = None
    """Cel shading for an unlit material."""


@dataclass(frozen=True, eq=False)
class Shape:
    """A blend shape: the indices of the vertices that it moves, and their offsets at weight 1."""

    indices: np.ndarray
    offsets: np.ndarray
    default: float = 0.0
    """Its weight while nothing drives it."""


@dataclass(frozen=True)
class InBetween:
    """A corrective shape. Its weight is 0, 1 and 0 when the shape that it `follows` is at `start`, `peak` and `end`."""

    name: str
    follows: str
    start: float
    peak: float
    end: float


@dataclass(frozen=True, eq=False)
class Mesh:
    """A surface with one material, at rest in the character's space."""

    name: str
    vertices: np.ndarray
    triangles: np.ndarray
    normals: np.ndarray
    uvs: np.ndarray
    """(V, 2), with v increasing down the image, as in glTF."""
    material: Material
    joints: np.ndarray
    """(V, 4) indices into the character's joints."""
    skin: np.ndarray
    """(V, 4) weights of those joints. Each row sums to 1."""
    shapes: dict[str, Shape] = field(default_factory=dict)
    """By the rig's names and in its order, empty ones included. Shapes of one name on several meshes move together."""
    node: int | None = None
    """Its node in a glTF source."""
    points: np.ndarray | None = None
    """Each vertex's index in an FBX or OBJ source, where seams and materials do not split the mesh."""
    derived: tuple[str, ...] = ()
    """The last of its shapes, if it follows the face: they are not in the source, but were derived from the face's."""
    is_drawn: bool = False
    """Whether it is a copy of another mesh with an expression's texture or colour, hidden until its shape is at 1."""
    colors: np.ndarray | None = None
    """(V, 3) linear RGB, which multiplies the material's colour."""
    bind_axes: dict[int, np.ndarray] = field(default_factory=dict)
    """By joint, the (3, 3) columns along which that joint now holds the axes that the mesh was modelled in."""


@dataclass(frozen=True, eq=False)
class Joint:
    name: str
    parent: int | None
    """Parents come before their children."""
    rest: np.ndarray
    """(4, 4), from the joint's space to its parent's, for column vectors. It has no scale in a `Character`."""
    node: int | None = None
    """Its node in a glTF source."""
    pre_rotation: np.ndarray | None = None
    """(3, 3): the part of `rest` that an FBX source keeps apart from the animated rotation (Maya's joint orient)."""
    parent_space: np.ndarray | None = None
    """(3, 3), from a direction in the source file's space to its parent's there, which may be scaled."""


def world_matrices(joints: Sequence[Joint]) -> np.ndarray:
    """Compute the (J, 4, 4) matrices from each joint's space to world space."""
    world = np.empty((len(joints), 4, 4))
    for index, joint in enumerate(joints):
        world[index] = joint.rest if joint.parent is None else world[joint.parent] @ joint.rest
    return world


@dataclass(frozen=True)
class Declared:
    """What a file itself says that its shapes and joints are for, as a VRM does. The fields are a `Mapping`'s."""

    shapes: dict[str, dict[str, float]] = field(default_factory=dict)
    """By channel, or by the expression's own name where it is no preset."""
    joints: dict[str, str] = field(default_factory=dict)
    binary: tuple[str, ...] = ()
    overrides: dict[str, Any] = field(default_factory=dict)
    gaze: dict[Any, tuple[float, float]] = field(default_factory=dict)
    look_scales: dict[str, float] = field(default_factory=dict)
    """The factor that the look-at ranges give to each eyeLook channel's gains."""


@dataclass(frozen=True, eq=False)
class Character:
    name: str
    meshes: tuple[Mesh, ...]
    joints: tuple[Joint, ...]
    """At least one: a rig with no skeleton gets a root."""
    source: Path | None = None
    placement: np.ndarray = field(default_factory=lambda: np.eye(4))
    """(4, 4), from the source file's space to the character's."""
    inbetweens: tuple[InBetween, ...] = ()
    declared: Declared = field(default_factory=Declared)
    mapping: dict[str, Any] | None = None
    """A complete mapping embedded in the file, as JSON."""
    notes: tuple[str, ...] = ()
    """One sentence for each part that could not be loaded."""
    numbered_nodes: frozenset[int] = frozenset()
    """The nodes of a glTF source whose shapes are listed by their indices, whatever other names they have."""
    coarse_shapes: dict[int, list[str]] = field(default_factory=dict)
    """The shapes of each node of the source that was left out as a lower level of detail."""

    @cached_property
    def shape_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for mesh in self.meshes for name in mesh.shapes))

    @cached_property
    def joint_names(self) -> tuple[str, ...]:
        return tuple(joint.name for joint in self.joints)

    @cached_property
    def default_weights(self) -> np.ndarray:
        """The (S,) weights of the shapes while nothing drives them."""
        defaults = {name: shape.default for mesh in self.meshes for name, shape in mesh.shapes.items()}
        return np.array([defaults[name] for name in self.shape_names], float)

    @cached_property
    def world_rest(self) -> np.ndarray:
        return world_matrices(self.joints)

    @cached_property
    def drawn_shapes(self) -> set[str]:
        """The shapes that swap one texture or colour for another, and do not deform a face."""
        return {name for mesh in self.meshes if mesh.is_drawn for name in mesh.shapes}

    @cached_property
    def undrawn(self) -> "Character":
        """The character without its `drawn_shapes` and the meshes that they show."""
        meshes = tuple(
            replace(mesh, shapes={name: shape for name, shape in mesh.shapes.items() if name not in self.drawn_shapes})
            for mesh in self.meshes
            if not mesh.is_drawn
        )
        return replace(self, meshes=meshes) if self.drawn_shapes else self

    @cached_property
    def numbered(self) -> "Character":
        """The character with those indices as its shapes' names, as older mappings know them."""
        meshes = tuple(
            replace(mesh, shapes={str(index): shape for index, shape in enumerate(mesh.shapes.values())})
            if mesh.node in self.numbered_nodes
            else mesh
            for mesh in self.meshes
        )
        return replace(self, meshes=meshes, numbered_nodes=frozenset()) if self.numbered_nodes else self

    def blend_inbetweens(self, weights: np.ndarray) -> None:
        """Set the in-betweens among (T, S) weights from the shapes that they follow."""
        for shape in self.inbetweens:
            own, followed = map(self.shape_names.index, (shape.name, shape.follows))
            weights[:, own] = np.interp(weights[:, followed], (shape.start, shape.peak, shape.end), (0, 1, 0))

    def subtree(self, root: int) -> np.ndarray:
        """Return a (J,) mask of `root` and its descendants."""
        inside = np.zeros(len(self.joints), bool)
        for index, joint in enumerate(self.joints):
            inside[index] = index == root or (joint.parent is not None and inside[joint.parent])
        return inside

    def carried_by(self, joint: int) -> np.ndarray:
        """Return each vertex's total skin weight on a joint and its descendants: (V,), in 0..1."""
        inside = self.subtree(joint)
        return np.concatenate([np.einsum("vk,vk->v", mesh.skin, inside[mesh.joints]) for mesh in self.meshes])
