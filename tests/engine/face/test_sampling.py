from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipwright.engine.face.channels import COLUMN
from lipwright.engine.face.reference import lip_gap
from lipwright.engine.face.sampling import sample
from lipwright.engine.face.take import Take
from lipwright.engine.timing.rates import frame_count, frame_times

RATES = st.sampled_from([12, 15, Fraction(24000, 1001), 24, 25, Fraction(30000, 1001), 30, 48, 50, 60]).map(Fraction)


def jaw_take(curve):
    take = Take.resting(Fraction(len(curve), 50), Fraction(50))
    return take.with_curves({"jawOpen": np.array(curve), "headYaw": take.times})


def whole(take, rate):
    return sample(take, range(frame_count(take.duration, rate)), rate)


@given(RATES, st.integers(10, 180), st.integers(1, 2))
def test_a_short_closure_gives_a_closed_frame_within_half_a_frame(rate, start, samples):
    curve = np.full(200, 0.4)
    curve[start : start + samples] = 0
    closed = np.flatnonzero(lip_gap(whole(jaw_take(curve), rate)) <= 1) / float(rate)
    assert len(closed)
    assert closed.min() >= start / 50 - 0.5 / rate - 1e-9
    assert closed.max() <= (start + samples - 1) / 50 + 0.5 / rate + 1e-9


@given(RATES, st.lists(st.sampled_from([0, 0.01, 0.04, 0.3]), min_size=1, max_size=40))
def test_a_frame_is_the_same_alone_as_in_a_range(rate, curve):
    take = jaw_take(curve)
    together = sample(take, range(60), rate)
    alone = np.vstack([sample(take, range(frame, frame + 1), rate) for frame in range(60)])
    np.testing.assert_array_equal(alone, together)


@given(RATES, st.lists(st.sampled_from([0, 0.3]), min_size=5, max_size=40))
def test_the_head_keeps_its_time_when_the_mouth_is_moved(rate, curve):
    take = jaw_take(curve)
    yaw = whole(take, rate)[:, COLUMN["headYaw"]]
    np.testing.assert_allclose(yaw, frame_times(range(len(yaw)), rate).clip(0, take.times[-1]), atol=1e-6)


@pytest.mark.parametrize(
    "curve",
    [0.3 + 0.15 * np.sin(np.arange(100)), np.r_[np.full(33, 0.4), np.zeros(30), np.full(37, 0.4)]],
    ids=["never closed", "closed for long"],
)
def test_nothing_moves_where_no_closure_would_be_lost(curve):
    take = jaw_take(curve)
    np.testing.assert_array_equal(whole(take, Fraction(24)), take.at(frame_times(range(48), Fraction(24))))


def test_a_very_low_rate_does_not_show_only_closed_lips(make_talking_take):
    assert (lip_gap(whole(make_talking_take(5), Fraction(1))) > 10).all()
