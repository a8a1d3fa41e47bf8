import numpy as np
import pytest
import torch

from lipwright.engine.audio import SAMPLE_RATE
from lipwright.engine.direction import Direction
from lipwright.engine.errors import LipwrightError
from lipwright.engine.face.channels import SHAPES
from lipwright.engine.face.reference import lip_gap
from lipwright.engine.layers.generation import generate, resample
from lipwright.engine.layers.performance import Performance
from lipwright.engine.models.description import Style, model_file
from lipwright.engine.models.draw import Draw
from lipwright.engine.models.formant.autocorrelation import FINE_STEP, LAGS, SPAN, STEP, Autocorrelation
from lipwright.engine.models.formant.model import COLUMNS, STATE, FormantModel
from lipwright.engine.models.frames import HOP
from lipwright.engine.models.performer import Performer

ENCODER = Autocorrelation(torch.device("cpu"))
STYLES = (Style("natural", ""),)


@pytest.fixture(scope="module")
def formant():
    return Performer("formant", "cpu")


@pytest.fixture(scope="module")
def encoded(encode, line, formant):
    return encode(line, formant)


def one_window(network, sound, state):
    """As the paper has it: 520 ms alone, through convolutions that stride."""
    x = network.formants(ENCODER.columns(sound, STEP))
    assert x.shape[1] == COLUMNS
    for layer in network.articulation:
        x = layer(x, stride=2)
        x = torch.cat([x, state.expand(1, x.shape[1], -1)], 2)
    assert x.shape[1] == 1
    return network.face(x)[0, 0]


@torch.no_grad()
def test_a_frame_is_the_mean_of_two_lone_windows_4_ms_apart():
    torch.manual_seed(0)
    network, sound, state = FormantModel(STYLES, (32, 32)), torch.randn(1, 40 * HOP), torch.randn(1, 1, STATE)
    faces, window = network.face(network.ensemble(ENCODER(sound), state)), 520 * SAMPLE_RATE // 1000
    for frame in (15, 16, 23):
        starts = (frame * HOP - window // 2 + side * FINE_STEP // 2 for side in (-1, 1))
        alone = [one_window(network, sound[:, start : start + window], state) for start in starts]
        assert not torch.allclose(*alone, atol=1e-3)
        assert torch.allclose(faces[0, frame], sum(alone) / 2, atol=1e-4)


def test_the_papers_widths_give_the_papers_layers():
    network = FormantModel(STYLES, (256, 256))
    assert [layer.out_features for layer in network.formant] == [72, 108, 162, 243, 256]
    assert [layer.out_features for layer in network.articulation] == [256] * 5


def test_a_tone_correlates_with_itself_a_period_later_and_silence_is_zero():
    period = 16
    (column,) = ENCODER.columns(torch.sin(torch.arange(SPAN) * 2 * torch.pi / period)[None], STEP)[0]
    lags = column / ENCODER.scale
    assert lags[period // 2] < -0.4 < 0.4 < lags[period]
    assert torch.allclose(ENCODER.columns(torch.zeros(1, SPAN), STEP), torch.zeros(LAGS), atol=1e-5)


def test_the_lips_follow_those_of_the_model_that_taught_it(formant, encoded, performer, encode, line):
    ours, theirs = formant.sample(encoded, Draw()), performer.sample(encode(line, performer), Draw(variation=0))
    assert np.corrcoef(lip_gap(ours[SHAPES]), lip_gap(theirs[SHAPES]))[0, 1] > 0.8
    assert np.corrcoef(ours["PP"], theirs["PP"])[0, 1] > 0.6
    assert np.allclose(ours["loudness"], theirs["loudness"], atol=0.01)


@pytest.mark.parametrize("level", [0, 0.03])
def test_the_mouth_rests_shut_in_silence_and_hiss(formant, encode, level):
    sound = level * np.random.default_rng(0).standard_normal(2 * SAMPLE_RATE)
    gap = lip_gap(formant.sample(encode(sound, formant), Draw())[SHAPES])
    assert np.ptp(gap) < 0.1
    assert gap.max() < 2


def test_pieces_join_without_a_seam(formant, encoded, monkeypatch):
    whole = formant.sample(encoded, Draw())
    monkeypatch.setattr("lipwright.engine.models.formant.model.PIECE", 70)
    assert np.abs(formant.sample(encoded, Draw()).values - whole.values).max() < 2e-3


def test_a_seed_repeats_and_another_differs_a_little(formant, encoded):
    first, again, other = (lip_gap(formant.sample(encoded, Draw(seed=seed))[SHAPES]) for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert 0.02 < np.abs(first - other).mean() < 1


def test_a_range_takes_another_state_and_the_rest_stays(formant, encoded):
    calm = generate(formant, encoded, Draw())
    changed = resample(formant, encoded, calm, Draw("amazed"), Direction(), 1, 2)
    assert np.array_equal(changed.values[:50], calm.values[:50])
    assert np.array_equal(changed.values[100:], calm.values[100:])
    assert changed["eyeWideLeft"][65:85].min() > calm["eyeWideLeft"][65:85].max() + 0.3


def test_a_slider_does_not_add_again_the_emotion_that_a_state_has(formant, encoded):
    def eyes(generated, amount):
        direction = Direction().with_emotions({"amazement": amount}).with_value("blink_rate", 0)  # It blinks less.
        return Performance(generated, direction).baked()["eyeWideLeft"].mean()

    calm, amazed = (generate(formant, encoded, Draw(style)) for style in ("natural", "amazed"))
    assert eyes(calm, 0.5) > eyes(calm, 0) + 0.2
    assert eyes(amazed, 0.5) == pytest.approx(eyes(amazed, 0), abs=0.02)
    amazed["emoted"][:] = 0
    assert eyes(amazed, 0.5) > eyes(amazed, 0) + 0.05


def test_weights_that_do_not_fit_are_called_damaged(tmp_path):
    network = FormantModel.load(model_file("formant"))
    del network.phones
    network.save(tmp_path / "cut.safetensors")
    with pytest.raises(LipwrightError, match="damaged"):
        Performer(tmp_path / "cut.safetensors", "cpu")
