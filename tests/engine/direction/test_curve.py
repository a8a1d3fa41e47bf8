import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipwright.engine.direction import Curve, Key
from lipwright.engine.direction.curve import FADE
from lipwright.engine.errors import LipwrightError

TIMES = np.linspace(-1, 11, 6001)


def curves(*eases):
    keys = st.builds(Key, st.integers(0, 200).map(lambda n: n / 20), st.floats(-1, 1), st.sampled_from(eases))
    return st.lists(keys, min_size=1, max_size=8).map(lambda keys: Curve(tuple(keys)))


@given(curves("smooth", "linear", "step", "release"))
def test_a_curve_meets_its_keys_and_never_overshoots(curve):
    times, values = np.array([(key.time, key.value) for key in curve.keys]).T
    assert curve.at(times) == pytest.approx(values)
    assert curve.edit_at(times)[0] == pytest.approx(values)
    assert (curve.edit_at(times)[1] == 1).all()
    assert values.min() - 1e-9 <= curve.at(TIMES).min() <= curve.at(TIMES).max() <= values.max() + 1e-9


@given(curves("smooth", "linear", "release"))
def test_a_hand_edit_never_jumps(curve):
    values, hold = curve.edit_at(TIMES)
    assert np.abs(np.diff(values * hold)).max() < 0.2
    assert np.abs(np.diff(hold)).max() < 0.1


@given(curves("smooth", "linear"), st.floats(0.5, 2), st.floats(-3, 3))
def test_retiming_carries_the_shape_along(curve, stretch, shift):
    moved = curve.retimed(lambda time: stretch * time + shift)
    assert moved.at(stretch * TIMES + shift) == pytest.approx(curve.at(TIMES), abs=1e-6)


@pytest.mark.parametrize(("ease", "expected"), [("linear", 0.25), ("step", 0), ("smooth", 0.15625)])
def test_eases(ease, expected):
    assert Curve().with_key(0, 0, ease).with_key(4, 1).at(np.array([1.0])) == pytest.approx(expected)


def test_release_lets_go_until_the_next_key():
    _, hold = Curve().with_key(1, 1).with_key(2, 1, "release").with_key(8, 1).edit_at(TIMES)
    assert hold[(TIMES >= 1) & (TIMES <= 2)].min() == 1
    assert not hold[np.abs(TIMES - 5) < 3 - FADE].any()


def test_a_key_replaces_one_at_its_time_and_must_be_a_number():
    assert Curve().with_key(0.1 + 0.2, 1).with_key(0.3, 2).keys == (Key(0.3, 2),)
    assert not Curve().with_key(0.1 + 0.2, 1).without_keys(0.3).keys
    with pytest.raises(LipwrightError):
        Key(1, float("nan"))
