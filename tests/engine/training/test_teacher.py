import pytest
import torch
from torch.nn.utils.rnn import pad_sequence

from lipwright.engine import load_recording
from lipwright.engine.models.encoders.whisper import BANDS, WhisperMel, WhisperStudent
from lipwright.engine.models.phones import PHONES
from lipwright.engine.progress import silently
from lipwright.engine.training.corpus.dataset import UNKNOWN
from lipwright.engine.training.corpus.ipa import spell
from lipwright.engine.training.stages.pruning import start_from_whisper
from lipwright.engine.training.teacher.encoders import WHISPER_TINY, Whisper
from lipwright.engine.training.teacher.phones import align_words
from lipwright.engine.training.teacher.ridge import Ridge

EVEN = torch.full((len(PHONES),), 1 / len(PHONES))


def sounding(*spans):
    return torch.eye(len(PHONES))[[PHONES.index(name) for name, ticks in spans for _ in range(ticks)]]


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
@pytest.mark.usefixtures("espeak")
def test_a_line_is_spelt_in_phones_that_look_alike_or_not_at_all(text, language, phones):
    assert [phone for word in spell(text, language) for phone in word] == phones.split()


def aligned(*lines):
    """Align pairs of probabilities and words as one batch."""
    sounds, words = zip(*lines, strict=True)
    ticks = torch.tensor(list(map(len, sounds)))
    phones, onsets = align_words(pad_sequence(sounds, batch_first=True), ticks, EVEN, words, -1.6)
    return [(phone[:count], onset[:count]) for phone, onset, count in zip(phones, onsets, ticks, strict=True)]


def test_alignment_finds_each_phone_of_lines_of_any_length_with_or_without_a_pause():
    words = [["M", "AA"], ["T", "UW"]]
    lines = [(sounding(("SIL", 4), ("M", 5), ("AA", 9), ("SIL", n), ("T", 3), ("UW", 7)), words) for n in (0, 12)]
    lines.append((sounding(("S", 6), ("IY", 4), ("SIL", 2)), [["S", "IY"]]))
    found = aligned(*lines)
    assert [phone.tolist() for phone, _ in found] == [sound.argmax(1).tolist() for sound, _ in lines]
    assert [onset.sum() for _, onset in found] == [5, 6, 3]


@pytest.mark.parametrize("words", [[["S", "IY"]], [["M", "AA"] * 9]], ids=["other words", "too many"])
def test_words_that_do_not_fit_the_sound_label_nothing(words):
    ((phone, onset),) = aligned((sounding(("M", 9), ("AA", 9)), words))
    assert (phone == UNKNOWN).all() and not onset.any()


def test_the_regression_finds_a_linear_map_from_examples_given_in_parts():
    regression, weights = Ridge(), torch.tensor([[2.0], [-1], [0]])
    for part in torch.randn(2, 500, 3, generator=torch.Generator().manual_seed(0)) + 4:
        regression.add(part, part @ weights + 50)
    regression.solve(1e-4)
    assert regression(torch.eye(3)).flatten().tolist() == pytest.approx([52, 49, 50], abs=0.02)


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
    found = Whisper(WHISPER_TINY, (2,), silently).eval()(theirs.mT.reshape(1, -1, 2 * BANDS))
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
