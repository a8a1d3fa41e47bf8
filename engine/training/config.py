"""The settings of each shipped diffusion model. Its weights file records them. Reading them needs no torch."""

from msgspec import Struct
from msgspec.structs import replace

from ..models.description import Kind
from ..models.diffusion.design import Design


class Teacher(Struct, frozen=True):
    """What labels the training speech."""

    whisper: str = "small"
    taps: tuple[int, ...] = (4, 6)
    """The Whisper encoder that is fine-tuned to name phones, and the layers that are read from it."""
    steps: tuple[int, int] = (400, 1400)
    """Of its two rounds: on English, and on all languages."""
    learning_rate: float = 1e-4
    encoders: tuple[str, ...] = ("whisper-small", "wav2vec2")
    """The frozen encoders from which motion is regressed: see `teacher/encoders.py`. The first gives effort."""
    film_passes: float = 2


class Config(Struct, frozen=True):
    kind: Kind
    design: Design
    encoder_steps: int
    encoder_rate: float
    """The peak learning rate of the encoder's Transformer layers, and of its stem."""
    head_rate: float = 1.5e-3
    """That of the rest of the encoder."""
    denoiser_steps: int = 3000
    denoiser_rate: float = 3e-3
    teacher: Teacher = Teacher()
    seed: int = 0

    def for_fine_tuning(self) -> "Config":
        """Return the settings that carry on from a trained model, with rates that suit a CPU's small batches."""
        return replace(self, encoder_rate=self.encoder_rate / 6, head_rate=self.head_rate / 6, denoiser_rate=1e-3)


CONFIGS = {
    "compact": Config(
        "whisper",
        Design(listener_depth=3, hidden=640, explicit=True, denoiser_width=64, denoiser_depth=2),
        encoder_steps=15_000,
        encoder_rate=3e-4,
    ),
    "wav2vec2": Config(
        "wav2vec2", Design(explicit=True, denoiser_depth=2), encoder_steps=1200, encoder_rate=1e-3, denoiser_steps=1000
    ),
}
