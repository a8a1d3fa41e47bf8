"""Log-mel spectra: the convolutional encoder's features."""

import torch
from torch import Tensor

from ...audio import SAMPLE_RATE
from ..frames import HOP

BANDS = 64
FFT, SPAN = 512, 400
FLOOR = 1e-5


class LogMel:
    def __init__(self, device: torch.device) -> None:
        self.taper = torch.hann_window(SPAN, device=device)
        mels = torch.linspace(mel(torch.tensor(40.0)), mel(torch.tensor(7700.0)), BANDS, device=device)
        distance = mel(torch.fft.rfftfreq(FFT, 1 / SAMPLE_RATE, device=device))[:, None] - mels
        bands = (1 - distance.abs() / (mels[1] - mels[0])).relu() / self.taper.square().sum()
        # A row each for the real and the imaginary part, so that one product also sums their squares.
        self.bands = bands.repeat_interleave(2, 0)

    def __call__(self, sound: Tensor) -> Tensor:
        """Turn (B, T * HOP) samples into (B, T, 2 * BANDS): a spectrum centred on each frame, and one 10 ms later."""
        with torch.autocast(sound.device.type, enabled=False):
            spectra = torch.stft(sound, FFT, HOP // 2, SPAN, self.taper, pad_mode="constant", return_complex=True)
            power = torch.view_as_real(spectra.mT[:, :-1]).flatten(2).square_() @ self.bands
        return power.add_(FLOOR).log_().div_(4).add_(1).unflatten(1, (-1, 2)).flatten(2)


def mel(hertz: Tensor) -> Tensor:
    return torch.log1p(hertz / 700)
