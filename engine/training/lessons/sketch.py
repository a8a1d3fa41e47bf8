"""A linear guess at each style's motion from phones alone. It is never shipped: it anchors unfilmed speech."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...face.channels import VISEMES
from ...models.diffusion.network import MOTION
from ...models.phones import PHONES, PHONES_TO_VISEMES

QUICKNESS = 5
"""A pose has one weight where the shared filter has many, so it is scaled up to learn as fast."""
LEAST_APART = 2.9
"""Millimetres of gap and width between two styles' poses, with each viseme counted as often as it is spoken."""


class Sketch(nn.Module):
    """The film has 51 words, so what a phone or a style adds to its viseme's pose is kept small."""

    def __init__(self, styles: int) -> None:
        super().__init__()
        self.to_visemes = torch.tensor(PHONES_TO_VISEMES)
        self.shared = nn.Parameter(torch.zeros(len(MOTION), len(VISEMES) + 1, 13))
        self.of_phone = nn.Parameter(torch.zeros(len(PHONES), len(MOTION)))
        self.of_style = nn.Parameter(torch.zeros(styles, len(VISEMES), len(MOTION)))

    def forward(self, phones: Tensor, loudness: Tensor, style: Tensor) -> Tensor:
        """`phones` are probabilities, and all three are by batch and time."""
        visemes = phones @ self.to_visemes
        shared = functional.conv1d(torch.cat([visemes, loudness[..., None]], 2).mT, self.shared, padding="same")
        styled = (functional.one_hot(style, len(self.of_style))[..., None] * visemes[:, :, None]).flatten(2)
        own = (phones @ self.of_phone + styled @ self.of_style.flatten(0, 1)).mT
        return functional.avg_pool1d(shared + functional.avg_pool1d(QUICKNESS * own, 5, 1, 2), 3, 1, 1).mT

    def penalty(self, phones: Tensor, effects: Tensor) -> Tensor:
        """Large weights cost, and so do two styles too alike to be worth choosing between."""
        size = 1e-3 * self.shared.square().sum() + 4e-3 * self.of_phone.square().sum()
        size = size + 2e-4 * self.of_style.square().sum()
        lips = QUICKNESS * self.of_style[:, 1:] @ effects
        one, other = torch.triu_indices(len(lips), len(lips), 1)
        difference = lips[one] - lips[other]
        often = functional.normalize((phones.sum((0, 1)) @ self.to_visemes)[1:], 1, dim=0)
        apart = (often @ (difference - (often @ difference)[:, None]).abs()).sum(1)
        return size + 0.03 * (LEAST_APART - apart).relu().square().sum()
