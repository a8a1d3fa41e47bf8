"""The first stage: the audio encoder learns the teacher's phones, motion and effort from augmented sound."""

from collections import defaultdict
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim import AdamW, Optimizer

from ...models.diffusion.model import EFFORT, DiffusionModel
from ...models.encoders.whisper import WhisperStudent
from ...models.frames import in_phrase, widened
from ...models.phones import SHUT_PHONES
from ...models.speech_model import Features
from ..augmentation.batches import batches
from ..augmentation.distort import distorted
from ..config import Config
from ..corpus.dataset import Dataset
from ..fit import Stage, linear_decay, mixed_precision
from .losses import LipLoss

DECAY = 0.03


class EncoderStage(Stage[DiffusionModel]):
    criterion = "score"

    def __init__(
        self,
        student: DiffusionModel,
        config: Config,
        dataset: Dataset,
        features: Features,
        measure: Callable[[DiffusionModel], dict[str, float]],
    ) -> None:
        super().__init__(student.requires_grad_(False).train())
        student.encoder.requires_grad_()
        self.learning_rate, self.head_rate, self.measure = config.encoder_rate, config.head_rate, measure
        self.batches, self.lips = batches(dataset, features), LipLoss()

    def optimisers(self, learned: list[nn.Parameter]) -> list[Optimizer]:
        groups = defaultdict(list)
        for name, weight in self.student.encoder.named_parameters():
            rate = self.learning_rate if name.startswith(("stem", "layers")) else self.head_rate
            groups[rate, DECAY * (weight.ndim == 2 and not name.endswith("bias"))].append(weight)
        settings = [{"params": weights, "lr": rate, "weight_decay": decay} for (rate, decay), weights in groups.items()]
        return [AdamW(settings, betas=(0.9, 0.98), fused=True)]

    def schedule(self, done: float) -> float:
        return linear_decay(done)

    def forward(self, average: DiffusionModel, done: float) -> dict[str, Tensor]:
        features, loudness, labels = next(self.batches)
        is_spectrum = isinstance(self.student.encoder, WhisperStudent)
        features = distorted(features) if is_spectrum else features
        with mixed_precision():
            conditioning, logits = self.student.encode(features, loudness)
        phones = labels.targets()
        speaking = widened(1 - phones[..., 0], 3).maximum(in_phrase(phones))
        bilabial = logits[..., 1:SHUT_PHONES].logsumexp(2) - torch.cat(
            [logits[..., :1], logits[..., SHUT_PHONES:]], 2
        ).logsumexp(2)
        return {
            "phones": functional.cross_entropy(logits.mT, phones.mT),
            "bilabials": 3 * functional.binary_cross_entropy_with_logits(bilabial, phones[..., 1:SHUT_PHONES].sum(2)),
            "motion": 1.2
            * ((0.1 + speaking) * self.lips.distance(conditioning[..., EFFORT + 1 :], labels.motion)).mean(),
            "effort": 2 * ((0.05 + speaking) * (conditioning[..., EFFORT] - labels.effort).square()).mean(),
        }

    def validate(self, average: DiffusionModel) -> dict[str, float]:
        return self.measure(average)
