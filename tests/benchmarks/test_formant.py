"""The formant model, from sound to a take."""

import pytest

from lipwright.engine.audio.recording import load_recording
from lipwright.engine.models.performer import Performer


@pytest.mark.speed("The formant model: {seconds} s of sound to a take")
@pytest.mark.parametrize("seconds", [10, 120])
def test_sound_to_take(benchmark, write_speech, tmp_path, seconds):
    performer, recording = Performer("formant", "cpu"), load_recording(write_speech(tmp_path / "line.wav", seconds))
    benchmark.pedantic(lambda: performer.perform(performer.listen(recording)), rounds=3, warmup_rounds=1)
