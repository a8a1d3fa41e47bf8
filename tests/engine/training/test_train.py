import json

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from lipwright.app.cli import main
from lipwright.engine.audio.recording import load_recording
from lipwright.engine.errors import LipwrightError
from lipwright.engine.models.diffusion.network import MOTION
from lipwright.engine.models.performer import Performer
from lipwright.engine.progress import CancelledError
from lipwright.engine.training import fit
from lipwright.engine.training.augmentation import batches
from lipwright.engine.training.corpus.prepare import store
from lipwright.engine.training.corpus.sources import SUBJECTS
from lipwright.engine.training.formant import lesson, shots
from lipwright.engine.training.formant import train as formant
from lipwright.engine.training.history import History
from lipwright.engine.training.lessons import distillation
from lipwright.engine.training.train import train


@pytest.fixture
def work(sample, tmp_path, monkeypatch):
    """A prepared training set in which every group says the sample line."""
    monkeypatch.setattr(batches, "CPU_FRAMES", 200)
    monkeypatch.setattr(distillation, "CPU_FRAMES", 200)
    monkeypatch.setattr(batches, "EXCERPT_FRAMES", (100,))
    monkeypatch.setattr(fit, "CHECKPOINT_EVERY", 1)
    monkeypatch.setattr(History, "plot", lambda self, path, title: path.write_text(title))
    corpus = tmp_path / "corpus"
    store(load_recording(sample).samples[:32_000], corpus / "line.opus")
    phones = [("SIL", 0, 0.3), ("B", 0.3, 0.4), ("AA", 0.4, 0.9), ("UW", 0.9, 1.4), ("F", 1.4, 2)]
    groups = [*distillation.SHARES, "music"]
    clips = [{"name": "line", "group": group, "phones": phones * (group in SUBJECTS)} for group in groups]
    (corpus / "clips.json").write_text(json.dumps(clips))
    save_file({"line": np.ones((200, len(MOTION)), np.float16)}, corpus / "motion.safetensors")
    return tmp_path


def test_training_resumes_and_its_model_can_teach_a_compact_one(work, sample):
    teacher, compact, reported = work / "teacher.safetensors", work / "compact.safetensors", []

    def stop(task, done):
        raise CancelledError

    with pytest.raises(CancelledError):
        train(work, teacher, work, 2, "cpu", progress=stop)
    assert not teacher.exists()
    train(work, teacher, work, 2, "cpu", progress=lambda *report: reported.append(report))
    assert reported[0] == ("Listening", 1)
    assert reported[-1] == ("Rehearsal", 1)

    train(work, compact, work, 2, "cpu", teacher=teacher)
    taught, learned = load_file(teacher), load_file(compact)
    assert all(np.array_equal(taught[name], learned[name]) for name in taught if name.startswith("denoiser"))
    assert np.isfinite(Performer(compact, "cpu").animate(sample).values).all()

    train(work, again := work / "again.safetensors", work, 2, "cpu", teacher=teacher, start=teacher)
    change = np.abs(load_file(again)["listener.embed.weight"] - taught["listener.embed.weight"]).max()
    assert 0 < change < 0.01
    with pytest.raises(LipwrightError, match="cannot learn from"):
        train(work, again, work, 2, "cpu", teacher=teacher, start="formant")


def test_the_formant_model_learns_a_state_for_each_stretch_and_keeps_some_to_mine(work, sample, monkeypatch):
    monkeypatch.setattr(shots, "SHOT", 300)
    monkeypatch.setattr(lesson, "STRETCH", 100)
    monkeypatch.setattr(formant, "STRETCH", 100)
    weights = work / "formant.safetensors"
    arguments = ["--model", "formant", "--widths", "16", "24", "--steps", "2", "--device", "cpu"]
    assert main(["train", str(work), "--work", str(work), "-o", str(weights), *arguments]) == 0
    learned = load_file(weights)
    assert (len(learned["formant.4.bias"]), len(learned["articulation.4.bias"])) == (16, 24)
    assert np.array_equal(learned["subjects.weight"], learned["states"][:1])
    assert len(np.unique(learned["states"], axis=0)) > 10
    assert np.isfinite(Performer(weights, "cpu").animate(sample).values).all()
