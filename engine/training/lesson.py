"""One step's losses. Filmed speech has a tracked target; the rest is taught by a slow copy of the network."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..models.frames import near_speech
from ..models.network import CODE, MOTION, Network
from ..models.phones import PHONES
from ..models.sampler import noised, signal_at
from ..models.steps import FULL_SCHEDULE
from .batches import Batch
from .dice import chance, wander
from .losses import Lips, with_guesses
from .sketch import Sketch
from .tape import UNKNOWN

UNFILMED = 0.3
"""How much a made-up target counts beside a tracked one."""
ANCHOR = 0.3
"""The sketch's share of a made-up target. With none, the network and its teacher would drift together."""
RESTYLED = 0.25
"""The share of filmed excerpts taught in another subject's style, so that style is not read from the voice."""
VARIATION = 0.18
"""The spread in effort of made-up targets. With none, every seed would give the same performance."""
JAW_CHANNELS = ("jawOpen", "mouthClose", "mouthFunnel", "mouthUpperUp")


class Lesson(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.student = network
        self.sketch = Sketch(len(network.styles))
        self.lips = Lips()
        self.with_jaw = torch.tensor([name in JAW_CHANNELS for name in MOTION])

    def forward(self, batch: Batch, average: Network, done: float) -> dict[str, Tensor]:
        """`average` is the teacher, which is believed more as the share of training that is `done` grows."""
        trust = min(max(5 * done - 0.5, 0), 1)
        labels = batch.labels
        count, frames = labels.phone.shape
        filmed, aligned = labels.subject != UNKNOWN, labels.phone != UNKNOWN
        filmed_subject = labels.subject.amax(1, keepdim=True)
        own_style = (filmed_subject != UNKNOWN) & ~chance(RESTYLED, count, 1)
        style = filmed_subject.where(own_style, torch.randint(len(self.student.styles), (count, 1))).expand(-1, frames)

        with torch.no_grad():
            features, loudness = batch.clean
            heard, logits = average.listen(features.float(), loudness)
            likeliest = average.likeliest(heard, average.subjects(style))
            known = functional.one_hot(labels.phone.clamp(min=0), len(PHONES))
            phones = torch.where(aligned[..., None], known, (1.5 * logits).softmax(2))
            active = near_speech(1 - phones[..., 0])[..., None]
        own_sketch = self.sketch(phones, loudness, labels.subject.clamp(min=0))
        with torch.no_grad():
            sketch = self.sketch(phones, loudness, style)
            made_up = torch.lerp(sketch, likeliest, trust * (1 - ANCHOR)) * self.effort(count, frames)
            target = torch.where(filmed[..., None], labels.motion + sketch - own_sketch, made_up)
            target = self.student.feasible(target) * active

        features, loudness = batch.corrupted
        # The noise stands in for the encoder's eight-bit arithmetic.
        features = features.float() + 0.06 * torch.randn(features.shape)
        heard, logits = self.student.listen(features, loudness)
        told, code = heard.tensor_split([-CODE], 2)
        heard = torch.cat([told, functional.dropout(code, 0.1) * chance(0.9, count, 1, 1)], 2)
        # The first step, from pure noise, decides the most.
        signal = signal_at(FULL_SCHEDULE * (torch.rand(count, 1, 1) * 1.7).clamp(max=1))
        noisy = noised(target, signal, torch.randn_like(target))
        motion = self.student.denoise(noisy, signal, heard, self.student.subjects(style))

        believed = torch.where(aligned, 1, trust)
        return {
            "phones": 0.6 * (believed * functional.cross_entropy(logits.mT, phones.mT, reduction="none")).mean(),
            "motion": (torch.where(filmed, 1, UNFILMED * believed) * self.lips.distance(motion, target)).mean(),
            "sketch": (filmed * self.lips.distance(own_sketch * active, labels.motion * active)).mean()
            + self.sketch.penalty(),
            **self.lips.contact(self.student, motion, with_guesses(labels, phones * believed[..., None])),
        }

    def effort(self, count: int, frames: int) -> Tensor:
        """Factors near 1 that change about once a word: one for the jaw and one for the lips."""
        jaw, lips = (wander(count, frames // 16, frames)[..., None] for _ in range(2))
        return 1 + VARIATION * torch.where(self.with_jaw, jaw, 1.5 * lips)
