from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from lipwright.engine.characters import limits, load_character, load_puppet
from lipwright.engine.errors import LipwrightError
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.face.take import Take
from lipwright.engine.renderer.offscreen import Offscreen

FACES = {
    "cool_banana.vrm": ("aa", "blendShape1.vrc_v_aa", "mixamorig:Head"),
    "cool_loops.vrm": ("aa", "blendShape1.vrc_v_aa", "mixamorig:Head"),
    "spooky_scary.vrm": ("aa", "blendShape2.A", "Neck"),
    "made_ict_arkit_sparse.glb": ("eyeBlinkLeft", "eyeBlinkLeft", "head"),
    "made_ict_LR_draco.glb": ("eyeBlinkLeft", "eyeBlink_L", "head"),
    "made_valid_ktx2.glb": ("aa", "h_teeth.t_AE_AA_h", "Head"),
    "valid_Black_F_1_Casual.glb": ("aa", "h_expressions.AE_AA_h", "Head"),
    "rocketbox_Male_Adult_03_facial.fbx": ("jawOpen", "blendShape1.AK_25_JawOpen", "Bip01 Head"),
}


@pytest.mark.parametrize("name", FACES)
def test_other_peoples_faces_are_mapped_and_visibly_speak(shared, name):
    channel, shape, head = FACES[name]
    puppet = load_puppet(shared / "characters" / name)
    assert shape in puppet.mapping.shapes[channel]
    assert puppet.mapping.joints["head"] == head
    take = Take.resting(Fraction(2), Fraction(1)).with_curves({"jawOpen": np.array([0, 0.35])})
    poses = puppet.pose(take, range(2), take.rate)
    with Offscreen(puppet, 160, 160) as screen:
        closed, opened = (screen.render(poses, index).astype(int) for index in range(2))
    assert (np.abs(closed - opened).max(axis=2) > 30).sum() > 30


@pytest.mark.parametrize(
    ("name", "shapes"),
    [
        ("khronos/AnimatedMorphCube.glb", 2),
        ("khronos/SimpleMorph.gltf", 2),
        ("khronos/MorphStressTest.glb", 8),
        ("ufbx/maya_blend_inbetween_7500_binary.fbx", 3),
        ("ufbx/maya_blend_shape_cube_7700_ascii.fbx", 2),
    ],
)
def test_shapes_with_no_mouth_open_but_cannot_speak(shared, name, shapes):
    assert len(load_character(shared / "characters" / name).shape_names) == shapes
    with pytest.raises(LipwrightError, match=r"No mouth was found .* its shapes \(.+\)"):
        load_puppet(shared / "characters" / name)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("rig.glb", None, "does not exist"),
        ("rig.glb", b"", "is empty"),
        ("rig.blend", b"BLENDER", "is not a character"),
        ("rig.glb", b"<html>Not found</html>", "is not glTF"),
        ("rig.fbx", b"<html>Not found</html>", "is not FBX"),
        ("rig.fbx", b"version https://git-lfs", "Git LFS pointer"),
        ("rig.gltf", b"[" * 5000, "damaged"),
        ("rig.gltf", b" " * 10_001, "more than 10,000 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_character_gets_one_sentence(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(limits, "FILE", limits.Limit(10_000, "bytes"))
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(LipwrightError, match=message):
        load_character(tmp_path / name)


ALL = "open close round blink"
WILD = {
    "th_vroid.glb": (ALL, "Head"),
    "sloth_head_blendshapes5.fbx": (ALL, "Sloth_Head2"),
    "unitychan.fbx": (ALL, "Character1_Head"),
    "Male_jaddu.glb": (ALL, "Head_M"),
    "luke/luke.gltf": (ALL, "char:def_c_neckB"),
    "facecap.glb": (ALL, "grp_transform"),
    "godot_duck.glb": ("open close blink", "Head"),
    "WomanFullBust.fbx": ("open close round", "Head_Silent"),
    "rpm_visemes.glb": ("open close round", "Head"),
    "rpm_default.glb": ("open close", "Head"),
}


@pytest.mark.parametrize("name", WILD)
def test_rigs_as_people_have_them_do_all_that_they_can(shared, name):
    puppet, (actions, head) = load_puppet(shared / "characters" / "wild" / name), WILD[name]
    assert [f[:2] for f in puppet.findings if f.result != "missing"] == [
        (action, "works") for action in actions.split()
    ]
    assert puppet.mapping.joints.get("head") == head


def test_a_solid_mouth_is_found_by_its_motion_whatever_its_name(shared):
    banana = load_character(shared / "characters" / "cool_banana.vrm")
    vowel, blink = "blendShape1.vrc_v_aa", "blendShape1.vrc_blink"
    for name, own, speaks in (("Talk", vowel, True), ("Wobble", vowel, True), ("Wobble", blink, False)):
        meshes = tuple(replace(mesh, shapes={name: mesh.shapes[own]}) for mesh in banana.meshes)
        assert Puppet(replace(banana, meshes=meshes)).speaks == speaks


def test_a_face_of_bones_opens_evenly(shared):
    moved = load_puppet(shared / "characters" / "wild" / "Male_jaddu.glb").mapping.transforms["jawOpen"]
    left, right = (moved[f"lowerLipJoint5_{side}"].shift[1] for side in "LR")
    assert left == pytest.approx(right, rel=0.15) and left < 0
