"""The second lesson: the denoiser learns alone, from what the listener heard. Its steps cost a tenth as much."""

import torch
from torch import Tensor
from torch.nn import functional

from ..models.network import Network
from ..models.phones import PHONES
from .acting import Acting
from .batches import FILMED, draw_labels
from .dice import log_uniform
from .fit import Lesson
from .tape import Tape

SHARES = FILMED | {"s1": 0.45, "librispeech": 0.33, "cremad": 0.04, "synthetic": 0.02}


class Rehearsal(Lesson):
    def __init__(self, student: Network, tape: Tape) -> None:
        super().__init__(student)
        student.listener.requires_grad_(False)
        self.acting, self.tape = Acting(len(student.styles)), tape

    def forward(self, average: Network, done: float) -> dict[str, Tensor]:
        labels = draw_labels(self.tape, SHARES)
        phones, rest = labels.heard.float().tensor_split([len(PHONES)], 2)
        # The listener is surer of the speech that it learned from than it will be of a stranger's.
        phones = functional.normalize(phones ** log_uniform(0.6, 1.1, len(phones), 1, 1), 1, dim=2)
        heard = torch.cat([phones, rest + 0.05 * torch.randn_like(rest)], 2)
        return self.acting(self.student, average, heard, labels, trust=1)
