"""Rigs whose mouths open by a joint, alone or with shapes."""

import io
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import Image

from lipwright.engine.characters import load_character
from lipwright.engine.characters.facing import face_forward, turned
from lipwright.engine.characters.gltf.document import GltfDocument
from lipwright.engine.face import quaternions
from lipwright.engine.face.character import Declared, Joint, Material, Mesh
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.formats import export
from lipwright.engine.formats.glb import scene

INSIDE = ("teeth", "tongue")
JAW_OPEN = {"Jaw_Open": {"jawOpen": 1}}


@pytest.fixture(scope="module")
def hinged(head):
    """Add a joint to a rig, skinned to some meshes in proportion to the head's jawOpen."""

    def add(rig, name, meshes=("skin", *INSIDE)):
        def on_the_jaw(mesh, source):
            share, shape = np.ones(len(mesh.vertices), np.float32), source.shapes.get("jawOpen")
            if shape:
                share[:] = 0
                share[shape.indices] = (np.linalg.norm(shape.offsets, axis=1) / 0.03).clip(0, 1)
            joints = np.c_[mesh.joints[:, :3], np.full(len(share), len(rig.joints))]
            return replace(mesh, joints=joints, skin=np.c_[mesh.skin[:, :3] * (1 - share[:, None]), share])

        skinned = [on_the_jaw(m, s) if m.name in meshes else m for m, s in zip(rig.meshes, head.meshes, strict=True)]
        return replace(
            rig, meshes=tuple(skinned), joints=(*rig.joints, Joint(name, head.joint_names.index("head"), np.eye(4)))
        )

    return add


def with_shapes_on_the_skin_alone(rig):
    return replace(rig, meshes=tuple(mesh if mesh.name == "skin" else replace(mesh, shapes={}) for mesh in rig.meshes))


def drops(puppet, pose_with):
    """Measure the lip gap and the drop of the lower teeth at jawOpen 0.3, in millimetres."""
    poses, teeth = pose_with(puppet, {"jawOpen": 0.3}), [mesh.name for mesh in puppet.character.meshes].index("teeth")
    fall = puppet.character.meshes[teeth].vertices - puppet.deform(poses, 0)[teeth]
    return puppet.lip_gap(poses)[0], 1000 * fall[:, 1].max()


def test_a_jaw_joint_alone_speaks(rerig, hinged, pose_with):
    puppet = Puppet(hinged(rerig({}), "Bip01 MJaw"))
    poses = pose_with(puppet, {"jawOpen": 0.3}, {"jawOpen": 0.3, "mouthClose": 0.3}, {"mouthFunnel": 0.6})
    opened, closed, funnelled = puppet.lip_gap(poses)
    assert puppet.mapping.joints["jaw"] == "Bip01 MJaw"
    assert min(opened, funnelled) > 5
    assert abs(closed) < 1


@pytest.mark.parametrize("meshes", [INSIDE, ("skin", *INSIDE)], ids=["teeth on the joint", "skin on it too"])
def test_teeth_that_no_shape_moves_follow_and_the_lips_open_only_once(rerig, hinged, pose_with, meshes):
    puppet = Puppet(hinged(with_shapes_on_the_skin_alone(rerig(JAW_OPEN)), "CC_Base_JawRoot", meshes))
    assert drops(puppet, pose_with) == pytest.approx((11, 11), abs=2.5)


def test_a_joint_is_left_alone_where_the_shapes_do_its_work(rerig, hinged):
    assert "jaw" not in Puppet(hinged(rerig(JAW_OPEN), "lowerJaw")).mapping.joints


def test_a_mouth_on_two_hinges_with_only_a_corrective_shape(rerig, hinged, pose_with):
    rig = hinged(rerig({"head_lod0_mesh__jaw_open": {"jawOpen": 0.03}}), "FACIAL_C_Jaw", ["skin"])
    puppet = Puppet(hinged(rig, "FACIAL_C_LowerLipRotation", INSIDE))
    assert drops(puppet, pose_with) == pytest.approx((11, 11), abs=2.5)


def test_hair_that_a_vrm_calls_its_jaw_stays_still(rerig, hinged):
    rig = replace(hinged(rerig(JAW_OPEN), "fringe", ["hair"]), declared=Declared(joints={"jaw": "fringe"}))
    assert "jaw" not in Puppet(rig).mapping.joints


@pytest.mark.parametrize("axes", [np.eye(3), [[1, 0, 0], [0, 0, -1], [0, 1, 0]], [[0, 0, 1], [0, 1, 0], [-1, 0, 0]]])
def test_a_jaw_joint_shows_which_way_is_up_and_forward(rerig, hinged, axes):
    rig = hinged(rerig({}), "jaw")
    stood_up = face_forward(turned(rig, np.array(axes, float)))
    np.testing.assert_allclose(stood_up.meshes[0].vertices, rig.meshes[0].vertices, atol=1e-6)


@pytest.mark.parametrize("angles", [(0, 90, 0), (0, -90, 0), (40, 110, -25), (25, 0, 0), (0, 0, 180)])
def test_a_head_that_was_saved_in_a_pose_is_stood_upright(rerig, hinged, angles):
    rig = hinged(rerig({}), "jaw")
    pose = quaternions.to_matrix(quaternions.from_angles(*np.array(angles, float)))
    stood_up = face_forward(turned(rig, pose))
    np.testing.assert_allclose(stood_up.meshes[0].vertices, rig.meshes[0].vertices, atol=1e-5)


def test_an_export_of_a_rig_that_lies_down_keeps_the_files_axes(rerig, hinged, talking_take, tmp_path):
    gltf, _ = scene.build(hinged(rerig({}), "jaw"))
    shown = gltf.document["scenes"][0]
    lying = quaternions.from_angles(*np.array([30.0, 100, 0]))
    shown["nodes"] = [gltf.add("nodes", {"name": "pose", "rotation": lying.tolist(), "children": shown["nodes"]})]
    gltf.save(tmp_path / "lying.glb")
    puppet = Puppet(replace(load_character(tmp_path / "lying.glb"), mapping=None))
    assert [finding.sentence for finding in puppet.findings[:2]] == ["The lips open.", "The lips close."]
    (path,) = export(talking_take, tmp_path / "line.glb", puppet)
    assert GltfDocument.open(path).json["nodes"] == gltf.document["nodes"]


@pytest.mark.parametrize("is_painted", [False, True])
def test_a_jaw_that_stretches_a_face_with_no_lips_speaks_only_if_a_mouth_is_painted_there(head, is_painted):
    ball, parent = trimesh.creation.icosphere(3, 0.1), head.joint_names.index("head")
    _, y, z = ball.vertices.T
    share = (-y / 0.05).clip(0, 1) * (z > 0)
    file, picture = io.BytesIO(), Image.new("RGB", (1, 20), "tan")
    picture.putpixel((0, 12), (90, 0, 0) if is_painted else (200, 180, 140))
    picture.save(file, "png")
    mesh = Mesh(
        "mannequin",
        (ball.vertices + head.world_rest[parent, :3, 3]).astype(np.float32),
        ball.faces,
        ball.vertex_normals,
        np.c_[0 * y, 0.5 - y / 0.2],
        Material("skin", texture=file.getvalue()),
        np.tile([parent, len(head.joints), 0, 0], (len(y), 1)),
        np.c_[1 - share, share, 0 * y, 0 * y],
    )
    rig = replace(head, meshes=(mesh,), joints=(*head.joints, Joint("jaw", parent, np.eye(4))), mapping=None)
    assert Puppet(rig).findings[0].sentence.endswith("no lips that part." if is_painted else "blank skin.")
