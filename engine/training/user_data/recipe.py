"""How to train on a folder. The paper's ablations are all settings here."""

from dataclasses import dataclass
from pathlib import Path

from ...errors import LipwrightError
from ...models.description import DEFAULT_MODEL
from ...models.diffusion.design import Decoder

LOSSES = ("simple", "velocity", "contact")
ADAPTING_STEPS, FRESH_STEPS = 500, 1000


@dataclass(frozen=True)
class Recipe:
    tutor: str | Path = DEFAULT_MODEL
    """The base model, which finds the phones, synchronises audio and motion, and gives the initial weights.

    This field keeps its name, since the fields' names are hashed into the checkpoint's name.
    """
    fresh: bool = False
    """Start from random weights and with no Transformer layers of our own in the encoder, as the paper does."""
    diffusion: bool = True
    decoder: Decoder = "transformer"
    losses: tuple[str, ...] = LOSSES
    encoder: str | None = None
    """A wav2vec 2.0 or HuBERT checkpoint: a folder, or a name on the model hub."""
    tune_encoder: bool = False
    steps: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if "simple" not in self.losses or not set(self.losses) <= set(LOSSES):
            raise LipwrightError(
                f"The losses are simple, with velocity or contact or both, not '{','.join(self.losses)}'."
            )
        if not 0 <= self.seed < 2**63:
            raise LipwrightError(f"A seed is a whole number from 0 up, not {self.seed}.")
        # The base model's weights fit none of these.
        if not self.diffusion or self.decoder != "transformer" or self.encoder or self.tune_encoder:
            object.__setattr__(self, "fresh", True)

    @property
    def schedule(self) -> int:
        return self.steps or (FRESH_STEPS if self.fresh else ADAPTING_STEPS)


def character_file(model: Path) -> Path:
    """Return the path of the character that training on a vertex set writes."""
    return model.with_suffix(".glb")
