"""`lipwright train` for the shipped models: from a data folder to a weights file."""

import hashlib
import logging
import shutil
import subprocess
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
from ..models.encoders.whisper import WhisperStudent
from ..progress import Progress, silently
from .augmentation.batches import SHARES
from .config import Config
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
from .teacher.label import labelled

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


def train(
    store: Store,
    corpora: dict[str, str],
    validation: Validation,
    output: Path,
    config: Config,
    device: str = "auto",
    progress: Progress = silently,
    start: Path | None = None,
    teacher: Path | None = None,
) -> None:
    """Train a diffusion model, or with `start` fine-tune that file's.

    The model in `teacher` labels the phones and the effort. With none, a classifier is trained for that first.
    Each stage keeps its results beside the store, so a stopped run can resume.
    """
    chosen, origin = (
        choose_device(device),
        {"start": start and model_id(start), "teacher": teacher and model_id(teacher)},
    )
    provenance = {"config": config, "commit": current_commit(), "data": corpora, **origin}
    torch.set_float32_matmul_precision("high")
    model, labeller = (DiffusionModel.load(file).to(chosen) if file else None for file in (start, teacher))
    with chosen:
        labels = store.folder / f"teacher-{digest((config.teacher, origin['teacher']))}"
        dataset = labelled(store, config.teacher, labeller, labels, progress)
        torch.manual_seed(config.seed)
        model = model or new_model(config, dataset, progress)
        features = model.front_end(None, progress)(chosen)
        # The encoder's checkpoint serves any settings of the denoiser's stage.
        settings = replace(config, denoiser_steps=0, denoiser_rate=0)
        checkpoint = store.folder / f"encoder-{digest((settings, origin))}.pt"
        encoding = EncoderStage(model, config, dataset, features, validation)
        model = fit(encoding, config.encoder_steps, checkpoint, progress, plot_file(output, "encoder"))
        denoising = DenoiserStage(model, config, dataset, features, validation)
        checkpoint = store.folder / f"denoiser-{digest((config, origin))}.pt"
        model = fit(denoising, config.denoiser_steps, checkpoint, progress, plot_file(output))
    model.save(output, provenance)


def new_model(config: Config, dataset: Dataset, progress: Progress) -> DiffusionModel:
    """Build a model whose denoiser passes on the encoder's estimate."""
    model = DiffusionModel(Description(STYLES, config.kind, config.design))
    for parameter in model.denoiser.get_submodule("read.1").parameters():
        nn.init.zeros_(parameter)
    if isinstance(model.encoder, WhisperStudent):
        features = model.front_end(None, progress)(torch.get_default_device())
        speech = dataset.excerpts(SHARES, *CALIBRATION).sound()
        start_from_whisper(model.encoder, config.design.hidden, features(levelled(speech)[0]), progress)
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
