"""Rigs whose names mislead, made from the default head."""

from dataclasses import replace

import numpy as np
import pytest

from lipwright.engine.characters.assembly import sparse_shape
from lipwright.engine.face.automap import automatic_mapping
from lipwright.engine.face.channels import SHAPES, sides
from lipwright.engine.face.character import Shape
from lipwright.engine.face.mapping import Mapping
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.rigging.template import offsets_of

VOWELS = {"A": {"jawOpen": 0.45}, "U": {"jawOpen": 0.15, "mouthPucker": 1}, "O": {"jawOpen": 0.3, "mouthFunnel": 0.4}}
JAW = {"jawOpen": {"jawOpen": 1}, "mouthPucker": {"mouthPucker": 1}}
BLINK = dict.fromkeys(sides("eyeBlink"), 1)
SMILE = dict.fromkeys(sides("mouthSmile"), 1)


def results(puppet):
    return {finding.action: finding.result for finding in puppet.findings}


def test_an_empty_placeholder_does_not_beat_visemes_that_work(rerig):
    assert automatic_mapping(rerig(VOWELS | {"jawOpen": {}, "mouthPucker": {}})).shapes.keys() == {"aa", "oh", "ou"}


def test_a_mouth_close_that_lowers_the_jaw_is_not_used(rerig, pose_with):
    puppet = Puppet(rerig(JAW | {"mouthClose": {"jawOpen": 1, "mouthClose": 0.95}}))
    assert "mouthClose" not in puppet.mapping.shapes
    assert pose_with(puppet, {"jawOpen": 0.3, "mouthClose": 0.3}).weights.max() < 0.05


def test_contact_does_not_saturate_a_weak_shape_except_in_an_earlier_mapping(rerig, pose_with):
    rig = rerig({"jawOpen": {"jawOpen": 1}, "chin": {"mouthShrugLower": 0.3}}, rest={"jawOpen": 0.1})
    shapes = {"jawOpen": {"jawOpen": 1}, "mouthShrugLower": {"chin": 1}}
    earlier, now = (pose_with(Puppet(rig, Mapping(shapes, version=version)), {}).weights[0, 1] for version in (1, 2))
    assert earlier == 1 and now < 0.25


def test_a_brow_named_smile_is_passed_over_and_a_closed_smile_preferred(rerig):
    smiles = {"BLW_SMILE": {"browInnerUp": 1}, "MTH_SMILE1": SMILE | {"jawOpen": 0.3}, "MTH_SMILE2": SMILE}
    assert automatic_mapping(rerig(VOWELS | smiles)).shapes["mouthSmileLeft"] == {"MTH_SMILE2": 0.5}


def test_an_open_mouthed_smile_yields_to_a_closure(rerig, pose_with):
    puppet = Puppet(rerig(VOWELS | {"smile": SMILE | {"jawOpen": 0.3}}))
    poses = pose_with(puppet, {"mouthSmile": 1, "PP": 1}, {"mouthSmile": 1, "jawOpen": 0.3})
    assert puppet.lip_gap(poses)[0] < 1.5
    assert poses.weights[1, -1] == 1


def test_shapes_named_for_the_viewers_sides_are_swapped(rerig):
    shapes = automatic_mapping(rerig(JAW | {"blink_L": {"eyeBlinkRight": 1}, "blink_R": {"eyeBlinkLeft": 1}})).shapes
    assert shapes["eyeBlinkLeft"] == {"blink_R": 1}


def test_a_blink_and_a_pucker_with_unknown_names_are_found(rerig):
    others = {"Key 1": {"browDownLeft": 1, "browDownRight": 1}, "Key 2": BLINK, "Key 3": {"mouthPucker": 1}}
    shapes = automatic_mapping(rerig({"jawOpen": {"jawOpen": 1}} | others)).shapes
    assert (shapes["eyeBlinkRight"], shapes["mouthPucker"]) == ({"Key 2": 0.5}, {"Key 3": 1})


def test_shapes_with_meaningless_names_are_mapped_by_their_motion(rerig):
    puppet = Puppet(rerig({f"Key {number}": {name: 1} for number, name in enumerate(SHAPES)}))
    right = [name for name, gains in puppet.mapping.shapes.items() if list(gains) == [f"Key {SHAPES.index(name)}"]]
    assert {"jawOpen", "mouthClose", "mouthPucker", "eyeBlinkLeft", "mouthSmileRight", "browInnerUp"} <= set(right)
    assert len(right) >= 0.9 * len(puppet.mapping.shapes) >= 30
    assert set(results(puppet).values()) == {"works"}


def test_shapes_that_open_no_mouth_are_not_taken_for_one(rerig):
    assert not Puppet(rerig({"Key 1": BLINK, "Key 2": {"browDownLeft": 1, "browDownRight": 1}})).speaks


@pytest.mark.parametrize(
    ("shapes", "rest", "failing"),
    [
        (JAW | {"jawOpen": {"jawOpen": 1, "mouthClose": 1}}, {}, "open"),
        (JAW, {"jawOpen": 0.2}, "close"),
        (JAW | {"mouthPucker": {"mouthShrugLower": 0.1, "mouthStretchLeft": 0.5}}, {}, "round"),
        (JAW | {"blink": dict.fromkeys(BLINK, 0.3)}, {}, "blink"),
    ],
)
def test_the_check_names_what_fails(rerig, shapes, rest, failing):
    gains = {"eyeBlinkLeft" if name == "blink" else name: {name: 1} for name in shapes}
    puppet = Puppet(rerig(shapes, rest), Mapping(gains))
    assert [action for action, result in results(puppet).items() if result == "fails"] == [failing]
    assert puppet.speaks == (failing != "open")


@pytest.mark.parametrize("own", [{}, {"Longer": Shape(np.array([0]), np.array([[0, 0, 0.001]], np.float32), 0.5)}])
def test_teeth_and_lashes_that_lack_the_faces_shapes_follow_it(head_puppet, rerig, own):
    whole = rerig(JAW | {name: {name: 1} for name in BLINK})
    bare = replace(whole, meshes=tuple(m if m.name == "skin" else replace(m, shapes=own) for m in whole.meshes))
    puppet = Puppet(bare)
    assert puppet.mapping.followers == {"teeth": "jaw", "tongue": "jaw", "lashes": "skin"}
    assert puppet.rest().weights.sum() == 0.5 * len(own)
    for name, channel in (("teeth", "jawOpen"), ("lashes", "eyeBlinkLeft")):
        index = [mesh.name for mesh in whole.meshes].index(name)
        ours, theirs = (
            p.deform(p.preview(channel), 0)[index] - whole.meshes[index].vertices for p in (puppet, head_puppet)
        )
        assert np.linalg.norm(ours - theirs) < 0.45 * np.linalg.norm(theirs)
    assert Puppet(bare, replace(puppet.mapping, followers={})).character is bare


def test_a_jaw_that_drops_with_the_lips_together_is_helped_by_the_shape_that_parts_them(rerig):
    lower_lip = dict.fromkeys(sides("mouthLowerDown"), 1)
    puppet = Puppet(rerig({"AU26_jawdown": {"jawOpen": 0.3, "mouthClose": 0.3}, "AU25": lower_lip}))
    assert puppet.mapping.shapes["jawOpen"].keys() == {"AU26_jawdown", "AU25"}
    assert puppet.speaks


def test_an_aa_that_hardly_opens_gives_way_to_another_vowel(rerig, pose_with):
    puppet = Puppet(rerig(VOWELS | {"A": {"mouthStretchLeft": 0.1, "mouthStretchRight": 0.1}, "E": {"jawOpen": 0.3}}))
    assert puppet.mapping.shapes["aa"] == {"E": 1}
    assert puppet.lip_gap(pose_with(puppet, {"aa": 1, "jawOpen": 0.4}))[0] > 8


def test_lips_are_found_under_an_opening_that_is_deeper_than_the_chin(rerig, pose_with):
    rig = rerig({"jawOpen": {"jawOpen": 1}, "closed": {"mouthClose": 1}})
    skin = rig.meshes[0]
    lip = skin.shapes["closed"]
    puppet = Puppet(replace(rig, meshes=(replace(skin, shapes={"jawOpen": replace(lip, offsets=-2 * lip.offsets)}),)))
    assert pose_with(puppet, {}).weights.max() < 0.05
    assert results(puppet)["open"] == results(puppet)["close"] == "works"


def test_a_lower_lid_finishes_the_blink_of_an_upper_one(rerig):
    rig = rerig(JAW | {"Key 1": dict.fromkeys(BLINK, 0.6), "Key 2": dict.fromkeys(sides("eyeSquint"), 1.5)})
    puppet = Puppet(rig)
    assert puppet.mapping.shapes["eyeBlinkLeft"].keys() == {"Key 1", "Key 2"}
    assert results(puppet)["blink"] == "works"


def test_a_blink_of_one_eye_fails(rerig):
    puppet = Puppet(rerig(JAW | {"blink_L": {"eyeBlinkLeft": 1}}))
    assert puppet.findings[-1].sentence == "Only one eye blinks."


def test_a_shape_far_to_one_side_does_not_hide_a_nameless_mouth(rerig):
    rig = rerig({"Key 1": {"jawOpen": 1}, "Key 2": BLINK, "Key 3": {"jawOpen": 0.3}})
    teeth = rig.meshes[2]
    hand = replace(teeth, name="hand", vertices=teeth.vertices + np.float32((0.6, 0, 0)))
    puppet = Puppet(replace(rig, meshes=(*rig.meshes, replace(hand, shapes={"Key 4": teeth.shapes["Key 1"]}))))
    assert "Key 1" in puppet.mapping.shapes["jawOpen"]


def test_vowels_with_no_oo_get_one_from_a_nameless_shape(rerig):
    vowels = {"AH": {"jawOpen": 0.45}, "CH": {"jawOpen": 0.1}, "OH": {"jawOpen": 0.3}}
    puppet = Puppet(rerig(vowels | {"7": VOWELS["U"]}))
    assert puppet.mapping.shapes["ou"] == {"7": 1} and results(puppet)["round"] == "works"


def test_a_shape_for_each_corner_makes_an_even_pucker(rerig):
    corners = {"Key 2": {"mouthDimpleLeft": -1}, "Key 3": {"mouthDimpleRight": -1}}
    assert (
        automatic_mapping(rerig({"jawOpen": {"jawOpen": 1}} | corners)).shapes["mouthPucker"].keys() == corners.keys()
    )


def test_vowels_that_open_very_far_still_close_on_a_light_closure(rerig, pose_with):
    puppet = Puppet(rerig({"A": {"jawOpen": 1}, "I": {"jawOpen": 0.8}, "U": {"jawOpen": 0.8}}))
    assert puppet.lip_gap(pose_with(puppet, {"jawOpen": 0.03, "ih": 1, "sil": 0}))[0] < 2


def test_a_wide_o_that_stands_in_for_a_pucker_does_not_gape(rerig, pose_with):
    puppet = Puppet(rerig({"jawOpen": {"jawOpen": 1}, "Key 2": {"jawOpen": 0.5, "mouthPucker": 1}}))
    assert "Key 2" in puppet.mapping.shapes["mouthPucker"]
    assert puppet.lip_gap(pose_with(puppet, {"mouthPucker": 1, "jawOpen": 0.2}))[0] < 17


def test_a_slider_for_a_longer_chin_is_not_added_to_a_shape_that_opens_the_jaw(rerig):
    rig = rerig({"Jaw_Down": {"jawOpen": 0.3, "mouthClose": 0.3}, "sayLarge": {"jawOpen": 0.5}})
    assert automatic_mapping(rig).shapes["jawOpen"].keys() == {"sayLarge"}


def test_another_meshs_shape_with_the_same_ending_moves_too(rerig):
    skin, _, teeth, *_ = (rig := rerig({"sayLarge": {"jawOpen": 1}, "Key": BLINK})).meshes
    meshes = skin, replace(teeth, shapes={"Teeth_sayLarge": teeth.shapes["sayLarge"]})
    assert automatic_mapping(replace(rig, meshes=meshes)).shapes["jawOpen"].keys() == {"sayLarge", "Teeth_sayLarge"}


def test_channels_that_no_name_gives_are_filled_by_motion(rerig):
    others = {"BrowsU_C": {"browInnerUp": 1}, "Puff": {"cheekPuff": 1}, "Key": {"tongueOut": 1}}
    shapes = automatic_mapping(rerig(JAW | others)).shapes
    assert shapes.keys() == {*JAW, "browInnerUp", "cheekPuff"}
    assert (shapes["browInnerUp"], shapes["cheekPuff"]) == ({"BrowsU_C": 1}, {"Puff": 1})


def test_with_no_eyeballs_a_name_tells_the_blink_from_a_brow(rerig):
    rig = rerig(JAW | {"Key": dict.fromkeys(sides("browDown"), 1), "AU_eyeblinking": BLINK})
    assert automatic_mapping(replace(rig, meshes=rig.meshes[:1])).shapes["eyeBlinkLeft"] == {"AU_eyeblinking": 0.5}


def test_a_mouth_that_slides_left_is_not_the_viseme_l(rerig):
    shapes = {"MTH_" + name: weights for name, weights in (VOWELS | {"L": {"mouthLeft": 1, "jawLeft": 1}}).items()}
    assert "nn" not in automatic_mapping(rerig(shapes)).shapes


def test_lips_that_were_modelled_to_overlap_pass_the_check(rerig):
    assert results(Puppet(rerig(JAW, rest={"mouthClose": 0.13})))["close"] == "works"


@pytest.mark.parametrize(("growth", "speaks"), [(1.5, True), (0.3, False)])
def test_a_painted_mouth_with_a_meaningless_name_is_one_that_grows_much_taller(rerig, growth, speaks):
    rig = rerig({})
    corners = np.float32([(-2, -0.5, 0), (2, -0.5, 0), (2, 0.5, 0), (-2, 0.5, 0)]) / 100
    arrays = {name: getattr(rig.meshes[1], name)[:4] for name in ("normals", "uvs")}
    patch = replace(
        rig.meshes[0],
        name="patch",
        vertices=corners + np.float32((0, 0.66, 0.17)),
        triangles=np.int32([(0, 1, 2), (0, 2, 3)]),
        joints=np.full((4, 4), rig.joint_names.index("head")),
        skin=np.full((4, 4), 0.25, np.float32),
        shapes={"Key 1": Shape(np.arange(4), corners * np.float32((0, growth, 0)))},
        colors=None,
        **arrays,
    )
    assert Puppet(replace(rig, meshes=(rig.meshes[0], patch))).speaks == speaks


def test_teeth_whose_shape_has_another_meaningless_name_open_with_the_jaw(rerig):
    skin, _, teeth, *_ = (rig := rerig({"baseMesh2": {"jawOpen": 1}})).meshes
    meshes = skin, replace(teeth, shapes={"polySurface7": teeth.shapes["baseMesh2"]})
    assert automatic_mapping(replace(rig, meshes=meshes)).shapes["jawOpen"].keys() == {"baseMesh2", "polySurface7"}


def test_a_mouth_that_rests_as_a_point_is_measured_by_its_open_width(head_puppet, rerig):
    skin = (rig := rerig(VOWELS)).meshes[0]
    near = (np.abs(skin.vertices - (0, 0.6605, 0.15)) < (0.035, 0.008, 0.03)).all(axis=1)
    spread = skin.vertices * np.float32((0.99, 0, 0)) * near[:, None]
    shapes = {name: sparse_shape(offsets_of(skin, (name,))[:, 0] + spread) for name in VOWELS}
    puppet = Puppet(replace(rig, meshes=(replace(skin, vertices=skin.vertices - spread, shapes=shapes),)))
    assert puppet.mouth_scale > head_puppet.mouth_scale / 5
    assert results(puppet)["close"] == "works"
