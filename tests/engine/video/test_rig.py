import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipwright.engine.face import reference
from lipwright.engine.face.channels import CHANNELS, MOUTH
from lipwright.engine.video.mesh import EYES, LIPS, typical_face
from lipwright.engine.video.rig import TOUCHING, LandmarkRig, Placement, lip_gap
from lipwright.engine.video.warp import pull

FRONTAL = Placement(np.diag([2.0, -2, 2]), np.array([200.0, 180, 0]))
RIG = LandmarkRig.fitted(FRONTAL.to_picture(typical_face()))
ANGLES = st.tuples(*[st.floats(-40, 40)] * 3).map(np.array)


def row(**values):
    return np.array([values.get(name, 0.0) for name in CHANNELS])


@given(ANGLES, ANGLES)
def test_a_turn_is_found_again_from_any_pose(pose, turn):
    rig = LandmarkRig.fitted(FRONTAL.turned(pose).to_picture(typical_face()))
    posed = rig.posed(row(headYaw=turn[0], headPitch=turn[1], headRoll=turn[2]))
    assert rig.placement.angles_to(Placement.fitted(posed)) == pytest.approx(turn, abs=0.01)


def test_angles_are_signed_as_a_takes_are():
    nose, brow = 4, 10
    rest = RIG.posed(row())
    assert (RIG.posed(row(headYaw=10)) - rest)[nose, 0] > 20
    assert (RIG.posed(row(headPitch=10)) - rest)[nose, 1] < -20
    assert (RIG.posed(row(headRoll=10)) - rest)[brow, 0] < -20


@given(st.dictionaries(st.sampled_from(MOUTH), st.floats(0, 1), max_size=5))
def test_the_lips_have_the_takes_gap_and_never_cross(weights):
    points = RIG.shaped(row(**weights))
    wanted = max(reference.lip_gap(row(**weights)) - reference.gap_terms()[0], 0)
    assert lip_gap(points) == pytest.approx(wanted + TOUCHING, abs=1e-3)
    assert LIPS.gaps(points)[:, 1].min() > -1e-4


def test_an_open_mouth_is_closed_at_rest():
    rig = LandmarkRig.fitted(RIG.posed(row(jawOpen=0.4)))
    assert lip_gap(rig.seen) > 12
    assert LIPS.gaps(rig.rest)[:, 1].max() < 0.5


def test_a_wink_shuts_one_eye():
    points = RIG.shaped(row(eyeBlinkLeft=1, eyeWideLeft=1))
    assert np.abs(EYES["Left"].gaps(points)).max() < 1e-4
    assert EYES["Right"].gaps(points) == pytest.approx(EYES["Right"].gaps(RIG.rest))
    assert points[EYES["Left"].edge, 0].min() > 0


@given(st.integers(0, 1000))
def test_a_mesh_that_moves_as_one_pulls_every_pixel_exactly(seed):
    random = np.random.default_rng(seed)
    corners = np.array([(-5.0, -5), (45, -5), (45, 35), (-5, 35)])
    target = np.r_[corners, [np.round(2 * random.uniform(0, 30, 2)) / 2]]
    matrix, shift = np.eye(2) + random.uniform(-0.3, 0.3, (2, 2)), random.uniform(1, 9, 2)
    field = pull(target @ matrix + shift, target, np.array([(0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4)]), (30, 40))
    middles = np.dstack(np.meshgrid(np.arange(40), np.arange(30))) + 0.5
    np.testing.assert_allclose(middles + field, middles @ matrix + shift, atol=1e-3)


def test_a_later_triangle_covers_an_earlier_one():
    target = np.tile([(0.0, 0), (9, 0), (0, 9)], (2, 1))
    field = pull(target + np.repeat([[1], [2]], 3, 0), target, np.arange(6).reshape(2, 3), (9, 9))
    assert (field[1, 1] == 2).all() and (field[8, 8] == 0).all()
