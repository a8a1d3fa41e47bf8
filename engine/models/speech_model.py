"""The interface that every speech model implements."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..layers.noise import SeededNoise
from ..progress import Progress
from .description import Description, Style
from .draw import Draw
from .weights import write_weights

Features = Callable[[Tensor], Tensor]
"""A fixed feature extractor, from (B, T * HOP) normalised samples to (B, T, C)."""
FrontEnd = Callable[[torch.device], Features]


class Held(NamedTuple):
    """Motion that is fixed during inpainting: (1, T, C) values, and a (1, T, 1) mask of the fixed frames."""

    motion: Tensor
    frames: Tensor


class SpeechModel(nn.Module, ABC):
    """A network that encodes a recording once, and generates motion from that in any style."""

    subjects: nn.Embedding
    """A vector for each style."""
    consumes: frozenset[str]
    """The emotions that it has learned, which the layers must not apply again. "emotion" stands for any."""
    conditioning_width: int
    effort_column: int | None = None
    """Where in the conditioning the vocal effort is, if the model estimates it."""
    reach: int
    """The frames each way that `encode` depends on."""
    is_light: bool
    """Whether its features have a bounded receptive field, and are quick to compute on one core."""

    def __init__(self, description: Description) -> None:
        super().__init__()
        self.description = description

    @property
    def styles(self) -> tuple[Style, ...]:
        return self.description.styles

    @abstractmethod
    def front_end(self, folder: Path | None, progress: Progress) -> FrontEnd:
        """Load the feature extractor. Pretrained weights come from `folder`, or are downloaded."""

    @abstractmethod
    def encode(self, features: Tensor, loudness: Tensor) -> tuple[Tensor, Tensor]:
        """Return the (B, T, `conditioning_width`) conditioning and the (B, T, PHONES) logits.

        The conditioning starts with the probabilities of the phones, and then the (B, T) `loudness`.
        """

    @abstractmethod
    def sample(
        self,
        conditioning: Tensor,
        subjects: Tensor,
        draw: Draw,
        noise: SeededNoise,
        progress: Progress,
        held: Held | None,
    ) -> np.ndarray:
        """Sample (S, T, SHAPES) weights of one line, for (S, C) style embeddings. `held` is in weights too."""

    @abstractmethod
    def feasible(self, motion: Tensor) -> Tensor:
        """Clamp motion so that its weights lie in 0..1 and mouthClose does not exceed jawOpen."""

    def emotion_offsets(self, conditioning: Tensor, subject: Tensor) -> dict[str, np.ndarray]:
        """Return the (T, SHAPES) change that each learned emotion makes."""
        return {}

    def use_graphs(self, weights: Path) -> None:
        """On a CPU, run the ONNX graphs that lie beside the weights file, if there are any."""

    def save(self, path: Path, provenance: object = None) -> None:
        write_weights(self, self.description, path, provenance)
