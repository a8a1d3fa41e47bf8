"""Fitting a style, and detecting emotions."""

import pytest

from lipwright.engine import ExportOptions, Performer, export, fit_style, hear_emotions, load_puppet, load_recording


@pytest.mark.speed("Fit a style to half a minute, past tracking ({name})", 60)
@pytest.mark.parametrize("name", ["compact", "wav2vec2"])
def test_fitting_a_style(benchmark, write_speech, tmp_path, name):
    sound = write_speech(tmp_path / "take.wav", 30)
    take = Performer("compact").animate(sound)
    export(take, tmp_path / "take.csv", load_puppet(), ExportOptions())
    benchmark.pedantic(lambda: fit_style(tmp_path / "take.csv", tmp_path / "own.style", model=name), rounds=2)


@pytest.mark.speed("Emotion keys for an hour of speech")
def test_detecting_emotions_in_an_hour(benchmark, write_speech, tmp_path):
    recording = load_recording(write_speech(tmp_path / "hour.wav", 3600))
    benchmark.pedantic(hear_emotions, [recording], rounds=1)
