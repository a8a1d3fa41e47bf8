"""Turning a character to look along +z where its file does not say which way it looks, or says wrongly."""

from dataclasses import replace

import numpy as np

from ..face.automap import automatic_shapes
from ..face.character import Character, Shape

AXES = np.vstack([np.eye(3), -np.eye(3)])
UP, FORWARD = AXES[1], AXES[2]


def face_forward(character: Character, up_is_known: bool) -> Character:
    """Judged by the shape that opens the mouth: it moves down, and lies on the front of the head."""
    mapped = automatic_shapes(character)
    names = mapped.get("jawOpen") or mapped.get("aa", {})
    parts = [(mesh, mesh.shapes[name]) for mesh in character.meshes for name in names if name in mesh.shapes]
    if not any(len(shape.indices) for _, shape in parts):
        return character
    offsets = np.vstack([shape.offsets for _, shape in parts])
    motion = np.linalg.norm(offsets, axis=1)
    points = np.vstack([mesh.vertices[shape.indices] for mesh, shape in parts])
    normal = np.average(np.vstack([mesh.normals[shape.indices] for mesh, shape in parts]), axis=0, weights=motion)
    mouth = np.average(points, axis=0, weights=motion)

    drop = offsets.sum(axis=0) / motion.sum()
    up = UP if up_is_known or np.abs(drop).max() < 0.5 else AXES[(AXES @ -drop).argmax()]
    everything = np.vstack([mesh.vertices for mesh in character.meshes])
    level = everything[np.abs((everything - mouth) @ up) <= np.ptp(points @ up)]
    outward = mouth - (level.min(axis=0) + level.max(axis=0)) / 2
    ways = AXES[AXES @ up == 0]
    by_place, by_normal = (ways[(ways @ clue).argmax()] for clue in (outward, normal))
    # Either clue alone can mislead: a prop beside the head, or the inside of the mouth.
    if (up == UP).all() and ((by_place == FORWARD).all() or (by_place != by_normal).any()):
        return character
    return _turned(character, np.array([np.cross(up, by_place), up, by_place]))


def _turned(character: Character, rotation: np.ndarray) -> Character:
    matrix, rows = np.eye(4), rotation.T.astype(np.float32)
    matrix[:3, :3] = rotation
    meshes = tuple(
        replace(
            mesh,
            vertices=mesh.vertices @ rows,
            normals=mesh.normals @ rows,
            shapes={name: Shape(s.indices, s.offsets @ rows, s.default) for name, s in mesh.shapes.items()},
        )
        for mesh in character.meshes
    )
    joints = tuple(replace(j, rest=matrix @ j.rest) if j.parent is None else j for j in character.joints)
    return replace(character, meshes=meshes, joints=joints, placement=matrix @ character.placement)
