"""The fixed features that each kind of model listens to."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from ...progress import Progress
from ..formant.autocorrelation import Autocorrelation
from ..formant.network import FormantNetwork
from ..networks import AnyNetwork
from .hub import encoder_weights
from .mel import LogMel
from .wav2vec2 import Wav2Vec2

Encoder = Callable[[Tensor], Tensor]
"""From batch by levelled samples, in whole frames, to batch by frames by features."""


def encoder_builder(network: AnyNetwork, folder: Path | None, progress: Progress) -> Callable[[torch.device], Encoder]:
    if isinstance(network, FormantNetwork):
        return Autocorrelation
    if network.encoder:
        return network.encoder.to
    return LogMel if network.kind == "compact" else partial(Wav2Vec2, encoder_weights(folder, progress))
