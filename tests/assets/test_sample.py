import numpy as np
import soundfile


def test_the_sample_is_a_short_unclipped_line_that_carries_its_words(sample):
    with soundfile.SoundFile(sample) as file:
        words, sound = file.title.split(), file.read()
        assert 5 <= len(sound) / file.samplerate <= 7
    assert len(words) > 10
    assert 0.3 < np.abs(sound).max() < 0.9
