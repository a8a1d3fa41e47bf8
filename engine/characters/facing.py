"""Rotating a character to face +z, if its file gives no forward axis or a wrong one, or was saved in a pose."""

from dataclasses import replace
from itertools import permutations

import numpy as np

from ..face.automap import opening_shapes
from ..face.character import Character, Shape
from ..face.joint_roles import carried_bounds, find_named, has_several_heads
from ..face.shape_names import named_shapes

AXES = np.vstack([np.eye(3), -np.eye(3)])
UP, FORWARD = AXES[1], AXES[2]
CLEARLY_FACING = 0.04
"""The least forward part of the mouth's mean normal. It is small because the inside of the mouth moves too."""
AWRY = np.cos(np.radians(10))
"""A line through the eyes that is further than this from an axis does not lie along it."""
LYING = np.cos(np.radians(55))
"""A head lies if the ways from its mouth to its eyes, and from its pivot to its middle, both lean further than this."""


def face_forward(character: Character) -> Character:
    """Rotate a character to face +z, using the fact that the mouth is low on the front of the head."""
    points, normals = (
        np.vstack([getattr(mesh, name) for mesh in character.meshes]) for name in ("vertices", "normals")
    )
    if (clues := _by_shapes(character, len(points)) or _by_jaw(character, points)) is None:
        return character
    share, z_may_be_up = clues
    mouth, normal = np.average(points, axis=0, weights=share), np.average(normals, axis=0, weights=share)
    if (rotation := _out_of_pose(character, mouth)) is not None:
        return turned(character, rotation)
    _, along_y, along_z = np.ptp(points, axis=0)
    up = FORWARD if z_may_be_up and along_z > along_y else UP
    head = points[(points - mouth) @ up >= -np.ptp(points[share > 0] @ up)]
    ways = AXES[AXES @ up == 0]
    forward = ways[(ways @ (mouth - (head.min(axis=0) + head.max(axis=0)) / 2)).argmax()]
    # Position alone can mislead, as with a prop beside the head, so the normals must agree.
    if (up == UP).all() and ((forward == FORWARD).all() or normal @ forward < CLEARLY_FACING):
        return character
    return turned(character, np.array([np.cross(up, forward), up, forward]))


def _out_of_pose(character: Character, mouth: np.ndarray) -> np.ndarray | None:
    """Find the rotation that stands the head as it was modelled, if its joints show that it lies or looks aside."""
    head, left, right = (find_named(character, role) for role in ("head", "eyeLeft", "eyeRight"))
    if head is None or left is None or right is None or has_several_heads(character):
        return None
    pivot, *sockets = character.world_rest[[head, left, right], :3, 3]
    # An anime eye's joint may be anywhere behind it, so its skin gives its place.
    middle, *eyes = (np.mean(carried_bounds(character, joint), axis=0) for joint in (head, left, right))
    with np.errstate(all="ignore"):  # Joints that coincide give NaN, which fails the last test.
        across, between = _unit(sockets[0] - sockets[1]), np.mean(eyes, axis=0)
        rising, ahead = (
            _unit(way - across * (way @ across)) for way in (between - mouth, (between + mouth) / 2 - pivot)
        )
        if abs(across[0]) > AWRY and max(rising[1], _unit(middle - pivot)[1]) > LYING:
            return None
        # Makers differ on whose left is meant.
        across *= np.sign(np.cross(rising, ahead) @ across)
        up = _unit(2 * rising + np.cross(ahead, across))
        # That gives only a rough pitch. The exact frame is the nearest that the mesh's own axes make.
        mesh = max(character.meshes, key=lambda mesh: mesh.skin[mesh.joints == head].sum())
        own = [_unit(sign * axis) for axis in mesh.bind_axes.get(head, np.eye(3)).T for sign in (1, -1)]
        x, y = max(permutations(own, 2), key=lambda pair: pair[0] @ across + pair[1] @ up)
        z = _unit(np.cross(x, y))
    return np.array([x, np.cross(z, x), z]) if x @ across > AWRY and y @ up > LYING else None


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / np.linalg.norm(vector)


def _by_shapes(character: Character, count: int) -> tuple[np.ndarray, bool] | None:
    """Return each vertex's (V,) motion as the mouth opens, and whether its direction suggests that z is up."""
    moving = dict.fromkeys(n for mesh in character.meshes for n, shape in mesh.shapes.items() if len(shape.indices))
    names = opening_shapes(named_shapes(character, [name for name in moving if name not in character.drawn_shapes]))
    offsets, start = np.zeros((count, 3)), 0
    for mesh in character.meshes:
        for shape in (mesh.shapes[name] for name in names if name in mesh.shapes):
            offsets[start + shape.indices] += shape.offsets
        start += len(mesh.vertices)
    if not (motion := np.linalg.norm(offsets, axis=1)).any():
        return None
    # A jaw goes about as far back as down, so z is taken for up only when y cannot be.
    _, along_y, along_z = offsets.sum(axis=0) / motion.sum()
    return motion, along_y > -0.3 and along_z < -0.5


def _by_jaw(character: Character, points: np.ndarray) -> tuple[np.ndarray, bool] | None:
    """Do as `_by_shapes` does, for a jaw joint. The chin lies in front of that joint and below it."""
    if (jaw := find_named(character, "jaw")) is None:
        return None
    share = character.carried_by(jaw)
    return share, np.average(points[:, 2], weights=share) < character.world_rest[jaw, 2, 3]


def turned(character: Character, rotation: np.ndarray) -> Character:
    matrix, rows = np.eye(4), rotation.T.astype(np.float32)
    matrix[:3, :3] = rotation
    meshes = tuple(
        replace(
            mesh,
            vertices=mesh.vertices @ rows,
            normals=mesh.normals @ rows,
            shapes={name: Shape(s.indices, s.offsets @ rows, s.default) for name, s in mesh.shapes.items()},
            bind_axes={joint: rotation @ axes for joint, axes in mesh.bind_axes.items()},
        )
        for mesh in character.meshes
    )
    joints = tuple(replace(j, rest=matrix @ j.rest) if j.parent is None else j for j in character.joints)
    return replace(character, meshes=meshes, joints=joints, placement=matrix @ character.placement)
