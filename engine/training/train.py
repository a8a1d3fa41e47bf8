"""`lipwright train` for the shipped models: from a data folder to a weights file."""

import hashlib
import logging
import shutil
import subprocess
from functools import partial
from pathlib import Path

import msgspec
import torch
from msgspec.structs import replace
from torch import nn

from ..errors import LipwrightError
from ..models.description import Description, model_id
from ..models.devices import choose_device
from ..models.diffusion.model import DiffusionModel
from ..models.encoders.loudness import levelled
from ..models.encoders.table import Encoder
from ..models.encoders.whisper import WhisperStudent
from ..progress import Progress, silently
from .augmentation.batches import SHARES
from .config import Config, Teacher
from .corpus.dataset import Dataset
from .corpus.manifest import MANIFEST, checksums, missing_corpora
from .corpus.prepare import prepare
from .corpus.sources import find_sources
from .corpus.store import Store
from .evaluation.validation import Validation
from .fit import fit
from .history import plot_file
from .stages.denoiser import DenoiserStage
from .stages.encoder import EncoderStage
from .stages.pruning import start_from_whisper
from .stages.styles import STYLES
from .teacher.label import label_by_model, label_by_teacher, labelled

CALIBRATION = 32, 600
"""The number of excerpts, and the ticks in each, on which whisper-tiny is pruned."""

log = logging.getLogger(__name__)


def prepare_store(
    data: Path, work: Path, soundfont: Path, progress: Progress = silently
) -> tuple[Store, dict[str, str]]:
    """Gather the training set, or open it if `work` has it. Also returns the checksum of each corpus."""
    missing = missing_corpora(data)
    missing += [f"{soundfont} (a General MIDI SoundFont)"] * (not soundfont.is_file())
    missing += ["the program espeak-ng"] * (not shutil.which("espeak-ng"))
    if missing:
        raise LipwrightError(f"Training needs {'; '.join(missing)}. See docs/training.md.")
    found = checksums(data)
    if other := [name for name, corpus in MANIFEST.items() if found[name] != corpus.checksum]:
        log.warning("The shipped weights were made from other files than those in %s.", ", ".join(other))
    sources = [source for source in find_sources(data) if source.split == "train"]
    return prepare(sources, work / f"store-{digest(found)}", work, soundfont, progress), found


def label_store(store: Store, teacher: Teacher, device: str = "auto", progress: Progress = silently) -> Dataset:
    """Label the training set, or open the labels that this teacher has made."""
    folder = store.folder / f"teacher-{digest(teacher)}"
    with choose_device(device):
        return labelled(store, folder, partial(label_by_teacher, store, teacher, folder, progress))


def train(
    store: Store,
    corpora: dict[str, str],
    validation: Validation,
    output: Path,
    config: Config,
    device: str = "auto",
    progress: Progress = silently,
    start: Path | None = None,
) -> None:
    """Train a diffusion model. With `start`, keep that file's encoder and fine-tune its denoiser.

    Each stage keeps its results beside the store, so a stopped run can resume.
    """
    chosen, origin = choose_device(device), start and model_id(start)
    provenance = {"config": config, "commit": current_commit(), "data": corpora, "start": origin}
    torch.set_float32_matmul_precision("high")
    model = DiffusionModel.load(start).to(chosen) if start else None
    with chosen:
        if model:
            labels = store.folder / f"model-{digest(origin)}"
            dataset = labelled(store, labels, partial(label_by_model, store, model, progress))
            torch.manual_seed(config.seed)
        else:
            dataset = label_store(store, config.teacher, device, progress)
            encoder = train_encoder(dataset, validation, config, plot_file(output, "encoder"), progress)
            model = new_model(config)
            model.encoder = encoder
        stage = DenoiserStage(model, config, dataset, model.front_end(None, progress)(chosen), validation)
        checkpoint = store.folder / f"denoiser-{digest((config, origin))}.pt"
        model = fit(stage, config.denoiser_steps, checkpoint, progress, plot_file(output))
    model.save(output, provenance)


def train_encoder(dataset: Dataset, validation: Validation, config: Config, plot: Path, progress: Progress) -> Encoder:
    # It is trained before a bare denoiser, so that its checkpoint serves any other.
    design = replace(config.design, denoiser_width=32, denoiser_depth=0)
    model = new_model(bare := replace(config, design=design, denoiser_steps=0, denoiser_rate=0))
    features = model.front_end(None, progress)(torch.get_default_device())
    if isinstance(model.encoder, WhisperStudent):
        speech = dataset.excerpts(SHARES, *CALIBRATION).sound()
        start_from_whisper(model.encoder, config.design.hidden, features(levelled(speech)[0]), progress)
    stage = EncoderStage(model, config, dataset, features, validation)
    return fit(stage, config.encoder_steps, dataset.store.folder / f"encoder-{digest(bare)}.pt", progress, plot).encoder


def new_model(config: Config) -> DiffusionModel:
    """Seed the run, and build a model whose denoiser passes on the encoder's estimate."""
    torch.manual_seed(config.seed)
    model = DiffusionModel(Description(STYLES, config.kind, config.design))
    for parameter in model.denoiser.get_submodule("read.1").parameters():
        nn.init.zeros_(parameter)
    return model


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:12]


def current_commit() -> str | None:
    """Return the commit of the source that is running, marked if that has been changed. An installed copy has none."""
    root = Path(__file__).resolve().parents[2]
    if not (root / ".git").exists() or not shutil.which("git"):
        return None
    command = ["git", "describe", "--always", "--dirty", "--exclude=*"]
    return subprocess.run(command, cwd=root, capture_output=True, text=True).stdout.strip() or None
