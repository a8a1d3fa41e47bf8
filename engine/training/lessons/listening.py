"""The first lesson: the listener and the denoiser learn together, from wav2vec 2.0's features."""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional

from ...models.diffusion.network import Network
from ...models.hearing.encoders import Encoder
from ..augmentation.batches import FILMED, draw_sounds, encode, replayed, with_rounding
from ..augmentation.dice import chance
from ..corpus.tape import UNKNOWN, Labels, Tape
from ..fit import Lesson
from .acting import Acting, best_phones

SHARES = FILMED | {"librispeech": 0.34, "cremad": 0.05, "synthetic": 0.03, "unaligned": 0.08, "languages": 0.07}

Encoded = tuple[Tensor, Tensor]


class Listening(Lesson[Network]):
    def __init__(self, student: Network, tape: Tape, encoder: Encoder) -> None:
        super().__init__(student)
        self.acting = Acting(len(student.styles))
        self.batches = replayed(lambda: draw_batch(tape, encoder), tape)

    def forward(self, average: Network, done: float) -> dict[str, Tensor]:
        clean, spoiled, labels = next(self.batches)
        features, loudness = clean if chance(0.3) else spoiled
        trust = min(max(5 * done - 0.5, 0), 1)
        with torch.no_grad():
            labels = replace(labels, heard=average.listen(*clean)[0])
        heard, logits = self.student.listen(with_rounding(features), loudness)
        wrong = functional.cross_entropy(logits.mT, best_phones(labels).mT, reduction="none")
        return {
            "phones": 0.6 * (torch.where(labels.phone != UNKNOWN, 1, trust) * wrong).mean(),
            **self.acting(self.student, average, heard, labels, trust),
        }


def draw_batch(tape: Tape, encoder: Encoder) -> tuple[Encoded, Encoded, Labels]:
    """Clean sound for the teacher, spoiled sound for the student, and the labels."""
    spoken, recorded, labels = draw_sounds(tape, SHARES)
    return encode(spoken, encoder), encode(recorded, encoder), labels
