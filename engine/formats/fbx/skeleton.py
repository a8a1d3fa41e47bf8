"""Joints, skins and the bind pose in FBX."""

import numpy as np

from ...characters.fbx.nodes import Node
from ...face.character import Joint
from ..common.rig import Rig, Surface
from .document import SCENE, FbxDocument, leaves, properties

SCALE_AS_MAYA = 1
"""The `InheritType` under which matrices simply multiply."""


def add_model(document: FbxDocument, name: str, subtype: str, *transform: tuple) -> np.int64:
    settings = properties(
        ("RotationActive", "bool", 1),
        ("InheritType", "enum", SCALE_AS_MAYA),
        ("DefaultAttributeIndex", "int", 0),
        *transform,
    )
    content = [*leaves(Version=232), settings, *leaves(Shading=True, Culling="CullingOff")]
    return document.add("Model", name, subtype, content)


def add_joints(document: FbxDocument, rig: Rig, names: list[str], one_root: bool) -> list[np.int64]:
    def add(name: str, parent: np.int64, *transform: tuple) -> np.int64:
        model = add_model(document, name, "LimbNode", *transform)
        document.connect(model, parent)
        document.connect(document.add("NodeAttribute", "", "LimbNode", leaves(TypeFlags="Skeleton")), model)
        return model

    top = add("skeleton_root", SCENE) if one_root and sum(joint.parent is None for joint in rig.joints) > 1 else SCENE
    models: list[np.int64] = []
    for joint, name in zip(rig.joints, names, strict=True):
        transform = (
            ("PreRotation", "Vector3D", *euler_angles(_pre_rotation(joint))),
            ("Lcl Translation", "Lcl Translation", *joint.rest[:3, 3]),
            ("Lcl Rotation", "Lcl Rotation", *joint_angles(joint, joint.rest[:3, :3])),
        )
        models.append(add(name, top if joint.parent is None else models[joint.parent], *transform))
    return models


def add_skin(document: FbxDocument, rig: Rig, surface: Surface, geometry: np.int64, joints: list[np.int64]) -> None:
    content = leaves(Version=101, Link_DeformAcuracy=50.0, SkinningType="Linear")
    skin = document.add("Deformer", f"{surface.name}_skin", "Skin", content)
    document.connect(skin, geometry)
    # Every joint gets a cluster, even an empty one: importers take bind matrices from these.
    for index, (model, world) in enumerate(zip(joints, rig.world, strict=True)):
        weights = np.einsum("pk,pk->p", surface.skin, surface.joints == index)
        points = np.flatnonzero(weights)
        content = leaves(Version=100, UserData=("", ""))
        if len(points):
            content += leaves(Indexes=points.astype(np.int32), Weights=weights[points].astype(np.float64))
        content += leaves(Transform=np.linalg.inv(world).T.ravel(), TransformLink=world.T.ravel())
        cluster = document.add("Deformer", "", "Cluster", content, "SubDeformer")
        document.connect(cluster, skin)
        document.connect(model, cluster)


def add_bind_pose(document: FbxDocument, rig: Rig, joints: list[np.int64], meshes: list[np.int64]) -> None:
    matrices = dict.fromkeys(meshes, np.eye(4)) | dict(zip(joints, rig.world, strict=True))
    nodes = [Node("PoseNode", (), leaves(Node=model, Matrix=world.T.ravel())) for model, world in matrices.items()]
    document.add("Pose", "BindPose", "BindPose", leaves(Type="BindPose", Version=100, NbPoseNodes=len(nodes)) + nodes)


def joint_angles(joint: Joint, rotations: np.ndarray) -> np.ndarray:
    """Convert a joint's (..., 3, 3) local rotations to the values of its rotation channels, in degrees."""
    return euler_angles(_pre_rotation(joint).T @ rotations)


def euler_angles(matrices: np.ndarray) -> np.ndarray:
    """Convert (..., 3, 3) rotations to degrees about x, then y, then z. Deriving x from z handles gimbal lock."""
    m = np.moveaxis(matrices, (-2, -1), (0, 1)).astype(np.float64)
    z = np.arctan2(m[1, 0], m[0, 0])
    y = np.arctan2(-m[2, 0], np.hypot(m[0, 0], m[1, 0]))
    x = np.arctan2(np.sin(z) * m[0, 2] - np.cos(z) * m[1, 2], np.cos(z) * m[1, 1] - np.sin(z) * m[0, 1])
    return np.degrees(np.stack([x, y, z], axis=-1))


def _pre_rotation(joint: Joint) -> np.ndarray:
    """Return an FBX source's own pre-rotation, so the curves fit it, or else the rest rotation, so they rest at 0."""
    return joint.rest[:3, :3] if joint.pre_rotation is None else joint.pre_rotation
