from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lipwright.engine.characters.assembly import sparse_shape
from lipwright.engine.errors import LipwrightError
from lipwright.engine.face.channels import COLUMN, SHAPES
from lipwright.engine.face.character import world_matrices
from lipwright.engine.face.mapping import Mapping
from lipwright.engine.face.puppet import BLOCK, Puppet
from lipwright.engine.face.reference import lip_gap

RATE = Fraction(30000, 1001)


def plainly_deformed(character, poses, index):
    """Apply blend shapes and linear skinning by the textbook formulas."""
    joints = list(character.joints)
    for joint, rotation in zip(poses.joints, poses.rotations[index], strict=True):
        rest = joints[joint].rest.copy()
        rest[:3, :3] = Rotation.from_quat(rotation).as_matrix()
        joints[joint] = replace(joints[joint], rest=rest)
    matrices = world_matrices(joints) @ np.linalg.inv(character.world_rest)
    for mesh in character.meshes:
        points = np.c_[mesh.vertices, np.ones(len(mesh.vertices))]
        for name, shape in mesh.shapes.items():
            points[shape.indices, :3] += poses.weights[index, character.shape_names.index(name)] * shape.offsets
        yield np.einsum("vk,vkij,vj->vi", mesh.skin, matrices[mesh.joints], points)[:, :3]


def turn_of(puppet, poses, joint):
    """Measure the rotation of the vertices that follow a joint."""
    follows = puppet.character.carried_by(puppet.character.joint_names.index(joint)) > 0.999
    before, after = (np.vstack(puppet.deform(p, 0))[follows] for p in (puppet.rest(), poses))
    return Rotation.align_vectors(after - after.mean(axis=0), before - before.mean(axis=0))[0]


def with_twisted_joints(character):
    """Return the same rig, with arbitrary axes for each joint."""
    world = character.world_rest.copy()
    world[:, :3, :3] = Rotation.random(len(world), random_state=0).as_matrix()
    joints = [
        replace(joint, rest=own if joint.parent is None else np.linalg.inv(world[joint.parent]) @ own)
        for joint, own in zip(character.joints, world, strict=True)
    ]
    return replace(character, joints=tuple(joints))


def test_deform_is_blend_shapes_and_then_skinning(head, talking_take):
    puppet = Puppet(with_twisted_joints(head))
    poses = puppet.pose(talking_take.with_curves({"DD": 0.5}), range(30, 31), RATE)
    for found, expected in zip(puppet.deform(poses, 0), plainly_deformed(puppet.character, poses, 0), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-6)


def test_a_joints_own_axes_make_no_difference_to_the_picture(head, head_puppet, talking_take):
    pictures = [
        np.vstack(puppet.deform(puppet.pose(talking_take, range(1), RATE), 0))
        for puppet in (head_puppet, Puppet(with_twisted_joints(head)))
    ]
    np.testing.assert_allclose(*pictures, atol=1e-6)


def test_one_frame_equals_that_frame_of_a_long_range(head_puppet, make_talking_take):
    take = make_talking_take(150)
    together = head_puppet.pose(take, range(BLOCK + 50), RATE)
    for frame in (0, 7, 22, BLOCK - 1, BLOCK, BLOCK + 49):
        alone = head_puppet.pose(take, range(frame, frame + 1), RATE)
        np.testing.assert_allclose(alone.weights[0], together.weights[frame], atol=1e-7)
        np.testing.assert_allclose(alone.rotations[0], together.rotations[frame], atol=1e-7)
    assert len(head_puppet.pose(take, range(0), RATE)) == 0


def test_the_default_head_shows_a_take_as_it_is_unless_the_lips_cross(head_puppet, talking_take, pose_with):
    names = head_puppet.character.shape_names
    poses = head_puppet.pose(talking_take, range(len(talking_take)), talking_take.rate)
    np.testing.assert_allclose(poses.weights, talking_take[names], atol=1e-6)
    crossed = pose_with(head_puppet, {"jawOpen": 0.1, "mouthClose": 0.4}).weights[0]
    assert lip_gap(crossed[[names.index(name) for name in SHAPES]]) == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize(
    ("channel", "axis", "towards"),
    [("headYaw", 2, (1, 0, 0)), ("headPitch", 2, (0, 1, 0)), ("headRoll", 1, (-1, 0, 0))],
)
def test_the_head_turns_by_the_takes_degrees_and_the_neck_shares_them(head_puppet, pose_with, channel, axis, towards):
    poses = pose_with(head_puppet, {channel: 30})
    turned = turn_of(head_puppet, poses, "head").apply(np.eye(3)[axis])
    assert turned @ towards == pytest.approx(0.5, abs=0.01)
    neck = poses.rotations[0, poses.joints.index(head_puppet.character.joint_names.index("neck"))]
    assert 5 < np.degrees(Rotation.from_quat(neck).magnitude()) < 15


def test_eyeballs_turn_once_whether_by_joints_or_by_shapes(head, pose_with):
    eye = head.joint_names.index("eyeLeft")
    turn = Rotation.from_euler("y", 30, degrees=True)

    def with_turning_shape(mesh):
        arms = (mesh.vertices - head.world_rest[eye, :3, 3]) * (mesh.joints[:, :1] == eye)
        return replace(mesh, shapes=mesh.shapes | {"eyeLookOutLeft": sparse_shape(turn.apply(arms) - arms)})

    for character in (head, replace(head, meshes=tuple(map(with_turning_shape, head.meshes)))):
        puppet = Puppet(character)
        poses = pose_with(puppet, {"eyeYawLeft": 30, "eyeLookOutLeft": 1})
        np.testing.assert_allclose(turn_of(puppet, poses, "eyeLeft").as_rotvec(degrees=True), (0, 30, 0), atol=0.5)


def test_the_tongue_lifts_for_d_and_n(head_puppet, pose_with):
    forward = turn_of(head_puppet, pose_with(head_puppet, {"DD": 0.5, "nn": 0.5}), "tongue").apply((0, 0, 1))
    assert forward[1] > 0.3


def test_undriven_shapes_keep_the_files_own_weight(rerig, pose_with):
    rig = rerig({"jawOpen": {"jawOpen": 1}, "plump": {"cheekPuff": 1}})
    meshes = [replace(m, shapes={n: replace(s, default=0.7) for n, s in m.shapes.items()}) for m in rig.meshes]
    np.testing.assert_allclose(pose_with(Puppet(replace(rig, meshes=tuple(meshes))), {}).weights, [[0, 0.7]], atol=0.03)


def test_a_preview_shows_one_channel(head_puppet):
    weights = head_puppet.preview("mouthClose", 0.5).weights[0]
    assert dict(zip(head_puppet.character.shape_names, weights, strict=True)) == dict.fromkeys(SHAPES, 0) | {
        "mouthClose": 0.5
    }


def test_curves_are_arkits_whatever_the_rig(rerig, talking_take):
    vowels = Puppet(rerig({name: {"jawOpen": 0.3} for name in "AIUEO"}))
    np.testing.assert_array_equal(vowels.curves(talking_take, range(1), talking_take.rate), talking_take.values[:1])
    weak = Puppet(rerig({"jawOpen": {"jawOpen": 0.7}, "mouthClose": {"mouthClose": 0.7}}))
    curves, poses = weak.curves(talking_take, range(20), RATE), weak.pose(talking_take, range(20), RATE)
    np.testing.assert_allclose(curves[:, COLUMN["jawOpen"]], poses.weights[:, 0], atol=1e-6)


def test_an_empty_mapping_says_so(head):
    puppet = Puppet(head, Mapping())
    assert not puppet.speaks
    assert puppet.account()[0].startswith("Nothing opens the mouth")
    with pytest.raises(LipwrightError, match="No touching lips"):
        puppet.lip_gap(puppet.rest())


def test_the_account_names_what_is_unmapped(head, head_puppet):
    sentences = Puppet(head, head_puppet.mapping.with_shapes("cheekPuff", {}).with_joint("neck", None)).account()
    assert "Channels that move nothing: cheekPuff." in sentences
    assert "Shapes that nothing drives: cheekPuff." in sentences
    assert len(head_puppet.account()) == 2


def test_the_face_of_a_full_body_is_framed(head, head_puppet):
    body = head.meshes[0]
    body = replace(body, vertices=body.vertices * 4 - (0, 3.3, 0), joints=body.joints * 0, shapes={})
    np.testing.assert_allclose(Puppet(replace(head, meshes=(*head.meshes, body))).face_bounds, head_puppet.face_bounds)
    assert 0.2 < np.ptp(head_puppet.face_bounds[:, 1]) < 0.35
