"""`lipwright train` on a folder of the user's own."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import torch

from ...characters import load_character
from ...errors import LipwrightError
from ...formats.glb import write_character
from ...models.description import describe, model_file
from ...models.devices import choose_device
from ...models.diffusion.model import DiffusionModel
from ...models.performer import Performer
from ...models.speech_model import Features
from ...progress import Progress, silently
from ..fit import fit
from ..history import plot_file
from .components import read_components
from .dataset import TrainingFrames
from .footage import read_footage
from .initial_model import encoder_for, student_for
from .labels import Selection
from .lines import TrainingLine
from .recipe import Recipe, character_file
from .stage import FilmStage
from .vertices import is_vertex_set, read_scans

SHORTEST = 5
"""The fewest seconds of training lines."""


def train(
    data: Path,
    output: Path,
    work: Path,
    recipe: Recipe,
    selection: Selection,
    device: str = "auto",
    progress: Progress = silently,
    announce: Callable[[str], None] = lambda sentence: None,
) -> list[Path]:
    """Train, and return the files written. The same call resumes an interrupted run."""
    description = describe(model_file(recipe.tutor))
    design = description.design
    if description.kind == "formant" or design.further or design.emotions or not design.listener_depth:
        raise LipwrightError(f"Training cannot start from {recipe.tutor}: choose a shipped diffusion model.")
    chosen, encoder, base_model = (
        choose_device(device),
        encoder_for(recipe),
        Performer(recipe.tutor, device, None, progress),
    )
    plot, rig, character = plot_file(output), character_file(output), None
    if is_vertex_set(data):
        check_replaceable(rig)
        scans = [scan for scan in read_scans(data, selection) if scan.split != "test"]
        lines, character = read_components(data, scans, base_model, progress, announce)
    else:
        lines = list(read_footage(data, selection, ("train", "validation"), base_model, work, progress, announce))
    training, validation = ([line for line in lines if line.split == split] for split in ("train", "validation"))
    if (seconds := float(sum(line.recording.duration for line in training))) < SHORTEST:
        raise LipwrightError(f"Training needs {SHORTEST} s of a speaking face or more, and {data} has {seconds:.1f} s.")
    announce(account(training, validation, seconds))

    torch.manual_seed(recipe.seed)
    student = student_for(training, recipe, encoder).to(chosen)
    checkpoint = work / "own" / f"{fingerprint(lines, recipe)}.pt"
    with chosen:
        encode = frozen_part(student, recipe, progress)
        held_out = TrainingFrames.of(validation, student, encode, progress) if validation else None
        stage = FilmStage(student, recipe, TrainingFrames.of(training, student, encode, progress), held_out)
        fit(stage, recipe.schedule, checkpoint, progress, plot).save(output)
    if character:
        write_character(character, rig)
    checkpoint.unlink(missing_ok=True)
    return [output, plot, rig] if character else [output, plot]


def check_replaceable(rig: Path) -> None:
    """Refuse to overwrite the user's own character, since they named only the weights file."""
    if rig.exists() and not load_character(rig).mapping:
        raise LipwrightError(f"The set's character would replace {rig}: give the weights another name.")


def account(training: Sequence[TrainingLine], validation: Sequence[TrainingLine], seconds: float) -> str:
    def counted(names: Iterable[str]) -> str:
        return ", ".join(f"{name} {count}" for name, count in Counter(names).most_common())

    return (
        f"Training on {len(training)} lines ({seconds / 60:.1f} minutes), and validating on {len(validation)}. "
        f"Subjects: {counted(line.label.subject for line in training)}. "
        f"Emotions: {counted(line.label.emotion for line in training)}."
    )


def frozen_part(student: DiffusionModel, recipe: Recipe, progress: Progress) -> Features | None:
    """Return the part of the encoder that is run over the audio once, before training."""
    if not recipe.fresh:
        return None
    if student.pretrained and recipe.tune_encoder:
        return student.pretrained.embed
    return student.front_end(None, progress)(torch.get_default_device())


def fingerprint(lines: Sequence[TrainingLine], recipe: Recipe) -> str:
    """Hash the data and the recipe, so that a run resumes only from its own checkpoint."""
    digest = hashlib.sha256(repr(recipe).encode() + model_file(recipe.tutor).read_bytes())
    for line in lines:
        digest.update(
            repr((line.label, line.split)).encode() + line.recording.samples.tobytes() + line.weights.tobytes()
        )
    return digest.hexdigest()[:24]
