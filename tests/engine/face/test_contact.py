import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipwright.engine.characters import load_puppet
from lipwright.engine.face.channels import MOUTH, SHAPES, columns
from lipwright.engine.face.contact import SAME_MOUTH
from lipwright.engine.face.deformer import deformer_of
from lipwright.engine.face.lips import find_lips
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.face.reference import lip_gap, part
from lipwright.engine.face.take import Take
from lipwright.engine.formats import read_take

PLAIN = {name: {name: 1} for name in MOUTH}
RIGS = {
    "lips parted at rest": (PLAIN, {"jawOpen": 0.12}),
    "weak mouthClose": (PLAIN | {"mouthClose": {"mouthClose": 0.5}}, {}),
    "strong mouthClose": (PLAIN | {"mouthClose": {"mouthClose": 1.5}}, {}),
    "no mouthClose": ({name: shape for name, shape in PLAIN.items() if name != "mouthClose"}, {}),
    "a pucker that parts the lips": (PLAIN | {"mouthPucker": {"mouthPucker": 1, "mouthFunnel": 0.4}}, {}),
    "a weak jaw": (PLAIN | {"jawOpen": {"jawOpen": 0.55}, "mouthClose": {"mouthClose": 0.7}}, {}),
    "jawOpen alone": ({"jawOpen": {"jawOpen": 1}}, {}),
}
CLOSED = [{}, {"jawOpen": 0.3, "mouthClose": 0.3}, {"mouthPucker": 0.9}, {"mouthClose": 0.2, "mouthRollLower": 0.5}]
ICT_INNER_LIPS = 5533, 5517
"""Points 62 and 66 of the 68 landmarks that the ICT face comes with."""


@pytest.fixture(scope="module", params=RIGS)
def odd_puppet(request, rerig):
    return Puppet(rerig(*RIGS[request.param]))


@pytest.fixture(scope="module")
def contact_vertices(head_puppet):
    """Find the default head's vertices that move most like the reference head's two lip contact points."""
    rest = np.vstack(head_puppet.deform(head_puppet.rest(), 0))
    moves = np.stack([np.vstack(head_puppet.deform(head_puppet.preview(name), 0)) - rest for name in MOUTH], axis=1)
    wanted = [part(lip)[1 + columns(MOUTH)] / 1000 for lip in ("upper_lip", "lower_lip")]
    return [np.square(moves - lip).sum(axis=(1, 2)).argmin() for lip in wanted]


def test_lips_meet_where_the_takes_do_and_part_where_they_part(odd_puppet, pose_with, contact_vertices):
    poses = pose_with(odd_puppet, *CLOSED, {"jawOpen": 0.15})
    heights = np.array([np.vstack(odd_puppet.deform(poses, index))[contact_vertices, 1] for index in range(len(poses))])
    gaps = 1000 * (heights[:, 0] - heights[:, 1])
    assert -0.5 < gaps[:-1].min() <= gaps[:-1].max() < 1.5
    assert 5 < gaps[-1] < 6.5
    np.testing.assert_allclose(odd_puppet.lip_gap(poses), gaps, atol=SAME_MOUTH)


@given(st.dictionaries(st.sampled_from(MOUTH), st.floats(0, 1), max_size=4))
def test_lips_never_cross_and_weights_stay_in_range(odd_puppet, pose_with, channels):
    poses = pose_with(odd_puppet, channels)
    modelled_overlap = min(odd_puppet.lip_gap(odd_puppet.rest())[0], 0)
    assert odd_puppet.lip_gap(poses)[0] > modelled_overlap - 0.01
    assert 0 <= poses.weights.min() <= poses.weights.max() <= 1


def test_no_jitter_is_added(odd_puppet, talking_take):
    times = talking_take.times
    take = Take.resting(talking_take.duration, talking_take.rate).with_curves(
        {"jawOpen": 0.2 + 0.2 * np.sin(20 * times), "mouthPucker": 0.4 + 0.4 * np.sin(7 * times)}
    )
    gap = odd_puppet.lip_gap(odd_puppet.pose(take, range(len(take)), take.rate))
    assert np.diff(gap, 2).std() < 1.25 * np.diff(lip_gap(take[SHAPES]), 2).std()


def test_a_giant_is_calibrated_as_a_person_is(rerig, resized, pose_with):
    person = rerig(*RIGS["lips parted at rest"])
    small, large = (pose_with(Puppet(rig), *CLOSED).weights for rig in (person, resized(person, 100)))
    np.testing.assert_allclose(small, large, atol=0.01)


def test_the_ict_head_follows_a_filmed_take_by_its_own_landmarks(shared):
    puppet = load_puppet(shared / "characters" / "made_ict_arkit_sparse.glb")
    take = read_take(shared / "livelink" / "alex_rom_3.csv")
    poses = puppet.pose(take, range(len(take)), take.rate)
    frames = np.arange(0, len(take), 20)
    truth = np.array([1000 * np.subtract(*puppet.deform(poses, frame)[0][ICT_INNER_LIPS, 1]) for frame in frames])
    wanted = lip_gap(take[SHAPES])[frames]
    np.testing.assert_allclose(puppet.lip_gap(poses)[frames], truth, atol=1)
    assert truth.min() > -1
    assert truth[wanted <= 0.7].max() < 1.5
    assert truth[wanted >= 4.5].min() > 4


def test_lips_that_rest_apart_are_found_though_the_throat_shows_between_them(shared):
    puppet = load_puppet(shared / "characters" / "rocketbox_Male_Adult_03_facial.fbx")
    shut, ajar, opened = (np.vstack(puppet.deform(puppet.preview("jawOpen", a), 0)).T for a in (0, 0.1, 0.5))
    lips = find_lips(ajar, opened, deformer_of(puppet.character).triangles)
    assert lips.gap(shut[1]) == pytest.approx(0, abs=1)


def test_a_tooth_that_is_joined_to_the_skin_is_not_taken_for_the_lip():
    upper = [(40, 3), (3, 5), (0.2, 1), (10, -4), (-0.2, -6), (12, -9)]  # Down to the lip, the gum and the tooth.
    lower = [(-12, -8), (0, 0), (-3, 3), (-40, -2)]
    rest = np.array([(x, y, z) for y, z in upper + lower for x in (-20, 20)]).T / 1000
    opened = rest - np.outer((0, 0.03, 0), np.arange(rest.shape[1]) >= 2 * len(upper))
    strips = [row for row in range(len(upper + lower) - 1) if row != len(upper) - 1]
    triangles = np.array([2 * row + np.array(corners) for row in strips for corners in ((0, 2, 1), (1, 2, 3))])
    lips = find_lips(rest, opened, triangles)
    assert 1000 * lips.centre(rest)[1:] == pytest.approx((0.1, 0.5))


def test_a_skull_whose_jaw_rises_behind_its_chin_is_measured_at_its_teeth(shared):
    puppet = load_puppet(shared / "characters" / "spooky_scary.vrm")
    assert puppet.lip_gap(puppet.rest())[0] < 6
    assert puppet.lip_gap(puppet.preview("aa"))[0] > 35
