"""Autodesk's FBX SDK, three.js and three-vrm play an export as the viewport does."""

import copy
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lipwright.engine import Direction, ExportOptions, export, load_puppet
from lipwright.engine.characters import DEFAULT_HEAD
from lipwright.engine.characters.gltf.document import GltfDocument
from lipwright.engine.face.channels import SHAPES
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.formats.common.avatar import EMOTIONS, SKELETON, avatar_curves
from lipwright.engine.formats.common.keys import closures
from lipwright.engine.formats.glb.builder import Builder
from lipwright.engine.layers.idle import add_idle_motion
from lipwright.engine.layers.performance import Performance

CUBIC = ExportOptions(keys="cubic", animation_only=True)
STAND_INS = {
    "aa": "jawOpen", "ou": "mouthPucker", "blink": "eyeBlinkLeft", "happy": "cheekPuff", "angry": "mouthLeft",
}  # fmt: skip
"""The shape that each expression of the test's avatar is bound to."""


def degrees_between(first, second):
    return np.degrees((first * second.inv()).magnitude()).max()


def with_weights_named(path):
    """Copy the shapes' names from where the SDK's converter puts them to where three.js looks."""
    source = GltfDocument.open(path)
    for mesh in source.json["meshes"]:
        targets = mesh["primitives"][0].get("targets", [])
        mesh["extras"] = {"targetNames": [source.json["accessors"][each["POSITION"]]["name"] for each in targets]}
    Builder(source.json, bytearray(source.buffer(0))).save(path)
    return path


def test_the_sdk_finds_every_texture_and_it_and_three_js_match_the_viewport(
    head, talking_take, fbx_sdk, three, shown, gltf_errors, tmp_path
):
    sourceless = Puppet(replace(head.character, source=None))
    (fbx,), (glb,) = (export(talking_take, tmp_path / name, sourceless) for name in ("a.fbx", "a.glb"))
    (cubic_fbx,), (cubic_glb,) = (export(talking_take, tmp_path / name, head, CUBIC) for name in ("b.fbx", "b.glb"))
    (converted, log), (cubic_converted, _) = fbx_sdk(fbx), fbx_sdk(cubic_fbx)
    assert "could not find" not in log
    found = GltfDocument.open(converted)
    textured = [m for m in found.json["materials"] if "baseColorTexture" in m["pbrMetallicRoughness"]]
    assert len(textured) == len({mesh.material for mesh in head.character.meshes if mesh.material.texture}) > 0
    assert min(len(found.image(index)) for index in range(len(found.json["images"]))) > 1000
    assert gltf_errors(cubic_glb) == [[]]

    files = [fbx, glb, with_weights_named(converted), cubic_glb, with_weights_named(cubic_converted)]
    expected, shut = shown(head, talking_take), closures(head.lip_gap(head.pose(talking_take, range(60), 30)))[1::3]
    for path, played in zip(files, three(60, *((path, path.name[0]) for path in files)), strict=True):
        error = 0.02 * path.name.startswith("b")
        for name, weights in expected.weights.items():
            assert played.weights[name] == pytest.approx(weights, abs=error + 1e-4), (path.name, name)
        assert played.weights["jawOpen"][shut] == pytest.approx(expected.weights["jawOpen"][shut], abs=2e-4)
        for name, turns in expected.turns.items():
            # The errors of three axes and of up to three joints add up.
            assert degrees_between(played.turns[name], turns) < 0.01 + 100 * error, (path.name, name)


@pytest.mark.parametrize("rig", ["sloth", "unitychan"])
def test_the_sdk_and_three_js_play_an_outside_rig(rig, rigs, talking_take, fbx_sdk, three, shown, tmp_path):
    puppet = rigs(rig)
    (path,) = export(talking_take, tmp_path / "line.fbx", puppet, ExportOptions(animation_only=rig == "unitychan"))
    expected = shown(puppet, talking_take)
    for played in three(60, (path, "line"), (with_weights_named(fbx_sdk(path)[0]), "line")):
        weights = {name.rpartition(".")[2]: values for name, values in played.weights.items()}
        for name in puppet.mapping.shape_names:
            assert weights[name.rpartition(".")[2]] == pytest.approx(expected.weights[name], abs=1e-4)
        for name, turns in expected.turns.items():
            assert degrees_between(played.turns[name], turns) < 0.01


def avatar(path, preset, custom=()):
    """Make the default head a VRM 1.0, whose eyes turn by a ninth of the gaze, as most do."""
    source = GltfDocument.open(DEFAULT_HEAD)
    content = copy.deepcopy(source.json)
    nodes = {node["name"]: index for index, node in enumerate(content["nodes"])}
    bones = {"hips": "root", "neck": "neck", "head": "head", "leftEye": "eyeLeft", "rightEye": "eyeRight"}
    for bone in SKELETON.keys() - bones.keys():
        nodes[bone], bones[bone] = len(content["nodes"]), bone
        content["nodes"].append({"name": bone})
        content["nodes"][nodes["root"]]["children"].append(nodes[bone])
    targets = content["meshes"][content["nodes"][nodes["skin"]]["mesh"]]["extras"]["targetNames"]

    def bound(shapes):
        binds = {name: {"node": nodes["skin"], "index": targets.index(shapes[name]), "weight": 1} for name in shapes}
        return {name: {"morphTargetBinds": [bind]} for name, bind in binds.items()}

    content["extensionsUsed"] = [*content.get("extensionsUsed", []), "VRMC_vrm"]
    content["extensions"] = {
        "VRMC_vrm": {
            "specVersion": "1.0",
            "meta": {"name": "head", "authors": ["Lipwright"], "licenseUrl": "https://vrm.dev/licenses/1.0/"},
            "humanoid": {"humanBones": {bone: {"node": nodes[name]} for bone, name in bones.items()}},
            "lookAt": {"type": "bone"},
            "expressions": {"preset": bound(preset), "custom": bound(custom)},
        }
    }
    for node in content["nodes"]:
        node["name"] += "_mesh" * ("mesh" in node and node["name"] != "skin")
    content["scenes"][0]["nodes"].sort(key=lambda index: index == nodes["skin"])  # The last mesh's weights are read.
    Builder(content, bytearray(source.buffer(0))).save(path)
    return path


def test_three_vrm_plays_mouth_emotions_gaze_and_head(talking_take, three, shown, gltf_errors, tmp_path):
    vowels = avatar(tmp_path / "vowels.vrm", STAND_INS)
    arkit = avatar(tmp_path / "arkit.vrm", {}, {name[0].upper() + name[1:]: name for name in SHAPES})
    smile = np.clip(talking_take.times - 1, 0, 1)
    take = talking_take.with_curves({"mouthSmile": smile, "cheekSquint": smile})
    puppet = load_puppet(arkit)
    general = export(take, tmp_path / "general.vrma")[0]
    _, own = export(take, tmp_path / "own.glb", puppet)
    assert gltf_errors(general, own) == [[], []]
    by_vowels, by_arkit = three(60, (general, vowels), (own, arkit))

    aa, ou, blink, happy, angry = (by_vowels.weights[shape] for shape in STAND_INS.values())
    assert aa[[0, 30]].min() > 0.7 > 0.1 > ou[[0, 30]].max() and ou[15] > 0.3 > aa[15]
    assert (aa + ou)[[7, 8]].min() < 0.01 and blink[39] > 0.99 and not blink[:30].any()
    assert not happy[:30].any() and happy[-1] == pytest.approx(0.96, abs=0.01) and not angry.any()

    expected = shown(puppet, take)
    for name in ("jawOpen", "mouthPucker", "mouthSmileLeft", "browInnerUp"):
        assert by_arkit.weights[name] == pytest.approx(expected.weights[name], abs=1e-4)
    assert degrees_between(by_vowels.turns["head"], expected.turns["head"]) < 0.01
    assert degrees_between(expected.turns["eyeLeft"], expected.turns["head"]) > 1
    for name in ("neck", "head", "eyeLeft", "eyeRight"):
        assert degrees_between(by_arkit.turns[name], expected.turns[name]) < 0.02, name


def test_cubic_keys_do_not_reach_the_file_beside_a_glb(talking_take, three, tmp_path):
    puppet = load_puppet(vrm := avatar(tmp_path / "vowels.vrm", STAND_INS))
    _, beside = export(talking_take, tmp_path / "line.glb", puppet, ExportOptions(keys="cubic"))
    played, expected = three(60, (beside, vrm), (export(talking_take, tmp_path / "own.vrma", puppet)[0], vrm))
    assert played.weights["jawOpen"] == pytest.approx(expected.weights["jawOpen"], abs=0.02)


@pytest.mark.parametrize("keyed", [0, 1])
def test_an_expression_may_be_keyed_in_only_part_of_a_long_take(keyed, talking_take, three, monkeypatch, tmp_path):
    def custom_curves(self, times):  # As in a scene, which gives only the curves of the lines near these times.
        return {("rig", "mouthRight"): np.full(len(times), 0.5)} if int(times[0]) == keyed else {}

    puppet = load_puppet(vrm := avatar(tmp_path / "wink.vrm", STAND_INS, {"Smirk": "mouthRight"}))
    monkeypatch.setattr("lipwright.engine.formats.common.clip.BATCH", 30)
    monkeypatch.setattr(type(talking_take), "custom_curves", custom_curves)
    (played,) = three(60, (export(talking_take, tmp_path / "line.vrma", puppet)[0], vrm))
    assert played.weights["mouthRight"] == pytest.approx(0.5 * (np.arange(60) // 30 == keyed), abs=1e-4)


def test_three_vrm_plays_the_file_beside_an_older_avatars_glb(rigs, talking_take, three, shown, tmp_path):
    puppet = rigs("loops")
    glb, beside = export(talking_take, tmp_path / "line.glb", puppet)
    assert export(talking_take, glb, puppet) == [glb, beside]
    (played,), expected = three(60, (beside, glb)), shown(puppet, talking_take)
    (aa,) = puppet.character.declared.shapes["aa"]
    assert np.corrcoef(played.weights[str(puppet.character.shape_names.index(aa))], expected.weights[aa])[0, 1] > 0.9
    name, half_turn = puppet.mapping.joints["head"], Rotation.from_euler("y", np.pi)  # It faces -z.
    assert degrees_between(half_turn * played.turns[name.replace(":", "")] * half_turn, expected.turns[name]) < 0.01


@pytest.mark.parametrize(
    ("emotion", "expression"),
    [(None, None), ("joy", "happy"), ("anger", "angry"), ("sadness", "sad"), ("amazement", "surprised")],
)
def test_an_emotion_shows_as_its_own_expression_only(emotion, expression, head, talking_take):
    take = Performance(add_idle_motion(talking_take), Direction().with_emotions({emotion: 1} if emotion else {}))
    curves = avatar_curves(head, take, range(60), Fraction(30), ("upper",)).expressions
    for name in EMOTIONS:
        assert curves[name].mean() > 0.6 if name == expression else curves[name].mean() < 0.1, name
