"""Evaluating fitted styles: each is fitted to half of a speaker's clips, and measured on the other half."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from ...capture.examples import read_examples
from ...capture.style import learn_style
from ...face.channels import SHAPES
from ...face.take import Take
from ...models.performer import Performer
from ...models.styling.choice import AnyStyle
from ...progress import Progress, silently
from ..corpus.labels import detections_of, tracks_of
from ..corpus.sources import SUBJECTS, Source, Split, find_sources
from . import measures, paper
from .evaluate import RATE, Evaluator, HeldOutLine
from .measures import MouthCurves

CLIPS, READ_LINES = 10, 16


def evaluate_fitted(
    data: Path, performer: Performer, work: Path, split: Split = "test", progress: Progress = silently
) -> dict[str, float]:
    """Compare fitted and default styles on the unseen speakers, or for validation on the other styles' subjects."""
    evaluator, sources = Evaluator(performer, None, work, progress), find_sources(data)
    grid = [each for each in sources if each.corpus == "grid" and each.speaker != SUBJECTS[0]]
    filmed = [s for s in grid if (s.speaker not in SUBJECTS if split == "test" else s.split != "test")]
    read = [each for each in sources if each.corpus == "librispeech" and each.split == split]
    read_lines = evaluator.lines(read[:: len(read) // READ_LINES + 1])
    figures, spoken = dict[str, float](), []
    for speaker, group in groupby(filmed, lambda source: source.speaker):
        lines = evaluator.lines(list(group)[:CLIPS])
        tracks = tracks_of([line.source for line in lines], work, RATE, progress)
        first, second = lines[: len(lines) // 2], lines[len(lines) // 2 :]
        errors = []
        for training, unseen in ((first, second), (second, first)):
            style = _fitted(evaluator, {line.source.path: line.source for line in training})
            errors.append([_lve(evaluator, unseen, each, tracks) for each in (None, style)])
            spoken.append(_mouths(evaluator, read_lines, style))
        default, fitted = np.mean(errors, 0)
        figures |= {f"{speaker}: LVE, default (mm2)": default, f"{speaker}: LVE, fitted (mm2)": fitted}
        figures[f"{speaker}: lowered by"] = 1 - fitted / default
        figures |= {f"{speaker}: lowered by, half {n}": 1 - new / old for n, (old, new) in enumerate(errors, 1)}
    for name, measure in (("closed", measures.closed), ("open", measures.opened)):
        figures[f"{name} on read speech, default"] = measure(_mouths(evaluator, read_lines, None))
        figures[f"{name} on read speech, the worst fitted"] = min(map(measure, spoken))
    return figures


def _fitted(evaluator: Evaluator, clips: dict[Path, Source]) -> AnyStyle:
    pairs = [(path, path) for path in clips]
    examples = read_examples(pairs, evaluator.progress, lambda path, _: detections_of(clips[path], evaluator.work))
    return learn_style(evaluator.performer.style_mixer, "a style", examples, evaluator.progress)


def _mouths(evaluator: Evaluator, lines: Sequence[HeldOutLine], style: AnyStyle | None) -> list[MouthCurves]:
    return [evaluator.mouth(evaluator.performer.perform(line.speech, style), line.phones) for line in lines]


def _lve(
    evaluator: Evaluator, lines: Sequence[HeldOutLine], style: AnyStyle | None, tracks: dict[Source, Take]
) -> float:
    pairs = zip(_mouths(evaluator, lines, style), lines, strict=True)
    return paper.reference_accuracy((mouth.weights, tracks[line.source][SHAPES]) for mouth, line in pairs)["LVE, code"]
