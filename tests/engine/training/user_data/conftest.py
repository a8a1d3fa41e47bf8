import pytest

from lipwright.engine.audio.recording import load_recording
from lipwright.engine.models.draw import Draw
from lipwright.engine.models.performer import Performer


@pytest.fixture(scope="package")
def tutor():
    return Performer("compact", "cpu")


@pytest.fixture(scope="package")
def said(tutor, sample):
    """The sample line, and the tutor's take of it."""
    recording = load_recording(sample)
    return recording, tutor.sample(tutor.listen(recording), Draw(steps=1))


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    from lipwright.engine.training import fit
    from lipwright.engine.training.user_data import imitation, reel

    monkeypatch.setattr(imitation, "BATCH", 3)
    monkeypatch.setattr(imitation, "VALIDATION_BATCH", 2)
    monkeypatch.setattr(reel, "EXCERPT", 48)
    monkeypatch.setattr(fit, "REPORTS", 1000)
