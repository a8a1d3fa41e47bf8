"""The formant model's features: a column of 32 autocorrelation coefficients for each 16 ms of sound."""

import torch
from torch import Tensor
from torch.nn import functional

from ...audio import SAMPLE_RATE
from ..frames import HOP

LAGS = 32
SPAN = 16 * SAMPLE_RATE // 1000
STEP = SPAN // 2
"""The samples between the columns of one window."""
FFT = SPAN + 2 * LAGS
"""Long enough that the lags do not wrap around."""
FINE_STEP = STEP // 2
"""The samples between the two predictions that make a frame. Every window of every frame lies on this grid."""
COLUMNS_IN_FRAME = HOP // FINE_STEP
FLOOR = 1e-3
"""The spectral power of normalised audio below which a band counts as silent."""


class Autocorrelation:
    def __init__(self, device: torch.device) -> None:
        self.taper = torch.hann_window(SPAN, device=device)
        bins, lags = torch.arange(FFT // 2 + 1, device=device), torch.arange(LAGS, device=device)
        self.cosines = torch.cos(2 * torch.pi / FFT * bins[:, None] * lags) / len(bins)
        # Coefficients shrink with their lag, and the first layer weighs every lag alike.
        self.scale = 2 + lags / 1.5

    def __call__(self, sound: Tensor) -> Tensor:
        """Turn (B, T * HOP) samples into (B, T, COLUMNS_IN_FRAME * LAGS).

        A frame's time lies between its first two columns.
        """
        room = FINE_STEP // 2
        columns = self.columns(functional.pad(sound, (SPAN // 2 + room, room)), FINE_STEP)
        return columns.unflatten(1, (-1, COLUMNS_IN_FRAME)).flatten(2)

    def columns(self, sound: Tensor, step: int) -> Tensor:
        """Return (B, columns, LAGS) coefficients divided by lag 0, which is replaced by its logarithm.

        Silence gives 0.
        """
        with torch.autocast(sound.device.type, enabled=False):
            spectra = torch.fft.rfft(sound.unfold(1, SPAN, step) * self.taper, FFT)
            power = spectra.real.square().add_(spectra.imag.square())
            # The spectrum is compressed first, or the first formant would dominate the lags.
            lags = power.add_(FLOOR).sqrt_().sqrt_().sub_(FLOOR**0.25) @ self.cosines
        level = lags[..., :1] / FLOOR**0.25 + 1
        return torch.cat([level.log(), (lags * self.scale / (level * FLOOR**0.25))[..., 1:]], 2)
