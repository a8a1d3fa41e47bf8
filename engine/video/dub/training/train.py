"""`lipwright train --video dub`."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import torch

from ....capture.tracker import Y_UP, Face, Sightings
from ....files import replacing
from ....models.devices import choose_device
from ....progress import Progress, silently
from ....training.corpus.labels import sightings_of
from ....training.corpus.sources import Source, training_film
from ....training.fit import fit
from ...footage import Footage
from ..mouth import NO_MOVES, Mouth, usual_moves
from ..network import Network
from ..references import Mouths
from ..trail import Trail
from ..weights import save_network
from .critics import Perception, resnet_weights
from .examples import Person
from .lessons import COURSES, Inpainting, Syncing

SYNC_SHARE = 0.29
"""The sync expert's steps, for each of the network's."""


def train(
    data: Path,
    output: Path,
    work: Path,
    scale: str = "small",
    steps: int | None = None,
    device: str = "auto",
    progress: Progress = silently,
) -> None:
    """A run that was stopped goes on from its checkpoints in `work`."""
    course, folder, chosen = COURSES[scale], work / f"dub-{scale}", choose_device(device)
    steps = steps or course.steps
    clips = training_film(data)
    resnet = resnet_weights()
    people, shapes = [], []
    for speaker, group in groupby(clips, lambda clip: clip.speaker):
        own = list(group)
        own = own[:: -(-len(own) // course.clips_per_speaker)]
        trails = [trail_of(sightings_of(clip, work)) for clip in _reported(own, progress)]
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
        save_network(fit(lesson, steps, checkpoints[1], progress), output)
    for checkpoint in checkpoints:
        checkpoint.unlink(missing_ok=True)


def trail_of(sightings: Sightings) -> Trail:
    numbers = np.round(sightings.times * sightings.rate).astype(int)
    faces = dict(
        zip(numbers, map(Face, sightings.landmarks * Y_UP, sightings.scores, sightings.rotations), strict=True)
    )
    return Trail(map(faces.get, range(numbers[-1] + 1)), sightings.rate)


def _reported(clips: Sequence[Source], progress: Progress) -> Iterator[Source]:
    for number, clip in enumerate(clips):
        progress(f"Tracking {clip.speaker}", number / len(clips))
        yield clip


def _mouths(clips: Sequence[Source], trails: Sequence[Trail], mouth: Mouth, density: float, kept: Path) -> Mouths:
    if not kept.exists():
        frames = (
            (picture, sight)
            for clip, trail in zip(clips, trails, strict=True)
            for picture, sight in zip(Footage(clip.path), trail.sights(mouth, range(len(trail))), strict=False)
            if sight
        )
        with replacing(kept) as draft:
            np.savez(draft, **vars(Mouths.cut(frames, density)))
    with np.load(kept) as arrays:
        return Mouths(**arrays)
