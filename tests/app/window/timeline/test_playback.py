"""What reaches a sound device, which here is one that the test turns by hand."""

import sys
import time
from functools import partial
from queue import Queue
from types import SimpleNamespace

import numpy as np
import pytest

from lipwright.app.window.timeline.audio_output import PORTAUDIO, AudioOutput
from lipwright.app.window.timeline.playback import Playback, PlaybackPath
from lipwright.engine.audio.soundtrack import Soundtrack

RATE, HOP = 16_000, 320
TONE = np.sin(2 * np.pi * 137 * np.arange(4 * RATE) / RATE).astype(np.float32)
NOISE = np.random.default_rng(0).uniform(-1, 1, 4 * RATE).astype(np.float32)


class Device:
    latency, active = 0.0, True

    def __init__(self, opened, rate, frames, callback, **_):
        self.start, self.close = partial(opened.put, self), lambda: None
        self._frames, self._callback = frames, callback

    def pull(self, seconds):
        blocks = np.zeros((round(seconds * RATE / self._frames), self._frames, 1), np.float32)
        for block in blocks:
            self._callback(block, self._frames, SimpleNamespace(outputBufferDacTime=0, currentTime=0), None)
        return blocks.ravel()


@pytest.fixture
def play(monkeypatch):
    """Returns the playback, and a function that waits for the next device to be opened."""
    opened, speaker = Queue(), AudioOutput()
    portaudio = SimpleNamespace(
        OutputStream=partial(Device, opened), PortAudioError=OSError, _initialized=1, _terminate=int
    )
    monkeypatch.setitem(sys.modules, "sounddevice", portaudio)

    def play(sound, path):
        speaker.play(playback := Playback(partial(Soundtrack(None).window, sound, RATE), RATE, path))
        return playback, partial(opened.get, timeout=10)

    yield play
    speaker.close()
    assert PORTAUDIO.finished(10)


@pytest.mark.parametrize("way", [1, -1])
def test_at_full_speed_the_sound_is_unchanged_and_ends_in_silence(play, way):
    sound = play(NOISE, PlaybackPath(2, 1, 3, way))[1]().pull(1.2)[HOP:]
    expected = NOISE[2 * RATE : 3 * RATE] if way > 0 else NOISE[RATE : 2 * RATE][::-1]
    assert np.allclose(sound[:RATE], expected, atol=1e-6) and not sound[RATE + HOP :].any()


@pytest.mark.parametrize("speed", [0.5, 2, -0.5])
def test_other_speeds_keep_the_pitch(play, speed):
    sound = play(TONE, PlaybackPath(1, 0, 4, speed))[1]().pull(1.1)[-RATE:]
    power = np.abs(np.fft.rfft(sound * np.hanning(RATE))) ** 2
    assert power[134:141].sum() > 0.99 * power.sum()


def test_a_loop_neither_clicks_nor_drifts(play):
    path = PlaybackPath(1, 1, 1.1234, loop=True)
    sound = play(TONE, path)[1]().pull(2)
    assert np.abs(np.diff(sound)).max() < 1.2 * np.abs(np.diff(TONE)).max() and sound[-HOP * 7 :].max() > 0.9
    assert path.at(1000 * 0.1234 + 0.05) == pytest.approx(1.05)


def test_portaudio_starts_again_for_each_stream_so_that_it_finds_new_headphones(play):
    portaudio, calls = sys.modules["sounddevice"], []
    vars(portaudio).update(
        _initialized=0, _initialize=partial(calls.append, "start"), _terminate=partial(calls.append, "stop")
    )
    opened = play(NOISE, PlaybackPath(0, 0, 4))[1]
    opened().active = False
    opened()
    assert calls == ["start", "stop", "start"]


@pytest.mark.parametrize(("failure", "message"), [("OSError", "needs PortAudio"), ("Exception", "did not start")])
def test_without_portaudio_the_picture_goes_on_and_the_reason_is_given(play, monkeypatch, tmp_path, failure, message):
    (tmp_path / "sounddevice.py").write_text(f"raise {failure}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "sounddevice")
    playback, _ = play(NOISE, PlaybackPath(0, 0, 4))
    assert PORTAUDIO.finished(10) and message in playback.problem and playback.elapsed() > 0


def test_the_sound_goes_on_in_the_device_that_takes_over(play):
    ramp = np.arange(60 * RATE, dtype=np.float32) / RATE
    playback, opened = play(ramp, PlaybackPath(0, 0, 60))
    headphones = opened()
    headphones.pull(0.02)
    time.sleep(0.2)
    headphones.active = False
    loudspeaker = opened()
    earliest = playback.elapsed()
    heard = loudspeaker.pull(0.04)[HOP]
    assert 0.15 < earliest - 0.02 < heard < playback.elapsed() + 0.04 and not playback.problem
