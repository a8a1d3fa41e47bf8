import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipwright.widgets.timeline.waveform import Waveform


@given(st.integers(1, 200_000), st.floats(0, 1), st.floats(0.001, 2), st.integers(1, 2000))
def test_a_click_of_one_sample_shows_in_its_place_at_any_zoom(length, where, span, columns):
    samples, click = np.zeros(length, np.float32), int(where * (length - 1))
    samples[click] = -0.01
    start, end = click / 1000 - span * length / 3000, (click + 1) / 1000 + span * length / 2000
    times, lows, highs = Waveform(samples, 1000).outline(start, end, columns)
    assert len(times) <= columns
    assert lows.min() == pytest.approx(-1) and highs.max() <= 0
    assert abs(times[lows.argmin()] - click / 1000) <= 3 * (end - start) / columns + 0.001


def test_silence_and_a_view_past_the_end():
    silence = Waveform(np.zeros(5000, np.float32), 1000)
    assert not np.any(silence.outline(0, 5, 100)[1:])
    assert len(silence.outline(6, 7, 100)[0]) == 0
