"""One step's losses for the compact listener, which learns to hear in a poor recording what wav2vec 2.0 hears in a good one."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..models.frames import near_speech
from ..models.mel import BANDS
from ..models.network import CODE, Network
from ..models.phones import PHONES
from .batches import Batch
from .dice import chance, stretch_of, uniform
from .losses import Lips, with_guesses
from .tape import UNKNOWN


class Distillation(nn.Module):
    def __init__(self, master: Network) -> None:
        super().__init__()
        self.master = master.requires_grad_(False).eval()
        self.student = Network(master.styles, "compact")
        for name, part in master.named_children():
            if name != "listener":
                setattr(self.student, name, part)
        self.lips = Lips()

    def forward(self, batch: Batch, average: Network, done: float) -> dict[str, Tensor]:
        labels = batch.labels
        count, frames = labels.phone.shape
        style = labels.subject.amax(1, keepdim=True)
        style = style.where(style != UNKNOWN, torch.randint(len(self.master.styles), (count, 1))).expand(-1, frames)
        subject = self.master.subjects(style)
        with torch.no_grad():
            wanted, wanted_logits = self.master.listen(batch.clean.features.float(), batch.clean.loudness)
            phones = wanted_logits.softmax(2)
            target = self.master.likeliest(wanted, subject)
        heard, logits = self.student.listen(distorted(batch.corrupted.features.float()), batch.corrupted.loudness)
        # Here the denoiser is fixed, so the phones may learn from the motion too.
        heard = torch.cat([logits.softmax(2), heard[..., len(PHONES) :]], 2)
        motion = self.master.likeliest(heard, subject)
        filmed = (labels.subject != UNKNOWN)[..., None]
        target = torch.lerp(target, labels.motion * near_speech(1 - phones[..., 0])[..., None], 0.5 * filmed)
        aligned = labels.phone != UNKNOWN
        known = functional.one_hot(labels.phone.clamp(min=0), len(PHONES))
        phones = torch.lerp(phones, known.float(), 0.3 * aligned[..., None])
        return {
            "phones": 0.6 * functional.cross_entropy(logits.mT, phones.mT),
            "code": 2 * functional.mse_loss(heard[..., -CODE:], wanted[..., -CODE:]),
            "motion": 0.7 * self.lips.distance(motion, target).mean(),
            **self.lips.contact(self.master, motion, with_guesses(labels, phones)),
        }


def distorted(spectra: Tensor) -> Tensor:
    """Formants moved by a few bands and, for some, a few bands hidden."""
    count = len(spectra)
    bands = torch.arange(BANDS)
    source = (
        bands + uniform(-1.5, 1.5, count, 1) + uniform(-1.5, 1.5, count, 1) * torch.sin(bands * 2 * torch.pi / BANDS)
    )
    warp = (1 - (bands[:, None] - source.clamp(0, BANDS - 1)[:, None]).abs()).relu()
    warped = spectra.reshape(count, -1, BANDS) @ warp
    hidden = stretch_of(count, BANDS, longest=0.2) & chance(0.4, count, 1)
    return torch.where(hidden[:, None], warped.mean(1, keepdim=True), warped).reshape(spectra.shape)
