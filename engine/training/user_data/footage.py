"""A folder of videos, or of takes with their sound, as lines."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import count, pairwise
from pathlib import Path

import numpy as np

from ...audio import RECORDING_EXTENSIONS
from ...audio.recording import Recording
from ...capture.examples import Example, read_examples
from ...capture.pairing import paired, performance_name
from ...capture.tracker import Detections
from ...errors import LipwrightError
from ...face.channels import COLUMN, SHAPES, columns, sides
from ...face.take import Take
from ...formats import is_take, read_take
from ...models.draw import Draw
from ...models.frames import FRAME_RATE, HOP
from ...models.performer import Performer
from ...models.speech import RATE
from ...progress import Progress
from ...timing.rates import frame_count
from ..corpus.labels import cached_detections
from ..corpus.sources import Split
from .labels import SHEET, Selection, emotion_in, labelled
from .lines import FURTHER, TrainingLine, check_length

LINE = 6 * FRAME_RATE
"""The rough length in frames of the lines that a long recording is cut into, so that some can be held out."""
IN_STEP = 0.05
"""Seconds. A smaller offset between a video and its own audio is not corrected, since the estimate is no more exact."""


def read_footage(
    folder: Path,
    selection: Selection,
    splits: Collection[Split],
    base_model: Performer,
    work: Path,
    progress: Progress,
    announce: Callable[[str], None],
) -> Iterator[TrainingLine]:
    sound_of: dict[Path, Path] = {}
    for files in performances(folder):
        try:
            sound_of.update(paired(files))
        except LipwrightError as error:
            announce(f"Left out: {error}")
    if not sound_of:
        raise LipwrightError(f"{folder} holds no videos, takes or vertex sequences: see docs/your-data.md.")
    labels = labelled(folder, {path: subject_of(path, folder) for path in sound_of})
    chosen = selection.by_subject(labels)
    check_length(sound_of[path] for paths in chosen.values() for path in paths)
    for subject, paths in chosen.items():
        pairs = [(path, sound_of[path]) for path in paths]
        examples = list(map(with_frown, read_examples(pairs, progress, partial(detect, work))))
        rest, numbers = further_rest(examples), count()
        for index, example in enumerate(examples):
            progress(f"Analysing {subject}", index / len(examples))
            label = labels[example.path]
            parts = [(span, selection.split(label, next(numbers))) for span in pieces(example.recording)]
            if not (parts := [(span, split) for span, split in parts if split in splits]):
                continue
            speech = base_model.listen(example.recording)
            try:
                weights, seen = in_step(example, base_model.sample(speech, Draw(steps=1)))
            except LipwrightError as error:
                announce(f"Left out: {error}")
                continue
            weights = np.maximum(weights - rest, 0)
            for span, split in parts:
                if seen[span].any():
                    yield TrainingLine(
                        label, split, during(example.recording, span), speech.during(span), weights[span], seen[span]
                    )


def performances(folder: Path) -> Iterator[list[Path]]:
    """Yield the files of each capture: those that share a name and a folder."""
    groups: dict[Path, list[Path]] = {}
    for path in sorted(folder.rglob("*")):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if not hidden and path.is_file() and (path.suffix.lower() in RECORDING_EXTENSIONS or holds_curves(path)):
            groups.setdefault(path.with_name(performance_name(path)), []).append(path)
    for files in groups.values():
        # Live Link Face saves the curves twice, and the calibrated ones are the better.
        takes = sorted(filter(is_take, files), key=lambda path: not path.stem.endswith("_cal"))
        yield takes[:1] + [path for path in files if path not in takes]


def holds_curves(path: Path) -> bool:
    """Tell a take from the other tables that Live Link Face saves beside it, and from the sheet of labels."""
    calibration = path.stem.endswith("_neutral") and path.with_stem(path.stem.replace("_neutral", "_raw")).exists()
    return path.suffix.lower() in (".csv", ".take") and path.name not in (SHEET, "frame_log.csv") and not calibration


def subject_of(path: Path, folder: Path) -> str:
    """Return the first folder in a file's path that names neither an emotion nor a Live Link take."""
    for part in path.relative_to(folder).parts[:-1]:
        if not emotion_in(part) and not re.fullmatch(r"\d{8}_.+_\d+", part):
            return part
    return "own"


def detect(work: Path, video: Path, progress: Progress) -> Detections:
    with video.open("rb") as file:
        name = hashlib.file_digest(file, "sha256").hexdigest()[:24]
    return cached_detections(video, work / "sightings" / f"{name}.npz", progress)


def with_frown(example: Example) -> Example:
    """Restore a take's mouthFrown, which shows sadness and which solving the mouth for speech leaves out."""
    if not is_take(example.path):
        return example
    captured = read_take(example.path).at(example.take.times)
    frown = {side: captured[:, COLUMN[side]] for side in sides("mouthFrown")}
    return replace(example, take=example.take.with_curves(frown))


def further_rest(examples: list[Example]) -> np.ndarray:
    """Estimate the rest weights of a speaker's `FURTHER` shapes. The others are measured from rest already."""
    rest, further = np.zeros(len(SHAPES), np.float32), tuple(side for name in FURTHER for side in sides(name))
    rest[columns(further)] = np.percentile(np.concatenate([each.take[further] for each in examples]), 10, axis=0)
    return rest


def pieces(recording: Recording) -> list[slice]:
    """Cut a recording into lines at its quietest points."""
    frames = frame_count(recording.duration, RATE)
    power = np.square(recording.samples[: len(recording.samples) // HOP * HOP]).reshape(-1, HOP).mean(1)
    marks = np.linspace(0, frames, max(round(frames / LINE), 1) + 1).astype(int)[1:-1] - LINE // 4
    cuts = [mark + int(np.convolve(power[mark : mark + LINE // 2], np.ones(9), "valid").argmin()) + 4 for mark in marks]
    return [slice(*span) for span in pairwise([0, *cuts, frames])]


def in_step(example: Example, guide: Take) -> tuple[np.ndarray, np.ndarray]:
    """Return the (T, SHAPES) weights on the guide's frames, and the mask of those in which the face was found."""
    moved = example.in_step_with(guide)
    if example.path != example.recording.path or abs(moved.slip) > IN_STEP:
        return moved.take[SHAPES], moved.seen
    frames = np.minimum(np.arange(len(guide)), len(example.take) - 1)
    return example.take[SHAPES][frames], example.seen[frames] & (frames == np.arange(len(guide)))


def during(recording: Recording, frames: slice) -> Recording:
    samples = recording.samples[frames.start * HOP : frames.stop * HOP]
    return replace(recording, samples=samples, duration=(frames.stop - frames.start) / RATE)
