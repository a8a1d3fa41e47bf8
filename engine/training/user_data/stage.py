"""Self-Diffuser's training: add noise to captured motion, and predict it from that, the speech and the subject."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim import Optimizer

from ...models.diffusion.model import LOUDNESS, DiffusionModel
from ...models.diffusion.sampler import noised
from ...models.phones import PHONES, SHUT_PHONES
from ..augmentation.random import bernoulli
from ..corpus.dataset import UNKNOWN
from ..fit import Stage
from ..stages.denoiser import random_signal
from ..stages.losses import LipLoss, with_guesses
from .dataset import TrainingFrames
from .recipe import Recipe

BATCH, VALIDATION_BATCH = 8, 24
ADAPTING_RATE, ENCODER_RATE, EMBEDDING_RATE = 4e-4, 5e-5, 1e-2
WEAKENING = 0.8
"""The largest share of a P, B or M's probability that is spread over all phones in fine-tuning."""
UNLABELLED = 0.15
"""If no line is neutral, this fraction of excerpts loses its emotion label, so that a neutral input is learned."""


class FilmStage(Stage[DiffusionModel]):
    def __init__(
        self, student: DiffusionModel, recipe: Recipe, training: TrainingFrames, validation: TrainingFrames | None
    ) -> None:
        super().__init__(student.train())
        self.recipe, self.lips = recipe, LipLoss(student.to_weights)
        self.draw, self.held_out = training.sampler(), validation and validation.evenly(VALIDATION_BATCH)
        self.unlabelled = UNLABELLED * bool(training.emotions.any(1).all())

    def optimisers(self, learned: list[nn.Parameter]) -> list[Optimizer]:
        rates = {
            "pretrained": ENCODER_RATE,
            "subjects": EMBEDDING_RATE,
            "emotions": EMBEDDING_RATE,
            "poses": self.learning_rate,
        }
        # A low rate preserves the denoiser, while the direct path from a subject to its poses learns fast.
        usual = self.learning_rate if self.recipe.fresh else ADAPTING_RATE
        groups = [
            {"params": parameters, "lr": rates.get(name, usual)}
            for name, part in self.student.named_children()
            if (parameters := [parameter for parameter in part.parameters() if parameter.requires_grad])
        ]
        return [torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)]

    def forward(self, average: DiffusionModel, done: float) -> dict[str, Tensor]:
        student, film = self.student, self.draw(BATCH)
        conditioning, logits = self.encode(student, film)
        subject = condition(student, film.style, film.emotions * ~bernoulli(self.unlabelled, BATCH, 1, 1))
        signal = random_signal(BATCH)
        noisy = noised(film.motion, signal, torch.randn_like(film.motion))
        conditioning = conditioning if self.recipe.fresh else with_weaker_bilabials(conditioning)
        motion = student.denoise(noisy, signal, conditioning, subject)

        position, velocity = self.lips.errors(motion, film.motion)
        phones = film.conditioning[..., : len(PHONES)]
        losses = {"simple": (film.seen * position).mean(), "velocity": (film.seen * velocity).mean()}
        if "contact" in self.recipe.losses:
            # The other contact losses would impose the shipped style on the speaker.
            phone = with_guesses(torch.full_like(film.style, UNKNOWN), phones)
            missed = self.lips.contact(student, motion, phone, phone)
            losses["contact"] = missed["closed"] + missed["crossed"]
        losses = {name: losses[name] for name in self.recipe.losses}
        # Visemes, rest and the transcript all need phones, whatever is learned of the face.
        return losses if logits is None else losses | {"phones": 0.2 * functional.cross_entropy(logits.mT, phones.mT)}

    def validate(self, average: DiffusionModel) -> dict[str, float]:
        """Measure the prediction from pure noise, which is the hardest case and the one that matters."""
        if (film := self.held_out) is None:
            return {}
        motion = average.likeliest(self.encode(average, film)[0], condition(average, film.style, film.emotions))
        return {"simple": (film.seen * self.lips.errors(motion, film.motion)[0]).mean().item()}

    def encode(self, network: DiffusionModel, film: TrainingFrames) -> tuple[Tensor, Tensor | None]:
        if not self.recipe.fresh:
            return film.conditioning, None
        features = film.features.float()
        if network.pretrained and self.recipe.tune_encoder:
            features = network.pretrained.attend(features)
        return network.encode(features, film.conditioning[..., LOUDNESS])


def with_weaker_bilabials(conditioning: Tensor) -> Tensor:
    """Give part of each P, B and M to the other phones, so that the lips still close on a voice that is less clear."""
    phones, rest = conditioning.tensor_split([len(PHONES)], 2)
    share = WEAKENING * torch.rand(len(phones), 1, 1)
    moved = functional.pad(phones[..., 1:SHUT_PHONES], (1, len(PHONES) - SHUT_PHONES))
    return torch.cat([phones + share * (moved.mean(2, keepdim=True) - moved), rest], 2)


def condition(network: DiffusionModel, style: Tensor, emotions: Tensor) -> Tensor:
    return network.subjects(style) + (emotions @ network.emotions.weight if network.design.emotions else 0)
