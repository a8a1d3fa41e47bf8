"""Turning a character to look along +z where its file does not say which way it looks, or says wrongly."""

from dataclasses import replace

import numpy as np

from ..face.automap import automatic_shapes
from ..face.character import Character, Shape

AXES = np.vstack([np.eye(3), -np.eye(3)])
UP, FORWARD = AXES[1], AXES[2]
CLEARLY_FACING = 0.04
"""A mean normal. It is small even on a good face, because the inside of the mouth moves too."""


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

    # A jaw goes about as far back as down, so z is taken for up only when y cannot be.
    _, along_y, along_z = offsets.sum(axis=0) / motion.sum()
    up = FORWARD if not up_is_known and along_y > -0.3 and along_z < -0.5 else UP
    everything = np.vstack([mesh.vertices for mesh in character.meshes])
    head = everything[(everything - mouth) @ up >= -np.ptp(points @ up)]
    ways = AXES[AXES @ up == 0]
    forward = ways[(ways @ (mouth - (head.min(axis=0) + head.max(axis=0)) / 2)).argmax()]
    # Its place alone could mislead, as it would with a prop beside the head, so its surface must agree.
    if (up == UP).all() and ((forward == FORWARD).all() or normal @ forward < CLEARLY_FACING):
        return character
    return _turned(character, np.array([np.cross(up, forward), up, forward]))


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
