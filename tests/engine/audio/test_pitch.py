import numpy as np
import pytest
from scipy.signal import sawtooth

from lipwright.engine.audio import SAMPLE_RATE
from lipwright.engine.audio.pitch import pitch_track


@pytest.mark.parametrize("hertz", [85, 300])
def test_a_tune_is_tracked_and_silence_is_unvoiced(hertz):
    times = np.arange(22 * SAMPLE_RATE) / SAMPLE_RATE
    tune = 12 * np.log2(hertz / 100) + 3 * np.sin(3 * times)
    sound = sawtooth(2 * np.pi * np.cumsum(100 * 2 ** (tune / 12)) / SAMPLE_RATE) * (times < 21)
    track = pitch_track(sound.astype(np.float32), 1100, 50)
    assert np.percentile(np.abs(track - tune[160::320])[:1050], 98) < 0.4 and np.isnan(track[1052:]).all()


def test_a_recording_shorter_than_a_frame_has_no_pitch():
    assert np.isnan(pitch_track(np.zeros(7, np.float32), 1, 50)).tolist() == [True]
