import re
from dataclasses import replace

import numpy as np
import pytest

from lipwright.engine.face.automap import SHIPPED, automatic_mapping, match_shapes
from lipwright.engine.face.channels import SHAPES, VISEMES
from lipwright.engine.face.character import Joint
from lipwright.engine.face.mapping import Mapping


def snake(name):
    return re.sub("([A-Z])", r"_\1", name).lower()


@pytest.mark.parametrize(
    "spell",
    [
        str,
        str.lower,
        snake,
        lambda name: snake(name).upper(),
        lambda name: name[0].upper() + name[1:],
        lambda name: name.replace("Left", "_L").replace("Right", "_R"),
        lambda name: name.replace("Left", ".l").replace("Right", ".r"),
        lambda name: re.sub("(.*)(L|R)(eft|ight)", r"\2_\1", name),
        lambda name: f"rig:blendShape1.{name}",
        lambda name: f"A{SHAPES.index(name):02}_{snake(name).title()}",
        lambda name: f"{name}_mesh.001",
    ],
)
def test_spellings_of_arkit(spell):
    assert match_shapes([[spell(name) for name in SHAPES]]) == {name: {spell(name): 1} for name in SHAPES}


@pytest.mark.parametrize("pattern", ["{}", "viseme_{}", "vrc.v_{}", "blendShape7.vrc_v_{}", "AA_VI_03_{}"])
@pytest.mark.parametrize("case", [str, str.lower])
def test_spellings_of_oculus(pattern, case):
    names = {viseme: pattern.format(case(viseme)) for viseme in VISEMES}
    assert match_shapes([list(names.values())]) == {viseme: {names[viseme]: 1} for viseme in VISEMES[1:]}


@pytest.mark.parametrize(
    "names", ["AIUEO", "あいうえお", [f"Fcl_MTH_{v}" for v in "AIUEO"], [f"mouth{v}" for v in "AIUEO"]]
)
def test_spellings_of_five_vowels(names):
    assert match_shapes([list(names)]) == {v: {n: 1} for v, n in zip(("aa", "ih", "ou", "E", "oh"), names, strict=True)}


def test_names_that_only_look_like_channels_are_left_alone():
    assert match_shapes([["Body_A", "Hair_O", "jaw", "mouth", "jawOpen_fix", "Eye_Smile", "Key 1"]]) == {}


def test_whole_shapes_and_halves():
    assert match_shapes([["Blink", "cheekPuff_L", "cheekPuff_R", "mouthSmile", "mouthSmile_L", "mouthSmile_R"]]) == {
        "eyeBlinkLeft": {"Blink": 0.5},
        "eyeBlinkRight": {"Blink": 0.5},
        "cheekPuff": {"cheekPuff_L": 1, "cheekPuff_R": 1},
        "mouthSmileLeft": {"mouthSmile_L": 1},
        "mouthSmileRight": {"mouthSmile_R": 1},
    }


def test_each_mesh_gives_one_shape_from_its_fullest_set():
    face = ["SR_Jaw_Open", "AK_JawOpen", "AK_MouthClose", "mouthOpen"]
    assert match_shapes([face, ["teeth.jawOpen"]])["jawOpen"] == {"AK_JawOpen": 1, "teeth.jawOpen": 1}


@pytest.mark.parametrize(
    ("arkit", "expected"),
    [(["jawOpen", "mouthPucker"], {"jawOpen", "mouthPucker"}), (["mouthOpen"], {"aa", "oh", "ou"})],
)
def test_a_rig_with_two_mouths_uses_the_better_one(rerig, arkit, expected):
    rig = rerig({name: {"jawOpen": 1} for name in [*arkit, "viseme_aa", "viseme_O", "viseme_U"]})
    assert automatic_mapping(rig).shapes.keys() == expected


def test_a_shipped_mapping_is_chosen_by_its_names(rerig):
    shipped = Mapping.load(SHIPPED / "valid.json")
    assert automatic_mapping(rerig({name: {} for name in shipped.shape_names})).shapes == shipped.shapes


def renamed(character, names):
    return replace(character, joints=tuple(replace(j, name=names.get(j.name, j.name)) for j in character.joints))


@pytest.mark.parametrize(
    "names",
    [
        ("mixamorig:Neck", "mixamorig:Head", "mixamorig:LeftEye", "mixamorig:RightEye"),
        ("Bip01 Neck", "Bip01 Head", "Bip01 LEye", "Bip01 REye"),
        ("J_Bip_C_Neck", "J_Bip_C_Head", "J_Adj_L_FaceEye", "J_Adj_R_FaceEye"),
        ("neck_02_jnt", "head_jnt", "eyeball.L", "eyeball.R"),
    ],
)
def test_spellings_of_joints(head, names):
    roles = dict(zip(("neck", "head", "eyeLeft", "eyeRight"), names, strict=True))
    assert automatic_mapping(renamed(head, roles | {"tongue": "Tongue01"})).joints == roles


def test_a_head_with_no_telling_name_is_found_by_its_skin(head):
    assert automatic_mapping(renamed(head, {"head": "DEF-spine.006"})).joints["head"] == "DEF-spine.006"


def test_a_neck_that_carries_the_arms_is_not_turned(head):
    arms = [Joint(f"arm{index}", head.joint_names.index("neck"), np.eye(4)) for index in range(6)]
    assert "neck" not in automatic_mapping(replace(head, joints=(*head.joints, *arms))).joints


@pytest.mark.parametrize(("height", "expected"), [(0, {"head": "group"}), (-5, {})])
def test_with_no_skeleton_the_teeth_turn_with_the_head_or_nothing_does(head, height, expected):
    group = head.world_rest[head.joint_names.index("head")].copy()
    group[1, 3] += height
    joints = Joint("group", None, group), Joint("head", 0, np.eye(4)), Joint("the rest", 0, np.eye(4))
    meshes = [replace(m, joints=np.full_like(m.joints, 1 + bool(index))) for index, m in enumerate(head.meshes)]
    assert automatic_mapping(replace(head, meshes=tuple(meshes), joints=joints)).joints == expected
