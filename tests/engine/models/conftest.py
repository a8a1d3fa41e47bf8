from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from lipwright.engine.audio import SAMPLE_RATE
from lipwright.engine.audio.recording import Recording, load_recording
from lipwright.engine.models.performer import Performer


@pytest.fixture(scope="session")
def line(sample):
    return load_recording(sample).samples


@pytest.fixture(scope="session")
def wav2vec2():
    return Performer("wav2vec2", "cpu")


@pytest.fixture(scope="session")
def encode(performer):
    def encode(samples, performer=performer):
        duration = Fraction(len(samples), SAMPLE_RATE)
        return performer.listen(Recording(Path(), None, np.asarray(samples, np.float32), duration))

    return encode
