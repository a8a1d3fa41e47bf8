"""Self-Diffuser's trained part: a listener that runs once for a line, and a denoiser that runs at every step."""

from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...face.channels import COLUMN, SHAPES, VISEMES, sides
from ..hearing.pretrained import Pretrained
from ..hearing.wav2vec2 import FEATURES
from ..phones import PHONES, PHONES_TO_VISEMES
from ..styles import Description, Kind, Style
from ..weights import read_weights, write_weights
from .compact import Compact
from .design import SHIPPED, Design
from .recurrent import Recurrent
from .transformer import Transformer

MOTION = {
    "jawOpen": 0.08,
    "mouthClose": 0.08,
    "mouthPucker": 0.2,
    "mouthFunnel": 0.08,
    "mouthStretch": 0.15,
    "mouthSmile": 0.1,
    "mouthUpperUp": 0.15,
    "mouthRollLower": 0.15,
    "mouthRollUpper": 0.15,
    "browInnerUp": 0.15,
    "browOuterUp": 0.15,
    "browDown": 0.15,
}
"""The channels that the model makes, both sides alike, and the weight that it counts as one unit of each."""
FURTHER_UNIT = 0.15

CODE = 64
HEARD = len(PHONES) + 1 + CODE
"""What the denoiser is told of a frame: the probabilities of the phones, the loudness, and a learned code."""
STYLE_WIDTH = 32


def motion_to_weights(further: tuple[str, ...] = ()) -> np.ndarray:
    """The matrix from the model's units to the 52 shapes, for `MOTION` and then any further channels."""
    units = MOTION | dict.fromkeys(further, FURTHER_UNIT)
    matrix = np.zeros((len(units), len(SHAPES)), np.float32)
    for row, (name, unit) in zip(matrix, units.items(), strict=True):
        row[[COLUMN[side] for side in sides(name)]] = unit
    return matrix


class Network(nn.Module):
    heard_width = HEARD

    fullest: Tensor
    to_visemes: Tensor

    def __init__(self, styles: tuple[Style, ...], kind: Kind = "wav2vec2", design: Design = SHIPPED) -> None:
        super().__init__()
        self.styles, self.kind, self.design = styles, kind, design
        self.consumes = frozenset(design.emotions)
        """The conditions that it answers to, and that the layers must not apply again."""
        self.to_weights = motion_to_weights(design.further)
        self.channels = channels = len(self.to_weights)
        self.encoder = Pretrained(design.encoder) if design.encoder else None
        features, outputs = self.encoder.width if self.encoder else FEATURES, len(PHONES) + CODE
        self.listener = (
            Compact(outputs)
            if kind == "compact"
            else Transformer(features + 1, 256, design.listener_depth, outputs, 0.05)
        )
        self.subjects = nn.Embedding(len(styles), STYLE_WIDTH)
        if design.emotions:
            self.emotions = nn.Embedding(len(design.emotions), STYLE_WIDTH)
            """What each adds to a subject."""
        told = HEARD + STYLE_WIDTH + channels + 2
        self.denoiser = (
            Recurrent(told, 128, channels)
            if design.decoder == "gru"
            else Transformer(told, 128, 3, channels, dropout=0)
        )
        self.effort = nn.Linear(STYLE_WIDTH, channels, bias=False)
        self.poses = nn.Linear(STYLE_WIDTH, len(VISEMES) * channels, bias=False)
        nn.init.zeros_(self.effort.weight)
        nn.init.zeros_(self.poses.weight)
        self.register_buffer("to_visemes", torch.tensor(PHONES_TO_VISEMES), persistent=False)
        self.register_buffer("fullest", 1 / torch.tensor(self.to_weights.max(1)), persistent=False)

    @property
    def reach(self) -> int:
        """The frames each way that listening depends on."""
        return self.listener.reach

    def listen(self, features: Tensor, loudness: Tensor) -> tuple[Tensor, Tensor]:
        """What is heard in each frame, and the logits of its phone."""
        loudness = loudness[..., None]
        logits, code = self.listener(torch.cat([features.float(), loudness], 2)).float().split([len(PHONES), CODE], 2)
        return torch.cat([logits.softmax(2).detach(), loudness, code.tanh()], 2), logits

    def denoise(self, noisy: Tensor, signal: Tensor, heard: Tensor, subject: Tensor) -> Tensor:
        """The clean motion. `signal` is its share of the variance of `noisy`; `subject` may vary by frame."""
        signal = (signal * self.design.diffusion).expand(*noisy.shape[:2], 1)
        # Scaled by its signal, pure noise has no say: the first step gives the likeliest performance.
        who = subject.expand(*noisy.shape[:2], -1)
        inputs = torch.cat([heard, who, 2 * noisy * signal.sqrt(), signal.sqrt(), (1 - signal).sqrt()], 2)
        # A style also acts directly, on the size of the motion and on each viseme's pose. It is learned far sooner so.
        visemes = functional.avg_pool1d((heard[..., : len(PHONES)] @ self.to_visemes).mT, 5, 1, 2).mT
        posed = torch.einsum("btv,btvc->btc", visemes, self.poses(subject).unflatten(2, (len(VISEMES), -1)))
        motion = self.denoiser(inputs) * (1 + self.effort(subject)) + posed
        motion = functional.pad(motion.mT, (1, 1), mode="replicate").mT
        return (motion[:, :-2] + 2 * motion[:, 1:-1] + motion[:, 2:]) / 4

    def likeliest(self, heard: Tensor, subject: Tensor) -> Tensor:
        """The first step's prediction, from pure noise."""
        return self.denoise(heard.new_zeros(*heard.shape[:2], self.channels), heard.new_zeros(()), heard, subject)

    def feasible(self, motion: Tensor) -> Tensor:
        """Weights in 0..1, with the lips closing no more than the jaw has opened them."""
        jaw, close, rest = motion.clamp(min=0).minimum(self.fullest).tensor_split([1, 2], -1)
        return torch.cat([jaw, close.minimum(jaw), rest], -1)

    def save(self, path: Path) -> None:
        write_weights(self, Description(self.styles, self.kind, self.design), path)

    @classmethod
    def load(cls, path: Path) -> Self:
        return read_weights(path, lambda description, _: cls(*description))
