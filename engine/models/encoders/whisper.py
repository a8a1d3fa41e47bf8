"""Whisper's audio encoder (Radford and others, 2022): its spectrogram, and a small encoder that starts from it."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...audio import SAMPLE_RATE
from ..frames import HOP
from ..transformer import REACH, Layer, LocalAttention

BANDS, FFT = 80, 400
HEAD_WIDTH = 64
LEVEL, FLOOR = 0.1, 2e-7
"""A usual level for the recordings that Whisper learned from, and a power that is 80 dB below their loudest band."""


class WhisperMel:
    """Whisper's log-mel spectrogram, with a fixed floor so that no frame depends on distant ones."""

    def __init__(self, device: torch.device) -> None:
        self.window = LEVEL * torch.hann_window(FFT, device=device)
        # Slaney's mel scale is linear up to 1 kHz, which is 15 mels, and logarithmic above.
        step = math.log(6.4) / 27
        mels = torch.linspace(0, 15 + math.log(SAMPLE_RATE / 2000) / step, BANDS + 2, device=device)
        edges = torch.where(mels < 15, mels * 1000 / 15, 1000 * torch.exp((mels - 15) * step))
        low, middle, high = edges[:-2], edges[1:-1], edges[2:]
        hertz = torch.fft.rfftfreq(FFT, 1 / SAMPLE_RATE, device=device)[:, None]
        bands = (
            torch.minimum((hertz - low) / (middle - low), (high - hertz) / (high - middle)).relu() * 2 / (high - low)
        )
        # A row each for the real and the imaginary part, so that one product also sums their squares.
        self.bands = bands.repeat_interleave(2, 0)

    def __call__(self, sound: Tensor) -> Tensor:
        """Turn (B, T * HOP) samples into (B, T, 2 * BANDS): a spectrum centred on each frame, and one 10 ms later."""
        with torch.autocast(sound.device.type, enabled=False):
            spectra = torch.stft(sound, FFT, HOP // 2, window=self.window, pad_mode="constant", return_complex=True)
            power = torch.view_as_real(spectra.mT[:, :-1]).flatten(2).square_() @ self.bands
        return power.add_(FLOOR).log10_().div_(4).add_(1).unflatten(1, (-1, 2)).flatten(2)


class StemConvolution(nn.Linear):
    """A convolution over three frames of (B, T, C), as a matrix product, which ONNX Runtime runs fastest in int8."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__(3 * inputs, outputs)
        self.stride = stride

    def forward(self, x: Tensor) -> Tensor:
        x, step = functional.pad(x, (0, 0, 1, 1)), self.stride
        return super().forward(torch.cat([x[:, :-2:step], x[:, 1:-1:step], x[:, 2::step]], 2))


class Stem(nn.Module):
    """Whisper's two convolutions, from (B, T, 2 * BANDS) to (B, T, `width`)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = StemConvolution(BANDS, width), StemConvolution(width, width, stride=2)

    def forward(self, spectra: Tensor) -> Tensor:
        x = functional.gelu(self.first(spectra.reshape(spectra.shape[0], -1, BANDS)))
        return functional.gelu(self.second(x))


class WhisperStudent(nn.Module):
    """From (B, T, 2 * BANDS + 1) spectra and loudness to (B, T, `outputs`).

    The stem and the Transformer start from whisper-tiny's. The Transformer runs at half the frame rate, and two
    convolutions bring back the timing. Training starts the positions anywhere, so that a line is encoded alike
    wherever in a file it lies.
    """

    WIDTH, NARROW = 384, 160
    FIRST_POSITION, LAST_POSITION = 150, 1250

    frequencies: Tensor

    def __init__(self, depth: int, hidden: int, outputs: int) -> None:
        super().__init__()
        width, narrow = self.WIDTH, self.NARROW
        self.stem = Stem(width)
        self.register_buffer("frequencies", torch.logspace(0, -4, width // 2), persistent=False)
        self.layers = nn.Sequential(*(Layer(LocalAttention(width, HEAD_WIDTH), hidden) for _ in range(depth)))
        self.skip = nn.Linear(width, narrow)
        self.upsample = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * narrow))
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(narrow), StemConvolution(narrow, narrow), nn.GELU(), nn.Linear(narrow, narrow))
            for _ in range(2)
        )
        self.read = nn.Sequential(nn.LayerNorm(narrow), nn.Linear(narrow, outputs))
        self.reach = 2 * depth * REACH + 6
        """The frames each way that an output depends on."""

    def forward(self, x: Tensor) -> Tensor:
        count, frames, _ = x.shape
        fine = self.stem(x[..., :-1])
        coarse = (fine[:, ::2] + functional.pad(fine, (0, 0, 0, 1))[:, 1::2]) / 2
        first = (
            torch.randint(self.FIRST_POSITION, self.LAST_POSITION, (count, 1)) if self.training else self.FIRST_POSITION
        )
        angles = (first + 2 * torch.arange(coarse.shape[1], device=x.device))[..., None] * self.frequencies
        coarse = self.layers(coarse + torch.cat([angles.sin(), angles.cos()], -1))
        x = self.skip(fine) + self.upsample(coarse).reshape(count, -1, self.NARROW)[:, :frames]
        for block in self.blocks:
            x = x + block(x)
        return self.read(x)
