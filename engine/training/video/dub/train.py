"""`lipwright train --video dub`."""

import math
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import torch

from ....capture.footage import Footage
from ....capture.landmarker import Face
from ....capture.tracker import Y_UP, Sightings
from ....models.devices import choose_device
from ....progress import Progress
from ....system.files import replacing
from ....video.dub.face_track import Trail
from ....video.dub.mouth import NO_MOVES, Mouth, usual_moves
from ....video.dub.network import Network
from ....video.dub.references import Mouths, cut_out
from ...corpus.labels import sightings_of
from ...corpus.sources import Source, training_film
from ...fit import fit
from .critics import Perception, resnet_weights
from .examples import Person
from .stages import COURSES, Inpainting, Syncing

SYNC_SHARE = 0.29
"""The sync expert's steps, for each of the network's."""


def train(data: Path, output: Path, work: Path, scale: str, steps: int | None, device: str, progress: Progress) -> None:
    """A run that was stopped goes on from its checkpoints in `work`."""
    course, folder, chosen = COURSES[scale], work / f"dub-{scale}", choose_device(device)
    steps = steps or course.steps
    clips = training_film(data)
    resnet = resnet_weights()
    people, shapes = [], []
    for speaker, group in groupby(clips, lambda clip: clip.speaker):
        own, trails = list(group), list[Trail]()
        own = own[:: math.ceil(len(own) / course.clips_per_speaker)]
        for clip in own:
            progress(f"Tracking {speaker}", len(trails) / len(own))
            trails.append(_trail(sightings_of(clip, work)))
        shapes.append(np.concatenate([trail.shapes() for trail in trails]))
        mouth = Mouth.fitted(shapes[-1], NO_MOVES)
        people.append(Person(_mouths(own, trails, mouth, course.design.density, folder / f"{speaker}.npz")))

    checkpoints = [folder / f"{name}-{steps}.pt" for name in ("sync", "network")]
    torch.manual_seed(0)
    with torch.device(chosen):
        expert = fit(Syncing(people), max(round(SYNC_SHARE * steps), 1), checkpoints[0], progress)
        network = Network(course.design)
        network.usual_moves.copy_(torch.as_tensor(usual_moves(shapes)))
        lesson = Inpainting(network, course, people, Perception(resnet, course.perception_blocks), expert)
        fit(lesson, steps, checkpoints[1], progress).save(output)
    for checkpoint in checkpoints:
        checkpoint.unlink(missing_ok=True)


def _trail(sightings: Sightings) -> Trail:
    numbers = np.round(sightings.times * sightings.rate).astype(int)
    faces = dict(
        zip(numbers, map(Face, sightings.landmarks * Y_UP, sightings.scores, sightings.rotations), strict=True)
    )
    return Trail(map(faces.get, range(numbers[-1] + 1)), sightings.rate)


def _mouths(clips: Sequence[Source], trails: Sequence[Trail], mouth: Mouth, density: float, kept: Path) -> Mouths:
    if not kept.exists():
        mouths = Mouths.of(
            cut_out(picture, sight, density)
            for clip, trail in zip(clips, trails, strict=True)
            for picture, sight in zip(Footage(clip.path), trail.sights(mouth, range(len(trail))), strict=False)
            if sight
        )
        with replacing(kept) as draft:
            np.savez(draft, **vars(mouths))
    with np.load(kept) as arrays:
        return Mouths(**arrays)
