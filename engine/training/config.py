"""The settings of each shipped diffusion model. Its weights file records them. Reading them needs no torch."""

from msgspec import Struct

from ..models.description import Kind
from ..models.diffusion.design import Design


class Config(Struct, frozen=True):
    kind: Kind
    design: Design
    encoder_steps: int
    encoder_rate: float
    """The peak learning rate of the encoder's Transformer layers, and of its stem."""
    denoiser_steps: int = 2400
    teachers: tuple[str, ...] = ("whisper-small",)
    """The frozen encoders that label the speech: see `teacher/encoders.py`."""
    phone_steps: int = 700
    """Of each of the two rounds of the teacher's phone classifier."""
    seed: int = 0


CONFIGS = {
    "compact": Config(
        "whisper", Design(listener_depth=3, hidden=768, explicit=True, denoiser_width=96, denoiser_depth=2), 7600, 2e-4
    ),
    "wav2vec2": Config("wav2vec2", Design(explicit=True, denoiser_depth=2), 3000, 1e-3),
}
