"""Joints, skins and the bind pose in FBX."""

import numpy as np

from ...characters.fbx.nodes import Node
from ..common.rig import Rig, Surface
from .document import SCENE, FbxDocument, leaves, properties
from .static import Bone, euler_angles

ROOT_JOINT = "skeleton_root"
INHERIT_RSRS = 1
"""The `InheritType` under which matrices simply multiply."""


def add_model(document: FbxDocument, name: str, subtype: str, *transform: tuple) -> np.int64:
    settings = properties(
        ("RotationActive", "bool", 1),
        ("InheritType", "enum", INHERIT_RSRS),
        ("DefaultAttributeIndex", "int", 0),
        *transform,
    )
    content = [*leaves(Version=232), settings, *leaves(Shading=True, Culling="CullingOff")]
    return document.add("Model", name, subtype, content)


def add_joints(document: FbxDocument, rig: Rig, names: list[str], one_root: bool) -> list[Bone]:
    def add(name: str, parent: np.int64, *transform: tuple) -> np.int64:
        model = add_model(document, name, "LimbNode", *transform)
        document.connect(model, parent)
        document.connect(document.add("NodeAttribute", "", "LimbNode", leaves(TypeFlags="Skeleton")), model)
        return model

    has_root = one_root and sum(joint.parent is None for joint in rig.joints) > 1
    top = (add(ROOT_JOINT, SCENE), (ROOT_JOINT,)) if has_root else (SCENE, ())
    bones: list[Bone] = []
    for joint, name in zip(rig.joints, names, strict=True):
        # An FBX source keeps its joint orients. Other joints get their rest rotation as one, and so rest at 0.
        orient = joint.rest[:3, :3] if joint.pre_rotation is None else joint.pre_rotation
        angles = euler_angles(orient.T @ joint.rest[:3, :3])
        transform = (
            ("PreRotation", "Vector3D", *euler_angles(orient)),
            ("Lcl Translation", "Lcl Translation", *joint.rest[:3, 3]),
            ("Lcl Rotation", "Lcl Rotation", *angles),
        )
        parent, path = top if joint.parent is None else (bones[joint.parent].id, bones[joint.parent].path)
        per_shift = rig.scale * (rig.axes if joint.parent is None else np.eye(3))
        bones.append(Bone(add(name, parent, *transform), (*path, name), joint.rest[:3, 3], per_shift, orient, angles))
    return bones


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
