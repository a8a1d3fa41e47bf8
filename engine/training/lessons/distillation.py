"""A listener learns to hear in a poor recording what its teacher heard in a good one, and to hear cries."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim import Optimizer

from ...models.diffusion.network import CODE, MOTION, Network
from ...models.frames import HOP, near_speech
from ...models.hearing.encoders import Encoder
from ...models.hearing.mel import LogMel
from ...models.phones import PHONES
from ..augmentation.batches import FILMED, draw_sounds, encode, with_rounding
from ..augmentation.corrupt import corrupted, noise, tones
from ..augmentation.cries import cries
from ..augmentation.dice import chance, stretch_of, uniform
from ..augmentation.distort import distorted
from ..corpus.tape import TICK, UNKNOWN, Labels, Tape
from ..fit import Lesson
from ..muon import Muon
from .acting import PROJECTION, best_phones
from .losses import Lips, with_guesses

SHARES = FILMED | {
    "s1": 0.34,
    "librispeech": 0.62,
    "cremad": 0.1,
    "synthetic": 0.06,
    "unaligned": 0.3,
    "languages": 0.22,
    "nonsense": 0.05,
}
CPU_FRAMES = 3000
CRIES = 0.15
"""Excerpts of them for each one of speech."""
FILM = 0.8
"""The track's share of the target, where there is one."""
SPARED = 0.25
"""This share more is heard unspoiled, since most of what users bring is."""
INSISTENCE = 4.5
"""How many times more a missed closure costs: a listener that is unsure must shut the lips on less."""
LEADING_EDGE = 6
"""The last frames of an excerpt count double: live, a frame is heard with no more future than they have."""
SMILE = 0.35 / MOTION["mouthSmile"]


class Batch(NamedTuple):
    features: Tensor
    loudness: Tensor
    labels: Labels
    subject: Tensor
    target: Tensor
    """The motion."""
    spoken: Tensor
    """Which frames are not cries, and so have the teacher's code."""


class Distillation(Lesson[Network]):
    """The student gets the teacher's denoiser and styles, which stay fixed. It is a new compact one unless given."""

    def __init__(self, teacher: Network, student: Network | None, tape: Tape, wav2vec2: Encoder) -> None:
        super().__init__(student.train() if student else Network(teacher.styles, "compact"))
        self.learning_rate = 9e-4 if student else 2.5e-3
        for name, part in teacher.named_children():
            if name != "listener":
                setattr(self.student, name, part.requires_grad_(False))
        self.tape, self.lips, self.compact = tape, Lips(), self.student.kind == "compact"
        self.encoder = LogMel(tape.sound.device) if self.compact else wav2vec2

    def optimisers(self, learned: list[nn.Parameter]) -> list[Optimizer]:
        def is_matrix(weight: Tensor) -> bool:
            return weight.ndim == 2 and min(weight.shape) > 32

        matrices = Muon(list(filter(is_matrix, learned)), self.learning_rate, weight_decay=0.12)
        return [matrices, *super().optimisers([weight for weight in learned if not is_matrix(weight)])]

    def pace(self, done: float) -> float:
        return min(done / 0.02, 1, 0.01 + (1 - done) / 0.7)

    def forward(self, average: Network, done: float) -> dict[str, Tensor]:
        student, (features, loudness, labels, subject, target, spoken) = self.student, self.draw()
        features = distorted(features.float(), loudness) if self.compact else with_rounding(features)
        heard, logits = student.listen(features, loudness)
        # The denoiser is fixed, so here the phones may learn from the motion too.
        motion = student.likeliest(torch.cat([logits.softmax(2), heard[..., len(PHONES) :]], 2), subject)

        phones = torch.lerp(labels.heard[..., : len(PHONES)].float(), best_phones(labels), 0.5)
        active = near_speech(phones)[..., None]
        frames = phones.shape[1]
        weight = 1 + (torch.arange(frames) >= frames - LEADING_EDGE)
        code = (heard - labels.heard)[..., -CODE:]
        limits = self.lips.contact(student, motion, with_guesses(labels, phones))
        distance = self.lips.distance(motion * active, target * active)
        return limits | {
            "closed": INSISTENCE * limits["closed"],
            "phones": 0.6 * (weight * functional.cross_entropy(logits.mT, phones.mT, reduction="none")).mean(),
            "code": 1.5 * ((weight * spoken)[..., None] * active * code.square()).mean(),
            "motion": (torch.where(spoken, 1, 0.3) * distance).mean(),
        }

    @torch.no_grad()
    def draw(self) -> Batch:
        """Always a new one. On sound that it has heard before, a listener never learns what to do in doubt."""
        clean, recorded, spoken = draw_sounds(self.tape, SHARES, CPU_FRAMES)
        sound, labels = hardened(clean.where(chance(SPARED, len(clean), 1), recorded), spoken)
        # Some excerpts come again, with cries in place of all or part of their words.
        count, frames = max(round(CRIES * len(clean)), 1), clean.shape[1] // HOP
        cried, crying = cries(count, frames * HOP // TICK), stretch_of(count, frames, 1.6) | chance(0.5, count, 1)
        mixed = cried.sound.where(crying.repeat_interleave(HOP, 1), clean[:count])
        band = self.tape.excerpts({"music": 1.0}, count, frames * HOP // TICK).sound()
        sound = torch.cat([sound, corrupted(mixed, band, (0.08, 1.1)).where(chance(0.75, count, 1), mixed)])
        labels += cried.labels.by_frame().where(crying, spoken[:count,])

        network, own = self.student, labels.subject.amax(1, keepdim=True)
        other = torch.randint(-len(network.styles), len(network.styles), own.shape).relu()  # Mostly the default.
        subject = network.subjects(own.where(own != UNKNOWN, other)).expand(-1, frames, -1)
        filmed = FILM * (labels.subject != UNKNOWN)[..., None]
        target = torch.lerp(network.likeliest(labels.heard.float(), subject), PROJECTION * labels.motion, filmed)
        target[-count:] *= cried.size[:, :: HOP // TICK].where(crying, 1)[..., None]
        target[-count:, :, list(MOTION).index("mouthSmile")] += SMILE * crying * cried.smile[:, :: HOP // TICK]
        worded = ~functional.pad(crying, (0, 0, len(clean), 0))
        return Batch(*encode(sound, self.encoder), labels, subject, target, worded)


def hardened(sound: Tensor, labels: Labels) -> tuple[Tensor, Labels]:
    """More of what fools a listener: loud hiss, and a chord that starts out of silence as a sung vowel does."""
    count, length = sound.shape
    hiss = chance(0.2, count, 1) * uniform(0.2, 0.45, count, 1) * noise(count, length, reddest=-0.3)
    chord = tones(count, length) * stretch_of(count, length // HOP, longest=1.5).repeat_interleave(HOP, 1)
    voiced = ~chance(0.05, count, 1)
    return (sound + sound.std(1, keepdim=True) * hiss).where(voiced, chord), labels.silenced(voiced)
