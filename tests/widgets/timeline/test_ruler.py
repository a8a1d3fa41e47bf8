from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lipwright.engine.timing.rates import parse_rate
from lipwright.engine.timing.timecode import Timebase
from lipwright.widgets.timeline.ruler import numbered_ticks, timecode_ticks

RATES = st.sampled_from(["23.976", "24", "25", "29.97", "30", "50", "59.94", "60"]).map(parse_rate)


@given(RATES, st.integers(0, 3_000_000), st.booleans(), st.integers(0, 200_000), st.floats(0.3, 20_000))
def test_ticks_cover_the_view_and_leave_room_for_their_labels(rate, start, drop, first, apart):
    frames = range(first, first + round(20 * apart) + 10)
    for ticks in (timecode_ticks, numbered_ticks):
        found = ticks(Timebase(rate, start, drop), frames, apart)
        gaps = np.diff(found)
        assert len(found) >= 3 and found[0] in frames and found[-1] in frames
        assert gaps.min() >= 0.99 * apart - 4 and gaps.max() <= 5 * apart + 1


def test_drop_frame_ticks_stay_on_round_timecodes_across_midnight():
    base = Timebase(Fraction(30_000, 1001), drop_frame=True).starting_at("23:58:10;05")
    ticks = timecode_ticks(base, range(6000), 1500)
    assert [base.timecode(frame) for frame in ticks] == ["23:59:00;02", "00:00:00;00", "00:01:00;02"]
