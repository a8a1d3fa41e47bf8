"""Synthesising wordless voices with formants: held notes, screams and laughter. The corpora have none."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ...models.diffusion.motion import MOTION
from ...models.frames import averaged
from ...models.phones import PHONES
from ..corpus.dataset import TICK, Labels, on_device
from ..corpus.phones import ALIGNER_RATE
from .random import bernoulli, log_uniform, stretched, uniform, wander
from .vocoder import bin_hertz, filtered, pulse_train

FORMANTS = {
    "AA": (730, 1090, 2440),
    "AH": (640, 1190, 2390),
    "AE": (660, 1720, 2410),
    "EH": (530, 1840, 2480),
    "AO": (570, 840, 2410),
    "OW": (450, 850, 2400),
    "UW": (300, 800, 2240),
    "IY": (270, 2290, 3010),
}
"""A man's first three formants in hertz, the most open vowels first."""
UPPER_FORMANTS = (3300, 4300, 5400, 6500)
PARTS = 40
"""The most pauses and phrases in an excerpt."""
HELD_EFFORT, SCREAM_EFFORT = 0.3, 1.25
SMILE = 0.3 / MOTION["mouthSmile"]


class Score:
    """The kind and timing of each excerpt's cry. Tensors are (B, 1), or (B, ticks) where they change."""

    def __init__(self, count: int, ticks: int) -> None:
        kind = torch.rand(count, 1)
        self.laughing, self.screaming = kind < 0.33, kind > 0.8
        self.singing = ~self.laughing & ~self.screaming
        self.human = bernoulli(0.7, count, 1)
        """Whether a voice has natural irregularity. The others are as steady and clean as a synthesiser."""
        self.part, self.since, self.along = phrases(count, ticks, shortest=torch.where(self.screaming, 0.35, 0.7))
        self.sounding = self.part % 2 == 1
        vowels = torch.rand(count, PARTS) ** 1.6 * torch.where(self.singing, len(FORMANTS), 4.4)
        self.vowel = vowels.long().gather(1, self.part)
        beats = self.since * uniform(3.6, 6.6, count, 1)
        beats += 0.12 * wander(count, ticks // 25, ticks) * (3 * self.since).tanh()
        self.burst = (beats.remainder(1) / uniform(0.3, 0.65, count, 1)).clamp(max=1)
        """The fraction of the current "ha" that has passed."""


def cries(count: int, ticks: int, poses: Tensor) -> tuple[Tensor, Labels]:
    """Return (count, ticks * TICK) samples and their labels. `poses` is the (PHONES, MOTION) mean motion in speech."""
    score = Score(count, ticks)
    pitch = pitch_of(score)
    voice, breath = levels_of(score)
    roughness = score.human * torch.rand(count, 1) ** 2 * torch.where(score.singing, 0.18, 1)
    glottis = stretched(voice, ticks * TICK) * glottal_source(pitch, roughness)
    dullness = torch.where(score.screaming, uniform(0.1, 1.2, count, 1), uniform(0.5, 2.2, count, 1))
    hiss = stretched(breath, ticks * TICK) * torch.randn_like(glottis)
    effort = torch.where(score.singing, 1, 1.15)
    sound = filtered(glottis + hiss, vocal_tract(score.vowel, pitch, dullness, effort, score.human))

    return sound, labels_of(score, voice, poses)


def phrases(count: int, ticks: int, shortest: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Return each tick's part (odd ones sound, even ones pause), and how far into it, in seconds and as a fraction."""
    lengths = log_uniform(0.35, 1.3, count, PARTS)
    lengths[:, 1::2] = shortest * log_uniform(1, 6, count, PARTS // 2)
    ends = lengths.cumsum(1)
    times = torch.arange(ticks) / ALIGNER_RATE + lengths[:, :1] * torch.rand(count, 1)
    part = torch.searchsorted(ends, times)
    since = times - (ends - lengths).gather(1, part)
    return part, since, (since / lengths.gather(1, part)).clamp(0, 1)


def pitch_of(score: Score) -> Tensor:
    """Draw (B, ticks) pitch in hertz. A song has notes and vibrato, a scream rises and falls, and a laugh falls."""
    (count, ticks), since, along = score.part.shape, score.since, score.along
    phase = torch.arange(ticks) * uniform(0.27, 0.44, count, 1) + 0.5 * score.human * wander(count, ticks // 30, ticks)
    notes = 2.5 * torch.randn(count, PARTS).gather(1, score.part + (since // uniform(0.4, 3, count, 1)).long() % 9)
    tune = averaged(notes, 5) * bernoulli(0.6, count, 1)
    tune += uniform(0, 1.2, count, 1) * bernoulli(0.75, count, 1) * phase.sin() * (2 * since).tanh()
    arch = uniform(1, 9, count, 1) * (torch.sin(torch.pi * along ** uniform(0.4, 1.2, count, 1)).relu().sqrt() - 1)
    fall = uniform(-9, 1, count, 1) * along + uniform(-5, 1.5, count, 1) * score.burst
    semitones = tune.where(score.singing, arch.where(score.screaming, fall))
    semitones += torch.randn(count, PARTS).gather(1, score.part)
    waver = score.human * torch.where(score.singing, 0.2, 0.8) * torch.rand(count, 1)
    semitones += waver * wander(count, ticks // 5, ticks)
    lowest = torch.where(score.screaming, 260, torch.where(score.singing, 110, 160))
    highest = torch.where(score.screaming, 1500, 720)
    return lowest * (highest / lowest) ** torch.rand(count, 1) ** 0.8 * 2 ** (semitones / 12)


def levels_of(score: Score) -> tuple[Tensor, Tensor]:
    """Draw the (B, ticks) levels of voice and breath. A laugh comes in fading bursts, with breath between them."""
    (count, ticks), laughing = score.part.shape, score.laughing
    attack = (score.since / log_uniform(0.015, 0.2, count, 1)).clamp(max=1)
    release = ((1 - score.along) / log_uniform(0.02, 0.35, count, 1)).clamp(max=1)
    level = score.sounding * attack * release * torch.exp(0.25 * score.human * wander(count, ticks // 20, ticks))
    level *= torch.exp(-uniform(0, 2.2, count, 1) * score.along * laughing)
    pulse = torch.sin(torch.pi * score.burst ** uniform(0.5, 1, count, 1)).relu() ** uniform(0.5, 2, count, 1)
    voice = level * pulse.where(laughing, 1)
    breath = score.human * voice * log_uniform(0.01, 0.25, count, 1) * torch.where(score.singing, 1, 4)
    breath += level * laughing * log_uniform(0.01, 0.4, count, 1) * torch.exp(0.6 * wander(count, ticks // 5, ticks))
    return voice, breath


def labels_of(score: Score, voice: Tensor, poses: Tensor) -> Labels:
    """Make the labels by rule. One vowel lasts through a whole laugh, so that the lips stay apart."""
    vowels = on_device(np.array([PHONES.index(name) for name in FORMANTS]))
    phone = vowels[score.vowel].where(score.sounding, PHONES.index("SIL"))
    shaking = (0.85 + 0.35 * averaged(voice, 3).clamp(max=1)).where(score.laughing, 1.1)
    smile = SMILE * score.laughing[..., None] * (torch.arange(len(MOTION)) == list(MOTION).index("mouthSmile"))
    motion = (shaking[..., None] * poses[phone] + smile) * score.sounding[..., None]
    motion = functional.avg_pool1d(motion.mT, 9, 1, 4, count_include_pad=False).mT
    effort = torch.where(score.screaming, SCREAM_EFFORT, HELD_EFFORT).expand_as(voice)
    return Labels(phone, score.part, functional.one_hot(phone, len(PHONES)).float(), motion, effort)


def glottal_source(pitch: Tensor, roughness: Tensor) -> Tensor:
    """Make a pulse train with jitter and shimmer."""
    count, ticks = pitch.shape
    jitter, shimmer = (wander(count, 3 * ticks, ticks * TICK) for _ in range(2))
    hertz = stretched(pitch, ticks * TICK) * (1 + 0.04 * roughness * jitter)
    return pulse_train(hertz) * (1 + 0.7 * roughness * shimmer)


def vocal_tract(vowel: Tensor, pitch: Tensor, dullness: Tensor, effort: Tensor, human: Tensor) -> Tensor:
    """Return the (B, ticks, bins) responses of vocal tracts of random size. Effort raises the first formant."""
    count, ticks = vowel.shape
    hertz, table = bin_hertz(), on_device(np.array([(*low, *UPPER_FORMANTS) for low in FORMANTS.values()]))
    formants = table[vowel] * uniform(0.92, 1.25, count, 1, 1) * uniform(0.9, 1.1, count, 1, table.shape[1])
    formants = formants * (1 + 0.03 * human * wander(count, ticks // 25, ticks))[..., None]
    # Singers drop the jaw to keep the first formant above a high note.
    formants[..., 0] = torch.maximum(effort * formants[..., 0], pitch.clamp(max=1100))
    formants[..., 1] = torch.maximum(formants[..., 1], 1.3 * formants[..., 0])
    colour = torch.exp(0.45 * wander(count, 16, len(hertz))) * (1 + hertz / 300) ** -dullness
    gain = torch.exp(
        uniform(0.5, 1.1, count, 1, 1).where(human[..., None], -torch.rand(count, 1, 1))
        * (hertz / 3400).square().clamp(max=4)
    )  # For the formants left out.
    for formant in formants[..., None].unbind(2):
        width = (60 + 0.04 * formant) * log_uniform(0.6, 2.2, count, 1, 1)
        gain = gain * formant**2 * ((formant**2 - hertz**2) ** 2 + (width * hertz) ** 2).rsqrt()
    gain = (gain + gain.amax(2, keepdim=True) * log_uniform(0.003, 0.1, count, 1, 1) * human[..., None]) * colour[
        :, None
    ]
    return gain / gain.square().mean(2, keepdim=True).sqrt()
