"""`lipwright dub --adapt`: fine-tuning the dubbing network on one person's footage."""

import copy
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from ....errors import LipwrightError
from ....progress import Progress, silently
from ....video.dub import Dubbing
from ....video.dub.face_track import MOST_SAMPLED
from ....video.dub.network import WINDOW_RATE
from ....video.dub.references import Mouths, cut_out
from ...fit import fit
from .examples import Person
from .stages import AdaptationStage

ADAPTING_STEPS = 1200
SPEAKING = 3.0
"""Millimetres by which lips must part for footage to show speech."""


def adapted(dubbing: Dubbing, steps: int = ADAPTING_STEPS, progress: Progress = silently) -> Dubbing:
    """Return a copy of `dubbing` whose network has been fine-tuned on its footage."""
    numbers = range(dubbing.track.sampled[0], len(dubbing.track), max(round(dubbing.rate / WINDOW_RATE), 1))[
        :MOST_SAMPLED
    ]
    frames = dubbing.tracked_frames(numbers, "Reading the mouth", progress)
    mouths = Mouths.of(cut_out(*frame, dubbing.network.design.density) for frame in frames)
    if np.ptp(np.percentile(mouths.measures[:, 0], (3, 97))) < SPEAKING:
        raise LipwrightError(f"The face in {dubbing.path} does not speak, so there is nothing to adapt to.")
    tuned = copy.copy(dubbing)
    with tempfile.TemporaryDirectory() as folder, torch.device(dubbing.device), torch.random.fork_rng([]):
        torch.manual_seed(0)
        stage = AdaptationStage(copy.deepcopy(dubbing.network).requires_grad_(), Person(mouths))
        tuned.network = fit(stage, steps, Path(folder, "checkpoint.pt"), progress)
    tuned.inpainter = replace(dubbing.inpainter, model=tuned.network)
    return tuned
