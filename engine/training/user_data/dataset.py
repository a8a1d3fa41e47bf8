"""Lines end to end, frame by frame, and random excerpts from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ...models.diffusion.model import DiffusionModel
from ...models.encoders.loudness import levelled
from ...models.speech import MARGIN, excerpt
from ...models.speech_model import Features
from ...progress import Progress
from .lines import TrainingLine

EXCERPT = 128


@dataclass(frozen=True)
class TrainingFrames:
    """Training data whose tensors are (T, ...) or (B, T, ...)."""

    conditioning: Tensor
    """The base model's conditioning."""
    features: Tensor
    """The encoder's input, with no columns if the student keeps the base model's encoder."""
    motion: Tensor
    seen: Tensor
    style: Tensor
    emotions: Tensor

    @classmethod
    def of(
        cls, lines: Sequence[TrainingLine], student: DiffusionModel, encoder: Features | None, progress: Progress
    ) -> Self:
        parts = []
        for index, line in enumerate(lines):
            progress("Encoding", index / len(lines))
            parts.append(frames_of(line, student, encoder))
        return cls(*(torch.cat(column).to(torch.get_default_device()) for column in zip(*parts, strict=True)))

    def sampler(self) -> Callable[[int], "TrainingFrames"]:
        """Return a sampler of excerpts. A subject with four times the footage is drawn only twice as often."""
        style = self.style.cpu()
        cumulative = torch.bincount(style)[style].double().rsqrt().cumsum(0)

        def draw(count: int) -> "TrainingFrames":
            return self.around(
                torch.searchsorted(cumulative, torch.rand(count).cpu() * cumulative[-1]).to(self.style.device)
            )

        return draw

    def evenly(self, count: int) -> Self:
        return self.around((torch.arange(count) * 2 + 1) * len(self.seen) // (2 * count))

    def around(self, frames: Tensor) -> Self:
        index = (frames[:, None] + torch.arange(EXCERPT) - EXCERPT // 2) % len(self.seen)
        return type(self)(**{name: column[index] for name, column in vars(self).items()})


@torch.no_grad()
def frames_of(line: TrainingLine, student: DiffusionModel, encoder: Features | None) -> tuple[Tensor, ...]:
    """Return a line's fields of `TrainingFrames`, with the margin of silence that encoding adds."""
    conditioning = line.speech.conditioning[0]
    features = conditioning[:, :0]
    if encoder:
        sound, _ = levelled(excerpt(torch.from_numpy(line.recording.samples), slice(0, len(conditioning)))[None])
        features = encoder(sound.to(torch.get_default_device()))[0].half().cpu()
    motion = np.pad(line.weights @ np.linalg.pinv(student.to_weights), ((MARGIN, MARGIN), (0, 0)), "edge")
    names = [style.name for style in student.styles]
    style = np.full(len(conditioning), names.index(line.label.subject) if line.label.subject in names else 0)
    mix = np.array([line.label.mix.get(name, 0) for name in student.design.emotions], np.float32)
    labels = motion, np.pad(line.seen, MARGIN), style, np.tile(mix, (len(conditioning), 1))
    return conditioning, features, *map(torch.from_numpy, labels)
