import numpy as np
import pytest
import torch

from lipwright.engine import load_recording
from lipwright.engine.models.encoders.whisper import BANDS, WhisperMel, WhisperStudent
from lipwright.engine.models.phones import PHONES
from lipwright.engine.progress import silently
from lipwright.engine.training.corpus.dataset import UNKNOWN
from lipwright.engine.training.corpus.ipa import spell
from lipwright.engine.training.stages.pruning import start_from_whisper
from lipwright.engine.training.teacher.encoders import WHISPER_TINY, Whisper
from lipwright.engine.training.teacher.phones import align_words
from lipwright.engine.training.teacher.ridge import ridge

EVEN = np.full(len(PHONES), 1 / len(PHONES))


def sounding(*spans):
    return np.eye(len(PHONES))[[PHONES.index(name) for name, ticks in spans for _ in range(ticks)]]


@pytest.mark.parametrize(
    ("text", "language", "phones"),
    [
        ("Mama!", "de", "M AA M AA"),
        ("«bon»", "fr", "B AO"),
        ("мы", "ru", "M IH"),
        ("妈", "zh-CN", "M AA"),
        ("荷物", "ja", ""),
        ("ไม่", "th", ""),
    ],
)
def test_a_line_is_spelt_in_phones_that_look_alike_or_not_at_all(text, language, phones):
    assert [phone for word in spell(text, language) for phone in word] == phones.split()


@pytest.mark.parametrize("pause", [0, 12])
def test_alignment_finds_each_phone_with_or_without_a_pause(pause):
    probabilities = sounding(("SIL", 4), ("M", 5), ("AA", 9), ("SIL", pause), ("T", 3), ("UW", 7))
    phone, onset = align_words(probabilities, EVEN, [["M", "AA"], ["T", "UW"]], -1.6)
    assert np.array_equal(phone, probabilities.argmax(1))
    assert onset.sum() == 5 + bool(pause)


@pytest.mark.parametrize("words", [[["S", "IY"]], [["M", "AA"] * 9]], ids=["other words", "too many"])
def test_words_that_do_not_fit_the_sound_label_nothing(words):
    assert align_words(sounding(("M", 9), ("AA", 9)), EVEN, words, -1.6) == (UNKNOWN, False)


def test_the_regression_ignores_what_sets_speakers_apart():
    x = np.random.default_rng(0).standard_normal((2, 500, 3))
    weights = ridge([(x[0], x[0] @ [2, -1, 0]), (x[1] + [0, 0, 9], x[1] @ [2, -1, 0] + 50)], 1e-4)
    assert weights == pytest.approx([2, -1, 0], abs=0.01)


@torch.no_grad()
def test_our_whisper_is_the_published_one(sample):
    transformers = pytest.importorskip("transformers")
    sound = load_recording(sample).samples[:48_000]
    theirs = transformers.WhisperFeatureExtractor()(sound, sampling_rate=16_000, return_tensors="pt").input_features
    ours = WhisperMel(torch.device("cpu"))(10 * torch.from_numpy(sound)[None]).reshape(-1, BANDS)
    loud = theirs[0, :, 2:298].T > 0
    assert (ours[2:298] - theirs[0, :, 2:298].T)[loud].abs().max() < 0.01

    model = transformers.WhisperModel.from_pretrained(WHISPER_TINY.repository, revision=WHISPER_TINY.revision)
    second = model.encoder(theirs, output_hidden_states=True).hidden_states[2]
    found = Whisper(WHISPER_TINY, (2,), silently)(theirs.mT.reshape(1, -1, 2 * BANDS))
    assert torch.allclose(found, torch.nn.functional.layer_norm(second, second.shape[2:]), atol=1e-3)


@torch.no_grad()
def test_a_pruned_layer_does_nearly_what_the_whole_one_did(sample):
    sound = torch.from_numpy(load_recording(sample).samples[: 250 * 320])[None]
    spectra = WhisperMel(torch.device("cpu"))(sound * torch.logspace(0, 1.5, 8)[:, None])
    student, whole = WhisperStudent(1, 768, 1), Whisper(WHISPER_TINY, (1,), silently)
    start_from_whisper(student, 768, spectra[::2], silently)
    x = whole.stem(spectra[1::2]) + whole.positions[:250]
    x = x + whole.layers[0].attend(x)
    ours, theirs = student.layers[0].feed(x), whole.layers[0].feed(x)
    assert (ours - theirs).norm() < 0.3 * (theirs - theirs.mean((0, 1))).norm()
