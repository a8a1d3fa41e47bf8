"""A character as 3D programs store one: whole objects with welded seams, in a file's unit and axes."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...characters.assembly import unique
from ...face import quaternions
from ...face.character import Character, Joint, Material, Mesh, Shape, world_matrices
from ...face.poses import Poses
from ...face.weld import weld
from .caching import cached_on_first_argument

Y_UP_TO_Z_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


@dataclass(frozen=True, eq=False)
class Surface:
    """One object. Its points are welded, while its UVs and normals keep their seams."""

    name: str
    points: np.ndarray
    sources: np.ndarray
    """For each point, the index of one of its vertices in the character's concatenated meshes."""
    triangles: np.ndarray
    uvs: np.ndarray
    """With v increasing up the image."""
    normals: np.ndarray
    corners: np.ndarray
    """The triangles again, as indices into `uvs` and `normals`."""
    materials: tuple[Material, ...]
    slots: np.ndarray
    """For each triangle, which of `materials` it has."""
    joints: np.ndarray
    skin: np.ndarray
    shapes: dict[str, Shape]
    """No shape is empty, since an empty one crashes Unity."""


@dataclass(frozen=True, eq=False)
class Rig:
    surfaces: tuple[Surface, ...]
    joints: tuple[Joint, ...]
    world: np.ndarray
    materials: dict[Material, str]
    """A unique name for each material."""
    axes: np.ndarray
    scale: float

    @classmethod
    def of(cls, character: Character, axes: np.ndarray, scale: float) -> Self:
        """Convert a character to `axes`, a (3, 3) matrix of quarter turns, and to `scale` units a metre."""
        counts = [len(mesh.vertices) for mesh in character.meshes]
        starts = dict(zip(character.meshes, np.cumsum(counts) - counts, strict=True))
        surfaces = tuple(
            _surface(name, parts, [starts[part] for part in parts], axes, scale)
            for name, parts in objects(character).items()
        )
        joints = tuple(_converted(joint, axes, scale) for joint in character.joints)
        materials = dict.fromkeys(mesh.material for mesh in character.meshes)
        names = dict(zip(materials, unique(material.name for material in materials), strict=True))
        return cls(surfaces, joints, world_matrices(joints), names, axes, scale)

    @property
    def point_count(self) -> int:
        return sum(len(surface.points) for surface in self.surfaces)

    def points(self, vertices: list[np.ndarray]) -> np.ndarray:
        """Convert a deformed character's vertices to the (P, 3) points of all surfaces, concatenated."""
        sources = np.concatenate([surface.sources for surface in self.surfaces])
        # The axes only swap and flip. A matrix product would start BLAS's threads on every frame.
        points = np.concatenate(vertices).take(sources, axis=0).take(np.abs(self.axes).argmax(axis=1), axis=1)
        return points * (self.axes.sum(axis=1) * self.scale).astype(np.float32)

    def rotations(self, poses: Poses) -> np.ndarray:
        """Return the poses' (T, J, 4) rotations, with those of root joints converted to the file's axes."""
        turn = quaternions.from_matrix(self.axes)
        turns = [turn if self.joints[joint].parent is None else quaternions.IDENTITY for joint in poses.joints]
        return quaternions.product(np.reshape(turns, (-1, 4)).astype(np.float32), poses.rotations)

    def translations(self, joint: int, shifts: np.ndarray) -> np.ndarray:
        """Convert a joint's (T, 3) shifts to its local translations, in the file's unit and axes."""
        axes = self.axes if self.joints[joint].parent is None else np.eye(3)
        return self.joints[joint].rest[:3, 3] + shifts @ axes.T * self.scale


@cached_on_first_argument
def rig_of(character: Character, up: str | None, scale: float) -> Rig:
    return Rig.of(character, Y_UP_TO_Z_UP if up == "z" else np.eye(3), scale)


def objects(character: Character) -> dict[str, list[Mesh]]:
    """Group the meshes that were one object in the source, before it was split by material, under unique names."""
    groups: dict[tuple[str, int | None], list[Mesh]] = {}
    for mesh in character.meshes:
        groups.setdefault((mesh.name, mesh.node), []).append(mesh)
    return dict(zip(unique(name for name, _ in groups), groups.values(), strict=True))


def _converted(joint: Joint, axes: np.ndarray, scale: float) -> Joint:
    rest, pre_rotation = joint.rest.astype(np.float64), joint.pre_rotation
    rest[:3, 3] *= scale
    if joint.parent is None:
        rest[:3] = axes @ rest[:3]
        pre_rotation = None if pre_rotation is None else axes @ pre_rotation
    return replace(joint, rest=rest, pre_rotation=pre_rotation)


def _surface(name: str, parts: list[Mesh], starts: list[int], axes: np.ndarray, scale: float) -> Surface:
    def joined(field: str) -> np.ndarray:
        return np.concatenate([getattr(part, field) for part in parts])

    counts = [len(part.vertices) for part in parts]
    firsts = np.cumsum(counts) - counts
    kept, welded = _weld(parts)
    corners = np.concatenate([part.triangles + first for part, first in zip(parts, firsts, strict=True)])
    triangles = welded[corners]
    whole = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
    materials = tuple(dict.fromkeys(part.material for part in parts))
    slots = np.repeat([materials.index(part.material) for part in parts], [len(part.triangles) for part in parts])

    shapes = {}
    for shape_name in dict.fromkeys(key for part in parts for key in part.shapes):
        pieces = [
            (p.shapes[shape_name], first) for p, first in zip(parts, firsts, strict=True) if shape_name in p.shapes
        ]
        vertices = np.concatenate([piece.indices + first for piece, first in pieces]).astype(np.intp)
        points, rows = np.unique(welded[vertices], return_index=True)
        offsets = np.concatenate([piece.offsets for piece, _ in pieces])[rows] @ axes.T * scale
        if not len(points):
            points, offsets = np.zeros(1, np.intp), np.zeros((1, 3))
        shapes[shape_name] = Shape(points, offsets, pieces[0][0].default)

    return Surface(
        name=name,
        points=joined("vertices")[kept] @ axes.T * scale,
        sources=np.concatenate([start + np.arange(count) for start, count in zip(starts, counts, strict=True)])[kept],
        triangles=triangles[whole],
        uvs=joined("uvs") * (1, -1) + (0, 1),
        normals=joined("normals") @ axes.T,
        corners=corners[whole],
        materials=materials,
        slots=slots[whole],
        joints=joined("joints")[kept],
        skin=joined("skin")[kept],
        shapes=shapes,
    )


def _weld(parts: list[Mesh]) -> tuple[np.ndarray, np.ndarray]:
    """Merge vertices into points. Return one vertex for each point, and the point of each vertex."""
    numbered = [part.points for part in parts if part.points is not None]
    identities = np.concatenate(numbered) if numbered else _identities(parts)
    kept, welded = weld(identities[:, None])
    # A source's own order lets a point cache play on the user's own mesh.
    order = np.arange(len(kept)) if numbered else np.argsort(kept)
    return kept[order], np.argsort(order)[welded]


def _identities(parts: list[Mesh]) -> np.ndarray:
    """Hash each vertex, so that vertices which coincide in every pose get the same value."""
    random = np.random.default_rng(0)
    place, skin = random.integers(2**63, size=3), random.integers(2**63, size=8)
    salts = {name: random.integers(2**63, size=3) for part in parts for name in part.shapes}

    def digest(values: np.ndarray, salt: np.ndarray) -> np.ndarray:
        return np.round(values * 1e7).astype(np.int64) @ salt

    identities = []
    for part in parts:
        identity = digest(part.vertices, place) + digest(np.hstack([part.joints * (part.skin > 0), part.skin]), skin)
        for name, shape in part.shapes.items():
            identity[shape.indices] += digest(shape.offsets, salts[name])
        identities.append(identity)
    return np.concatenate(identities)
