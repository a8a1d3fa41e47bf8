import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lipwright.engine.characters import load_puppet
from lipwright.engine.direction import GESTURES, Correction, Direction, Gesture
from lipwright.engine.errors import LipwrightError
from lipwright.engine.face.channels import CHANNELS, COLUMN, GAZE, HEAD, MOUTH, SHAPES, UPPER_FACE, VISEMES
from lipwright.engine.face.mapping import Mapping
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.face.reference import lip_gap
from lipwright.engine.face.sampling import sample
from lipwright.engine.formats import export, read_take
from lipwright.engine.layers.eyes import LOOKS
from lipwright.engine.layers.performance import Performance
from lipwright.engine.layers.variant_curves import VariantCurves

PLAIN = Direction()
LIDS = tuple(name for name in SHAPES if name.startswith(("eyeBlink", "eyeWide", "eyeSquint")))


@pytest.fixture(scope="module")
def puppet():
    return load_puppet()


def baked(generated, direction):
    return Performance(generated, direction).baked()


def changed(one, other):
    return {name for name in CHANNELS if np.abs(one[name] - other[name]).max() > 1e-5}


@settings(max_examples=30)
@given(data=st.data(), start=st.integers(0, 499), count=st.integers(1, 60))
def test_a_window_equals_the_whole(generated, directions, data, start, count):
    performance = Performance(generated, data.draw(directions()))
    frames = range(start, min(start + count, 500))
    assert performance.rows(frames) == pytest.approx(performance.rows(range(500))[start : frames.stop], abs=2e-4)
    scattered = np.arange(start % 7, 500, count)
    assert performance.at(scattered / 50) == pytest.approx(performance.baked().values[scattered], abs=2e-4)


@settings(max_examples=30)
@given(data=st.data(), rate=st.sampled_from([Fraction(24), Fraction(30000, 1001), Fraction(60)]))
def test_a_change_of_rate_moves_nothing(generated, directions, puppet, data, rate):
    performance = Performance(generated, data.draw(directions()))
    slow, fast = puppet.curves(performance, range(200), rate), puppet.curves(performance, range(400), 2 * rate)
    # The mouth aside, which shifts by up to half a frame to keep a closure.
    others = [COLUMN[name] for name in CHANNELS if name not in (*MOUTH, *VISEMES)]
    assert slow[:, others] == pytest.approx(fast[::2, others], abs=2e-4)


@settings(max_examples=30)
@given(data=st.data())
def test_any_direction_is_saved_whole(directions, data):
    direction = data.draw(directions())
    assert Direction.from_json(json.loads(json.dumps(direction.to_json()))) == direction


@settings(max_examples=30)
@given(data=st.data())
def test_short_of_hand_edits_lips_close_and_never_cross(generated, directions, data):
    weights = baked(generated, data.draw(directions(("control", "expression", "gain", "offset"))))[SHAPES]
    assert 0 <= weights.min() <= weights.max() <= 1
    assert lip_gap(weights).min() > -0.01
    assert lip_gap(weights)[generated["PP"] == 1].max() < 2


@pytest.mark.parametrize(
    ("edit", "part"),
    [
        (lambda d: d.with_key("head_yaw", 1, 30).with_key("head_yaw", 3, -20), HEAD),
        (lambda d: d.with_value("head_motion", 0), HEAD),
        (lambda d: d.with_event(Gesture("look_around", 1, 4)), HEAD),
        (lambda d: d.with_value("gaze_pitch", -20).with_value("gaze_motion", 0), (*GAZE, *LOOKS)),
        (lambda d: d.with_value("blink_rate", 50).with_blink(2), LIDS),
        (lambda d: d.with_value("eyelid_offset", -0.5), LIDS),
        (lambda d: d.with_value("jaw_strength", 1.5), MOUTH),
        (lambda d: d.with_key("effort", 1, -1).with_key("effort", 3, 1), (*MOUTH, "effort")),
        (lambda d: d.with_value("lip_open_offset", 0.1), MOUTH),
        (lambda d: d.with_value("lower_smoothing", 0.08).with_value("lower_strength", 0.5), MOUTH),
        (lambda d: d.with_value("upper_strength", 0), UPPER_FACE),
        (lambda d: d.with_value("browOuterUpLeft", 0.6, layer="expression"), UPPER_FACE),
        (lambda d: d.with_value("browInnerUp", 0.5, layer="gain"), ("browInnerUp",)),
    ],
)
@pytest.mark.parametrize("mix", [{}, {"joy": 0.7, "fear": 0.5}])
def test_each_part_is_controlled_alone(generated, edit, part, mix):
    direction = PLAIN.with_emotions(mix)
    assert set() < changed(baked(generated, direction), baked(generated, edit(direction))) <= set(part)


def test_a_fixed_head_stays_at_its_angles_and_still_blinks(generated):
    take = baked(generated, PLAIN.with_emotions({"grief": 1}).with_value("head_motion", 0).with_value("head_yaw", 25))
    assert (take[HEAD] == (25, 0, 0)).all()
    assert take["eyeBlinkLeft"].max() == 1


def test_keyed_effort_adds_to_the_predicted_effort(generated):
    predicted = VariantCurves.of(generated.take, {"speaking": generated["speaking"], "effort": np.full(500, -0.4)})
    direction = PLAIN.with_key("effort", 1, -1).with_key("effort", 2, 1)
    calm, take = baked(predicted, PLAIN), baked(predicted, direction)
    assert (calm[MOUTH] == baked(generated, PLAIN)[MOUTH]).all()
    assert take["effort"][[50, 100]] == pytest.approx([-1.4, 0.6])
    assert (lip_gap(take.values) / lip_gap(calm.values))[[50, 100]] == pytest.approx([0.6, 1.8], abs=0.05)


def test_effort_leaves_parted_lips_at_rest(generated):
    ajar = VariantCurves.of(generated.take.with_curves({"jawOpen": 0.2}), {})
    assert (baked(ajar, PLAIN.with_value("effort", 1))[SHAPES] == baked(ajar, PLAIN)[SHAPES]).all()


@pytest.mark.parametrize("value", [-0.8, 1.3])
def test_a_hand_edit_of_effort_is_not_limited_to_a_weight(generated, puppet, tmp_path, value):
    export(Performance(generated, PLAIN.with_key("effort", 2, value, "override")), tmp_path / "line.take", puppet)
    assert read_take(tmp_path / "line.take")["effort"][100] == pytest.approx(value)


def test_strengths_scale_an_emotion_too(generated):
    take = baked(generated, PLAIN.with_emotions({"anger": 1}).with_value("upper_strength", 0))
    assert not take[UPPER_FACE].any()


def test_eye_contact_keeps_the_eyes_on_their_target(generated):
    plain, turned = baked(generated, PLAIN), PLAIN.with_value("head_yaw", 15).with_value("eye_contact", 1)
    assert baked(generated, turned)["eyeYawLeft"] == pytest.approx(plain["eyeYawLeft"] - 15, abs=1e-4)


@pytest.mark.parametrize("kind", GESTURES)
def test_a_gesture_moves_the_head_smoothly_and_only_while_it_lasts(generated, kind):
    gesture = Gesture(kind, 2, 2 + GESTURES[kind])
    take = baked(generated, PLAIN.with_value("head_motion", 0).with_event(gesture))
    assert not take[HEAD][(take.times <= gesture.start) | (take.times >= gesture.end)].any()
    assert np.abs(take[HEAD]).max(axis=0).argmax() == {"nod": 1, "tilt": 2}.get(kind, 0)
    assert np.abs(take[HEAD]).max() > 8
    assert np.abs(np.diff(take[HEAD], 2, axis=0)).max() < 1.5


@given(time=st.floats(0.5, 9.5))
def test_an_added_blink_shuts_the_eyes_on_a_frame_at_24_fps(generated, time):
    performance = Performance(generated, PLAIN.with_value("blink_rate", 0).with_blink(time))
    assert performance.blinks().tolist() == [time]
    assert sample(performance, range(240), Fraction(24))[:, COLUMN["eyeBlinkRight"]].max() > 0.95


def test_a_removed_blink_leaves_the_others(generated):
    first, *others = Performance(generated, PLAIN).blinks()
    performance = Performance(generated, PLAIN.without_blink(first + 0.05))
    assert performance.blinks().tolist() == others
    drift = max(generated["lidDroop"][generated.frame_at(first)], 0)
    assert performance.at(np.array([first]))[0, COLUMN["eyeBlinkLeft"]] == pytest.approx(drift, abs=1e-6)


def test_close_here_closes_the_lips_under_any_emotion(generated, puppet):
    direction = PLAIN.with_emotions({"amazement": 1}).with_event(Correction("PP", 1.98, 2.02))
    poses = puppet.pose(Performance(generated, direction), range(72), Fraction(24))
    assert puppet.lip_gap(poses)[48] < 1.5
    assert puppet.lip_gap(poses)[24] > 15
    assert baked(generated, direction)["PP"][100] == 1


def test_a_correction_opens_a_closure_that_was_wrongly_predicted(generated):
    take = baked(generated, PLAIN.with_event(Correction("aa", 1.2, 1.3)))
    assert lip_gap(take[SHAPES])[62] > 10
    assert take[VISEMES].sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_hand_edits_have_the_last_word_even_over_lip_contact(generated, puppet):
    direction = PLAIN.with_key("mouthClose", 1.2, 0.6, "override").with_key("mouthClose", 1.3, 0.6, "override")
    poses = puppet.pose(Performance(generated, direction), range(62, 63), Fraction(50))
    assert poses.weights[0, puppet.character.shape_names.index("mouthClose")] == pytest.approx(0.6)
    assert puppet.lip_gap(poses)[0] < -10


def test_a_jaw_key_reaches_a_rig_that_has_only_visemes(generated, puppet):
    vowels = Puppet(puppet.character, Mapping({"aa": {"jawOpen": 0.5}}))
    for jaw, low, high in ((0, -1, 1.5), (0.5, 10, 20)):
        performance = Performance(generated, PLAIN.with_key("jawOpen", 2, jaw, "override"))
        assert low < vowels.lip_gap(vowels.pose(performance, range(100, 101), Fraction(50)))[0] < high


def test_an_added_key_rides_on_the_motion_and_reaches_no_further_than_its_fade(generated):
    direction = PLAIN.with_key("headYaw", 2, 10, "add").with_key("headYaw", 3, 10, "add")
    added = baked(generated, direction)["headYaw"] - baked(generated, PLAIN)["headYaw"]
    assert added[100:151] == pytest.approx(10, abs=1e-4)
    assert not added[:94].any()
    assert not added[157:].any()


def test_a_gaze_key_reaches_rigs_whose_shapes_turn_the_eyes(generated):
    take = baked(generated, PLAIN.with_key("eyeYawLeft", 2, 15, "override"))
    assert take[("eyeLookOutLeft", "eyeLookInLeft")][100] == pytest.approx((0.5, 0), abs=1e-5)


def test_an_export_holds_the_hand_edits(generated, puppet, tmp_path):
    performance = Performance(generated, PLAIN.with_emotions({"joy": 1}).with_key("cheekPuff", 2, 0.7, "override"))
    for name in ("line.take", "line.csv", "line.json"):
        export(performance, tmp_path / name, puppet)
        assert read_take(tmp_path / name).at(np.array([2.0]))[0, COLUMN["cheekPuff"]] == pytest.approx(0.7, abs=1e-3)


def test_a_finished_take_is_left_as_it_is_until_it_is_directed(make_talking_take):
    take = make_talking_take(3, rate=60)
    assert baked(VariantCurves.finished(take), PLAIN).values == pytest.approx(take.values, abs=1e-6)
    amazed = baked(VariantCurves.finished(take), PLAIN.with_emotions({"amazement": 1}))
    assert amazed["eyeWideLeft"].max() > 0.6
    assert lip_gap(amazed[SHAPES])[take["PP"] == 1].max() < 1


def test_a_variant_is_stored_exactly_and_damage_is_refused(generated):
    arrays, clock = generated.arrays(), (generated.rate, generated.duration)
    assert (VariantCurves.from_arrays(arrays, *clock).values == generated.values).all()
    for damage in ({"jawOpen": np.zeros(3)}, {"jawOpen": np.full(500, np.nan)}, {"ears": np.zeros(500)}):
        with pytest.raises(LipwrightError, match="damaged"):
            VariantCurves.from_arrays(arrays | damage, *clock)
