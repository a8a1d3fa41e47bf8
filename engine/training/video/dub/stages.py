"""The training stages: the sync expert first, then the network from coarse to fine, then on clips."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ....video.dub.canvas import size_of
from ....video.dub.network import WINDOW, DubBatch, DubDesign, DubNetwork
from ...fit import Stage
from .critics import Discriminator, Perception, SyncExpert
from .examples import Person, batch, real_clips


class Phase(NamedTuple):
    until: float
    """The share of training at which it ends."""
    width: int
    clips: int
    frames: int


class DubConfig(NamedTuple):
    design: DubDesign
    stages: tuple[Phase, ...]
    steps: int
    learning_rate: float
    adversarial: float
    critic_channels: int
    perception_blocks: int
    clips_per_speaker: int


CONFIGS = {
    "small": DubConfig(
        DubDesign(width=64, channels=48, blocks=2),
        (Phase(0.29, 32, 12, 1), Phase(0.85, 64, 10, 1), Phase(1, 64, 3, WINDOW)),
        steps=6000,
        learning_rate=1.5e-3,
        adversarial=0.1,
        critic_channels=16,
        perception_blocks=1,
        clips_per_speaker=24,
    ),
    "paper": DubConfig(
        DubDesign(width=256, channels=256, blocks=4),
        (Phase(0.25, 64, 24, 1), Phase(0.5, 128, 24, 1), Phase(0.75, 256, 24, 1), Phase(1, 256, 3, WINDOW)),
        steps=400_000,
        learning_rate=1e-4,
        adversarial=1.0,
        critic_channels=64,
        perception_blocks=2,
        clips_per_speaker=100,
    ),
}


def pasted(mouth: Tensor, scene: DubBatch) -> Tensor:
    return torch.lerp(scene.source, mouth, scene.hole)


def pixel_error(drawn: Tensor, scene: DubBatch) -> Tensor:
    return functional.l1_loss(drawn, scene.source) / scene.hole.mean()


class SyncStage(Stage[SyncExpert]):
    """The stage that trains the sync expert to match each real clip to its own features, among those of its batch."""

    CLIPS = 12

    def __init__(self, people: Sequence[Person]) -> None:
        super().__init__(SyncExpert())
        self.people = people

    def forward(self, average: SyncExpert, done: float) -> dict[str, Tensor]:
        frames, driving = real_clips(self.people, self.CLIPS, SyncExpert.SIZE[::-1])
        scores = self.student(frames, driving)
        matched = functional.cross_entropy(8 * scores, torch.arange(self.CLIPS))
        return {"matching": matched, "score": (1 - scores.diagonal()).square().mean()}


class InpaintingStage(Stage[DubNetwork]):
    def __init__(
        self,
        network: DubNetwork,
        config: DubConfig,
        people: Sequence[Person],
        perception: Perception,
        expert: SyncExpert,
    ) -> None:
        super().__init__(network)
        self.config, self.people, self.learning_rate = config, people, config.learning_rate
        self.perception, self.expert = perception, expert
        self.frame_critic, self.clip_critic = (Discriminator(frames, config.critic_channels) for frames in (1, WINDOW))

    def optimisers(self, learned: list[nn.Parameter]) -> list[torch.optim.Optimizer]:
        critics = [*self.frame_critic.parameters(), *self.clip_critic.parameters()]
        return [
            torch.optim.AdamW(
                self.student.parameters(), self.learning_rate, (0.9, 0.99), weight_decay=0.03, fused=True
            ),
            torch.optim.Adam(critics, self.learning_rate, (0.5, 0.99), fused=True),
        ]

    def forward(self, average: DubNetwork, done: float) -> dict[str, Tensor]:
        stage = next(stage for stage in self.config.stages if done <= stage.until)
        scene = batch(self.people, stage.clips, stage.frames, size_of(stage.width), variety=1)
        drawn, real = pasted(self.student(scene).mouth, scene), scene.source
        losses = {"pixels": 10 * pixel_error(drawn, scene), "perceptual": 10 * self.perception(drawn, real)}
        for name, critic in {"frame": self.frame_critic, "clip": self.clip_critic}.items():
            if critic.frames <= stage.frames:
                generator_loss, losses[f"{name} critic"] = critic(drawn, real)
                losses[f"{name} realness"] = self.config.adversarial * generator_loss
        if stage.frames == WINDOW:
            scores = self.expert(drawn, scene.driving[WINDOW // 2 :: WINDOW]).diagonal()
            losses["sync"] = 0.1 * (1 - scores).square().mean()
        return losses


class AdaptationStage(Stage[DubNetwork]):
    """Fine-tuning on one person. An edge loss replaces the critics, so nothing is downloaded."""

    learning_rate = 5e-4
    FRAMES = 8

    def __init__(self, network: DubNetwork, person: Person) -> None:
        super().__init__(network)
        self.person = person

    def forward(self, average: DubNetwork, done: float) -> dict[str, Tensor]:
        scene = batch([self.person], self.FRAMES, 1, size_of(self.student.design.width), variety=0.3)
        drawn = pasted(self.student(scene).mouth, scene)
        edges = sum((drawn - scene.source).diff(dim=side).abs().mean() for side in (2, 3)) / scene.hole.mean()
        return {"pixels": 10 * pixel_error(drawn, scene), "edges": 10 * edges}
