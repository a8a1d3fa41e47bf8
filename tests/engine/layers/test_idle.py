from fractions import Fraction

import numpy as np
import pytest

from lipwright.engine.direction import Direction
from lipwright.engine.face.channels import GAZE, HEAD, SHAPES
from lipwright.engine.face.reference import lip_gap
from lipwright.engine.face.take import Take
from lipwright.engine.layers.idle import add_idle_motion
from lipwright.engine.layers.performance import Performance


def alive(take, **draw):
    return Performance(add_idle_motion(take, **draw), Direction()).baked()


@pytest.mark.parametrize("seconds", ["0.01", "0.1", "30"])
def test_silence_gives_a_resting_face(seconds):
    rest = Take.resting(Fraction(seconds), Fraction(50))
    assert (alive(rest).values == rest.values).all()


@pytest.mark.parametrize("seed", range(8))
def test_even_a_second_of_speech_moves_the_upper_face(make_sampled, seed):
    take = alive(make_sampled(1), seed=seed)
    assert np.ptp(take[("browInnerUp", "browDownLeft")], axis=0).max() > 0.04
    assert np.ptp(take[HEAD], axis=0).max() > 1
    assert np.ptp(take[GAZE], axis=0).max() > 1


def test_seeds_differ_by_the_variation(make_sampled):
    def apart(variation):
        one, other = (alive(make_sampled(20), seed=seed, variation=variation) for seed in (1, 2))
        return np.abs(one.values - other.values).mean()

    assert 0 == apart(0) < apart(0.3) < apart(1) / 2 < apart(3) / 2


def test_the_head_nods_on_stresses(make_sampled):
    take = make_sampled(120)
    loud = np.abs((take.times + 1) % 5 - 3) < 0.25
    pitch = alive(take.with_curves({"loudness": take["loudness"] * np.where(loud, 1, 0.4)}))["headPitch"]
    assert pitch[100::250].mean() < pitch[50::250].mean() - 1


@pytest.mark.parametrize("rate", [4, 18, 40])
def test_blinks_come_at_the_rate_asked_for_and_a_higher_one_moves_none(make_sampled, rate):
    generated = add_idle_motion(make_sampled(900))
    blinks, more = (Performance(generated, Direction().with_value("blink_rate", r)).blinks() for r in (rate, rate + 9))
    assert len(blinks) / 15 == pytest.approx(rate, rel=0.25)
    assert set(blinks) < set(more)


def test_the_eyes_are_open_at_both_ends(make_sampled):
    for seed in range(20):
        performance = Performance(
            add_idle_motion(make_sampled(1.5), seed=seed), Direction().with_value("blink_rate", 60)
        )
        assert len(performance.blinks())
        assert not performance.baked()["eyeBlinkLeft"][[0, -1]].any()


@pytest.mark.parametrize(("viseme", "shape"), [("FF", "mouthRollLower"), ("TH", "tongueOut")])
def test_consonants_reach_the_teeth_and_keep_the_gap(viseme, shape):
    take = Take.resting(Fraction(1), Fraction(50))
    take = take.with_curves({"sil": 0, viseme: 1, "jawOpen": 0.07 + 0.1 * take.times, "mouthFunnel": 0.1})
    assert alive(take)[shape].min() >= 0.5
    assert lip_gap(alive(take)[SHAPES]) == pytest.approx(lip_gap(take[SHAPES]), abs=1e-3)
