"""`lipwright train`: from a data folder to a weights file."""

from pathlib import Path

import torch

from ..errors import LipwrightError
from ..models.devices import choose_device
from ..models.hub import encoder_weights
from ..models.mel import LogMel
from ..models.network import Network
from ..models.styles import Style, model_file
from ..models.wav2vec2 import Wav2Vec2
from ..progress import Progress, silently
from .batches import batches
from .distillation import Distillation
from .fit import fit
from .lesson import Lesson
from .music import SOUNDFONT
from .tape import Tape

STEPS = 12_000
STYLES = (
    Style("natural", "Even and clear, with a supple jaw."),
    Style("crisp", "Lips forward and teeth showing on every sound."),
    Style("lively", "A big jaw on open vowels, and lifted corners."),
    Style("relaxed", "An easy jaw, and corners that stay put."),
    Style("rounded", "A narrow mouth, pushed a little forward."),
    Style("reserved", "Lips that barely part over a moving jaw."),
    Style("broad", "Wide and toothy: the largest of them."),
    Style("neat", "A small jaw, with the upper lip doing the work."),
)
"""In the order of the subjects who were filmed."""


def train(
    data: Path,
    output: Path,
    work: Path,
    steps: int | None = None,
    device: str = "auto",
    soundfont: Path | None = None,
    prepare_only: bool = False,
    progress: Progress = silently,
    teacher: str | Path | None = None,
) -> None:
    """Train a wav2vec 2.0 model or, given one as `teacher`, distil a compact model from it.

    Each stage keeps its results in `work`, so an interrupted run carries on, here or on another machine.
    """
    chosen = choose_device(device)
    corpus, checkpoint = work / "corpus", work / ("distillation.pt" if teacher else "training.pt")
    if not (corpus / "clips.json").exists():
        from .prepare import prepare

        prepare(data, work, corpus, soundfont or SOUNDFONT, progress)
    if prepare_only:
        return
    tape = Tape.load(corpus).to(chosen)
    network = teach(tape, teacher, steps or STEPS, checkpoint, progress)
    network.save(output)
    checkpoint.unlink(missing_ok=True)


def teach(tape: Tape, teacher: str | Path | None, steps: int, checkpoint: Path, progress: Progress) -> Network:
    device = tape.sound.device
    master = Network.load(model_file(teacher)).to(device) if teacher else None
    if master and master.kind != "wav2vec2":
        raise LipwrightError(f"{teacher} is itself a compact model: the teacher must be a wav2vec 2.0 one.")
    wav2vec2 = Wav2Vec2(encoder_weights(None, progress), device)
    torch.manual_seed(0)
    torch.set_float32_matmul_precision("high")
    with device:
        lesson = Distillation(master) if master else Lesson(Network(STYLES))
        stream = batches(tape, lesson.student.kind, wav2vec2, LogMel(device) if master else wav2vec2)
        return fit(lesson, stream, steps, checkpoint, progress)
