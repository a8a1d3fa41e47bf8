import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipwright.engine.renderer.camera import Camera

BOUNDS = np.array([[-0.1, 1.5, -0.1], [0.1, 1.75, 0.12]])
FRAMING = Camera.framing(BOUNDS)


def on_screen(camera, point, aspect=1.0):
    clip = camera.matrix(aspect) @ [*point, 1]
    return clip[:3] / clip[3]


@pytest.mark.parametrize("aspect", [0.5, 1, 16 / 9])
def test_framing_holds_the_whole_box_and_little_more(aspect):
    corners = np.stack(np.meshgrid(*BOUNDS.T), axis=-1).reshape(-1, 3)
    seen = np.abs([on_screen(FRAMING, corner, aspect) for corner in corners])
    assert seen.max() < 1
    assert seen[:, :2].max() > 0.6


@given(st.floats(-720, 720), st.floats(-720, 720))
def test_orbiting_keeps_the_target_centred_and_the_picture_upright(yaw, pitch):
    camera = FRAMING.orbited(yaw, pitch)
    assert on_screen(camera, camera.target)[:2] == pytest.approx([0, 0], abs=1e-9)
    assert camera.axes[1, 1] > 0


def test_positive_angles_move_to_the_characters_left_and_up():
    x, y, _ = FRAMING.orbited(30, 20).position - FRAMING.target
    assert x > 0
    assert y > 0


def test_the_subject_follows_a_pan_from_any_angle():
    camera = FRAMING.orbited(70, 25)
    assert on_screen(camera.panned(0.25, -0.1), camera.target)[:2] == pytest.approx([0.5, -0.2])


def test_zoom_magnifies_and_has_limits():
    point = np.add(FRAMING.target, (0.01, 0, 0))
    assert on_screen(FRAMING.zoomed(2), point)[0] == pytest.approx(2 * on_screen(FRAMING, point)[0])
    assert FRAMING.zoomed(1e9).position[2] > BOUNDS[1, 2]
    assert FRAMING.zoomed(1e-9) == FRAMING.zoomed(1e-6)
