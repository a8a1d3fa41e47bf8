"""The first lesson: the listener and the denoiser learn together, from wav2vec 2.0's features."""

import random
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional

from ...models.diffusion.network import Network
from ...models.hearing.encoders import Encoder
from ..augmentation.batches import FILMED, draw_sounds, encode
from ..corpus.tape import UNKNOWN, Labels, Tape
from ..fit import Lesson
from .acting import Acting, best_phones

SHARES = FILMED | {"librispeech": 0.34, "cremad": 0.05, "synthetic": 0.03, "unaligned": 0.08, "languages": 0.07}
REPLAYS, REMEMBERED = 5, 300
"""On a CPU, encoding a batch takes several times as long as learning from it, so recent ones are used again."""

Encoded = tuple[Tensor, Tensor]


class Listening(Lesson[Network]):
    def __init__(self, student: Network, tape: Tape, encoder: Encoder) -> None:
        super().__init__(student)
        self.acting = Acting(len(student.styles))
        self.batches = batches(tape, encoder)

    def forward(self, average: Network, done: float) -> dict[str, Tensor]:
        clean, (features, loudness), labels = next(self.batches)
        trust = min(max(5 * done - 0.5, 0), 1)
        with torch.no_grad():
            labels = replace(labels, heard=average.listen(*clean)[0])
        # The noise stands in for the encoder's eight-bit arithmetic.
        heard, logits = self.student.listen(features + 0.06 * torch.randn(features.shape), loudness)
        wrong = functional.cross_entropy(logits.mT, best_phones(labels).mT, reduction="none")
        return {
            "phones": 0.6 * (torch.where(labels.phone != UNKNOWN, 1, trust) * wrong).mean(),
            **self.acting(self.student, average, heard, labels, trust),
        }


def batches(tape: Tape, encoder: Encoder) -> Iterator[tuple[Encoded, Encoded, Labels]]:
    """What the teacher hears, what the student hears, and the labels."""
    recent: deque[tuple[Encoded, Encoded, Labels]] = deque(maxlen=REMEMBERED if tape.sound.is_cpu else 1)
    order = random.Random(0)
    while True:
        spoken, recorded, labels = draw_sounds(tape, SHARES)
        recent.append((encode(spoken, encoder), encode(recorded, encoder), labels))
        yield recent[-1]
        for clean, spoiled, labels in order.sample(recent, min(REPLAYS, len(recent) // 4)):
            yield clean, clean if order.random() < 0.35 else spoiled, labels
