from fractions import Fraction

import numpy as np
import pytest

from lipwright.engine.capture.motion_statistics import brow_height, motion_statistics
from lipwright.engine.direction import Direction
from lipwright.engine.face.channels import GAZE, HEAD, MOUTH, SHAPES
from lipwright.engine.face.reference import lip_gap, lip_width
from lipwright.engine.face.take import Take
from lipwright.engine.layers.habits import Habits
from lipwright.engine.layers.idle import add_idle_motion, silent_motion
from lipwright.engine.layers.performance import Performance
from lipwright.engine.layers.prosody import Prosody
from lipwright.engine.training.evaluation.motion import with_pitch


def with_idle(take, **draw):
    return Performance(add_idle_motion(take, **draw), Direction()).baked()


@pytest.mark.parametrize("seconds", ["0.01", "0.1", "30"])
def test_silence_leaves_the_lips_at_rest(seconds):
    rest = Take.resting(Fraction(seconds), Fraction(50))
    take = with_idle(rest)
    for measure in (lip_gap, lip_width):
        assert measure(take[SHAPES]) == pytest.approx(measure(rest[SHAPES]), abs=0.1)


def test_a_silent_face_blinks_breathes_swallows_shifts_and_looks_about():
    take = Performance(silent_motion(range(6000)), Direction()).baked()
    statistics = motion_statistics(take)
    assert 12 < statistics.blinks < 25 and 2 < statistics.speed < 7 and np.ptp(take[HEAD], axis=0).min() > 3
    assert np.ptp(take["eyeYawLeft"] + take["headYaw"]) > 15
    breaths = np.abs(np.fft.rfft(take["noseSneerLeft"]))[1:].argmax() + 1
    assert 24 <= breaths <= 34
    assert take["mouthShrugLower"].max() > 0.2 and 0 < take[MOUTH].any(axis=1).mean() < 0.1


@pytest.mark.parametrize("frames", [range(1), range(-70, 45), range(1234, 1900)])
def test_any_range_of_silence_is_part_of_one_take(frames):
    whole = silent_motion(range(-500, 3000), seed=3).values[500 + frames.start : 500 + frames.stop]
    np.testing.assert_allclose(silent_motion(frames, seed=3).values, whole, atol=1e-4)
    assert np.abs(silent_motion(frames, seed=4).values - whole).max() > 0.1


@pytest.mark.parametrize(
    ("curve", "least", "most"),
    [(lambda take: take["headPitch"], 0.135, 0.405), (brow_height, 0.076, 0.365)],
    ids=["head", "brows"],
)
def test_the_head_and_the_brows_follow_the_voice_as_peoples_do(make_sampled, curve, least, most):
    """The limits are people's, by this measure, on the 38 filmed validation clips.

    The least is the top of the 95% interval of their mean, and the most is their 90th percentile.
    """
    take = make_sampled(900)
    pitch = 3 * np.sin(2 * take.times) + 2 * np.sin(5.3 * take.times)
    unpitched, pitched = (
        with_pitch(curve(with_idle(take, pitch=given)), Prosody.of(take, pitch)) for given in (None, pitch)
    )
    assert abs(unpitched) < least < pitched < most


def test_effort_speeds_up_the_head(make_sampled):
    takes = (make_sampled(30).with_curves({"effort": effort}) for effort in (-0.8, 0, 1))
    whisper, calm, shout = (motion_statistics(with_idle(take)).speed for take in takes)
    assert 1.2 * whisper < calm < shout / 1.2


def test_a_shouter_faces_the_listener(make_sampled):
    calm, shout = (with_idle(make_sampled(300).with_curves({"effort": effort})) for effort in (0, 1))
    assert np.percentile(np.abs(shout["headYaw"]), 95) < np.percentile(np.abs(calm["headYaw"]), 95)
    assert shout["headPitch"].std() > 1.2 * calm["headPitch"].std()


def test_lines_at_one_seed_differ_in_their_motion_and_their_saccades(make_sampled):
    whole = make_sampled(12)
    lines = [with_idle(Take(whole.values[first : first + 150], whole.rate, Fraction(3))) for first in range(0, 440, 37)]
    speeds = [motion_statistics(line).speed for line in lines]
    assert max(speeds) > 2 * min(speeds)
    jumps = np.array([np.abs(np.diff(line["eyeYawLeft"] + line["headYaw"])) > 0.4 for line in lines])
    assert jumps.mean(axis=0).max() <= 0.5 and jumps[:, :25].any()


@pytest.mark.parametrize("habit", ["yaw", "pitch", "roll", "brows", "gaze", "blinks"])
def test_a_habit_scales_its_own_motion(make_sampled, habit):
    takes = (with_idle(make_sampled(60), habits=Habits.of({habit: factor})) for factor in (0.5, 2))
    less, more = (getattr(motion_statistics(take), habit) for take in takes)
    assert more > 1.5 * less


@pytest.mark.parametrize("seed", range(8))
def test_even_a_second_of_speech_moves_the_upper_face(make_sampled, seed):
    take = with_idle(make_sampled(1), seed=seed)
    assert np.ptp(take[("browInnerUp", "browDownLeft")], axis=0).max() > 0.04
    assert np.ptp(take[HEAD], axis=0).max() > 1
    assert np.ptp(take[GAZE], axis=0).max() > 1


def test_seeds_differ_by_the_variation(make_sampled):
    def apart(variation):
        one, other = (with_idle(make_sampled(20), seed=seed, variation=variation) for seed in (1, 2))
        return np.abs(one.values - other.values).mean()

    assert 0 == apart(0) < apart(0.3) < apart(1) / 2 < apart(3) / 2


def test_the_head_nods_on_stresses(make_sampled):
    take = make_sampled(900)
    loud = np.abs((take.times + 1) % 5 - 3) < 0.25
    pitch = with_idle(take.with_curves({"loudness": take["loudness"] * np.where(loud, 1, 0.4)}))["headPitch"]
    assert pitch[100::250].mean() < pitch[50::250].mean() - 1


@pytest.mark.parametrize("rate", [4, 18, 40])
def test_blinks_come_at_the_rate_asked_for_and_a_higher_one_moves_none(rate):
    generated = silent_motion(range(900 * 50))
    blinks, more = (Performance(generated, Direction().with_value("blink_rate", r)).blinks() for r in (rate, rate + 9))
    assert len(blinks) / 15 == pytest.approx(rate, rel=0.25)
    assert set(blinks) < set(more)


def test_a_speaker_blinks_more_than_a_listener(make_sampled):
    silent, speaking = silent_motion(range(900 * 50)), add_idle_motion(make_sampled(900))
    fewer, more = (len(Performance(each, Direction()).blinks()) for each in (silent, speaking))
    assert 1.25 * fewer < more < 1.7 * fewer


def test_the_eyes_are_open_at_both_ends(make_sampled):
    for seed in range(20):
        performance = Performance(
            add_idle_motion(make_sampled(1.5), seed=seed), Direction().with_value("blink_rate", 60)
        )
        assert len(performance.blinks())
        drift = np.maximum(performance.generated["lidDroop"], 0)
        assert performance.baked()["eyeBlinkLeft"][[0, -1]] == pytest.approx(drift[[0, -1]], abs=1e-6)


def test_blinks_vary_but_one_that_is_added_is_whole(make_sampled):
    generated = add_idle_motion(make_sampled(300))
    times = Performance(generated, Direction()).blinks()
    lids = Performance(generated, Direction()).baked()["eyeBlinkLeft"]
    around = lids[np.rint(50 * times).astype(int)[:, None] + np.arange(-5, 10)]
    assert 0.08 < np.mean(around.max(axis=1) < 0.8) < 0.26
    assert np.percentile(around.sum(axis=1), 90) > 2 * np.percentile(around.sum(axis=1), 10)
    partial = times[around.max(axis=1).argmin()]
    added = Performance(generated, Direction().with_blink(partial)).baked()
    assert added["eyeBlinkLeft"][round(50 * partial)] == pytest.approx(1)


def test_the_lids_drift_and_follow_the_eyes_unless_the_blink_rate_is_0(make_sampled):
    generated = add_idle_motion(make_sampled(300))
    assert np.corrcoef(generated["lidDroop"], generated["eyePitchLeft"])[0, 1] < -0.1
    drifting, still = (Performance(generated, Direction().with_value("blink_rate", rate)).baked() for rate in (1, 0))
    assert 0.02 < np.percentile(drifting["eyeBlinkLeft"], 80) < 0.1 and not still["eyeBlinkLeft"].any()


def test_the_mouths_corners_come_and_go_and_keep_the_gap(make_sampled):
    take = make_sampled(60)
    moved = add_idle_motion(take).take
    assert moved[("mouthSmileLeft", "mouthFrownRight")].max(axis=0).min() > 0.05
    assert lip_gap(moved[SHAPES]) == pytest.approx(lip_gap(take[SHAPES]), abs=0.02)


@pytest.mark.parametrize(("viseme", "shape"), [("FF", "mouthRollLower"), ("TH", "tongueOut")])
def test_consonants_reach_the_teeth_and_keep_the_gap(viseme, shape):
    take = Take.resting(Fraction(1), Fraction(50))
    take = take.with_curves({"sil": 0, viseme: 1, "jawOpen": 0.07 + 0.1 * take.times, "mouthFunnel": 0.1})
    assert with_idle(take)[shape].min() >= 0.5
    assert lip_gap(with_idle(take)[SHAPES]) == pytest.approx(lip_gap(take[SHAPES]), abs=1e-3)


def test_the_tongue_shows_less_in_a_weak_syllable():
    take = Take.resting(Fraction(1), Fraction(50))
    th = np.abs(take.times - 0.51) < 0.04
    take = take.with_curves({"sil": 0, "TH": th, "aa": ~th, "jawOpen": 0.2})
    weak, stressed = (with_idle(take.with_curves({"loudness": level}))["tongueOut"].max() for level in (0.3, 1))
    assert 0 < weak < 0.8 * stressed
