"""Depthwise convolutions on log-mel spectra: the encoder of models that users trained from version 0.1's compact."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .mel import BANDS

WIDTH, DEEP_WIDTH = 192, 256
CHANNEL_REACH = 60
"""The frames each way over which the frequency response of the microphone and the room is estimated."""


class DepthwiseBlock(nn.Module):
    def __init__(self, width: int, taps: int) -> None:
        super().__init__()
        self.mix = nn.Conv2d(width, width, (1, taps), padding=(0, taps // 2), groups=width)
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, x: Tensor) -> Tensor:
        # As a one-row image, (B, T, C) is already in the layout that convolves fastest.
        return self.feed(self.mix(x[:, None].permute(0, 3, 1, 2))[:, :, 0].mT).add_(x)


class Convolutional(nn.Module):
    """An encoder from (B, T, 2 * BANDS + 1) spectra and loudness to (B, T, `outputs`)."""

    reach = CHANNEL_REACH + 2 * 2 + 2 * (6 * 3 + 1) + 2 * 2

    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.embed = nn.Linear(4 * BANDS + 1, WIDTH)
        self.early = nn.Sequential(*(DepthwiseBlock(WIDTH, 5) for _ in range(2)))
        self.deep = nn.Sequential(
            nn.Linear(2 * WIDTH, DEEP_WIDTH),
            *(DepthwiseBlock(DEEP_WIDTH, 7) for _ in range(6)),
            nn.Linear(DEEP_WIDTH, 2 * WIDTH),
        )
        self.late = nn.Sequential(
            *(DepthwiseBlock(WIDTH, 5) for _ in range(2)), nn.LayerNorm(WIDTH), nn.Linear(WIDTH, outputs)
        )

    def forward(self, x: Tensor) -> Tensor:
        spectra, loudness = x.tensor_split([-1], 2)
        weight = loudness.square() + 1e-3
        colour = nearby_sum(spectra[..., :BANDS] * weight) / nearby_sum(weight)
        x = self.early(
            self.embed(torch.cat([spectra - colour.repeat(1, 1, 2), colour, spectra[..., :BANDS], loudness], 2))
        )
        frames = x.shape[1]
        pairs = functional.pad(x, (0, 0, 0, frames % 2)).unflatten(1, (-1, 2)).flatten(2)
        return self.late(x + self.deep(pairs).unflatten(2, (2, -1)).flatten(1, 2)[:, :frames])


def nearby_sum(x: Tensor) -> Tensor:
    exact = x if x.is_mps else x.double()  # MPS has no float64.
    running = functional.pad(exact, (0, 0, CHANNEL_REACH + 1, CHANNEL_REACH)).cumsum(1)
    return (running[:, 2 * CHANNEL_REACH + 1 :] - running[:, : x.shape[1]]).float()
