from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipwright.engine.errors import LipwrightError
from lipwright.engine.timing.rates import NTSC_RATES, frame_count, frame_times, parse_range, parse_rate

rates = st.sampled_from([*NTSC_RATES, Fraction(24), Fraction(25), Fraction(60)])


@pytest.mark.parametrize(
    ("text", "rate"),
    [("23.976", "24000/1001"), ("23.98", "24000/1001"), ("29.97", "30000/1001"), ("59.94", "60000/1001"), ("30", "30")],
)
def test_rounded_rates_mean_the_exact_ones(text, rate):
    assert parse_rate(text) == parse_rate(float(text)) == Fraction(rate)


def test_a_rate_of_many_digits_fits_a_video_file():
    assert parse_rate("12.499999999999998") == Fraction(25, 2)


def test_ten_minutes_of_ntsc_do_not_drift():
    assert frame_count(Fraction(600), parse_rate("29.97")) == 17_983


@given(st.fractions(Fraction(1, 1000), 20_000), rates)
def test_the_last_frame_begins_before_the_end_and_the_next_would_not(duration, rate):
    count = frame_count(duration, rate)
    assert (count - 1) / rate < duration <= count / rate
    assert frame_times(range(count - 1, count), rate)[0] == pytest.approx(float((count - 1) / rate), abs=1e-9)


@given(st.text("0123456789.:/-eE ", max_size=12) | st.text(max_size=6))
def test_any_text_is_a_rate_and_a_range_or_is_refused(text):
    for parse, sound in ((parse_rate, lambda rate: 1 <= rate <= 1000), (parse_range, lambda span: span[0] >= 0)):
        try:
            parsed = parse(text)
        except LipwrightError as error:
            assert text in str(error)
        else:
            assert sound(parsed)


def test_either_side_of_a_range_may_be_open():
    assert parse_range("1.5:") == (Fraction(3, 2), None)
    assert parse_range(":4") == (0, 4)
