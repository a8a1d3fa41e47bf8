"""FLAP's progressively focused training: head motion, then expression, then time."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from ....face.channels import HEAD
from ....models.diffusion.sampler import noised, signal_at
from ....models.diffusion.steps import FULL_SCHEDULE
from ....video.portrait.network import RESIDUAL_UNIT, PortraitDesign, PortraitNetwork, as_tensor, coefficients
from ...augmentation.random import bernoulli, uniform
from ...fit import Stage
from ...muon import Muon
from ..augment import recoloured
from .examples import PortraitExample, TrackedClip, examples_of


class PortraitConfig(NamedTuple):
    design: PortraitDesign
    steps: tuple[int, int, int]
    """Of each stage."""
    batch: int
    """The frames in a batch."""
    clips: int | None
    """The most clips of any one speaker."""
    learning_rate: float


CONFIGS = {
    "small": PortraitConfig(PortraitDesign(96, 2, (16, 48, 64), 1), (600, 2400, 200), 8, 40, 3e-3),
    "paper": PortraitConfig(
        PortraitDesign(512, 8, (320, 640, 1280, 1280), 2), (150_000, 150_000, 50_000), 16, None, 1e-4
    ),
}
POOL, REUSE = 1024, 8
"""The frames in the pool of examples, and about how often each is used before it is replaced."""
HEAD_START = 16
"""Batches of examples that are made before the first step."""


class PortraitStage(Stage[PortraitNetwork]):
    frames = 1
    turned = 0.15
    """The share of synthetic turns."""
    expressive = True

    def __init__(
        self, student: PortraitNetwork, clips: Sequence[Sequence[TrackedClip]], work: Path, config: PortraitConfig
    ) -> None:
        """Prepare the stage. `clips` has a list for each speaker, and the speakers are sampled equally often."""
        super().__init__(student)
        for name, parameter in student.named_parameters():
            parameter.requires_grad_(self.learns(set(name.split("."))))
        self.clips, self.work, self.runs = clips, work, max(config.batch // self.frames, 1)
        self.learning_rate = config.learning_rate
        self.pool: deque[PortraitExample] = deque(maxlen=POOL // self.frames)
        self.owed = float(HEAD_START * self.runs)

    def learns(self, layers: set[str]) -> bool:
        """Tell whether a weight is trained, given the names of the layers that it lies in."""
        raise NotImplementedError

    def optimisers(self, learned: list[nn.Parameter]) -> list[Optimizer]:
        filters, others = ([each for each in learned if (each.ndim == 4) == wanted] for wanted in (True, False))
        return [Muon(filters, self.learning_rate, 0.05), *super().optimisers(others)]

    def forward(self, average: PortraitNetwork, done: float) -> dict[str, Tensor]:
        reference, close_ups, real, given = self.batch()
        if not self.expressive:
            given[..., len(HEAD) :] = 0
        features = self.student.encode_reference(reference)
        wanted = (real - close_ups[:, :, :3]) * close_ups[:, :, -1:] / (RESIDUAL_UNIT * features.level)
        # Half the examples start from pure noise, as sampling does, and most of the others from near it.
        time = 1 - bernoulli(0.5, self.runs, 1, 1, 1, 1) * uniform(0, 1, self.runs, 1, 1, 1, 1) ** 2
        signal = signal_at(FULL_SCHEDULE * time)
        noisy = noised(wanted, signal, torch.randn_like(wanted[:, :1]))
        error = self.student.denoise(noisy, signal, close_ups, given, features) - wanted
        # The inside of the mouth is a hundredth of the view, but matters most.
        error = error * (1 + 2 * close_ups[:, :, 3:4])
        losses = {"residual": _size(error), "edges": (_size(error.diff(dim=3)) + _size(error.diff(dim=4))) / 2}
        return losses | ({"flicker": _size(error.diff(dim=1))} if self.frames > 1 else {})

    def batch(self) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        random = np.random.default_rng(int(torch.randint(2**31, ())))
        self.owed += self.runs / REUSE
        while self.owed > 0:
            speaker = self.clips[random.choice(len(self.clips))]
            clip, size = speaker[random.choice(len(speaker))], self.student.design.size
            fresh = list(examples_of(clip, self.work, size, self.frames, self.turned, random))
            self.pool.extend(fresh)
            self.owed -= len(fresh)
        *pictures, rows = map(
            np.array, zip(*(self.pool[i] for i in random.integers(len(self.pool), size=self.runs)), strict=True)
        )
        reference, close_ups, real = (as_tensor(each).contiguous() for each in pictures)
        return *_recoloured(reference, close_ups, real), torch.stack(list(map(coefficients, rows)))


class HeadMotionStage(PortraitStage):
    turned, expressive = 0.7, False

    def learns(self, layers: set[str]) -> bool:
        return not layers & {"expression", "time"}


class ExpressionStage(PortraitStage):
    def learns(self, layers: set[str]) -> bool:
        return not layers & {"head", "time"}


class TemporalStage(PortraitStage):
    frames = 4

    def learns(self, layers: set[str]) -> bool:
        return "time" in layers


def _size(error: Tensor) -> Tensor:
    """Return Charbonnier's loss, which is the absolute error where that is large."""
    return (error.square() + 0.25).sqrt().mean() - 0.5


def _recoloured(reference: Tensor, close_ups: Tensor, real: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Recolour a batch. The training faces are all fair, so some get darker skin around the same teeth."""
    warped, hints = close_ups[:, :, :3], close_ups[:, :, 3:]
    darkening = bernoulli(0.3, len(real), 1, 1, 1, 1) * uniform(0, 0.55, len(real), 1, 1, 1, 1)
    skin = 1 - darkening * (1 - hints[:, :, :1])
    pictures = recoloured(torch.cat([reference[:, None] * (1 - darkening), warped * skin, real * skin], 1))
    warped, real = pictures[:, 1:].chunk(2, 1)
    return pictures[:, 0], torch.cat([warped, hints], 2), real
