"""The head that ships: its rig, its mouth, and how it looks."""

from fractions import Fraction

import numpy as np
import pytest

from lipwright.assets import DEFAULT_HEAD
from lipwright.engine.characters import load_puppet
from lipwright.engine.face import reference
from lipwright.engine.face.channels import SHAPES
from lipwright.engine.face.take import Take
from lipwright.engine.renderer.camera import Camera
from lipwright.engine.renderer.offscreen import Offscreen

ONE = Fraction(1)
UPPER_LIP = np.array([0, 660.81, 155.3])
"""On the base mesh, in millimetres. The reference measures from here."""
CORNERS_RAISED = 2.9
MOUTH = Camera.framing(np.array([[-0.022, 0.655, 0.15], [0.022, 0.665, 0.15]]))
"""Across the picture's 120 pixels, the lips from corner to corner."""


@pytest.fixture(scope="module")
def puppet():
    return load_puppet()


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


def track(mesh, name):
    """A measured point of the base mesh, found on the head: where it rests, then how each shape moves it, in mm."""
    place = UPPER_LIP + reference.part(name)[0] + np.array([0, CORNERS_RAISED * ("corner" in name), 0])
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


def test_it_is_small_enough_to_ship_and_to_draw_in_software(meshes):
    assert DEFAULT_HEAD.stat().st_size < 8e6
    assert sum(len(mesh.vertices) for mesh in meshes.values()) < 30_000


def test_it_has_the_base_meshs_mouth_at_rest_and_under_every_shape(meshes):
    upper, lower, left, right = (
        track(meshes["skin"], name) for name in ("upper_lip", "lower_lip", "left_corner", "right_corner")
    )
    assert (upper - lower)[:, 1] == pytest.approx(reference.gap_terms(), abs=0.1)
    assert (left - right)[:, 0] == pytest.approx(reference.width_terms(), abs=0.1)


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


def test_resting_lips_are_sealed_and_an_open_mouth_is_dark_behind_its_teeth(look):
    shut, opened = look(MOUTH), look(MOUTH, jawOpen=0.6)
    assert whites(shut[40:70]) == 0
    assert shut[40:70].max(axis=2).min() > 50
    assert whites(opened[40:70]) > 30
    assert (opened[50:80].max(axis=2) < 50).sum() > 200


def test_an_eye_has_a_pupil_and_a_catch_light_and_a_blink_covers_it(puppet, look):
    centre = puppet.character.world_rest[puppet.character.joint_names.index("eyeLeft"), :3, 3]
    camera = Camera.framing(centre + np.array([[-0.012], [0.012]]))
    iris = look(camera)[30:70, 40:80]
    assert iris.max(axis=2).min() < 30
    assert iris.min(axis=2).max() > 220
    assert whites(look(camera)) > 200
    assert whites(look(camera, eyeBlink=1)) == 0
