"""The heads that ship: their rigs, their mouths, and how they look."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

from lipwright.assets import HEADS
from lipwright.engine.characters import load_puppet
from lipwright.engine.errors import LipwrightError
from lipwright.engine.face import reference
from lipwright.engine.face.channels import SHAPES
from lipwright.engine.face.take import Take
from lipwright.engine.jobs.options import Options
from lipwright.engine.renderer.camera import Camera
from lipwright.engine.renderer.look import Look
from lipwright.engine.renderer.offscreen import Offscreen

ONE = Fraction(1)
UPPER_LIP = np.array([0, 660.81, 155.3])
"""On the base mesh, in millimetres. The reference measures from here."""
CORNERS_RAISED = {"default": 2.9, "cropped": 4.4, "silver": 4.8, "bun": 4.3}
MOUTH = Camera.framing(np.array([[-0.022, 0.655, 0.15], [0.022, 0.665, 0.15]]))
"""Across the picture's 120 pixels, the lips from corner to corner."""


@pytest.fixture(scope="module", params=HEADS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def puppet(name):
    return load_puppet(name)


@pytest.fixture(scope="module")
def meshes(puppet):
    return {mesh.name: mesh for mesh in puppet.character.meshes}


@pytest.fixture(scope="module")
def look(puppet):
    with Offscreen(puppet, 120, 120) as screen:
        yield lambda camera, **curves: screen.render(holding(puppet, curves), 0, camera).astype(int)


def holding(puppet, curves):
    return puppet.pose(Take.resting(ONE, ONE).with_curves(curves), range(1), ONE)


def posed(puppet, mesh, **curves):
    """In millimetres."""
    return 1000 * puppet.deform(holding(puppet, curves), 0)[puppet.character.meshes.index(mesh)]


def track(mesh, name, raised):
    """A measured point of the base mesh, found on the head: where it rests, then how each shape moves it, in mm."""
    place = UPPER_LIP + reference.part(name)[0] + np.array([0, raised * ("corner" in name), 0])
    vertex = np.linalg.norm(1000 * mesh.vertices - place, axis=1).argmin()
    moves = [shape.offsets[shape.indices == vertex].sum(axis=0) for shape in map(mesh.shapes.get, SHAPES)]
    return 1000 * np.array([mesh.vertices[vertex], *moves])


def whites(picture):
    """How many pixels are as pale as teeth and eyeballs are, and skin is not."""
    return ((picture.min(axis=2) > 120) & (np.ptp(picture, axis=2) < 32)).sum()


def test_it_has_the_52_shapes_in_order_and_six_joints(puppet):
    character = puppet.character
    assert character.shape_names == SHAPES
    assert character.joint_names == ("root", "neck", "head", "eyeLeft", "eyeRight", "tongue")
    for name in SHAPES:
        shapes = [mesh.shapes[name] for mesh in character.meshes if name in mesh.shapes]
        assert max(np.abs(shape.offsets).max(initial=0) for shape in shapes) > 0.0005, name


def test_it_is_small_enough_to_ship_and_to_draw_in_software(name, meshes):
    assert HEADS[name].stat().st_size < (5.3e6 if name == "default" else 5e6)
    assert sum(len(mesh.vertices) for mesh in meshes.values()) < 30_000


def test_it_has_the_base_meshs_mouth_at_rest_and_under_every_shape(name, meshes):
    upper, lower, left, right = (
        track(meshes["skin"], part, CORNERS_RAISED[name])
        for part in ("upper_lip", "lower_lip", "left_corner", "right_corner")
    )
    assert (upper - lower)[:, 1] == pytest.approx(reference.gap_terms(), abs=0.1)
    assert (left - right)[:, 0] == pytest.approx(reference.width_terms(), abs=0.1)


def test_the_brows_of_grief_slant_up_toward_the_middle(puppet, meshes):
    skin = meshes["skin"]
    rise = (posed(puppet, skin, browInnerUp=1, browDown=1) - posed(puppet, skin))[:, 1]
    across = 1000 * np.abs(skin.vertices[:, 0])
    assert rise[across < 20].max() > rise[across > 35].max() + 3


def test_only_their_joints_turn_the_eyeballs(puppet, meshes):
    eyes = meshes["eyes"]
    assert not any(len(shape.indices) for shape in eyes.shapes.values())
    moved = np.linalg.norm(posed(puppet, eyes, eyeYawLeft=20) - posed(puppet, eyes), axis=1) > 1
    assert moved.any()
    assert (eyes.vertices[moved, 0] > 0).all()


def test_th_puts_the_tongue_between_the_teeth_and_d_lifts_it_behind_them(puppet, meshes):
    tongue, teeth = meshes["tongue"], posed(puppet, meshes["teeth"])
    tip, front = tongue.vertices[:, 2].argmax(), teeth[:, 2].max()
    edge = teeth[teeth[:, 2] > front - 1.5, 1].min()
    _, height, depth = posed(puppet, tongue, jawOpen=0.15, tongueOut=0.5)[tip]
    assert edge - 4 < height < edge
    assert front - 1 < depth < front + 4
    _, height, depth = posed(puppet, tongue, jawOpen=0.15, DD=1, sil=0)[tip]
    assert edge + 4 < height < edge + 12
    assert front - 14 < depth < front - 4


def test_speech_closes_and_opens_its_lips(puppet, talking_take):
    gaps = puppet.lip_gap(puppet.pose(talking_take, range(60), Fraction(30)))
    assert -3 <= gaps.min() <= gaps[6:10].min() <= 1
    assert gaps[30] > 8


def test_resting_lips_are_sealed_and_an_open_mouth_is_dark_behind_its_teeth(puppet):
    """The inside of the mouth is painted red here, since a beard can be as pale as teeth or as dark as a throat."""
    heat = np.concatenate(
        [np.full(len(mesh.vertices), float(mesh.name in ("teeth", "tongue"))) for mesh in puppet.character.meshes]
    )
    with Offscreen(puppet, 120, 120) as screen:
        poses = [holding(puppet, {"jawOpen": amount}) for amount in (0, 0.6)]
        shut, opened = (screen.render(pose, 0, MOUTH, Look("clay", heat)).astype(int) for pose in poses)
        shaded = screen.render(poses[1], 0, MOUTH).astype(int)
    inside = opened[..., 0] > 3 * opened[..., 1]
    assert not (shut[..., 0] > 3 * shut[..., 1]).any()
    assert inside.sum() > 400
    assert whites(shaded[inside][None]) > 30
    assert (shaded[50:80, 35:85].max(axis=2) < 50).sum() > 200


def test_an_eye_has_a_pupil_and_a_catch_light_and_a_blink_covers_it(puppet, look):
    centre = puppet.character.world_rest[puppet.character.joint_names.index("eyeLeft"), :3, 3]
    camera = Camera.framing(centre + np.array([[-0.012], [0.012]]))
    iris = look(camera)[30:70, 40:80]
    assert iris.max(axis=2).min() < 30
    assert iris.min(axis=2).max() > 220
    assert whites(look(camera)) > 200
    assert whites(look(camera, eyeBlink=1)[25:]) == 0


def test_a_full_squint_does_not_bare_the_eyeball_under_its_lid(puppet, look):
    centre = puppet.character.world_rest[puppet.character.joint_names.index("eyeLeft"), :3, 3]
    camera = Camera.framing(centre + np.array([[-0.012], [0.012]]))
    assert whites(look(camera, eyeSquint=1, cheekSquint=1)[74:]) == 0


def test_no_two_look_alike():
    def portrait(puppet):
        with Offscreen(puppet, 48, 48) as screen:
            return screen.render(puppet.rest(), 0).astype(int)

    for one, other in combinations([portrait(load_puppet(name)) for name in HEADS], 2):
        assert (np.abs(one - other).max(axis=2) > 40).mean() > 0.15


def test_a_name_stands_for_a_head_wherever_a_character_is_asked_for(tmp_path):
    assert Options().updated({"character": "Silver"}, tmp_path.joinpath).character == HEADS["silver"]
    assert Options().updated({"character": "./silver"}, tmp_path.joinpath).character == tmp_path / "silver"
    with pytest.raises(LipwrightError, match=r"sliver does not exist.*default, cropped, silver, bun"):
        load_puppet("sliver")
