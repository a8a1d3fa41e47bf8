"""The denoiser's losses. Filmed speech has a tracked target; the rest is taught by a slow copy of the network."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...models.diffusion.network import CODE, MOTION, Network
from ...models.diffusion.sampler import noised, signal_at
from ...models.diffusion.steps import FULL_SCHEDULE
from ...models.frames import near_speech
from ...models.phones import PHONES
from ..augmentation.dice import chance, wander
from ..corpus.tape import UNKNOWN, Labels
from .losses import Lips, with_guesses
from .sketch import Sketch

UNFILMED = 0.45
"""How much a made-up target counts beside a tracked one."""
ANCHOR = 0.3
"""The sketch's share of a made-up target. With none, the network and its teacher would drift together."""
RESTYLED = 0.2
"""The share of filmed excerpts taught in another subject's style, so that style is not read from the voice."""
CONTRAST = 1.25
"""How much a made-up target overdraws its style, since the limits on the lips pull all styles together."""
PROJECTION = 1.2
"""How much larger than the film all motion is taught. Quiet reading, at its true size, looks mumbled on a character."""
VARIATION = 0.15
"""The spread in effort of made-up targets. With none, every seed would give the same performance."""
JAW_CHANNELS = ("jawOpen", "mouthClose", "mouthFunnel", "mouthUpperUp")


class Acting(nn.Module):
    def __init__(self, styles: int) -> None:
        super().__init__()
        self.sketch, self.lips = Sketch(styles), Lips()
        self.with_jaw = torch.tensor([name in JAW_CHANNELS for name in MOTION])

    def forward(
        self, student: Network, teacher: Network, heard: Tensor, labels: Labels, trust: float
    ) -> dict[str, Tensor]:
        """`heard` is what the student is told, and the labels hold what the teacher is. `trust` in that is in 0..1."""
        count, frames = labels.phone.shape
        filmed = labels.subject != UNKNOWN
        speaker = labels.subject.amax(1, keepdim=True)
        own_style = (speaker != UNKNOWN) & ~chance(RESTYLED, count, 1)
        style = speaker.where(own_style, torch.randint(len(student.styles), (count, 1))).expand(-1, frames)

        phones, loudness = best_phones(labels), labels.heard[..., len(PHONES)].float()
        active = near_speech(phones)[..., None]
        # Where nobody was filmed this is the default style, which has the most film and so lends the others its detail.
        base_style = labels.subject.clamp(min=0)
        base = self.sketch(phones, loudness, base_style)
        with torch.no_grad():
            likeliest = teacher.likeliest(labels.heard.float(), teacher.subjects(base_style)) / PROJECTION
            restyling = self.sketch(phones, loudness, style) - base
            made_up = torch.lerp(base, likeliest, trust * (1 - ANCHOR)) + CONTRAST * restyling
            target = torch.where(filmed[..., None], labels.motion + restyling, made_up * self.effort(count, frames))
            target = student.feasible(PROJECTION * target) * active

        heard, signal = with_patchy_code(heard), random_signal(count)
        motion = student.denoise(
            noised(target, signal, torch.randn_like(target)), signal, heard, student.subjects(style)
        )

        believed = torch.where(labels.phone != UNKNOWN, 1, trust)
        return {
            "motion": (torch.where(filmed, 1, UNFILMED * believed) * self.lips.distance(motion, target)).mean(),
            "sketch": (filmed * self.lips.distance(base * active, labels.motion * active)).mean()
            + self.sketch.penalty(phones, self.lips.effects),
            **self.lips.contact(student, motion, with_guesses(labels, phones * believed[..., None])),
        }

    def effort(self, count: int, frames: int) -> Tensor:
        """Factors near 1 that change about once a word: one for the jaw and one for the lips."""
        jaw, lips = (wander(count, frames // 16, frames)[..., None] for _ in range(2))
        return 1 + VARIATION * torch.where(self.with_jaw, jaw, 1.5 * lips)


def with_patchy_code(heard: Tensor) -> Tensor:
    told, code = heard.tensor_split([-CODE], 2)
    return torch.cat([told, functional.dropout(code, 0.1) * chance(0.9, len(heard), 1, 1)], 2)


def random_signal(count: int) -> Tensor:
    """Often none, since the first step, from pure noise, decides the most."""
    return signal_at(FULL_SCHEDULE * (torch.rand(count, 1, 1) * 1.7).clamp(max=1))


def best_phones(labels: Labels) -> Tensor:
    """Probabilities: the aligner's phones, or where it had no text, the teacher's, sharpened."""
    known = functional.one_hot(labels.phone.clamp(min=0), len(PHONES))
    guessed = functional.normalize(labels.heard[..., : len(PHONES)].float() ** 1.5, 1, dim=2)
    return torch.where(labels.phone[..., None] != UNKNOWN, known, guessed)
