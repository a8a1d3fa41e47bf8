"""Self-Diffuser's network: an audio encoder that runs once for a line, and a denoiser that runs at every step."""

from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...face.channels import VISEMES
from ...face.reference import gap_terms
from ...layers.noise import SeededNoise
from ...progress import Progress
from ..description import Description
from ..draw import Draw
from ..encoders.pretrained import Pretrained
from ..encoders.table import ENCODER_KINDS
from ..frames import WINDOW, averaged, windows
from ..onnx import Function, graph_file, load_graph
from ..phones import PHONES, PHONES_TO_VISEMES, VOWELS
from ..speech_model import FrontEnd, Held, SpeechModel
from ..transformer import Transformer
from ..weights import read_weights
from .inference import Denoising, sample_weights
from .motion import MOTION, lip_effects, motion_to_weights
from .recurrent import Recurrent

LOUDNESS, EFFORT = len(PHONES), len(PHONES) + 1
"""Columns of the conditioning. The latent starts at `EFFORT`, which it holds only if it is explicit."""
LEARNED_LATENT = 64
STYLE_WIDTH = 32
VOWEL_GAP = 3.0
"""Millimetres."""
EFFORT_SMOOTHING, EMPHASIS_REACH = 6, 4
"""Frames each way."""


class DiffusionModel(SpeechModel):
    fullest: Tensor
    to_visemes: Tensor
    is_vowel: Tensor
    gap_effects: Tensor

    def __init__(self, description: Description) -> None:
        super().__init__(description)
        self.design = design = description.design
        self.consumes, self.kind = frozenset(design.emotions), ENCODER_KINDS[description.kind]
        self.to_weights = motion_to_weights(design.further)
        self.channels = channels = len(self.to_weights)
        self.estimated = len(MOTION) * design.explicit
        """The channels of which the latent holds a first estimate, at its end."""
        latent = 1 + self.estimated if design.explicit else LEARNED_LATENT

        self.pretrained = Pretrained(design.encoder) if design.encoder else None
        self.encoder = self.kind.network(design, len(PHONES) + latent)
        self.graphs: dict[str, Function] = {}
        self.subjects = nn.Embedding(len(self.styles), STYLE_WIDTH)
        if design.emotions:
            self.emotions = nn.Embedding(len(design.emotions), STYLE_WIDTH)
            """The offset that each emotion adds to a style's embedding."""
        self.conditioning_width, self.is_light = EFFORT + latent, self.kind.is_light
        self.effort_column = EFFORT if design.explicit else None
        inputs, outputs = (
            self.conditioning_width + STYLE_WIDTH + self.estimated + channels + 2,
            self.estimated + channels,
        )
        self.denoiser = (
            Recurrent(inputs, design.denoiser_width, outputs)
            if design.decoder == "gru"
            else Transformer(inputs, design.denoiser_width, design.denoiser_depth, outputs)
        )
        self.reach = self.encoder.reach + EFFORT_SMOOTHING * design.explicit
        self.denoiser_reach = self.denoiser.reach + EMPHASIS_REACH + 1
        self.gains = nn.Linear(STYLE_WIDTH, channels, bias=False)
        self.poses = nn.Linear(STYLE_WIDTH, len(VISEMES) * channels, bias=False)
        nn.init.zeros_(self.gains.weight)
        nn.init.zeros_(self.poses.weight)
        self.register_buffer("to_visemes", torch.tensor(PHONES_TO_VISEMES), persistent=False)
        self.register_buffer("is_vowel", torch.tensor([phone in VOWELS for phone in PHONES]).float(), persistent=False)
        self.register_buffer("gap_effects", torch.tensor(lip_effects(self.to_weights)[:, 0]), persistent=False)
        self.register_buffer("fullest", 1 / torch.tensor(self.to_weights.max(1)), persistent=False)

    @classmethod
    def load(cls, path: Path) -> Self:
        return read_weights(path, lambda description, _: cls(description))

    def front_end(self, folder: Path | None, progress: Progress) -> FrontEnd:
        if self.kind.front_end:
            return self.kind.front_end(folder, progress)
        assert self.pretrained
        return self.pretrained.to

    def use_graphs(self, weights: Path) -> None:
        files = {part: graph_file(weights, part) for part in ("encoder", "denoiser")}
        self.graphs = {part: load_graph(file.read_bytes()) for part, file in files.items() if file.exists()}

    def encode(self, features: Tensor, loudness: Tensor) -> tuple[Tensor, Tensor]:
        encoder = self.graphs.get("encoder", self.encoder) if features.is_cpu else self.encoder
        outputs = encoder(torch.cat([features.float(), loudness[..., None]], 2)).float()
        logits, latent = outputs.tensor_split([len(PHONES)], 2)
        if self.design.explicit:
            latent = torch.cat([averaged(latent[..., 0], EFFORT_SMOOTHING)[..., None], latent[..., 1:]], 2)
        else:
            latent = latent.tanh()
        return torch.cat([logits.softmax(2).detach(), loudness[..., None], latent], 2), logits

    def denoise(self, noisy: Tensor, signal: Tensor, conditioning: Tensor, subject: Tensor) -> Tensor:
        """Predict the clean (B, T, channels) motion.

        `signal` is the clean motion's share of the variance of `noisy`, and `subject` is (B, 1 or T, STYLE_WIDTH).
        """
        signal = (signal * self.design.diffusion).expand(*noisy.shape[:2], 1)
        # Scaling by the signal zeroes pure noise, so the first step predicts the mean motion.
        noisy, style = 2 * noisy * signal.sqrt(), subject.expand(*noisy.shape[:2], -1)
        estimate = conditioning[..., self.conditioning_width - self.estimated :]
        # Emphasis scales the estimate, so this product lets the network read it from the noisy motion.
        product = (noisy[..., : self.estimated] - 2 * signal * estimate) * estimate
        product = averaged(product.mT, EMPHASIS_REACH).mT if self.estimated else product
        outputs = self.denoiser(torch.cat([conditioning, style, product, noisy, signal.sqrt(), (1 - signal).sqrt()], 2))
        scale, motion = outputs.tensor_split([self.estimated], 2)
        motion = motion + functional.pad((1 + scale) * estimate, (0, self.channels - self.estimated))

        # A style also directly scales the motion and offsets each viseme's pose, which trains much faster.
        visemes = functional.avg_pool1d((conditioning[..., : len(PHONES)] @ self.to_visemes).mT, 5, 1, 2).mT
        poses = self.poses(subject).unflatten(2, (len(VISEMES), -1))
        motion = motion * (1 + self.gains(subject)) + torch.einsum("btv,btvc->btc", visemes, poses)
        motion = torch.cat([motion[:, :1], motion, motion[:, -1:]], 1)
        return (motion[:, :-2] + 2 * motion[:, 1:-1] + motion[:, 2:]) / 4

    def likeliest(self, conditioning: Tensor, subject: Tensor) -> Tensor:
        """Predict the motion from pure noise, as the first step does."""
        nothing = conditioning.new_zeros(*conditioning.shape[:2], self.channels)
        return self.denoise(nothing, conditioning.new_zeros(()), conditioning, subject)

    def feasible(self, motion: Tensor) -> Tensor:
        jaw, close, rest = motion.clamp(min=0).minimum(self.fullest).tensor_split([1, 2], -1)
        return torch.cat([jaw, close.minimum(jaw), rest], -1)

    def open_vowels(self, motion: Tensor, conditioning: Tensor) -> Tensor:
        """Drop the jaw until every vowel parts the lips. In a fast "mama" the closures would swallow the vowels."""
        if not self.design.explicit:
            return motion
        vowel = functional.pad(conditioning[..., : len(PHONES)] @ self.is_vowel, (1, 1))
        least = (VOWEL_GAP * (vowel[:, :-2] + 4 * vowel[:, 1:-1] + vowel[:, 2:]) / 4).clamp(max=VOWEL_GAP)
        missing = (least - gap_terms()[0] - motion @ self.gap_effects).relu()
        return motion + functional.pad(missing[..., None] / self.gap_effects[0], (0, self.channels - 1))

    def sample(
        self,
        conditioning: Tensor,
        subjects: Tensor,
        draw: Draw,
        noise: SeededNoise,
        progress: Progress,
        held: Held | None,
    ) -> np.ndarray:
        denoise = self.graphs.get("denoiser", self.denoise) if conditioning.is_cpu else self.denoise
        denoising = Denoising(denoise, self.feasible, self.open_vowels, self.denoiser_reach, self.to_weights)
        return sample_weights(denoising, conditioning, subjects, draw, noise, progress, held)

    def emotion_offsets(self, conditioning: Tensor, subject: Tensor) -> dict[str, np.ndarray]:
        """Compare the first step's motion with and without each emotion. The offsets do not fade in silence."""
        if not self.design.emotions:
            return {}
        subjects, parts = subject + functional.pad(self.emotions.weight, (0, 0, 1, 0)), []
        for span, kept in windows(conditioning.shape[1], WINDOW, self.denoiser_reach):
            motion = self.feasible(
                self.likeliest(conditioning[:, span].expand(len(subjects), -1, -1), subjects[:, None])
            )
            parts.append((motion[1:, kept] - motion[0, kept]).cpu())
        return dict(zip(self.design.emotions, torch.cat(parts, 1).numpy() @ self.to_weights, strict=True))
