"""`lipwright evaluate` on a folder of the user's own: the paper's measures, of the learned motion alone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np

from ...audio.recording import Recording
from ...direction import Direction
from ...errors import LipwrightError
from ...face.channels import SHAPES
from ...face.deformer import deformer_of
from ...face.puppet import Puppet
from ...face.take import Animation
from ...layers.performance import Performance
from ...layers.variant_curves import VariantCurves
from ...models.diffusion.motion import motion_to_weights
from ...models.draw import Draw
from ...models.performer import Performer
from ...models.speech import Speech
from ...progress import Progress, silently
from ...timing.rates import frame_count
from ..corpus.sources import Split
from ..evaluation import paper
from ..evaluation.paper import Face
from .anatomy import FaceRegions
from .footage import read_footage
from .labels import Label, Selection
from .lines import FURTHER, TrainingLine
from .vertices import Scan, frame_rate, read_scans, some_frames


@dataclass(frozen=True, eq=False)
class Case:
    label: Label
    unseen: bool
    recording: Recording
    filmed: Face
    retarget: Callable[[Animation], Face]
    """Puts an animation on the same vertices and frames as `filmed`."""


def evaluate_footage(
    data: Path,
    performer: Performer,
    work: Path,
    selection: Selection,
    split: Split,
    progress: Progress = silently,
    announce: Callable[[str], None] = lambda sentence: None,
) -> dict[str, float]:
    """Evaluate in millimetres.

    The default model synchronises the footage whichever is measured, so that figures are comparable.
    """
    base_model = Performer(device=performer.device)
    lines = read_footage(data, selection, [split], base_model, work, progress, announce)
    cases = [filmed(line, selection.is_unseen(line.label)) for line in lines]
    return measured(cases, performer, data, split, progress)


def evaluate_vertices(
    data: Path, performer: Performer, puppet: Puppet, selection: Selection, split: Split, progress: Progress = silently
) -> dict[str, float]:
    """Evaluate in the set's own units. `puppet` is the character that training made from it."""
    return measured(list(scanned(data, selection, split, puppet)), performer, data, split, progress)


def measured(cases: list[Case], performer: Performer, data: Path, split: Split, progress: Progress) -> dict[str, float]:
    if not cases:
        raise LipwrightError(f"{data} has no {split} lines: of a subject's, the 5th validates and the 10th tests.")
    groups = {name: [case for case in cases if case.unseen == (name == "B")] for name in "AB"}
    figures: dict[str, float] = {}
    for name, group in groups.items():
        if group:
            figures |= {f"{figure}, {name}": value for figure, value in accuracy(group, performer, progress).items()}
    return figures | variety(groups["B"] or groups["A"], performer, progress)


def accuracy(cases: Sequence[Case], performer: Performer, progress: Progress) -> dict[str, float]:
    """Compute LVE and FDD, generating each subject in their own style if the model has one of that name."""
    styles, misses = [style.name for style in performer.styles], []
    for index, case in enumerate(cases):
        progress("Measuring accuracy", index / len(cases))
        draw = Draw(case.label.subject if case.label.subject in styles else None)
        ours = case.retarget(learned(performer, performer.listen(case.recording), draw, case.label))
        misses.append(paper.vertex_errors(ours, case.filmed))
    return {"lines": len(cases), **paper.accuracy(misses)}


def variety(cases: Sequence[Case], performer: Performer, progress: Progress) -> dict[str, float]:
    """Compute diversity between styles, and between seeds, since a deterministic model can do well on the first."""
    by_style, by_seed = [], []
    for index, case in enumerate(cases):
        progress("Measuring diversity", index / len(cases))
        speech, draws = performer.listen(case.recording), [Draw(style.name) for style in performer.styles]
        reseeded, *faces = (
            case.retarget(learned(performer, speech, draw, case.label)) for draw in (Draw(seed=1), *draws)
        )
        by_style.append(faces)
        by_seed.append([reseeded, faces[0]])
    figures = paper.diversity(by_style) if len(performer.styles) > 1 else {}
    return figures | {"seeds apart": paper.diversity(by_seed)["diversity, code"]}


def learned(performer: Performer, speech: Speech, draw: Draw, label: Label) -> Animation:
    """Generate with the line's emotion, but no procedural blinks or brows, which would dominate the upper face."""
    generated = replace(
        VariantCurves.finished(performer.sample(speech, draw)), emotion_offsets=performer.emotion_offsets(speech, draw)
    )
    return Performance(generated, Direction().with_emotions(label.mix))


def filmed(line: TrainingLine, unseen: bool) -> Case:
    """Make a case on the reference face, leaving out the lids and the gaze."""
    learnable = motion_to_weights(FURTHER).any(0)

    def face(weights: np.ndarray) -> Face:
        return paper.reference_face(weights[line.seen] * learnable)

    return Case(line.label, unseen, line.recording, face(line.weights), lambda take: face(take.baked()[SHAPES]))


def scanned(folder: Path, selection: Selection, split: Split, puppet: Puppet) -> Iterator[Case]:
    scans = read_scans(folder, selection)
    training = [scan for scan in scans if scan.split == "train"] or scans
    template, rate = training[0].template, Fraction(frame_rate(training))
    if sum(len(mesh.vertices) for mesh in puppet.character.meshes) != len(template):
        raise LipwrightError(f"The character has other vertices than {folder}: give the .glb file from its training.")
    anatomy, deformer = FaceRegions.of(folder, template, some_frames(training)), deformer_of(puppet.character)
    if not len(anatomy.regions["lips"]):
        raise LipwrightError(f"No lips were found in {folder}: list their vertices in a file called lve.txt.")
    shapes = np.array([deformer.offsets(one).T for one in np.eye(len(puppet.character.shape_names))], np.float32)
    regions = {name: shapes[:, vertices] / anatomy.metres for name, vertices in anatomy.regions.items()}

    def retarget(frames: range, take: Animation) -> Face:
        weights = puppet.pose(take, frames, rate).weights
        return lambda region: np.tensordot(weights, regions[region], 1)

    def true(scan: Scan, frames: range, region: str) -> np.ndarray:
        return scan.offsets(slice(len(frames)))[:, anatomy.regions[region]]

    seen = {scan.label.subject for scan in training}
    for scan in scans:
        if scan.split == split:
            frames = range(min(len(scan), frame_count(scan.recording.duration, rate)))
            unseen = scan.label.subject not in seen
            yield Case(scan.label, unseen, scan.recording, partial(true, scan, frames), partial(retarget, frames))
