"""The audio encoders of diffusion models. A new one needs a module, a row here, and its name in `description.Kind`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...progress import Progress
from ..description import Kind
from ..diffusion.design import Design
from ..speech_model import FrontEnd
from ..transformer import Transformer
from .convolutional import Convolutional
from .mel import LogMel
from .wav2vec2 import FEATURES, Wav2Vec2, wav2vec2_weights
from .whisper import WhisperMel, WhisperStudent

Encoder = WhisperStudent | Transformer | Convolutional
"""From (B, T, features + 1), the last being the loudness, to (B, T, outputs)."""


class EncoderKind(NamedTuple):
    front_end: Callable[[Path | None, Progress], FrontEnd] | None
    """Loads the feature extractor, given the user's folder of pretrained weights. None if the model contains it."""
    network: Callable[[Design, int], Encoder]
    """Builds its trained part, given the number of outputs."""
    is_light: bool


def transformer(design: Design, outputs: int) -> Transformer:
    features = 2 * design.encoder.hidden_size if design.encoder else FEATURES
    return Transformer(features + 1, 256, design.listener_depth, outputs, 0.05)


ENCODER_KINDS: dict[Kind, EncoderKind] = {
    "whisper": EncoderKind(
        lambda *_: WhisperMel,
        lambda design, outputs: WhisperStudent(design.listener_depth, design.hidden, outputs),
        True,
    ),
    "wav2vec2": EncoderKind(lambda *source: partial(Wav2Vec2, wav2vec2_weights(*source)), transformer, False),
    "pretrained": EncoderKind(None, transformer, False),
    "compact": EncoderKind(lambda *_: LogMel, lambda _, outputs: Convolutional(outputs), True),
}
