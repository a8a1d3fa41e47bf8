"""Read speech, sung or whispered by a source-filter vocoder. Without it a held note would pass for an instrument."""

import torch
from torch import Tensor

from ...audio import SAMPLE_RATE
from ...models.frames import averaged
from ..corpus.phones import UNVOICED, VOWELS, is_among
from ..corpus.tape import TICK, Labels
from .corrupt import at_unit_power
from .dice import chance, log_uniform, stretched, uniform, wander

FFT = 512
ENVELOPE_DETAIL = 32
"""Cepstral coefficients: enough for the formants, too few for the pitch."""
NOTES = 64


def with_held_vowels(labels: Labels, held: Tensor) -> tuple[Labels, Tensor]:
    """The labels with some vowels drawn out in the `held` excerpts, and the tick that each new one comes from."""
    count, ticks = labels.phone.shape
    holds = 1 + 25 * torch.rand(count, NOTES) ** 3 * held
    dwell = holds.gather(1, labels.utterance % NOTES).where(is_among(labels.phone, VOWELS), 1)
    source = torch.searchsorted(dwell.cumsum(1), torch.arange(ticks).expand(count, -1) + 0.5).clamp(max=ticks - 1)
    return labels[torch.arange(count)[:, None], source].unfilmed(), source


def revoiced(sound: Tensor, labels: Labels) -> tuple[Tensor, Labels]:
    count, ticks = labels.phone.shape
    whispered = chance(0.25, count, 1)
    labels, source = with_held_vowels(labels, chance(0.8, count, 1) & ~whispered)
    window = torch.hann_window(FFT)

    def spectra(signal: Tensor) -> Tensor:
        return torch.stft(signal, FFT, TICK, window=window, return_complex=True).mT[:, :ticks]

    cepstra = torch.fft.irfft((spectra(sound).abs() + 1e-4).log())
    cepstra[..., ENVELOPE_DETAIL : 1 - ENVELOPE_DETAIL] = 0
    envelopes = torch.fft.rfft(cepstra).real[torch.arange(count)[:, None], source].exp()
    hertz = torch.fft.rfftfreq(FFT, 1 / SAMPLE_RATE)
    envelopes *= torch.where(whispered, (hertz / 900).clamp(max=1) ** 2, 1)[:, None]

    voiced = stretched(averaged((~is_among(labels.phone, UNVOICED) & ~whispered).float(), 1), ticks * TICK)
    breath = 1 - voiced + log_uniform(0.02, 0.4, count, 1)
    excitation = voiced * pulse_train(melody(labels.utterance)) + breath * torch.randn_like(sound)
    sung = torch.istft((spectra(excitation) * envelopes).mT, FFT, TICK, window=window, length=ticks * TICK)
    return at_unit_power(sung), labels


def melody(utterance: Tensor) -> Tensor:
    """Hertz for every sample: a note for each phone, with glides, and with more or less of a vibrato and a waver."""
    count, ticks = utterance.shape
    semitones = averaged(3 * torch.randn(count, NOTES).gather(1, utterance % NOTES), 4)
    vibrato = torch.sin(torch.arange(ticks) * uniform(0.28, 0.44, count, 1))
    semitones += torch.rand(count, 1) ** 2 * vibrato + 0.3 * torch.rand(count, 1) * wander(count, ticks // 4, ticks)
    return stretched(log_uniform(85, 480, count, 1) * 2 ** (semitones / 12), ticks * TICK)


def pulse_train(hertz: Tensor) -> Tensor:
    """Every harmonic that the sample rate holds, equally strong, at unit power."""
    phase = torch.pi * (hertz.double().cumsum(1) / SAMPLE_RATE % 1).clamp(1e-6, 1 - 1e-6)
    harmonics = (0.49 * SAMPLE_RATE / hertz).floor()
    return ((torch.sin((2 * harmonics + 1) * phase) / torch.sin(phase) - 1) / (2 * harmonics).sqrt()).float()
