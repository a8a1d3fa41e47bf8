import pytest

from lipwright.engine.audio.recording import load_recording
from lipwright.engine.models.draw import Draw
from lipwright.engine.models.performer import Performer


@pytest.fixture(scope="package")
def base_model():
    return Performer("compact", "cpu")


@pytest.fixture(scope="package")
def said(base_model, sample):
    """The sample line, and the base model's take of it."""
    recording = load_recording(sample)
    return recording, base_model.sample(base_model.listen(recording), Draw(steps=1))


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    from lipwright.engine.training import fit
    from lipwright.engine.training.user_data import dataset, stage

    monkeypatch.setattr(stage, "BATCH", 3)
    monkeypatch.setattr(stage, "VALIDATION_BATCH", 2)
    monkeypatch.setattr(dataset, "EXCERPT", 48)
    monkeypatch.setattr(fit, "REPORTS", 1000)
