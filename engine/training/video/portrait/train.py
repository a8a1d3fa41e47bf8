"""`lipwright train --video portrait`."""

import math
from pathlib import Path

import torch

from ....models.devices import choose_device
from ....progress import Progress
from ....video.portrait.network import PortraitNetwork
from ...corpus.sources import training_film
from ...fit import fit
from .examples import tracked_clips
from .stages import CONFIGS, ExpressionStage, HeadMotionStage, TemporalStage

MOVING_SHARE = 0.2
"""The fraction of each speaker's clips, those with the most head motion, that the head motion stage trains on."""


def train(data: Path, output: Path, work: Path, scale: str, steps: int | None, device: str, progress: Progress) -> None:
    """Train all three stages, in `steps` steps together. An interrupted run resumes from its checkpoints in `work`."""
    config = CONFIGS[scale]
    sources = training_film(data)
    speakers = [
        tracked_clips([source for source in sources if source.speaker == speaker][: config.clips], work, progress)
        for speaker in dict.fromkeys(source.speaker for source in sources)
    ]
    speakers = [sorted(clips, key=lambda clip: -clip.head_variance) for clips in speakers if clips]
    moving = [clips[: math.ceil(MOVING_SHARE * len(clips))] for clips in speakers]
    lengths = [math.ceil(each * (steps or sum(config.steps)) / sum(config.steps)) for each in config.steps]
    checkpoints = [work / f"portrait-{scale}-{output.stem}-{sum(lengths)}-{stage}.pt" for stage in (1, 2, 3)]
    with choose_device(device):
        torch.manual_seed(0)
        network = PortraitNetwork(config.design)
        stages = ((HeadMotionStage, moving), (ExpressionStage, speakers), (TemporalStage, speakers))
        for (stage, clips), length, checkpoint in zip(stages, lengths, checkpoints, strict=True):
            network = fit(stage(network, clips, work, config), length, checkpoint, progress)
    network.save(output)
    for checkpoint in checkpoints:
        checkpoint.unlink(missing_ok=True)
