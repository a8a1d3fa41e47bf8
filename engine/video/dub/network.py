"""DINet: reference features are deformed by AdaAT, and a decoder inpaints the mouth from them and the source's.

It differs from the paper's in two ways. The references come already warped, and are pooled by their shares, so that
one can take another's place without a jump. And the decoder says how to mix them and what to paint over the mix,
which can be carried out at any resolution.
"""

import math
from pathlib import Path
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from ....assets import ASSETS
from ..networks import load_network, save_network, zeroed
from .mouth import MEASURES, NO_MOVES

SHIPPED = ASSETS / "video" / "dub.safetensors"
WINDOW = 5
"""Frames of driving features."""
WINDOW_RATE = 25


class DubDesign(NamedTuple):
    width: int
    """The canvas's width in pixels."""
    channels: int
    blocks: int

    @property
    def density(self) -> float:
        """The pixels to a millimetre at which mouths are kept for this network."""
        return self.width / 64


class DubBatch(NamedTuple):
    """A batch of frames to inpaint. Pictures are (3, H, W) RGB in 0..1."""

    source: Tensor
    """The frame. The network never sees what lies in the hole."""
    outline: Tensor
    references: Tensor
    shares: Tensor
    stretches: Tensor
    driving: Tensor
    """(B, WINDOW, MEASURES)."""

    @property
    def hole(self) -> Tensor:
        return self.outline[:, :1]


class Drawing(NamedTuple):
    mouth: Tensor
    mixing: Tensor
    """The weight of each reference at each pixel. The rest of the mouth is generated."""
    gains: Tensor
    """The gains that match each reference's colours to the source's."""


def plain_mix(scene: DubBatch) -> Drawing:
    """Mix the warped references, with no network."""
    rim = (scene.hole * (1 - scene.hole) ** 4)[:, None] + 1e-6
    wanted, own = (
        (rim * (each + 0.02)).sum((-2, -1), keepdim=True) for each in (scene.source[:, None], scene.references)
    )
    gains, mixing = wanted / own, scene.shares[:, :, None, None, None]
    return Drawing((mixing * gains * scene.references).sum(1), mixing[:, :, 0], gains)


def layer(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, 2 + stride, stride, dilation, dilation)
    nn.init.kaiming_normal_(convolution.weight, 0.5)
    return nn.Sequential(convolution, nn.LeakyReLU(0.1, inplace=True))


class AdaAT(nn.Module):
    """Adaptive affine transformation: each channel is turned, scaled and shifted by its own amounts."""

    def __init__(self, inputs: int, channels: int) -> None:
        super().__init__()
        self.amounts = nn.Sequential(nn.Linear(inputs, inputs), nn.ReLU(), zeroed(nn.Linear(inputs, 4 * channels)))

    def forward(self, features: Tensor, latent: Tensor) -> Tensor:
        # A tenth, or else the first steps of training would throw the features out of the picture.
        scale, angle, x, y = (0.1 * self.amounts(latent)).view(-1, 4).tanh().unbind(1)
        cos, sin = (1 + scale) * (math.pi * angle).cos(), (1 + scale) * (math.pi * angle).sin()
        planes = features.reshape(-1, 1, *features.shape[2:])
        matrices = torch.stack([cos, -sin, x, sin, cos, y], 1).view(-1, 2, 3)
        grid = functional.affine_grid(matrices, list(planes.shape), align_corners=False)
        return functional.grid_sample(planes, grid, align_corners=False).view(features.shape)


class DubNetwork(nn.Module):
    usual_moves: Tensor
    """How the training speakers' landmarks follow a take."""

    def __init__(self, design: DubDesign) -> None:
        super().__init__()
        self.design = design
        wide, narrow, key = design.channels, design.channels // 2, 2 * design.channels // 3
        self.register_buffer("usual_moves", torch.tensor(NO_MOVES))
        self.source_fine, self.source_coarse = layer(9, narrow, 2), layer(narrow, wide, 2)
        self.reference = nn.Sequential(nn.Conv2d(4, key, 4, 4), nn.LeakyReLU(0.1), layer(key, key))
        self.pooled = layer(key, wide)
        self.alignment = nn.Sequential(
            layer(2 * wide, wide, 2), layer(wide, wide), nn.AdaptiveAvgPool2d(1), nn.Flatten()
        )
        self.driving = nn.Sequential(nn.Flatten(), nn.Linear(WINDOW * MEASURES, wide), nn.ReLU(), nn.Linear(wide, wide))
        self.deformation = AdaAT(2 * wide, wide)
        self.merge = nn.Conv2d(2 * wide, wide, 1)
        self.blocks = nn.ModuleList(
            nn.Sequential(layer(wide, wide, dilation=1 + block % 2), nn.Conv2d(wide, wide, 3, padding=1))
            for block in range(design.blocks)
        )
        self.query = zeroed(nn.Conv2d(wide, key, 1))
        self.finer = nn.ConvTranspose2d(wide, narrow, 2, 2)
        self.paint = nn.Sequential(
            layer(narrow, narrow), zeroed(nn.Conv2d(narrow, 16, 3, padding=1)), nn.PixelShuffle(2)
        )
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, scene: DubBatch) -> Drawing:
        mix, _, gains = plain_mix(scene)
        references, shares = scene.references * gains, scene.shares[:, :, None, None]
        around = (scene.source - mix) * (1 - scene.hole)
        fine = self.source_fine(_packed(4 * around, 4 * mix - 2, scene.outline))
        source = self.source_coarse(fine)

        stretch = scene.outline[:, None, 2:] * scene.stretches.log()[:, :, None, None, None]
        keys = self.reference(_packed(4 * references.flatten(0, 1) - 2, stretch.flatten(0, 1)))
        keys = keys.unflatten(0, (len(mix), -1))
        pooled = self.pooled((keys * shares[:, :, None]).sum(1))
        driving = self.driving(scene.driving / 5)
        latent = torch.cat([self.alignment(_packed(source, pooled)), driving], 1)

        features = self.merge(_packed(source, self.deformation(pooled, latent))) + driving[:, :, None, None]
        for block in self.blocks:
            features = features + block(features)
        affinity = (keys * self.query(features)[:, None]).sum(2).tanh() * 3
        mixing = functional.interpolate((affinity + shares.log()).softmax(1), mix.shape[-2:], mode="bilinear")
        paint, cover = self.paint(self.finer(features) + fine).contiguous().split([3, 1], 1)
        mixing = mixing * (3 - 4 * cover).sigmoid() / torch.tensor(3.0).sigmoid()
        skin = (mix * scene.hole).mean((2, 3), keepdim=True) / scene.hole.mean((2, 3), keepdim=True).clamp(min=1e-3)
        painted = skin * (1 - mixing.sum(1, keepdim=True)) + (skin + 0.1) * paint / 2
        return Drawing((mixing[:, :, None] * references).sum(1) + painted, mixing, gains)

    def save(self, path: Path) -> None:
        save_network(self, "dub", self.design._asdict(), path)

    @classmethod
    def load(cls, path: Path = SHIPPED) -> Self:
        return load_network(path, "dub", lambda design: cls(DubDesign(**design)))


def _packed(*parts: Tensor) -> Tensor:
    return torch.cat(parts, 1).contiguous(memory_format=torch.channels_last)
