import pytest

from lipwright.engine.models.description import DEFAULT_MODEL, Style, model_file
from lipwright.engine.models.diffusion.model import DiffusionModel
from lipwright.engine.models.formant.mining.naming import load_formant, name_states


@pytest.fixture(autouse=True)
def leave_the_shared_window_as_it_was(user):
    yield
    user.window.model_choice.choose(DEFAULT_MODEL)


def test_another_model_brings_its_styles_and_leaves_the_takes(user, record, tmp_path):
    mine = DiffusionModel.load(model_file("compact"))
    mine.description = mine.description._replace(styles=tuple(Style(f"mine{n}", "Mine.") for n in range(8)))
    mine.save(tmp_path / "mine.safetensors")
    user.drop(record("a.wav", 1))
    user.settle()
    first = user.document.variant

    user.window.model_choice.choose(tmp_path / "mine.safetensors")
    assert user.document.variant is first
    assert user.window.model_choice.model.currentText() == "mine"
    assert user.window.takes.panel.styles.currentText() == "Mine0"
    user.window.take_generator.resample()
    user.settle()
    assert user.document.variant.draw.style == "mine0" and first in user.document.line.variants


def test_a_file_that_is_trained_again_is_reloaded_and_encodes_the_line_again(user, record, tmp_path):
    path, mine = tmp_path / "mine.safetensors", DiffusionModel.load(model_file("compact"))
    mine.save(path)
    user.window.model_choice.choose(path)
    user.drop(record("a.wav", 1))
    user.settle()
    first = user.document.variant.generated

    mine.description = mine.description._replace(styles=tuple(Style(f"again{n}", "Again.") for n in range(8)))
    for weights in mine.encoder.parameters():
        weights.detach().mul_(0.5)
    mine.save(path)
    user.window.model_choice.choose(path)
    user.window.take_generator.resample()
    user.settle()
    assert user.document.variant.draw.style == "again0"
    assert abs(user.document.variant.generated["sil"] - first["sil"]).max() > 0.01


def test_a_file_that_is_no_model_changes_nothing(user, tmp_path):
    (tmp_path / "notes.safetensors").write_text("not weights")
    user.window.model_choice.choose(tmp_path / "notes.safetensors")
    assert "not a Lipwright model" in user.notice()
    assert user.document.model == DEFAULT_MODEL and user.window.model_choice.model.currentText() == "Compact"


def test_a_named_state_is_in_the_style_picker(user, record, tmp_path):
    network = load_formant("formant")
    network.states[5] = network.subjects.weight[[style.name for style in network.styles].index("joyful")].detach()
    name_states(network, ["5=gleeful"])
    network.save(tmp_path / "ours.safetensors")
    user.window.model_choice.choose(tmp_path / "ours.safetensors")
    user.drop(record("a.wav", 1))
    user.settle()
    assert user.document.variant.generated["mouthSmileLeft"].mean() < 0.2
    user.choose(user.window.takes.panel.styles, "Gleeful")
    user.settle()
    assert user.document.variant.generated["mouthSmileLeft"].mean() > 0.5
