"""Turning read speech into song or whispers with a vocoder. Without it a held note would be taken for an instrument."""

from dataclasses import replace

import torch
from torch import Tensor

from ...models.frames import averaged
from ...models.phones import VOWELS
from ..corpus.dataset import TICK, Labels
from ..corpus.phones import UNVOICED, is_among
from .random import bernoulli, log_uniform, stretched, uniform, wander
from .vocoder import bin_hertz, filtered, pulse_train, spectra

ENVELOPE_DETAIL = 32
"""Cepstral coefficients: enough for the formants, too few for the pitch."""
NOTES = 64
SONG_EFFORT, WHISPER_EFFORT = 0.15, -0.8


def with_held_vowels(labels: Labels, held: Tensor) -> tuple[Labels, Tensor]:
    """Lengthen some vowels in the `held` excerpts. Return the new labels, and the source tick of each new tick."""
    count, ticks = labels.phone.shape
    holds = 1 + 25 * torch.rand(count, NOTES) ** 3 * held
    dwell = holds.gather(1, labels.segment % NOTES).where(is_among(labels.phone, VOWELS), 1)
    source = torch.searchsorted(dwell.cumsum(1), torch.arange(ticks).expand(count, -1) + 0.5).clamp(max=ticks - 1)
    return labels[torch.arange(count)[:, None], source], source


def revoiced(sound: Tensor, labels: Labels) -> tuple[Tensor, Labels]:
    count, ticks = labels.phone.shape
    whispered = bernoulli(0.4, count, 1)
    labels, source = with_held_vowels(labels, bernoulli(0.8, count, 1) & ~whispered)
    cepstra = torch.fft.irfft((spectra(sound).abs() + 1e-4).log())
    cepstra[..., ENVELOPE_DETAIL : 1 - ENVELOPE_DETAIL] = 0
    envelopes = torch.fft.rfft(cepstra).real[torch.arange(count)[:, None], source].exp()
    thinned = (bin_hertz() / uniform(300, 1100, count, 1)).clamp(max=1) ** uniform(0, 2.5, count, 1)
    envelopes *= thinned.where(whispered, (1 + bin_hertz() / 500) ** uniform(-0.8, 0.3, count, 1))[:, None]

    voiced = stretched(
        averaged((~is_among(labels.targets().argmax(2), UNVOICED) & ~whispered).float(), 1), ticks * TICK
    )
    breath = 1 - voiced + log_uniform(0.02, 0.4, count, 1)
    excitation = voiced * pulse_train(melody(labels.segment)) + breath * torch.randn_like(sound)
    effort = torch.where(whispered, WHISPER_EFFORT, SONG_EFFORT).expand(-1, ticks)
    return filtered(excitation, envelopes), replace(labels, effort=effort)


def melody(segment: Tensor) -> Tensor:
    """Draw a pitch in hertz for every sample: a note for each phone, with glides, vibrato and drift."""
    count, ticks = segment.shape
    semitones = averaged(3 * torch.randn(count, NOTES).gather(1, segment % NOTES), 4)
    vibrato = torch.sin(torch.arange(ticks) * uniform(0.28, 0.44, count, 1))
    semitones += torch.rand(count, 1) ** 2 * vibrato + 0.3 * torch.rand(count, 1) * wander(count, ticks // 4, ticks)
    return stretched(log_uniform(85, 620, count, 1) * 2 ** (semitones / 12), ticks * TICK)
