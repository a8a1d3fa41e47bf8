"""What opening a project asks of the model."""

from dataclasses import replace

import pytest

from lipwright.app.window.performance.model_cache import ModelCache
from lipwright.engine import Audio, Draw, Line, Project, load_recording, save_project
from lipwright.engine.layers.variant_curves import VariantCurves


@pytest.fixture
def model(monkeypatch):
    """One that is not loaded yet. It notes each name that it is to load, and loads the compact model instead."""
    model, compact = ModelCache(), ModelCache("compact")
    model.asked = []
    monkeypatch.setattr(model, "performer", lambda *job: model.asked.append(model.name) or compact.performer(*job))
    return model


@pytest.fixture
def bare(record):
    return Line.of(Audio.of(load_recording(record("a.wav"))))


def open_lines(user, model, path, *lines):
    user.window.model_choice.choose(model)
    save_project(Project(lines), path)
    user.window.opener.open([path])
    user.until(lambda: user.document.sound)
    user.settle()


def test_only_a_line_with_no_take_loads_a_model(newcomer, model, bare, talking_take, tmp_path):
    finished = bare.with_new_variant(Draw(), VariantCurves.finished(talking_take))
    open_lines(newcomer, "compact", tmp_path / "finished.lipwright", finished)
    assert not model.asked and "model" not in newcomer.window.takes.panel.takes.item(0).toolTip()

    open_lines(newcomer, "compact", tmp_path / "bare.lipwright", bare)
    newcomer.until(lambda: newcomer.document.variant)
    assert "model compact@" in newcomer.window.takes.panel.takes.item(0).toolTip()


def test_a_model_that_may_download_waits_to_be_asked(newcomer, model, bare, talking_take, tmp_path):
    unplaced = replace(bare, id="other", transcript="Hello").with_new_variant(
        Draw(), VariantCurves.finished(talking_take)
    )
    open_lines(newcomer, "wav2vec2", tmp_path / "scene.lipwright", bare, unplaced)
    assert not model.asked and "Not every line is animated" in newcomer.notice()

    newcomer.click(newcomer.window.notice.offer)
    newcomer.until(lambda: newcomer.document.variant)
    assert set(model.asked) == {"wav2vec2"}
