"""Neck, head and eye joints, for a character that lacks them."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree
from trimesh import transform_points
from trimesh.transformations import translation_matrix

from ..characters.assembly import strongest_four, unique, unskinned
from ..face.character import Character, Joint
from .anatomy import Anatomy
from .surface import smoothstep
from .template import FRAME, template

EYEBALL_RADIUS = (0.35, 0.9)
"""The least and greatest radius, as shares of the eye's width."""


def is_skinned(character: Character) -> bool:
    return any(len(np.unique(mesh.joints[mesh.skin > 0])) > 1 for mesh in character.meshes)


def with_joints(character: Character, face: Anatomy, fitted: np.ndarray) -> tuple[Character, dict[str, str]]:
    """Add the joints that the character lacks, and name its head and eyes. `fitted` is our head on its face."""
    if not is_skinned(character):
        meshes = [replace(mesh, joints=unskinned(len(mesh.vertices))[0]) for mesh in character.meshes]
        character = replace(character, meshes=tuple(meshes), joints=(Joint("root", None, np.eye(4)),))
        ours = template().character
        places = dict(zip(ours.joint_names, transform_points(ours.world_rest[:, :3, 3], FRAME), strict=True))
        on_head, on_neck = _head_and_neck(face, fitted)
        character = _with_joint(character, face, "neck", 0, places["neck"], on_neck)
        character = _with_joint(character, face, "head", 1, places["head"], on_head)
    above_eyes = face.skin & (face.points[:, 1] > face.eyes["Left"].centre[1])
    roles = {"head": (head := _strongest(character, face, above_eyes))}
    for side, eyeball in face.eyeballs.items():
        if eyeball.any():
            if _strongest(character, face, eyeball) == head:
                character = _with_joint(character, face, f"eye{side}", head, _eye_centre(face, side), eyeball * 1.0)
            roles[f"eye{side}"] = _strongest(character, face, eyeball)
    return character, {role: character.joint_names[joint] for role, joint in roles.items()}


def _strongest(character: Character, face: Anatomy, part: np.ndarray) -> int:
    joints, skin = (
        face.surface.from_meshes([getattr(mesh, array) for mesh in character.meshes]) for array in ("joints", "skin")
    )
    return int(np.bincount(joints[part].ravel(), skin[part].ravel()).argmax())


def _head_and_neck(face: Anatomy, fitted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each point's weight on the head, and on the neck and the head together."""
    _, y, z = face.points.T
    chin = fitted[template().skin][KDTree(template().points[template().skin]).query((0, -42, -20))[1], 1]
    # The jaw's line rises towards the back of the head.
    below_jaw = chin - y + 0.4 * (-z - 30).clip(0, 130)
    reach = smoothstep(np.abs(face.points[:, 0]) - (y - chin + 20).clip(0) * 3, 110, 70)
    head, neck = smoothstep(below_jaw, 40, 5) * reach, smoothstep(below_jaw, 75, 35) * reach
    rigid = ~(face.skin | face.others)
    for part in face.surface.components(face.others):
        rigid[part] = head[part].mean() > 0.5
    return np.where(rigid, 1, head), np.where(rigid, 1, neck)


def _eye_centre(face: Anatomy, side: str) -> np.ndarray:
    """Find the centre of the sphere that fits an eyeball, which may be only its front."""
    eye, points = face.eyes[side], face.points[face.eyeballs[side]]
    least, most = np.multiply(EYEBALL_RADIUS, eye.width)
    centre = np.linalg.lstsq(np.c_[2 * points, np.ones(len(points))], (points**2).sum(axis=1))[0][:3]
    front = points[:, 2].max()
    if least <= front - centre[2] <= most:
        return centre
    return np.append(points[:, :2].mean(axis=0), front - (most if np.ptp(points[:, 2]) < least else least))


def _with_joint(
    character: Character, face: Anatomy, name: str, parent: int, place: np.ndarray, weights: np.ndarray
) -> Character:
    """Add a joint at a place in face space. It takes each point's weight from the joints that the point had."""
    world = translation_matrix(transform_points([place], np.linalg.inv(face.landmarks.frame))[0])
    joint = Joint(
        unique([*character.joint_names, name])[-1], parent, np.linalg.solve(character.world_rest[parent], world)
    )
    meshes = []
    for mesh, own in zip(character.meshes, face.surface.by_mesh(weights), strict=True):
        taken = np.minimum(mesh.skin * (mesh.joints == parent), own[:, None])
        taken = np.where(own[:, None] == 1, mesh.skin, taken)
        joints = np.c_[mesh.joints, np.full(len(own), len(character.joints))]
        joints, skin = strongest_four(joints, np.c_[mesh.skin - taken, taken.sum(axis=1)])
        meshes.append(
            replace(mesh, joints=joints.astype(np.int32), skin=skin.astype(np.float32)) if own.any() else mesh
        )
    return replace(character, meshes=tuple(meshes), joints=(*character.joints, joint))
