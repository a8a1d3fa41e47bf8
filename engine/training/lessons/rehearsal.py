"""The second lesson: the denoiser learns alone, from what the listener heard. Its steps cost a tenth as much."""

import torch
from torch import Tensor

from ...models.diffusion.network import Network
from ...models.phones import PHONES
from ..augmentation.batches import FILMED, draw_labels
from ..corpus.tape import Tape
from ..fit import Lesson
from .acting import Acting

SHARES = FILMED | {"s1": 0.45, "librispeech": 0.33, "cremad": 0.04, "synthetic": 0.02}


class Rehearsal(Lesson[Network]):
    def __init__(self, student: Network, tape: Tape) -> None:
        super().__init__(student)
        student.listener.requires_grad_(False)
        self.acting, self.tape = Acting(len(student.styles)), tape

    def forward(self, average: Network, done: float) -> dict[str, Tensor]:
        labels = draw_labels(self.tape, SHARES)
        heard = labels.heard.float()
        heard[..., len(PHONES) :] += 0.05 * torch.randn_like(heard[..., len(PHONES) :])
        return self.acting(self.student, average, heard, labels, trust=1)
