from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lipwright.engine.direction import Direction
from lipwright.engine.errors import LipwrightError
from lipwright.engine.face.channels import CHANNELS, GAZE, HEAD, MOUTH, SHAPES
from lipwright.engine.face.reference import lip_gap
from lipwright.engine.face.sampling import sample as at_rate
from lipwright.engine.layers.generation import PARTS, generate, resample
from lipwright.engine.layers.performance import Performance
from lipwright.engine.models.draw import Draw

PLAIN = Direction()
UPPER = tuple(name for name in (*SHAPES, *GAZE) if name not in MOUTH)


@pytest.fixture(scope="module")
def variant(performer, speech):
    return generate(performer, speech, Draw())


@settings(max_examples=30)
@given(
    start=st.floats(0, 4),
    length=st.floats(0.6, 3),
    part=st.sampled_from(tuple(PARTS)),
    smoothing=st.sampled_from([0, 0.1]),
    rate=st.sampled_from([Fraction(24), Fraction(60)]),
)
def test_nothing_changes_outside_a_range(performer, speech, variant, start, length, part, smoothing, rate):
    direction = PLAIN.with_emotions({"fear": 0.6}).with_value("lower_smoothing", smoothing)
    again = resample(performer, speech, variant, Draw(seed=1), direction, start, start + length, part)
    before, after = (at_rate(Performance(g, direction), range(int(6 * rate)), rate) for g in (variant, again))
    moved = np.flatnonzero((before != after).any(axis=1)) / float(rate)
    assert start <= moved.min() <= moved.max() <= start + length


@pytest.mark.parametrize("part", ["mouth", "face"])
@pytest.mark.parametrize("shift", [-0.2, 0.2])
def test_nothing_changes_outside_a_range_that_begins_in_a_retimed_viseme(performer, speech, variant, part, shift):
    direction = PLAIN.with_retiming((2, 2.1), (2 + shift, 2.1 + shift))
    for start, end in ((1.95, 3), (1, 2.15)):
        again = resample(performer, speech, variant, Draw(seed=1), direction, start, end, part)
        before, after = (Performance(each, direction).baked() for each in (variant, again))
        moved = before.times[(before.values != after.values).any(axis=1)]
        assert start <= moved.min() <= moved.max() <= end


@pytest.mark.parametrize(
    ("part", "channels"), [("mouth", MOUTH), ("upper", UPPER), ("head", HEAD), ("face", (*SHAPES, *HEAD, *GAZE))]
)
def test_only_the_part_changes_and_its_joins_do_not_jerk(performer, speech, variant, part, channels):
    before = Performance(variant, PLAIN).baked()
    for seed in range(1, 5):
        again = resample(performer, speech, variant, Draw(seed=seed), PLAIN, 1, 3, part)
        after = Performance(again, PLAIN).baked()
        assert set() < {name for name in CHANNELS if (before[name] != after[name]).any()} <= set(channels)
        for curve in (lambda take: take[HEAD], lambda take: lip_gap(take[SHAPES]), lambda take: take["browInnerUp"]):
            usual, now = (np.abs(np.diff(curve(take), 2, axis=0)) for take in (before, after))
            assert now[np.r_[45:60, 140:155]].max() <= 1.5 * usual.max()


def test_a_pinned_pose_is_held_in_a_range_and_in_a_new_variant(performer, speech, variant):
    direction = PLAIN.with_value("blink_rate", 0).with_event(variant.pin(1.5)).with_event(variant.pin(1.6))
    draw = Draw(performer.styles[-1].name, seed=3)
    unpinned = generate(performer, speech, draw)
    pinned = Performance(variant, direction).baked().values
    for other in (
        resample(performer, speech, variant, draw, direction, 0.5, 2.5),
        resample(performer, speech, unpinned, draw, direction, 0.5, 2.5),
        generate(performer, speech, draw, direction),
    ):
        values = Performance(other, direction).baked().values
        assert values[[75, 80]] == pytest.approx(pinned[[75, 80]], abs=1e-5)
        assert np.abs(values[100] - pinned[100]).max() > 0.1


def test_a_pin_keeps_a_retimed_mouth_through_a_resample(performer, speech, variant):
    direction = PLAIN.with_value("blink_rate", 0).with_retiming((1.4, 1.5), (1.53, 1.65)).with_event(variant.pin(1.6))
    again = resample(performer, speech, variant, Draw(performer.styles[-1].name, seed=3), direction, 0.5, 2.5)
    before, after = (Performance(each, direction).baked()[MOUTH] for each in (variant, again))
    assert np.abs(after[80] - before[80]).max() < 1e-5 < 0.05 < np.abs(after[90] - before[90]).max()


def test_a_range_may_be_the_whole_line_and_the_original_is_kept(performer, speech, variant):
    kept = variant.values.copy()
    again = resample(performer, speech, variant, Draw(seed=2), PLAIN, 0, 99)
    assert np.isfinite(again.values).all()
    assert (again["headYaw"][[0, -1]] != variant["headYaw"][[0, -1]]).all()
    assert (variant.values == kept).all()


@pytest.mark.parametrize(("start", "end"), [(1, 1.01), (2, 1), (50, 60)])
def test_a_range_with_no_frames_is_refused(performer, speech, variant, start, end):
    with pytest.raises(LipwrightError, match="too short"):
        resample(performer, speech, variant, Draw(), PLAIN, start, end)
