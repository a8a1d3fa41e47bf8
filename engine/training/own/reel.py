"""Lines end to end, frame by frame, and random excerpts from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ...models.diffusion.network import Network
from ...models.hearing.encoders import Encoder
from ...models.hearing.loudness import levelled
from ...models.speech import MARGIN, excerpt
from ...progress import Progress
from .lines import Line

EXCERPT = 128


@dataclass(frozen=True)
class Reel:
    """Each is by time, or by batch and time."""

    heard: Tensor
    """By the tutor."""
    features: Tensor
    """Of no width where the student listens as the tutor does."""
    motion: Tensor
    seen: Tensor
    style: Tensor
    emotions: Tensor

    @classmethod
    def of(cls, lines: Sequence[Line], student: Network, encoder: Encoder | None, progress: Progress) -> Self:
        parts = []
        for index, line in enumerate(lines):
            progress("Encoding", index / len(lines))
            parts.append(frames_of(line, student, encoder))
        return cls(*(torch.cat(column).to(torch.get_default_device()) for column in zip(*parts, strict=True)))

    def drawer(self) -> Callable[[int], "Reel"]:
        """Gives some excerpts. A subject with four times the film is drawn only twice as often."""
        style = self.style.cpu()
        chances = torch.bincount(style)[style].double().rsqrt().cumsum(0)

        def draw(count: int) -> "Reel":
            return self.around(torch.searchsorted(chances, torch.rand(count).cpu() * chances[-1]).to(self.style.device))

        return draw

    def evenly(self, count: int) -> Self:
        return self.around((torch.arange(count) * 2 + 1) * len(self.seen) // (2 * count))

    def around(self, frames: Tensor) -> Self:
        index = (frames[:, None] + torch.arange(EXCERPT) - EXCERPT // 2) % len(self.seen)
        return type(self)(**{name: column[index] for name, column in vars(self).items()})


@torch.no_grad()
def frames_of(line: Line, student: Network, encoder: Encoder | None) -> tuple[Tensor, ...]:
    """With the margin of silence that a line is heard in."""
    heard = line.speech.heard[0]
    features = heard[:, :0]
    if encoder:
        sound, _ = levelled(excerpt(torch.from_numpy(line.recording.samples), slice(0, len(heard)))[None])
        features = encoder(sound.to(torch.get_default_device()))[0].half().cpu()
    motion = np.pad(line.weights @ np.linalg.pinv(student.to_weights), ((MARGIN, MARGIN), (0, 0)), "edge")
    names = [style.name for style in student.styles]
    style = np.full(len(heard), names.index(line.label.subject) if line.label.subject in names else 0)
    mix = np.array([line.label.mix.get(name, 0) for name in student.design.emotions], np.float32)
    labels = motion, np.pad(line.seen, MARGIN), style, np.tile(mix, (len(heard), 1))
    return heard, features, *map(torch.from_numpy, labels)
