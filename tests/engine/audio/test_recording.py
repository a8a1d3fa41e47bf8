from fractions import Fraction

import av
import numpy as np
import pytest
import soundfile

from lipwright.engine.audio import SAMPLE_RATE
from lipwright.engine.audio.decode import channel_count
from lipwright.engine.audio.recording import load_recording
from lipwright.engine.errors import LipwrightError
from lipwright.engine.face.channels import SHAPES
from lipwright.engine.face.reference import lip_gap


def match(one, other):
    length = min(len(one), len(other))
    return abs(np.corrcoef(one[:length], other[:length])[0, 1])


@pytest.fixture(scope="module")
def clean_take(clean, performer):
    return performer.animate(clean)


def test_every_saving_gives_the_same_sound_at_the_same_time(saved, clean):
    recording = load_recording(saved)
    assert recording.duration == pytest.approx(3, abs=0.002)
    assert match(recording.samples, load_recording(clean).samples) > 0.95


def test_every_saving_gives_the_same_animation(saved, clean_take, performer):
    take = performer.animate(saved)
    assert match(lip_gap(take[SHAPES]), lip_gap(clean_take[SHAPES])) > 0.95
    assert match(take["headPitch"], clean_take["headPitch"]) > 0.9


@pytest.mark.parametrize(("name", "codec"), [("late.mp4", "aac"), ("late.mov", "pcm_s16le"), ("late.mkv", "flac")])
def test_sound_that_starts_late_stays_with_its_picture(name, codec, write_video, clean):
    samples = load_recording(write_video(name, codec, delay=0.5)).samples
    # MP4 stores the delay in whole milliseconds, so the envelopes are compared and not the waves.
    late, prompt = samples[SAMPLE_RATE // 2 :], load_recording(clean).samples
    assert match(*(sound[:40_000].reshape(-1, 160).std(1) for sound in (late, prompt))) > 0.99


def test_a_channel_is_picked_by_its_number(voice, tmp_path):
    soundfile.write(path := tmp_path / "three.wav", np.stack([voice, voice[::-1], 0 * voice], 1), SAMPLE_RATE, "FLOAT")
    assert channel_count(path) == 3
    assert np.allclose(load_recording(path, 2).samples, voice[::-1], atol=1e-6)
    for missing in (0, 4):
        with pytest.raises(LipwrightError, match="from 1 to 3"):
            load_recording(path, missing)


def test_speakers_on_separate_channels_are_both_heard(voice, tmp_path):
    first = np.arange(len(voice)) < len(voice) // 2
    soundfile.write(path := tmp_path / "two.wav", np.stack([voice * first, voice * ~first], 1), SAMPLE_RATE)
    assert match(load_recording(path).samples, voice) > 0.99


def test_duration_is_exact(tmp_path):
    soundfile.write(path := tmp_path / "odd.wav", np.zeros(4411), 44_100)
    assert load_recording(path).duration == Fraction(4411, 44_100)


def test_a_file_that_breaks_off_gives_what_it_has(clean, tmp_path):
    (path := tmp_path / "cut.wav").write_bytes(clean.read_bytes()[: clean.stat().st_size // 2])
    assert load_recording(path).duration == pytest.approx(1.5, abs=0.01)


@pytest.mark.parametrize(
    ("content", "words"), [(None, "does not exist"), (b"", "is empty"), (b"Dear director," * 99, "not a sound")]
)
def test_bad_files_get_a_sentence(content, words, tmp_path):
    if content is not None:
        (tmp_path / "line.wav").write_bytes(content)
    with pytest.raises(LipwrightError, match=words):
        load_recording(tmp_path / "line.wav")


def test_a_header_alone_and_a_silent_film_get_a_sentence(write_video, tmp_path):
    soundfile.write(tmp_path / "none.wav", np.zeros(0), SAMPLE_RATE)
    with pytest.raises(LipwrightError, match="holds no sound"):
        load_recording(tmp_path / "none.wav")
    with pytest.raises(LipwrightError, match="no audio track"):
        load_recording(write_video("film.mp4", codec=None))


def test_a_playlist_cannot_reach_other_files(clean):
    (playlist := clean.with_name("list.wav")).write_text("ffconcat version 1.0\nfile clean.wav\n")
    with pytest.raises(LipwrightError):
        load_recording(playlist)


def test_a_dead_side_with_an_offset_is_not_taken_for_the_voice(voice, tmp_path):
    soundfile.write(path := tmp_path / "two.wav", np.stack([0 * voice + 0.1, voice], 1), SAMPLE_RATE, "FLOAT")
    assert np.allclose(load_recording(path).samples, voice, atol=1e-6)


def test_lost_packets_leave_silence_and_what_follows_stays_in_time(voice, tmp_path):
    gap = slice(40_000, 44_000)
    with av.open(str(path := tmp_path / "lost.mka"), "w") as file:
        stream = file.add_stream("pcm_f32le", SAMPLE_RATE, layout="mono")
        for start in (*range(0, gap.start, 800), *range(gap.stop, len(voice), 800)):
            frame = av.AudioFrame.from_ndarray(voice[None, start : start + 800], "flt", "mono")
            frame.rate, frame.time_base, frame.pts = SAMPLE_RATE, Fraction(1, SAMPLE_RATE), start
            file.mux(stream.encode(frame))
    expected = voice.copy()
    expected[gap] = 0
    assert np.allclose(load_recording(path).samples, expected, atol=1e-6)


def test_a_damaged_ogg_page_is_silence_in_its_place_and_is_mentioned(voice, tmp_path, caplog):
    soundfile.write(path := tmp_path / "line.ogg", np.tile(voice, 2), 48_000)
    whole, data = load_recording(path).samples, bytearray(path.read_bytes())
    assert not caplog.text
    data[len(data) // 2] ^= 255
    path.write_bytes(data)
    damaged = load_recording(path).samples
    assert len(damaged) == len(whole) and match(damaged[-SAMPLE_RATE:], whole[-SAMPLE_RATE:]) > 0.99
    assert "line.ogg may be damaged" in caplog.text


@pytest.mark.parametrize("packet", [20, -1])
def test_one_damaged_timestamp_does_not_add_hours_of_silence(packet, write_video):
    path = write_video("line.flv", "aac", picture=False)
    whole, data = load_recording(path), bytearray(path.read_bytes())
    with av.open(path) as container:
        tags = [each.pos for each in container.demux() if each.pos]
    data[tags[packet] + 7] = 1  # The top byte of its time: over four hours.
    path.write_bytes(data)
    assert load_recording(path).duration == pytest.approx(whole.duration, abs=0.05)


def test_a_damaged_float_is_not_a_deafening_click(voice, tmp_path):
    soundfile.write(path := tmp_path / "a.wav", np.r_[voice, 1e30, voice], 48_000, "FLOAT")
    assert np.abs(load_recording(path).samples).max() < 2


def test_an_absurd_rate_is_refused_before_it_is_resampled(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", np.zeros(99_999), 7)
    with pytest.raises(LipwrightError, match="7 samples a second"):
        load_recording(path)
