"""The compact listener learns to hear in a poor recording what the wav2vec 2.0 one heard in a good one."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim import Optimizer

from ...models.diffusion.network import CODE, Network
from ...models.frames import HOP, near_speech
from ...models.hearing.mel import LogMel
from ...models.phones import PHONES
from ..augmentation.batches import FILMED, draw_sounds, encode
from ..augmentation.corrupt import noise, tones
from ..augmentation.dice import chance, stretch_of, uniform
from ..augmentation.distort import distorted
from ..corpus.tape import UNKNOWN, Labels, Tape
from ..fit import Lesson
from ..muon import Muon
from .acting import PROJECTION, best_phones
from .losses import Lips, with_guesses

SHARES = {subject: 0.6 * share for subject, share in FILMED.items()} | {
    "s1": 0.22,
    "librispeech": 0.55,
    "cremad": 0.07,
    "synthetic": 0.02,
    "unaligned": 0.5,
    "languages": 0.33,
    "nonsense": 0.1,
}
CPU_FRAMES = 3600
FILM = 0.6
"""The track's share of the target, where there is one."""
SPARED = 0.35
"""As the learning rate falls, up to this share more is heard unspoiled, since most of what users bring is."""
INSISTENCE = 2.5
"""Likewise, a missed closure costs this much more: a listener that is less sure must shut the lips on less."""
LEADING_EDGE = 6
"""The last frames of an excerpt count double: live, a frame is heard with no more future than they have."""


class Distillation(Lesson[Network]):
    learning_rate = 2.5e-3

    def __init__(self, master: Network, tape: Tape) -> None:
        super().__init__(Network(master.styles, "compact"))
        for name, part in master.named_children():
            if name != "listener":
                setattr(self.student, name, part.requires_grad_(False))
        self.tape, self.encoder, self.lips = tape, LogMel(tape.sound.device), Lips()

    def optimisers(self, learned: list[nn.Parameter]) -> list[Optimizer]:
        matrices = Muon([weight for weight in learned if weight.ndim == 2], self.learning_rate, weight_decay=0.12)
        return [matrices, *super().optimisers([weight for weight in learned if weight.ndim != 2])]

    def pace(self, done: float) -> float:
        return min(done / 0.01, 1, 0.01 + (1 - done) / 0.6)

    def forward(self, average: Network, done: float) -> dict[str, Tensor]:
        spoken, recorded, labels = draw_sounds(self.tape, SHARES, CPU_FRAMES)
        settled = 1 - self.pace(max(done, 0.1))
        sound = spoken.where(chance(SPARED * settled, len(spoken), 1), recorded)
        sound, labels = hardened(sound, labels, settled)
        student, wanted = self.student, labels.heard.float()
        count, frames = labels.phone.shape
        style = labels.subject.amax(1, keepdim=True)
        other = torch.randint(-len(student.styles), len(student.styles), (count, 1)).relu()  # Mostly the default.
        subject = student.subjects(style.where(style != UNKNOWN, other)).expand(-1, frames, -1)
        phones = torch.lerp(wanted[..., : len(PHONES)], best_phones(labels), 0.3)
        active = near_speech(phones)[..., None]
        filmed = FILM * (labels.subject != UNKNOWN)[..., None]
        target = torch.lerp(student.likeliest(wanted, subject), PROJECTION * labels.motion, filmed)

        spectra, loudness = encode(sound, self.encoder)
        heard, logits = student.listen(distorted(spectra.float(), loudness), loudness)
        # The denoiser is fixed, so here the phones may learn from the motion too.
        motion = student.likeliest(torch.cat([logits.softmax(2), heard[..., len(PHONES) :]], 2), subject)
        weight = 1 + (torch.arange(frames) >= frames - LEADING_EDGE)
        limits = self.lips.contact(student, motion, with_guesses(labels, phones))
        return limits | {
            "closed": (1 + INSISTENCE * settled) * limits["closed"],
            "phones": 0.6 * (weight * functional.cross_entropy(logits.mT, phones.mT, reduction="none")).mean(),
            "code": 2 * (weight[:, None] * active * (heard - wanted)[..., -CODE:].square()).mean(),
            "motion": self.lips.distance(motion * active, target * active).mean(),
        }


def hardened(sound: Tensor, labels: Labels, how_often: float) -> tuple[Tensor, Labels]:
    """More of what fools a small listener: loud hiss, and a chord that starts out of silence as a sung vowel does."""
    count, length = sound.shape
    hiss = chance(0.15 * how_often, count, 1) * uniform(0.2, 0.45, count, 1) * noise(count, length, reddest=-0.3)
    chord = tones(count, length) * stretch_of(count, length // HOP, longest=1.5).repeat_interleave(HOP, 1)
    voiced = ~chance(0.07 * how_often, count, 1)
    return (sound + sound.std(1, keepdim=True) * hiss).where(voiced, chord), labels.silenced(voiced)
