import struct
from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipwright.engine.audio.media import recorded_at
from lipwright.engine.errors import LipwrightError
from lipwright.engine.timing.rates import parse_rate
from lipwright.engine.timing.timecode import Timebase

RATES = st.sampled_from([parse_rate(rate) for rate in ("23.976", 24, 25, "29.97", 30, 48, 50, "59.94", 60)])


@pytest.mark.parametrize(
    ("rate", "drops", "frame", "text"),
    [
        ("23.976", True, 86_400, "01:00:00:00"),
        (25, False, 24 * 3600 * 25 + 26, "00:00:01:01"),
        ("29.97", False, 1800, "00:01:00:00"),
        ("29.97", True, 1799, "00:00:59;29"),
        ("29.97", True, 1800, "00:01:00;02"),
        ("29.97", True, 17_982, "00:10:00;00"),
        ("29.97", True, 107_892, "01:00:00;00"),
        ("59.94", True, 3600, "00:01:00;04"),
        ("59.94", True, 215_784, "01:00:00;00"),
    ],
)
def test_known_timecodes(rate, drops, frame, text):
    assert Timebase(parse_rate(rate), 0, drops).timecode(frame) == text


@given(rate=RATES, drops=st.booleans(), start=st.integers(0, 10**6), frame=st.integers(0, 10**6))
def test_a_frame_is_found_again_from_its_timecode_or_its_number(rate, drops, start, frame):
    base = Timebase(rate, start, drops)
    assert base.frame(base.timecode(frame)) == base.frame(f" {base.number(frame)} ") == frame
    assert base.timecode(frame + 1) > base.timecode(frame)
    assert base.starting_at(base.timecode(frame)).timecode(0) == base.timecode(frame)


@given(frame=st.integers(0, 2_589_407))
def test_drop_frame_keeps_to_the_clock(frame):
    rate = parse_rate("29.97")
    seconds, frames = Timebase(rate, 0, True).reading(frame)
    assert abs(seconds + frames / 30 - frame / rate) < 0.16


@pytest.mark.parametrize("text", ["00:01:00;00", "00:00:00:30", "00:00:60:00", "24:00:00:00", "1:2", "-1", "1.5", ""])
def test_what_names_no_frame_is_refused(text):
    with pytest.raises(LipwrightError):
        Timebase(parse_rate("29.97")).frame(text)


@given(text=st.text("0123456789:;., ²", max_size=14) | st.from_regex(r"\d\d:\d\d:\d\d[:;]\d\d", fullmatch=True))
def test_any_text_gives_a_frame_or_a_message(text):
    with suppress(LipwrightError):
        assert Timebase(parse_rate("29.97"), 0, True).frame(text) >= 0


@pytest.mark.parametrize(("samples", "seconds"), [(96_000 * 80_000 + 1, 80_000 + Fraction(1, 96_000)), (0, None)])
@pytest.mark.parametrize("after_the_sound", [False, True])
def test_a_broadcast_wave_files_timecode(tmp_path, samples, seconds, after_the_sound):
    layout = struct.pack("<4sIHHIIHH", b"fmt ", 16, 1, 1, 96_000, 192_000, 2, 16)
    chunks = [struct.pack("<4sI338xQ256x", b"bext", 602, samples), struct.pack("<4sI9600x", b"data", 9600)]
    body = b"WAVE" + layout + b"".join(reversed(chunks) if after_the_sound else chunks)
    (tmp_path / "a.wav").write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    assert recorded_at(tmp_path / "a.wav") == seconds


def test_other_files_have_no_timecode(sample):
    assert recorded_at(sample) is None
