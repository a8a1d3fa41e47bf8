import numpy as np
import pytest
import torch
from huggingface_hub import try_to_load_from_cache
from safetensors.torch import load_file

from lipwright.engine.errors import LipwrightError
from lipwright.engine.models.encoders.pretrained import Pretrained
from lipwright.engine.models.encoders.wav2vec2 import CHECKPOINT, Wav2Vec2, wav2vec2_weights
from lipwright.engine.models.performer import Performer
from lipwright.engine.progress import silently
from lipwright.engine.training.history import History
from lipwright.engine.training.user_data import train as training
from lipwright.engine.training.user_data.labels import Label, Selection
from lipwright.engine.training.user_data.lines import TrainingLine
from lipwright.engine.training.user_data.recipe import Recipe

transformers = pytest.importorskip("transformers")

TINY = {
    "hidden_size": 32,
    "num_hidden_layers": 6,
    "num_attention_heads": 2,
    "intermediate_size": 32,
    "conv_dim": [8] * 7,
}
LARGE = {"feat_extract_norm": "layer", "do_stable_layer_norm": True, "conv_bias": True}


def checkpoint(folder, family, **settings):
    torch.manual_seed(0)
    model = transformers.AutoModelForCTC.from_config(transformers.AutoConfig.for_model(family, **TINY, **settings))
    model.save_pretrained(folder)
    return model.base_model.eval()


@pytest.mark.parametrize("settings", [{}, LARGE], ids=["base", "large"])
@pytest.mark.parametrize("family", ["wav2vec2", "hubert"])
def test_a_checkpoint_gives_the_features_of_its_first_third(tmp_path, family, settings):
    whole, sound = checkpoint(tmp_path, family, **settings), torch.randn(1, 3200)
    hidden = whole(torch.nn.functional.pad(sound, (200, 0)), output_hidden_states=True).hidden_states[1:3]
    hidden = [torch.nn.functional.layer_norm(layer, [32]) if settings else layer for layer in hidden]
    features = Pretrained.named(str(tmp_path))(sound)
    assert features.shape == (1, 10, 64)
    assert torch.allclose(features, torch.cat(hidden, 2), atol=1e-5)


def test_the_default_checkpoint_gives_the_built_in_encoders_features(monkeypatch, said):
    if not isinstance(try_to_load_from_cache(CHECKPOINT.repository, "config.json"), str):
        pytest.skip("the encoder's config.json has not been downloaded")
    monkeypatch.setenv("LIPWRIGHT_PRECISION", "float32")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    ours = Wav2Vec2(wav2vec2_weights(None, silently), torch.device("cpu"))
    sound = torch.tensor(said[0].samples[None, 9600:16_000])
    assert torch.allclose(Pretrained.named(CHECKPOINT.repository)(sound), ours(sound), atol=2e-3)


def test_other_checkpoints_are_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(LipwrightError, match="or HuBERT checkpoint"):
        Pretrained.named(str(tmp_path))
    (tmp_path / "config.json").write_text('{"model_type": "hubert"}')
    with pytest.raises(LipwrightError, match="could not be loaded"):
        Pretrained.named(str(tmp_path))


@pytest.mark.parametrize("tuned", [False, True])
def test_tuning_moves_the_encoders_layers_alone_and_the_file_stands_by_itself(
    tmp_path, monkeypatch, base_model, said, tuned
):
    recording, take = said
    line = TrainingLine(
        Label("own"), "train", recording, base_model.listen(recording), take.values[:, :52], np.ones(len(take), bool)
    )
    monkeypatch.setattr(training, "read_footage", lambda *arguments: [line])
    monkeypatch.setattr(History, "plot", lambda *arguments: None)
    monkeypatch.setattr("lipwright.engine.training.user_data.stage.ENCODER_RATE", 0.01)
    checkpoint(tmp_path / "hubert", "hubert", **LARGE)
    recipe = Recipe("compact", encoder=str(tmp_path / "hubert"), tune_encoder=tuned, steps=3)
    model, _ = training.train(tmp_path, tmp_path / "mine.safetensors", tmp_path, recipe, Selection(), "cpu")
    before, after = Pretrained.named(recipe.encoder).half().state_dict(), load_file(model)
    moved = {name.partition(".")[0] for name in before if not torch.equal(before[name], after[f"encoder.{name}"])}
    assert moved == ({"layers"} if tuned else set())
    (tmp_path / "hubert").rename(tmp_path / "gone")
    assert np.isfinite(Performer(model, "cpu").animate(recording.path).values).all()
