import json
import shutil

import numpy as np
import pytest
import soundfile
import torch
from msgspec.structs import replace
from safetensors import safe_open
from safetensors.numpy import load_file

from lipwright.app.cli import main
from lipwright.engine import CancelledError, Performer, load_recording
from lipwright.engine.formats import export
from lipwright.engine.models.description import model_file, model_id
from lipwright.engine.models.diffusion.model import DiffusionModel
from lipwright.engine.models.encoders.whisper import WhisperMel
from lipwright.engine.progress import silently
from lipwright.engine.training import config, fit, train
from lipwright.engine.training.augmentation import batches
from lipwright.engine.training.corpus import prepare
from lipwright.engine.training.corpus.dataset import UNKNOWN, ticks_of
from lipwright.engine.training.corpus.phones import Phone
from lipwright.engine.training.corpus.sources import SUBJECTS
from lipwright.engine.training.evaluation.validation import Validation
from lipwright.engine.training.formant import regression, shots
from lipwright.engine.training.formant import train as formant
from lipwright.engine.training.history import History
from lipwright.engine.training.stages.denoiser import DenoiserStage
from lipwright.engine.training.stages.encoder import EncoderStage
from lipwright.engine.training.teacher import encoders, phones
from lipwright.engine.training.teacher.label import labelled

SPANS = [
    ("SIL", 0, 0.3),
    ("AA", 0.3, 0.6),
    ("B", 0.6, 0.7),
    ("IY", 0.7, 1),
    ("T", 1, 1.1),
    ("AA", 1.1, 1.4),
    ("UW", 1.4, 2),
]
KINDS = {"AA": "open", "B": "bilabial", "IY": "spread", "T": "lingual", "UW": "rounded"}
TEACHER = config.Teacher("tiny", (1,), (2, 2), encoders=("spectra",), film_passes=1)
SMALL = replace(config.CONFIGS["compact"], encoder_steps=2, denoiser_steps=2, teacher=TEACHER)


class Band:
    def __init__(self, soundfont):
        pass

    def improvise(self, seconds, random):
        return np.sin(np.arange(16_000 * seconds) / 9)


@pytest.fixture(scope="module")
def data(sample, make_talking_take, tmp_path_factory):
    """Every corpus, each of one line. The slow tools that label them are replaced by quick ones."""
    folder = tmp_path_factory.mktemp("data")
    soundfile.write(line := folder / "line.wav", load_recording(sample).samples[:32_000], 16_000)
    recordings = [
        *(f"grid/{subject}/bbaf2n.mp4" for subject in SUBJECTS),
        *("librispeech/1/1-1.opus", "voices/librispeech/2.opus", "languages/de/3.opus", "emodb/10a01Wa.opus"),
        *(
            "cremad/audio/1001_DFA_SAD_XX.opus",
            "speechocean762/WAVE/SPEAKER0001/4.WAV",
            "film/0.opus",
            "audited/a/a.opus",
        ),
    ]
    tables = {
        "librispeech/transcripts.tsv": "1-1\thello",
        "languages/transcripts.tsv": "clip\tspeaker\ttext\nde/3\t0\tHallo, Mama",
        "speechocean762/train/text": "4\tHELLO",
        "speechocean762/train/wav.scp": "4\tWAVE/SPEAKER0001/4.WAV",
        "film/clips.tsv": "clip\tsplit\n0\tvalidation",
        "audited/phones.tsv": "clip\tstart\tend\tkind\n"
        + "".join(f"a/a\t{a}\t{b}\t{KINDS[x]}\n" for x, a, b in SPANS[1:]),
        "font.sf2": "",
    }
    for name in (*recordings, *tables):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(tables[name]) if name in tables else shutil.copy(line, folder / name)
    export(make_talking_take(2), folder / "film/0.take")

    def tracks(sources, work, rate, progress):
        return dict.fromkeys(sources, make_talking_take(2))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(prepare, "tracks_of", tracks)
        patch.setattr(prepare, "phones_of", lambda source, work: [Phone(*span) for span in SPANS])
        patch.setitem(encoders.ENCODERS, "spectra", lambda device, progress: WhisperMel(device))
        patch.setitem(config.CONFIGS, "compact", SMALL)
        patch.setattr(phones, "WORST_FIT", (-99, -9))
        patch.setattr(prepare, "Band", Band)
        patch.setattr(prepare, "TUNES", 1)
        patch.setattr(prepare, "SYNTHETIC_LINES", 1)
        patch.setattr(train, "CALIBRATION", (8, 200))
        patch.setattr(batches, "CPU_FRAMES", 400)
        patch.setattr(batches, "EXCERPT_FRAMES", (100,))
        patch.setattr(fit, "CHECKPOINT_SECONDS", 0)
        patch.setattr(History, "plot", lambda self, path, title: path.write_text(title))
        yield folder


@pytest.fixture(scope="module")
def prepared(data, espeak):
    return *train.prepare_store(data, data / "work", data / "font.sf2"), Validation(data)


def test_all_that_is_missing_is_named_at_once(tmp_path, capsys):
    (tmp_path / "grid").mkdir()
    assert main(["train", str(tmp_path), "--model", "compact", "-o", str(tmp_path / "m.safetensors")]) != 0
    message = capsys.readouterr().err
    assert "GRID" in message and "speechocean762" in message and "VoxAngeles" in message


def test_the_teacher_labels_every_clip_and_keeps_the_labels_on_disk(prepared, tmp_path):
    dataset = labelled(prepared[0], TEACHER, None, tmp_path, silently)
    assert isinstance(dataset.records, np.memmap) and isinstance(dataset.store.sound, np.memmap)
    labels = {entry.group: dataset.records[ticks_of(entry)] for entry in dataset.store.entries}
    assert (labels["languages"]["phone"] != UNKNOWN).all() and (labels["voices"]["phone"] == UNKNOWN).all()
    assert labels["s2"]["tracked"].any() and not labels["voices"]["tracked"].any()
    assert labels["voices"]["motion"].std() > 0 and np.isfinite(dataset.records["motion"]).all()
    assert not labels["music"]["motion"].any() and (labels["music"]["probabilities"][:, 0] == 1).all()


@pytest.mark.parametrize("stage", [EncoderStage, DenoiserStage])
def test_a_training_step_reads_no_value_back_from_its_device(stage, prepared, tmp_path, monkeypatch):
    """That would make a GPU wait. The meta device has no values, so there it raises."""
    dataset = labelled(prepared[0], TEACHER, None, tmp_path, silently)
    model = DiffusionModel.load(model_file("compact")).to("meta")
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: torch.enable_grad())  # It knows no meta device.
    with torch.device("meta") as meta:
        sum(stage(model, SMALL, dataset, WhisperMel(meta), None)(model, 0.5).values()).backward()
    assert any(weight.grad is not None for weight in model.parameters())


def test_training_resumes_and_its_weights_say_how_they_were_made(prepared, sample, tmp_path):
    arguments, reported = (*prepared, weights := tmp_path / "m.safetensors", SMALL, "cpu"), []

    def stop(task, done):
        if task == "EncoderStage":
            raise CancelledError

    with pytest.raises(CancelledError):
        train.train(*arguments, stop)
    assert not weights.exists()
    train.train(*arguments, lambda *report: reported.append(report))
    assert reported == [("EncoderStage", 1), ("DenoiserStage", 0.5), ("DenoiserStage", 1)]

    with safe_open(weights, "np") as file:
        provenance = json.loads(file.metadata()["lipwright"])["provenance"]
    assert provenance["config"]["encoder_steps"] == 2 and "commit" in provenance and "grid" in provenance["data"]
    assert np.isfinite(Performer(weights, "cpu").animate(sample).values).all()


@pytest.mark.usefixtures("espeak")
def test_fine_tuning_changes_both_stages_a_little_and_names_the_model_that_it_started_from(data, tmp_path, capsys):
    command = ["train", str(data), "-o", str(weights := tmp_path / "m.safetensors"), "--steps", "2", "--device", "cpu"]
    command += ["--model", "compact", "--work", str(data / "work"), "--soundfont", str(data / "font.sf2")]
    assert main([*command, "--from", "formant"]) != 0
    assert "formant does not have the design" in capsys.readouterr().err

    assert main([*command, "--from", "compact"]) == 0
    before, after = (DiffusionModel.load(file).state_dict() for file in (model_file("compact"), weights))
    changed = {name.split(".")[0] for name in before if not np.array_equal(before[name], after[name])}
    assert {"denoiser", "encoder"} <= changed
    assert max((before[name] - after[name]).abs().max() for name in before) < 0.05
    with safe_open(weights, "np") as file:
        provenance = json.loads(file.metadata()["lipwright"])["provenance"]
    assert provenance["start"] == provenance["teacher"] == model_id(model_file("compact"))


def test_the_same_recipe_trains_the_wav2vec2_model(prepared, sample, tmp_path):
    small = replace(SMALL, kind="wav2vec2", design=config.CONFIGS["wav2vec2"].design, encoder_steps=1, denoiser_steps=1)
    train.train(*prepared, tmp_path / "m.safetensors", small, "cpu")
    assert Performer(tmp_path / "m.safetensors", "cpu").animate(sample)["effort"].any()


@pytest.mark.usefixtures("espeak")
def test_the_formant_model_learns_a_state_for_each_stretch_and_keeps_some_to_mine(data, sample, tmp_path, monkeypatch):
    monkeypatch.setattr(shots, "SHOT", 300)
    monkeypatch.setattr(regression, "STRETCH", 100)
    monkeypatch.setattr(formant, "STRETCH", 100)
    weights = tmp_path / "formant.safetensors"
    arguments = ["--model", "formant", "--widths", "16", "24", "--steps", "2", "--device", "cpu"]
    arguments += ["--work", str(data / "work"), "--soundfont", str(data / "font.sf2")]
    assert main(["train", str(data), "-o", str(weights), *arguments]) == 0
    learned = load_file(weights)
    assert (len(learned["formant.4.bias"]), len(learned["articulation.4.bias"])) == (16, 24)
    assert np.array_equal(learned["subjects.weight"], learned["states"][:1])
    assert len(np.unique(learned["states"], axis=0)) > 10
    assert np.isfinite(Performer(weights, "cpu").animate(sample).values).all()
