"""The compact listener learns to hear in a poor recording what the wav2vec 2.0 one heard in a good one."""

import torch
from torch import Tensor
from torch.nn import functional

from ..models.frames import near_speech
from ..models.mel import BANDS, LogMel
from ..models.network import CODE, Network
from ..models.phones import PHONES
from .acting import best_phones
from .batches import FILMED, draw_sounds, encode
from .dice import chance, stretch_of, uniform
from .fit import Lesson
from .losses import Lips, with_guesses
from .tape import UNKNOWN, Tape

SHARES = FILMED | {
    "librispeech": 0.55,
    "cremad": 0.07,
    "synthetic": 0.03,
    "unaligned": 0.35,
    "languages": 0.3,
    "nonsense": 0.08,
}


class Distillation(Lesson):
    def __init__(self, master: Network, tape: Tape) -> None:
        super().__init__(Network(master.styles, "compact"))
        for name, part in master.named_children():
            if name != "listener":
                setattr(self.student, name, part.requires_grad_(False))
        self.tape, self.encoder, self.lips = tape, LogMel(tape.sound.device), Lips()

    def forward(self, average: Network, done: float) -> dict[str, Tensor]:
        _, sound, labels = draw_sounds(self.tape, SHARES)
        student, wanted = self.student, labels.heard.float()
        count, frames = labels.phone.shape
        style = labels.subject.amax(1, keepdim=True)
        subject = student.subjects(style.where(style != UNKNOWN, torch.randint(len(student.styles), (count, 1))))
        subject = subject.expand(-1, frames, -1)
        phones = torch.lerp(wanted[..., : len(PHONES)], best_phones(labels), 0.3)
        active = near_speech(phones)[..., None]
        target = torch.lerp(
            student.likeliest(wanted, subject), labels.motion, 0.5 * (labels.subject != UNKNOWN)[..., None]
        )

        spectra, loudness = encode(sound, self.encoder)
        heard, logits = student.listen(distorted(spectra.float()), loudness)
        # The denoiser is fixed, so here the phones may learn from the motion too.
        motion = student.likeliest(torch.cat([logits.softmax(2), heard[..., len(PHONES) :]], 2), subject)
        return {
            "phones": 0.6 * functional.cross_entropy(logits.mT, phones.mT),
            "code": 2 * (active * (heard - wanted)[..., -CODE:].square()).mean(),
            "motion": 0.7 * self.lips.distance(motion * active, target * active).mean(),
            **self.lips.contact(student, motion, with_guesses(labels, phones)),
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
