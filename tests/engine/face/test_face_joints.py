"""Faces made of bones."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from lipwright.engine.characters import load_character
from lipwright.engine.characters.assembly import strongest_four
from lipwright.engine.face.character import Joint
from lipwright.engine.face.deformer import deformer_of
from lipwright.engine.face.mapping import Mapping, Transform
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.formats import ExportOptions, export
from lipwright.engine.formats.glb import write_character

FRAME = 7


@pytest.fixture(scope="module")
def boned(head):
    """Replace the default head's shapes with joints, none of which is a child of the jaw."""
    deformer, parent = deformer_of(head), head.joint_names.index("head")
    names = np.repeat([mesh.name for mesh in head.meshes], np.diff(deformer.starts))
    skin, teeth = names == "skin", np.isin(names, ("teeth", "tongue"))

    def share(*shapes):
        travel = np.linalg.norm(deformer.blend(dict.fromkeys(shapes, 1)), axis=0)
        return (1.3 * travel / travel[skin].max()).clip(0, 1)

    lower = share("mouthRollLower") * skin
    weights = {
        "lowerLip": lower,
        "upperLip": share("mouthRollUpper") * skin,
        "cornerL": share("mouthDimpleLeft") * skin,
        "cornerR": share("mouthDimpleRight") * skin,
        "lidL": share("eyeBlinkLeft"),
        "lidR": share("eyeBlinkRight"),
        "brow": share("browInnerUp") * skin,
        "lowerTeeth": teeth * (share("jawOpen") > 0.2),
        "jaw": share("jawOpen") * skin * (1 - lower),
    }

    def make(rest=None, rename=str, **factors):
        """`factors` scale some joints' skin weights."""
        own = np.array([weight * factors.get(name, 1) for name, weight in weights.items()]).T
        own /= np.maximum(own.sum(axis=1, keepdims=True), 1)
        every = np.hstack([deformer.skin.toarray() * (1 - own.sum(axis=1, keepdims=True)), own])
        joints, influences = strongest_four(np.tile(np.arange(every.shape[1]), (len(every), 1)), every)
        points = (deformer.rest + deformer.blend(rest or {})).T
        parts = zip(
            head.meshes, *(np.split(a, deformer.starts[1:-1]) for a in (points, joints, influences)), strict=True
        )
        meshes = tuple(replace(m, vertices=v, joints=j, skin=w.astype(np.float32), shapes={}) for m, v, j, w in parts)
        added = []
        for name, weight in weights.items():
            local = np.eye(4)
            if name != "jaw":
                local[:3, 3] = np.average(points, axis=0, weights=weight) - head.world_rest[parent, :3, 3]
            added.append(Joint(name, parent, local))
        renamed = tuple(replace(joint, name=rename(joint.name)) for joint in (*head.joints, *added))
        return replace(head, meshes=meshes, joints=renamed, source=None)

    return make


@pytest.fixture(scope="module")
def puppet(boned):
    return Puppet(boned())


def test_bones_open_close_round_and_blink(puppet):
    assert [finding.result for finding in puppet.findings] == ["works"] * 4
    assert puppet.mapping.transforms["browInnerUp"]["brow"].shift[1] > 0.002


def test_teeth_that_are_not_children_of_the_jaw_follow_it(puppet):
    teeth = puppet.character.meshes[2].vertices - puppet.deform(puppet.preview("jawOpen", 0.3), 0)[2]
    assert 1000 * teeth[:, 1].max() == pytest.approx(10, abs=3)
    assert teeth[:, 1].min() == pytest.approx(0, abs=1e-5)


def test_joints_with_meaningless_names_are_found_by_their_skin(boned):
    puppet = Puppet(boned(rename=lambda name: f"bone{int.from_bytes(name.encode())}"))
    names = dict(zip(puppet.character.joint_names, boned().joint_names, strict=True))
    assert {role: names[puppet.mapping.joints[role]] for role in ("head", "jaw", "eyeLeft")} == {
        role: role for role in ("head", "jaw", "eyeLeft")
    }
    assert [finding.result for finding in puppet.findings] == ["works"] * 4


def test_a_mouth_that_was_modelled_open_shuts_by_its_jaw(boned, pose_with):
    puppet = Puppet(boned({"jawOpen": 0.3}))
    assert puppet.lip_gap(puppet.rest())[0] > 8
    poses = pose_with(puppet, {}, {"jawOpen": 0.3})
    assert puppet.lip_gap(poses) == pytest.approx([0.7, 11], abs=2)
    chin = (puppet.deform(poses, 0)[2] - puppet.character.meshes[2].vertices)[:, 1]
    assert chin.max() > 0.006


def test_lids_with_weak_skin_weights_still_shut(boned):
    assert Puppet(boned(lidL=0.3, lidR=0.3)).findings[-1].sentence == "The lids shut."


def test_a_misspelt_eye_is_found_by_its_twin_and_not_taken_for_its_lid(boned):
    names = {"eyeRight": "RUGHT EYE", "lidR": "RIGHT UPPER EYE"}
    puppet = Puppet(boned(rename=lambda name: names.get(name, name)))
    assert puppet.mapping.joints["eyeRight"] == "RUGHT EYE"
    assert puppet.findings[-1].sentence == "The lids shut."


def test_a_joint_named_jaw_that_is_not_one_is_passed_over(boned):
    names = {"brow": "DEF-jaw", "jaw": "hinge"}
    puppet = Puppet(boned(rename=lambda name: names.get(name, name)))
    assert puppet.mapping.joints["jaw"] == "hinge"


def test_any_channel_can_turn_and_shift_a_joint(head):
    transform = Transform(turn=(0, 90, 0), shift=(0, 0.1, 0))
    puppet = Puppet(head, Mapping(transforms={"anger": {"eyeLeft": transform}}))
    eye = head.joint_names.index("eyeLeft")
    ball, pivot = head.carried_by(eye) == 1, head.world_rest[eye, :3, 3]
    x, y, z = (np.vstack(puppet.deform(puppet.rest(), 0))[ball] - pivot).T
    moved = np.vstack(puppet.deform(puppet.preview("anger"), 0))[ball] - pivot
    np.testing.assert_allclose(moved, np.c_[z, y + 0.1, -x], atol=1e-6)


def glb_translation(path, name):
    from lipwright.engine.characters.gltf import arrays
    from lipwright.engine.characters.gltf.document import GltfDocument

    document = GltfDocument.open(path)
    animation, nodes = document.json["animations"][-1], document.json["nodes"]
    (channel,) = (
        channel
        for channel in animation["channels"]
        if channel["target"]["path"] == "translation" and nodes[channel["target"]["node"]]["name"] == name
    )
    return arrays.read(document, animation["samplers"][channel["sampler"]]["output"], 3, np.array([FRAME]))[0]


def fbx_translation(path, name):
    from lipwright.engine.characters.fbx import graph

    (model,) = (item for item in graph.read(path)[1] if item.record.name == "Model" and item.name == name)
    (node,) = (node for node, fed in model.sources if fed == "Lcl Translation")
    return np.array([graph.array(c.record, "KeyValueFloat")[FRAME] for c, _ in node.sources]) / 100


def usd_translation(path, name):
    from pxr import Usd, UsdGeom, UsdSkel

    stage = Usd.Stage.Open(str(path))
    (animation,) = (UsdSkel.Animation(prim) for prim in stage.Traverse() if prim.IsA(UsdSkel.Animation))
    place = [joint.rpartition("/")[2] for joint in animation.GetJointsAttr().Get()].index(name)
    translation = animation.GetTranslationsAttr().Get(stage.GetStartTimeCode() + FRAME)[place]
    return np.array(translation) * UsdGeom.GetStageMetersPerUnit(stage)


@pytest.mark.parametrize(
    ("extension", "read"), [("glb", glb_translation), ("fbx", fbx_translation), ("usdc", usd_translation)]
)
def test_shifts_reach_the_exports(puppet, talking_take, tmp_path, extension, read):
    if extension == "glb":  # The source file is then copied, and not rebuilt.
        write_character(puppet.character, tmp_path / "rig.glb")
        puppet = Puppet(load_character(tmp_path / "rig.glb"), puppet.mapping)
    take = talking_take.with_curves({"mouthPucker": 1})
    path, *_ = export(take, tmp_path / f"line.{extension}", puppet, ExportOptions(fps=24, end=Fraction(1, 2)))
    poses, joint = (
        puppet.pose(take, range(FRAME, FRAME + 1), Fraction(24)),
        puppet.character.joint_names.index("cornerL"),
    )
    shift = poses.shifts[0, poses.joints.index(joint)]
    assert np.linalg.norm(shift) > 0.003
    np.testing.assert_allclose(read(path, "cornerL"), puppet.character.joints[joint].rest[:3, 3] + shift, atol=1e-5)
