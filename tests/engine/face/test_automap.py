import re
from dataclasses import replace

import numpy as np
import pytest

from lipwright.engine.face.automap import automatic_mapping
from lipwright.engine.face.channels import SHAPES, VISEMES
from lipwright.engine.face.character import Joint
from lipwright.engine.face.mapping import Mapping
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.face.shape_names import SHIPPED, match_shapes, shipped_shapes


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
        lambda name: f"Genesis8_1Female__facs_bs_{name[0].upper()}{name[1:]}_div2",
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


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("{}", "MBP FV - etc - - - L - AI E - O WQ"),
        ("{}", "B_M_P F_V TH T_L_D_N K_G_H_NG Ch_J S_Z - R Ah AE IH Oh W_OO"),
        ("V_{}", "Explosive Dental_Lip - - - Affricate - - - Open Wide Lip_Open Tight_O Tight"),
        ("head__eCTRLv{}", "M F TH T K SH S L ER AA EH IH OW UW"),
        ("{}", "B-M F-V - - - CH - - R AA EE IH OO UU"),
    ],
    ids=["Preston Blair", "Character Creator's direct set", "its paired set", "Daz", "OO beside UU"],
)
def test_other_sets_of_visemes(pattern, names):
    wanted = {v: pattern.format(name) for v, name in zip(VISEMES[1:], names.split(), strict=True) if name != "-"}
    assert match_shapes([list(wanted.values())]) == {viseme: {name: 1} for viseme, name in wanted.items()}


@pytest.mark.parametrize(
    "names",
    [
        [f"Mouth_Pucker_{lip}_{side}" for lip in ("Up", "Down") for side in "LR"],
        [f"CTRL_expressions_mouthLipsPurse{lip}{side}" for lip in "UD" for side in "LR"],
        [f"LipPucker{lip}{side}" for lip in ("Upper", "Lower") for side in ("Left", "Right")],
    ],
)
def test_the_quarters_of_a_shape_move_together_unless_there_is_a_whole(names):
    assert match_shapes([names]) == {"mouthPucker": dict.fromkeys(names, 1)}
    assert match_shapes([[*names, "Mouth_Pucker"]]) == {"mouthPucker": {"Mouth_Pucker": 1}}


def test_names_that_only_look_like_channels_are_left_alone():
    assert match_shapes([["Body_A", "Hair_O", "jaw", "mouth", "jawOpen_fix", "Eye_Smile", "Key 1"]]) == {}
    assert match_shapes([[*(f"Mouth_{letter}" for letter in "ABCDEFGHI"), "facs_cbs_EyeBlinkLeft"]]) == {}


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
    rig = rerig(
        {name: {name if name in SHAPES else "jawOpen": 1} for name in [*arkit, "viseme_aa", "viseme_O", "viseme_U"]}
    )
    assert automatic_mapping(rig).shapes.keys() == expected


@pytest.mark.parametrize("file", ["valid.json", "audio2face.json"])
def test_a_shipped_mapping_is_chosen_by_its_names(file):
    shipped = Mapping.load(SHIPPED / file)
    assert shipped_shapes(shipped.shape_names) == shipped.shapes
    assert shipped_shapes(f"face.{name}" for name in shipped.shape_names).keys() == shipped.shapes.keys()


def test_audio2faces_poses_are_mapped_as_shipped(rerig):
    shipped = Mapping.load(SHIPPED / "audio2face.json").shapes
    poses = {name: {channel: 1} for channel, gains in shipped.items() for name in gains if gains[name] > 0}
    poses["jawDropLipTowards"]["jawOpen"] = 1
    assert automatic_mapping(rerig(poses)).shapes == shipped


def test_metas_action_units():
    names = ["JawDrop", "LipsToward", "ChinRaiserB", "EyesClosedL", "EyesClosedR", "BROW_LOWERER_L", "BROW_LOWERER_R"]
    quarters = [f"{stem}{quarter}" for stem in ("LipFunneler", "LipSuck") for quarter in ("LB", "RB", "LT", "RT")]
    assert {channel: list(gains) for channel, gains in match_shapes([names + quarters]).items()} == {
        "jawOpen": ["JawDrop"],
        "mouthClose": ["LipsToward"],
        "mouthShrugLower": ["ChinRaiserB"],
        "eyeBlinkLeft": ["EyesClosedL"],
        "eyeBlinkRight": ["EyesClosedR"],
        "browDownLeft": ["BROW_LOWERER_L"],
        "browDownRight": ["BROW_LOWERER_R"],
        "mouthFunnel": quarters[:4],
        "mouthRollLower": quarters[4:6],
        "mouthRollUpper": quarters[6:],
    }


def renamed(character, names):
    return replace(character, joints=tuple(replace(j, name=names.get(j.name, j.name)) for j in character.joints))


@pytest.mark.parametrize(
    "names",
    [
        ("mixamorig:Neck", "mixamorig:Head", "mixamorig:LeftEye", "mixamorig:RightEye"),
        ("Bip01 Neck", "Bip01 Head", "Bip01 LEye", "Bip01 REye"),
        ("J_Bip_C_Neck", "J_Bip_C_Head", "J_Adj_L_FaceEye", "J_Adj_R_FaceEye"),
        ("neck_02_jnt", "head_jnt", "eyeball.L", "eyeball.R"),
        ("CC_Base_NeckTwist02", "CC_Base_Head", "CC_Base_L_Eye", "CC_Base_R_Eye"),
        ("neckUpper", "head", "lEye", "rEye"),
        ("首", "頭", "左目", "目.R"),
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


def test_hair_that_is_not_attached_to_the_head_bone_follows_it(head, head_puppet, pose_with):
    joints = (*head.joints, Joint("wig", None, np.eye(4)))
    meshes = [
        replace(m, joints=np.full_like(m.joints, len(head.joints))) if m.name == "hair" else m for m in head.meshes
    ]
    puppet, hair = Puppet(replace(head, meshes=tuple(meshes), joints=joints)), [m.name for m in meshes].index("hair")
    turned = {"headYaw": 25, "headPitch": -10}
    movement = head_puppet.head_movement(pose_with(head_puppet, turned), 0)
    expected = meshes[hair].vertices @ movement[:3, :3].T + movement[:3, 3]
    np.testing.assert_allclose(puppet.deform(pose_with(puppet, turned), 0)[hair], expected, atol=1e-5)


def test_a_loose_part_whose_node_also_holds_the_body_stays_still(head):
    joints = (*head.joints, Joint("prop", None, np.eye(4)))
    hair = next(m for m in head.meshes if m.name == "hair")
    hair = replace(hair, joints=np.full_like(hair.joints, len(head.joints)))
    body = replace(hair, name="body", vertices=hair.vertices - np.float32((0, 1, 0)))
    meshes = (*(m for m in head.meshes if m.name != "hair"), hair, body)
    assert not automatic_mapping(replace(head, meshes=meshes, joints=joints)).followers


def test_a_mesh_that_is_merely_called_tongue_is_not_swung_about_its_origin(head):
    joints = (*renamed(head, {"tongue": "old"}).joints, Joint("tongue", None, np.eye(4)))
    meshes = [
        replace(m, joints=np.full_like(m.joints, len(head.joints))) if m.name == "tongue" else m for m in head.meshes
    ]
    assert "tongue" not in automatic_mapping(replace(head, meshes=tuple(meshes), joints=joints)).joints


@pytest.mark.parametrize(("scale", "gain"), [(0.01, 1), (0.01, 0.6), (100, 0.6)])
def test_a_weak_jaw_is_made_up_for_at_any_size_and_a_small_face_is_not(rerig, resized, scale, gain):
    rig = resized(rerig({"jawOpen": {"jawOpen": gain}}), scale)
    assert automatic_mapping(rig).shapes["jawOpen"]["jawOpen"] == pytest.approx(1 / gain, rel=0.15)


def test_an_ending_that_an_exporter_gave_every_joint_is_ignored(head):
    joints = tuple(replace(joint, name=f"{joint.name}_Armature.001") for joint in head.joints)
    found = automatic_mapping(replace(head, joints=joints, mapping=None)).joints
    assert (found["neck"], found["eyeLeft"]) == ("neck_Armature.001", "eyeLeft_Armature.001")


def test_faceshifts_names():
    names = {"LipsFunnel": "mouthFunnel", "BrowsD_L": "browDownLeft", "LipsLowerClose": "mouthRollLower"}
    assert match_shapes([list(names)]) == {channel: {name: 1} for name, channel in names.items()}
