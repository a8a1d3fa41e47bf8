"""The second stage: the denoiser learns the styles, effort, emphasis and lip contact, from the frozen encoder."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim import Optimizer

from ...face.effort import with_effort
from ...models.diffusion.model import EFFORT, DiffusionModel
from ...models.diffusion.motion import MOTION
from ...models.diffusion.sampler import noised, signal_at
from ...models.diffusion.steps import FULL_SCHEDULE
from ...models.phones import PHONES, SHUT_PHONES
from ...models.speech_model import Features
from ..augmentation.batches import batches
from ..augmentation.random import bernoulli, wander
from ..config import Config
from ..corpus.dataset import Dataset, on_device
from ..fit import Stage, linear_decay
from ..muon import Muon
from ..teacher.motion import WIDTH_CHANNELS
from .losses import LipLoss, with_guesses
from .natural import NaturalSpeech
from .styles import Styles

JAW_EMPHASIS, LIP_EMPHASIS, SYLLABLE = 0.22, 0.9, 11
"""The deviations of the random factors that make readings differ, and the frames in which they change."""
CLOSING = 1.4
"""The gain from a bilabial's probability to how far the lips shut."""
DEFAULT_STYLE = 0.25
"""The share of excerpts that are given the default style, before the rest are shared among all."""
REPEATS = 2
"""How often each encoded excerpt comes in a batch, with another style and other noise."""


class DenoiserStage(Stage[DiffusionModel]):
    criterion = "score"

    def __init__(
        self,
        student: DiffusionModel,
        config: Config,
        dataset: Dataset,
        features: Features,
        measure: Callable[[DiffusionModel], dict[str, float]],
    ) -> None:
        super().__init__(student.requires_grad_().eval())
        student.encoder.requires_grad_(False)
        self.learning_rate, self.batches, self.measure = config.denoiser_rate, batches(dataset, features), measure
        self.natural, self.styles, self.lips = NaturalSpeech(), Styles(dataset), LipLoss()
        self.to_weights, self.to_motion = map(on_device, (student.to_weights, np.linalg.pinv(student.to_weights)))
        self.is_width = on_device(WIDTH_CHANNELS)

    def optimisers(self, learned: list[nn.Parameter]) -> list[Optimizer]:
        matrices = [weight for weight in learned if weight.ndim == 2 and min(weight.shape) > 32]
        others = [weight for weight in learned if all(weight is not matrix for matrix in matrices)]
        return [Muon(matrices, self.learning_rate, weight_decay=0.05), *super().optimisers(others)]

    def schedule(self, done: float) -> float:
        return linear_decay(done)

    def forward(self, average: DiffusionModel, done: float) -> dict[str, Tensor]:
        student, (features, loudness, labels) = self.student, next(self.batches)
        rows = torch.arange(len(features)).repeat(REPEATS)
        with torch.no_grad():
            conditioning, labels = student.encode(features, loudness)[0][rows], labels[rows]
            count, frames = labels.phone.shape
            # Some get an effort that their voice lacks, so that it is learned as a condition of its own.
            conditioning[..., EFFORT] += bernoulli(0.15, count, 1) * (0.15 + 0.5 * wander(count, 2, frames))
            style = torch.randint(len(student.styles), (count,)) * ~bernoulli(DEFAULT_STYLE, count)
            target = self.target(conditioning, style)

        signal = random_signal(count)
        noisy = noised(target, signal, torch.randn_like(target))
        motion = student.denoise(noisy, signal, conditioning, student.subjects(style)[:, None])
        phone = with_guesses(labels.phone, labels.probabilities)
        return {
            "motion": self.lips.distance(motion, target).mean(),
            **self.lips.contact(student, motion, phone, labels.segment, self.styles.lips[style, None].sqrt()),
        }

    def target(self, conditioning: Tensor, style: Tensor) -> Tensor:
        """Make one reading: the encoder's estimate in a style, with random emphasis, shut on P, B and M, with effort.

        It holds nothing from the labels. What the sound does not tell would come back in samples as jitter.
        """
        (count, frames, _), phones = conditioning.shape, conditioning[..., : len(PHONES)]
        jaw, lips = (wander(count, frames // SYLLABLE + 1, frames)[..., None] for _ in range(2))
        emphasis = (1 + torch.where(self.is_width, LIP_EMPHASIS * lips, JAW_EMPHASIS * jaw)).clamp(min=0.2)
        calm = self.natural(conditioning[..., EFFORT + 1 :], phones)
        motion = self.student.feasible(emphasis * self.styles(calm, phones, style))
        motion = shut(motion, phones[..., 1:SHUT_PHONES].sum(2))
        effort = conditioning[..., EFFORT].clamp(-1, 1.3)
        return self.student.feasible(with_effort(motion @ self.to_weights, effort, on_device) @ self.to_motion)

    def validate(self, average: DiffusionModel) -> dict[str, float]:
        return self.measure(average)


def shut(motion: Tensor, bilabial: Tensor) -> Tensor:
    """Bring the lips together where the (B, T) probability of a bilabial is high, and a moment before."""
    closing = (CLOSING * (bilabial + functional.pad(bilabial, (0, 1))[:, 1:]) / 2).clamp(max=1)
    channels = dict(zip(MOTION, motion.unbind(2), strict=True))
    opening = channels["jawOpen"] - channels["mouthClose"]
    for name, share in (("jawOpen", 0.5), ("mouthFunnel", 1), ("mouthUpperUp", 1)):
        channels[name] = channels[name] * (1 - share * closing)
    channels["mouthClose"] = channels["jawOpen"] - opening * (1 - closing)
    return torch.stack(list(channels.values()), 2)


def random_signal(count: int) -> Tensor:
    """Draw (count, 1, 1) shares of signal: mostly little or none, since the first steps decide the most."""
    time = FULL_SCHEDULE * (1 - torch.rand(count, 1, 1) * torch.where(bernoulli(0.6, count, 1, 1), 0.3, 1))
    return signal_at(time) * bernoulli(0.75, count, 1, 1)
