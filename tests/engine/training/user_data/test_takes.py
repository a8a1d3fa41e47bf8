"""Training on Live Link takes of a speaker who opens less than the base model, and smiles and squints for joy."""

from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from lipwright.engine.audio import SAMPLE_RATE
from lipwright.engine.characters import load_puppet
from lipwright.engine.direction import Direction
from lipwright.engine.errors import LipwrightError
from lipwright.engine.formats import ExportOptions, export
from lipwright.engine.layers.generation import generate
from lipwright.engine.layers.performance import Performance
from lipwright.engine.layers.variant_curves import VariantCurves
from lipwright.engine.models.description import describe
from lipwright.engine.models.draw import Draw
from lipwright.engine.models.performer import Performer
from lipwright.engine.progress import CancelledError
from lipwright.engine.training import fit
from lipwright.engine.training.history import History
from lipwright.engine.training.user_data.evaluate import evaluate_footage
from lipwright.engine.training.user_data.footage import pieces
from lipwright.engine.training.user_data.labels import Selection
from lipwright.engine.training.user_data.recipe import Recipe
from lipwright.engine.training.user_data.train import train


@pytest.fixture(scope="module")
def takes(tmp_path_factory, said):
    folder, (recording, take), puppet = tmp_path_factory.mktemp("takes") / "Ada", said, load_puppet()
    quiet = take.with_curves({name: take[name] / 2 for name in ("jawOpen", "mouthClose")})
    joyful = quiet.with_curves({"mouthSmile": 0.4, "cheekSquint": 0.5, "mouthFrown": 0.1})
    for name, acted in (("calm", quiet), ("happy", joyful), ("held", quiet)):
        export(acted, folder / f"{name}.csv", puppet, ExportOptions())
        soundfile.write(folder / f"{name}.wav", recording.samples, SAMPLE_RATE)
    (folder.parent / "labels.csv").write_text("file,split\nheld,validation\n")
    return folder.parent


def trained(takes, output, progress=lambda *report: None, **settings):
    recipe = Recipe("compact", **settings)
    return train(takes, output / "ada.safetensors", output / "work", recipe, Selection(), "cpu", progress)


def test_a_speaker_and_an_emotion_are_learned_through_an_interruption(takes, tmp_path, monkeypatch, base_model, said):
    monkeypatch.setattr(fit.Stage, "learning_rate", 0.008)  # For so few steps.
    steps = []
    monkeypatch.setattr(fit, "CHECKPOINT_SECONDS", 24)
    monkeypatch.setattr(fit, "time", SimpleNamespace(monotonic=steps.__len__))  # A step takes a second.

    def interrupt(task, done):
        steps.extend([round(70 * done)] * (task == "FilmStage"))
        if len(steps) == 26:
            steps.append("stopped")
            raise CancelledError

    with pytest.raises(CancelledError):
        trained(takes, tmp_path, interrupt, steps=70)
    model, plot = trained(takes, tmp_path, interrupt, steps=70)
    assert steps[25:28] == [26, "stopped", 26]
    assert plot.read_bytes().startswith(b"\x89PNG") and not list(tmp_path.rglob("*.pt"))

    ours = Performer(model, "cpu")
    assert [style.name for style in ours.styles] == ["ada"] and ours.consumes == {"joy"}
    assert describe(model).design.further == ("cheekSquint", "mouthFrown")
    before, after = (evaluate_footage(takes, each, tmp_path, Selection(), "validation") for each in (base_model, ours))
    assert after["LVE, code, A"] < before["LVE, code, A"] / 2

    variant = generate(ours, ours.listen(said[0]), Draw())
    variant = VariantCurves.from_arrays(variant.arrays(), variant.rate, variant.duration)

    def change(variant, **mix):
        unblinking = Direction().with_value("blink_rate", 0)  # Emotions change the rate, and a blink hides a squint.
        calm, emotional = (Performance(variant, unblinking.with_emotions(each)).baked() for each in ({}, mix))
        return replace(calm, values=emotional.values - calm.values)

    assert change(variant, joy=1)["cheekSquintLeft"].mean() == pytest.approx(0.5, abs=0.2)
    assert change(variant, joy=0.5)["cheekSquintLeft"].mean() == pytest.approx(0.25, abs=0.1)
    # The designed face of joy is not laid on top, though its manner is, and other emotions are as ever.
    designed = replace(variant, emotion_offsets={})
    assert change(designed, joy=1)["eyeSquintLeft"].mean() > 0.05 and not change(variant, joy=1)["eyeSquintLeft"].any()
    assert np.array_equal(change(variant, joy=1)["headPitch"], change(designed, joy=1)["headPitch"])
    assert np.array_equal(change(variant, anger=1).values, change(designed, anger=1).values)


def test_a_gru_with_no_diffusion_leaves_nothing_to_the_seed(takes, tmp_path, monkeypatch, said):
    monkeypatch.setattr(History, "plot", lambda *arguments: None)
    monkeypatch.setattr(
        "lipwright.engine.models.encoders.wav2vec2.Wav2Vec2.__call__",
        lambda self, sound: sound.view(1, -1, 320).repeat(1, 1, 5)[..., :1536],
    )
    model, _ = trained(takes, tmp_path, decoder="gru", diffusion=False, steps=2)
    performer = Performer(model, "cpu")
    speech = performer.listen(said[0])
    one, other = (performer.sample(speech, Draw(seed=seed))["jawOpen"] for seed in (0, 1))
    assert one.any() and np.array_equal(one, other)


def test_a_long_recording_is_cut_in_its_pauses(said):
    noise = np.random.default_rng(0).standard_normal(18 * SAMPLE_RATE)
    for pause in (5, 13):
        noise[pause * SAMPLE_RATE :][: SAMPLE_RATE // 5] = 0
    spans = pieces(replace(said[0], samples=noise, duration=Fraction(18)))
    assert [span.stop / 50 for span in spans] == pytest.approx([5.1, 13.1, 18], abs=0.05)


def test_a_folder_with_nothing_to_learn_from_is_refused(tmp_path, said):
    soundfile.write(tmp_path / "line.wav", said[0].samples, SAMPLE_RATE)
    told = []
    with pytest.raises(LipwrightError, match="holds no videos"):
        train(tmp_path, tmp_path / "m.safetensors", tmp_path, Recipe("compact"), Selection(), announce=told.append)
    assert "line.wav is sound alone" in told[0]
