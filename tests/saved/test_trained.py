"""What `fit`, `train` and `name` wrote for users. Never write these files again: later versions must open them.

The networks hold a repeating pattern in place of trained weights, so that xz makes them small. What they make of a
fixed input is kept here, so a change that would alter a user's model fails.
"""

import lzma
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import torch

from lipwright.engine import Draw, Performer, load_puppet, load_recording, load_style
from lipwright.engine.emotion.classifier import EmotionClassifier
from lipwright.engine.face.take import Take
from lipwright.engine.models.description import describe
from lipwright.engine.models.diffusion.model import DiffusionModel
from lipwright.engine.models.encoders.mel import LogMel
from lipwright.engine.models.encoders.whisper import WhisperMel
from lipwright.engine.models.formant.autocorrelation import Autocorrelation
from lipwright.engine.models.formant.model import FormantModel
from lipwright.engine.models.styling.choice import parse_style, shares

HERE = Path(__file__).parent
CHIRP = torch.sin(torch.arange(20 * 320).double() ** 2 / 50)[None].float()


@pytest.fixture
def unpacked(tmp_path, monkeypatch):
    monkeypatch.setenv("LIPWRIGHT_PRECISION", "float32")

    def unpack(name):
        (tmp_path / "weights.safetensors").write_bytes(lzma.decompress((HERE / f"{name}.safetensors.xz").read_bytes()))
        return tmp_path / "weights.safetensors"

    with torch.no_grad():
        yield unpack


def wave(*shape):
    return 0.5 + 0.4 * torch.sin(torch.arange(np.prod(shape)) * 0.7).view(shape)


def gist(result):
    values = np.ravel(result)
    return pytest.approx([values[1], values[-2], values.mean(), values.std()], abs=2e-3)


def test_a_fitted_style_keeps_its_speaker_alone_and_in_a_blend(sample):
    """Its speaker pouts, and it has a fit for no weights but those of its day."""
    style, performer = load_style(HERE / "style-1.style"), Performer("compact", "cpu")
    (clip,) = style.contents.clips
    assert (len(clip.samples), len(clip.weights), len(style.contents.fits)) == (32_000, 100, 1)
    mixed = parse_style("style-1.style=3 + natural", HERE.joinpath)
    assert shares(mixed) == {style: 0.75, "natural": 0.25}
    refitted = style.of("Bare", "", (clip,), {})
    takes = performer.sample_styles(performer.listen(load_recording(sample)), Draw(), [None, mixed, style, refitted])
    plain, blended, *own = (take["mouthPucker"].mean() for take in takes)
    assert plain + 0.03 < blended < own[0] and plain + 0.03 < own[1]


@pytest.mark.parametrize(
    ("name", "kind", "further", "emotions", "features", "expected"),
    [
        ("model-1", "compact", (), (), None, [-0.67, -0.17, -0.112, 1.192]),
        ("model-2", "wav2vec2", ("cheekSquint", "mouthFrown"), ("joy", "sadness"), 1536, [-1.536, -1.251, 0.03, 1.242]),
        ("model-2-fresh", "pretrained", (), (), None, [0.319, -0.062, -0.062, 0.289]),
    ],
)
def test_a_model_of_ones_own_data_moves_as_it_did(unpacked, name, kind, further, emotions, features, expected):
    if kind == "pretrained":
        pytest.importorskip("transformers")
    network = DiffusionModel.load(unpacked(name))
    assert (network.description.kind, network.design.further, network.design.emotions) == (kind, further, emotions)
    assert network.styles[1] == ("bo", "Learned from 30 s of this speaker.")
    encoded = wave(1, 20, features) if features else (network.pretrained or LogMel(CHIRP.device))(CHIRP)
    subject = network.subjects.weight[1] + (network.emotions.weight[0] if emotions else 0)
    assert gist(network.likeliest(network.encode(encoded, wave(1, 20))[0], subject[None, None])) == expected


def test_the_character_of_a_vertex_set_keeps_its_mapping():
    puppet = load_puppet(HERE / "model-2.glb")
    take = Take.resting(Fraction(1), Fraction(1)).with_curves({"browDownLeft": 1})
    weights = dict(zip(puppet.character.shape_names, puppet.pose(take, range(1), take.rate).weights[0], strict=True))
    assert weights == {"component01_plus": 0, "component02_plus": 0, "component01_minus": 0, "component02_minus": 0.5}


def test_a_formant_model_keeps_its_named_states(unpacked):
    path = unpacked("formant-1")
    network = FormantModel.load(path)
    assert describe(path).styles == (("natural", "Calm."), ("gleeful", "All smiles."))
    assert torch.equal(network.subjects.weight, network.states[[0, 2]])
    columns = Autocorrelation(CHIRP.device)(CHIRP)
    made = network.face(network.ensemble(columns, network.subjects.weight[1:, None]))
    assert gist(made) == [-0.139, -0.051, -0.086, 0.086]


def test_a_dubbing_network_draws_as_it_did(unpacked):
    pytest.importorskip("cv2")
    from lipwright.engine.video.dub.network import DubBatch, DubNetwork

    network = DubNetwork.load(unpacked("dub-1"))
    scene = DubBatch(
        wave(1, 3, 24, 32), wave(1, 3, 24, 32), wave(1, 5, 3, 24, 32), wave(1, 5), wave(1, 5), wave(1, 5, 7)
    )
    assert network.design == (32, 6, 2) and network.usual_moves.any()
    assert gist(network(scene).mouth) == [2.133, 0.923, 1.658, 1.089]


def test_a_portrait_painter_paints_as_it_did(unpacked):
    pytest.importorskip("cv2")
    from lipwright.engine.video.portrait.network import PortraitNetwork

    network = PortraitNetwork.load(unpacked("portrait-1"))
    seen = network.encode_reference(wave(1, 3, 16, 16))
    made = network.denoise(wave(1, 2, 3, 16, 16), wave(), wave(1, 2, 8, 16, 16), wave(1, 2, 18), seen)
    assert gist(made) == [-0.06, -0.326, 0.073, 0.474]


def test_an_emotion_classifier_scores_as_it_did():
    assert gist(EmotionClassifier.load(HERE / "judge-1.safetensors").scores(wave(2, 53).numpy())) == [
        0.872,
        0.355,
        0.521,
        0.617,
    ]


def test_a_model_with_the_whisper_encoder_moves_as_it_did(unpacked):
    model = DiffusionModel.load(unpacked("model-3"))
    assert (model.description.kind, model.design.further, model.design.emotions) == (
        "whisper",
        ("cheekSquint",),
        ("joy",),
    )
    conditioning, _ = model.encode(WhisperMel(CHIRP.device)(CHIRP), wave(1, 20))
    subject = model.subjects.weight[1] + model.emotions.weight[0]
    motion = model.denoise(wave(1, 20, 13), torch.tensor(0.3), conditioning, subject[None, None])
    assert gist(motion) == [-0.756, 2.899, -0.067, 1.424]
