"""`lipwright train`: from a data folder to a weights file."""

import shutil
from pathlib import Path

import torch

from ..errors import LipwrightError
from ..models.devices import choose_device
from ..models.diffusion.network import Network
from ..models.hearing.hub import encoder_weights
from ..models.hearing.wav2vec2 import Wav2Vec2
from ..models.networks import AnyNetwork
from ..models.styles import BEST_MODEL, Description, Style, describe, model_file
from ..progress import Progress, silently
from .corpus.dictation import with_heard
from .corpus.music import SOUNDFONT
from .corpus.tape import Tape
from .fit import Lesson, fit
from .formant import lesson as regression
from .formant.train import train_formant
from .history import plot_file
from .lessons import distillation, rehearsal
from .lessons.listening import Listening

LISTENING_STEPS, DISTILLATION_STEPS = 1500, 8000
REHEARSALS = 2
"""Steps of the second lesson for each of the first."""
STYLES = (
    Style("natural", "Even and clear, with a supple jaw."),
    Style("crisp", "Lips pushed forward, with teeth on the consonants."),
    Style("lively", "Lifted corners, and open vowels that stand out."),
    Style("relaxed", "An easy jaw, and corners that stay put."),
    Style("loose", "Lips well apart on nearly every sound."),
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
    formant: tuple[int, int] | None = None,
    start: str | Path | None = None,
) -> None:
    """Train a wav2vec 2.0 model or, given one as `teacher`, teach another listener what that hears.

    The listener is that of the model `start`, or else a new compact one.
    Given its widths as `formant`, train a formant model instead, on the takes of `teacher` or of the shipped model.
    Each stage keeps its results in `work`, so an interrupted run carries on, here or on another machine.
    """
    chosen = choose_device(device)
    teacher = teacher or (BEST_MODEL if formant else None)
    if teacher and (kind := describe(model_file(teacher)).kind) != "wav2vec2":
        raise LipwrightError(f"{teacher} is a {kind} model: the teacher must be a wav2vec 2.0 one.")
    if teacher and start and not can_learn_from(describe(model_file(start)), describe(model_file(teacher))):
        raise LipwrightError(f"{start} cannot learn from {teacher}: it has another design, or other styles.")
    master = Network.load(model_file(teacher)).to(chosen) if teacher else None
    corpus = work / "corpus"
    if not (corpus / "clips.json").exists():
        from .corpus.prepare import prepare

        prepare(data, work, corpus, soundfont or SOUNDFONT, progress)
    if prepare_only:
        return

    tape, encoder = Tape.load(corpus).to(chosen), Wav2Vec2(encoder_weights(None, progress), chosen)
    asked = [*(Path(model).stem for model in (teacher, start) if model), *map(str, formant or ())]
    checkpoints = work / "-".join(["training", *asked])
    plot = plot_file(output)
    torch.manual_seed(0)
    torch.set_float32_matmul_precision("high")
    with chosen:
        if master and formant:
            tape = with_heard(tape, regression.SHARES, master, encoder, work, progress)
            network: AnyNetwork = train_formant(
                tape, master, formant, steps, checkpoints / "regression.pt", progress, plot
            )
        elif master:
            tape = with_heard(tape, distillation.SHARES, master, encoder, work, progress)
            student = Network.load(model_file(start)).to(chosen) if start else None
            lesson: Lesson = distillation.Distillation(master, student, tape, encoder)
            network = fit(lesson, steps or DISTILLATION_STEPS, checkpoints / "distillation.pt", progress, plot)
        else:
            steps = steps or LISTENING_STEPS
            lesson = Listening(Network(STYLES), tape, encoder)
            network = fit(lesson, steps, checkpoints / "listening.pt", progress, plot_file(output, "listening"))
            tape = with_heard(tape, rehearsal.SHARES, network, encoder, work, progress)
            lesson = rehearsal.Rehearsal(network.requires_grad_(), tape)
            network = fit(lesson, REHEARSALS * steps, checkpoints / "rehearsal.pt", progress, plot)
    network.save(output)
    shutil.rmtree(checkpoints, ignore_errors=True)


def can_learn_from(student: Description, teacher: Description) -> bool:
    return student.kind in ("wav2vec2", "compact") and student._replace(kind=teacher.kind) == teacher
