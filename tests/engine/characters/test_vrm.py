"""What a VRM declares, on small avatars made from the default head."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from lipwright.engine.characters import DEFAULT_HEAD, load_character, load_puppet
from lipwright.engine.characters.assembly import sparse_shape
from lipwright.engine.face.character import Material
from lipwright.engine.face.mapping import Mapping
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.face.take import Take
from lipwright.engine.formats import export
from lipwright.engine.formats.glb import scene
from lipwright.engine.jobs.rig import load_mesh

TARGETS = {"0": "jawOpen", "1": "mouthPucker", "2": "eyeBlinkLeft", "3": "mouthSmileLeft", "4": "browInnerUp"}
JOY = {"mouthSmile": 1, "cheekSquint": 0.85}


@pytest.fixture(scope="module")
def plain():
    """Keep the default head's skin, eyes and teeth, with a few numbered shapes on the skin and no textures."""
    head = load_character(DEFAULT_HEAD)
    skin, eyes, teeth = (replace(m, material=Material(m.name), shapes={}) for m in head.meshes[:3])
    shapes = {number: head.meshes[0].shapes[name] for number, name in TARGETS.items()}
    shapes["5"] = sparse_shape(0 * skin.vertices)
    return replace(head, meshes=(replace(skin, shapes=shapes), eyes, teeth), source=None)


@pytest.fixture
def avatar(plain, tmp_path):
    def make(presets, **others):
        gltf, nodes = scene.build(plain)
        for preset in presets.values():
            binds = preset.pop("binds", {}).items()
            preset["morphTargetBinds"] = [{"node": next(iter(nodes.shapes)), "index": i, "weight": w} for i, w in binds]
        gltf.document["extensions"] = {"VRMC_vrm": {"expressions": {"preset": presets}, **others}}
        gltf.save(tmp_path / "avatar.vrm")
        return load_puppet(tmp_path / "avatar.vrm")

    return make


def vowels(**flags):
    return {"aa": {"binds": {0: 0.5}, **flags}, "ou": {"binds": {1: 1}, **flags}}


def posed(puppet, **curves):
    take = Take.resting(Fraction(1), Fraction(1)).with_curves(curves)
    return puppet.pose(take, range(1), take.rate)


def test_binds_that_move_nothing_are_not_mapped(avatar):
    shapes = avatar(vowels() | {"ih": {"binds": {0: 0}}, "ee": {"binds": {5: 1}}}).mapping.shapes
    assert shapes.keys() == {"aa", "ou"}


@pytest.mark.parametrize(("override", "blink"), [("none", 1), ("blend", 0.41), ("block", 0)])
def test_an_emotion_drives_its_preset_and_overrides_the_blink(avatar, override, blink):
    puppet = avatar(vowels() | {"happy": {"binds": {3: 1}, "overrideBlink": override}, "blink": {"binds": {2: 1}}})
    weights = posed(puppet, eyeBlink=1, jawOpen=0.3, **{name: 0.65 * level for name, level in JOY.items()}).weights[0]
    assert weights[[2, 3]] == pytest.approx([blink, 0.59], abs=0.01)
    assert posed(puppet, mouthSmile=0.4, jawOpen=0.3).weights[0, 3] == 0


def test_a_preset_that_would_block_speech_is_left_out(avatar):
    assert "joy" not in avatar(vowels() | {"happy": {"binds": {3: 1}, "overrideMouth": "block"}}).mapping.shapes


def test_binary_expressions_are_on_or_off(avatar):
    puppet = avatar(vowels(isBinary=True) | {"blink": {"binds": {2: 1}, "isBinary": True}})
    assert posed(puppet, aa=1, jawOpen=0.2, eyeBlink=0.4).weights[0, :3].tolist() == [0.5, 0, 0]
    assert posed(puppet, ou=1, mouthPucker=1, jawOpen=0.1, eyeBlink=0.6).weights[0, :3].tolist() == [0, 1, 1]


def test_the_eyes_keep_to_the_look_at_ranges(avatar):
    ranges = {
        f"rangeMapHorizontal{way}": {"inputMaxValue": 20, "outputScale": s} for way, s in (("Inner", 4), ("Outer", 12))
    }
    puppet = avatar(vowels(), lookAt={"type": "bone", **ranges})
    for yaw, expected in ((10, [6, 2]), (30, [12, 4])):
        poses = posed(puppet, eyeYaw=yaw)
        eyes = [poses.joints.index(puppet.character.joint_names.index(name)) for name in ("eyeLeft", "eyeRight")]
        assert np.degrees(2 * np.arcsin(poses.rotations[0, eyes, 1])) == pytest.approx(expected, abs=0.01)


def test_a_mouth_drawn_by_texture_or_colour_speaks_in_exports_too(avatar, talking_take, tmp_path):
    moved = {"textureTransformBinds": [{"material": 2, "offset": [0.5, 0]}]}
    tinted = {"materialColorBinds": [{"material": 2, "type": "color", "targetValue": [1, 0, 0, 1]}]}
    puppet = avatar({"aa": moved, "ou": tinted})
    own, aa, ou = puppet.character.meshes[2:]
    np.testing.assert_allclose(aa.uvs - own.uvs, np.tile([0.5, 0], (len(own.uvs), 1)), atol=1e-6)
    assert ou.material.color == (1, 0, 0, 1)
    for curves, shown in (({}, 0), ({"aa": 1, "jawOpen": 0.3}, 1), ({"ou": 1, "mouthPucker": 1, "jawOpen": 0.1}, 2)):
        sizes = [
            np.ptp(mesh[:, 0]) / np.ptp(own.vertices[:, 0]) for mesh in puppet.deform(posed(puppet, **curves), 0)[2:]
        ]
        assert sizes == pytest.approx(np.eye(3)[shown], abs=0.01)
    (path,) = export(talking_take, tmp_path / "line.glb", puppet)
    assert {"drawn_aa", "drawn_ou"} <= set(load_character(path).shape_names)
    assert len(Puppet(puppet.source_character, Mapping({"aa": {"0": 1}})).character.meshes) == 3
    assert len(load_mesh(puppet.character.source).meshes) == 3


def test_teeth_that_follow_the_jaw_do_so_in_a_copy_of_the_source(avatar, talking_take, tmp_path):
    puppet = avatar(vowels())
    export(talking_take, path := tmp_path / "line.glb", puppet)
    shown, written = (rig.meshes[2].shapes["0"] for rig in (puppet.character, load_character(path)))
    np.testing.assert_allclose(written.offsets, shown.offsets, atol=1e-6)
    assert shown.offsets[:, 1].min() < -0.02
