"""Audio to take, with the model loaded."""

from fractions import Fraction
from itertools import count

import numpy as np
import pytest
import soundfile

from lipwright.engine.audio import SAMPLE_RATE
from lipwright.engine.audio.recording import Recording, load_recording


@pytest.mark.parametrize("seconds", [2, 10, 120])
def test_audio_to_take(benchmark, performer, sample, tmp_path, seconds):
    soundfile.write(
        path := tmp_path / "line.wav", np.resize(load_recording(sample).samples, seconds * SAMPLE_RATE), SAMPLE_RATE
    )
    take = benchmark.pedantic(performer.animate, [path], rounds=3, warmup_rounds=seconds < 60)
    assert take.duration == seconds


def test_resample_ten_seconds(benchmark, performer, sample):
    samples = np.resize(load_recording(sample).samples, 10 * SAMPLE_RATE)
    speech, seeds = performer.listen(Recording(sample, None, samples, Fraction(10))), count()
    assert len(benchmark(lambda: performer.perform(speech, seed=next(seeds)))) == 500
