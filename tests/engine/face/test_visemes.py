from fractions import Fraction

import numpy as np
import pytest

from lipwright.engine.face.puppet import Puppet
from lipwright.engine.face.take import Take

VOWELS = {
    "A": {"jawOpen": 0.45},
    "I": {"jawOpen": 0.15, "mouthStretchLeft": 0.5, "mouthStretchRight": 0.5},
    "U": {"jawOpen": 0.15, "mouthPucker": 1},
    "E": {"jawOpen": 0.3},
    "O": {"jawOpen": 0.3, "mouthFunnel": 0.4},
}


@pytest.fixture(scope="module")
def vowels(rerig):
    return Puppet(rerig(VOWELS))


@pytest.mark.parametrize(
    ("channels", "shape"),
    [
        ({"jawOpen": 0.3, "oh": 1}, "O"),
        ({"jawOpen": 0.3, "E": 1}, "E"),
        ({"jawOpen": 0.1, "SS": 1}, "I"),
        ({"jawOpen": 0.1, "RR": 1}, "U"),
        ({"jawOpen": 0.4}, "A"),
        ({"jawOpen": 0.1, "mouthPucker": 0.8}, "U"),
    ],
)
def test_the_predicted_viseme_picks_the_vowel_or_else_the_lips_do(vowels, pose_with, channels, shape):
    assert vowels.character.shape_names[pose_with(vowels, channels).weights.argmax()] == shape


def test_the_takes_mouth_sets_how_far_it_opens(vowels, pose_with):
    poses = pose_with(vowels, *({"aa": 1, "jawOpen": jaw} for jaw in (0, 0.1, 0.2, 0.4)))
    gaps = vowels.lip_gap(poses)
    assert abs(gaps[0]) < 1
    assert (np.diff(gaps) > 1).all()
    assert poses.weights.sum(axis=1).max() <= 1.001


def test_one_vowel_gives_way_to_the_next_gradually_and_on_time(vowels):
    take = Take.resting(Fraction(1), Fraction(50))
    take = take.with_curves({"jawOpen": 0.3, "sil": 0, "E": take.times < 0.5, "oh": take.times >= 0.5})
    weights = vowels.pose(take, range(60), Fraction(60)).weights
    alone = [vowels.pose(take, range(frame, frame + 1), Fraction(60)).weights[0] for frame in range(60)]
    np.testing.assert_allclose(alone, weights, atol=1e-6)
    leaving, coming = weights[:, 3], weights[:, 4]
    assert np.diff(coming).max() < coming.max() / 3
    assert np.flatnonzero(coming > leaving)[0] == 30


def test_closed_lips_win_over_a_vowel_still_predicted(vowels, pose_with):
    assert pose_with(vowels, {"aa": 0.6, "PP": 0.4, "jawOpen": 0.3, "mouthClose": 0.3}).weights.max() < 0.01


def test_a_pp_shape_that_crosses_the_lips_is_held_back(rerig, pose_with):
    puppet = Puppet(rerig(VOWELS | {"PP": {"mouthClose": 0.2}}))
    assert puppet.lip_gap(pose_with(puppet, {"PP": 1}))[0] == pytest.approx(0, abs=1)


def test_a_wide_jaw_shows_though_a_narrow_viseme_is_predicted(vowels, pose_with):
    spoken, forced = vowels.lip_gap(pose_with(vowels, {"ih": 1, "jawOpen": 0.15}, {"ih": 1, "jawOpen": 0.7}))
    assert forced > 2.5 * spoken


def test_the_tongue_of_th_stands_in_for_no_other_consonant(rerig, pose_with):
    puppet = Puppet(rerig(VOWELS | {"TH": {"tongueOut": 0.5}, "DD": {"jawOpen": 0.1}}))
    assert puppet.character.shape_names[pose_with(puppet, {"nn": 1, "jawOpen": 0.1}).weights.argmax()] == "DD"


def test_each_syllable_reads_however_loud_and_one_shape_leads(vowels, pose_with):
    frames = [{"ih": 0.6, "E": 0.25, "aa": 0.15, "jawOpen": jaw} for jaw in (0.1, 0.2, 0.3, 0.4, 0.5)]
    poses = pose_with(vowels, *frames)
    assert np.diff(vowels.lip_gap(poses)).min() > 1
    assert np.diff(vowels.lip_gap(poses)[:3]) == pytest.approx([3.45, 3.45], abs=0.3)
    assert poses.weights[0].max() > 0.85 * poses.weights[0].sum()


def test_a_rig_with_no_aa_still_speaks_by_its_visemes(rerig):
    shapes = {name: VOWELS[name] for name in "IUEO"} | {name: {"jawOpen": 0.1} for name in ("DD", "kk", "SS", "nn")}
    puppet = Puppet(rerig({f"viseme_{name}": shape for name, shape in shapes.items()}))
    assert puppet.mapping.shapes["ou"].keys() == {"viseme_U"} and puppet.mapping.shapes["aa"].keys() == {"viseme_E"}
