"""`lipwright train --video dub`."""

import math
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import torch

from ....capture.footage import Footage
from ....capture.landmarker import Face
from ....capture.tracker import Y_UP, Detections
from ....models.devices import choose_device
from ....progress import Progress
from ....system.files import replacing
from ....video.dub.face_track import FaceTrack
from ....video.dub.mouth import NO_MOVES, MouthModel, usual_moves
from ....video.dub.network import DubNetwork
from ....video.dub.references import Mouths, cut_out
from ...corpus.labels import detections_of
from ...corpus.sources import Source, training_film
from ...fit import fit
from .critics import Perception, resnet_weights
from .examples import Person
from .stages import CONFIGS, InpaintingStage, SyncStage

SYNC_SHARE = 0.29
"""The sync expert's steps, for each of the network's."""


def train(data: Path, output: Path, work: Path, scale: str, steps: int | None, device: str, progress: Progress) -> None:
    """Train the dubbing network. An interrupted run resumes from its checkpoints in `work`."""
    config, folder, chosen = CONFIGS[scale], work / f"dub-{scale}", choose_device(device)
    steps = steps or config.steps
    clips = training_film(data)
    resnet = resnet_weights()
    people, shapes = [], []
    for speaker, group in groupby(clips, lambda clip: clip.speaker):
        own, tracks = list(group), list[FaceTrack]()
        own = own[:: math.ceil(len(own) / config.clips_per_speaker)]
        for clip in own:
            progress(f"Tracking {speaker}", len(tracks) / len(own))
            tracks.append(_track(detections_of(clip, work)))
        shapes.append(np.concatenate([track.shapes() for track in tracks]))
        mouth = MouthModel.fitted(shapes[-1], NO_MOVES)
        people.append(Person(_mouths(own, tracks, mouth, config.design.density, folder / f"{speaker}.npz")))

    checkpoints = [folder / f"{name}-{steps}.pt" for name in ("sync", "network")]
    torch.manual_seed(0)
    with torch.device(chosen):
        expert = fit(SyncStage(people), max(round(SYNC_SHARE * steps), 1), checkpoints[0], progress)
        network = DubNetwork(config.design)
        network.usual_moves.copy_(torch.as_tensor(usual_moves(shapes)))
        stage = InpaintingStage(network, config, people, Perception(resnet, config.perception_blocks), expert)
        fit(stage, steps, checkpoints[1], progress).save(output)
    for checkpoint in checkpoints:
        checkpoint.unlink(missing_ok=True)


def _track(detections: Detections) -> FaceTrack:
    numbers = np.round(detections.times * detections.rate).astype(int)
    faces = dict(
        zip(numbers, map(Face, detections.landmarks * Y_UP, detections.scores, detections.rotations), strict=True)
    )
    return FaceTrack(map(faces.get, range(numbers[-1] + 1)), detections.rate)


def _mouths(
    clips: Sequence[Source], tracks: Sequence[FaceTrack], mouth: MouthModel, density: float, kept: Path
) -> Mouths:
    if not kept.exists():
        mouths = Mouths.of(
            cut_out(picture, tracked, density)
            for clip, track in zip(clips, tracks, strict=True)
            for picture, tracked in zip(Footage(clip.path), track.tracked_faces(mouth, range(len(track))), strict=False)
            if tracked
        )
        with replacing(kept) as draft:
            np.savez(draft, **vars(mouths))
    with np.load(kept) as arrays:
        return Mouths(**arrays)
