"""FLAP's diffusion model. It predicts the residual between the warped portrait and a real frame.

A U-Net denoises that difference. It attends to a reference network's view of the portrait, is modulated by the head's
angles and by the expression in layers of their own, and mixes neighbouring frames in a third kind.
"""

from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ....assets import ASSETS
from ...face.channels import COLUMN, HEAD, columns, sides
from ...models.diffusion.motion import MOTION
from ...models.diffusion.sampler import sample
from ..networks import load_network, save_network, zeroed

SHIPPED = ASSETS / "video" / "portrait.safetensors"
EXPRESSION = MOTION | {"eyeBlink": 0.5, "eyeLookUp": 0.5, "eyeLookDown": 0.5}
"""The channels that footage shows, and the weight of one unit of each. The rest act through the warp."""
HEAD_UNIT = 10.0
CLOSE_UP = 8
"""The channels of `Warper.close_up`. The last masks where the network may change the picture."""
CONDITION = 64
RESIDUAL_UNIT = 0.12
"""One unit of the residual, as a fraction of the face's brightness."""
STEPS = 2


class PortraitDesign(NamedTuple):
    size: int
    """The pixels across a view."""
    fold: int
    """The pixels across one cell of the finest level."""
    widths: tuple[int, ...]
    blocks: int


def coefficients(rows: np.ndarray) -> Tensor:
    """Turn (T, CHANNELS) into the conditions: three head angles, then `EXPRESSION` with both sides averaged."""
    units = [rows[:, [COLUMN[side] for side in sides(name)]].mean(1) / unit for name, unit in EXPRESSION.items()]
    return torch.tensor(np.c_[rows[:, columns(HEAD)] / HEAD_UNIT, 3 * np.tanh(np.transpose(units) / 3)]).float()


class ReferenceFeatures(NamedTuple):
    """The reference network's features of a portrait, with the face's mean colour and its brightness."""

    maps: Tensor
    colour: Tensor
    level: Tensor


class Conditions(NamedTuple):
    noise: Tensor
    head: Tensor
    expression: Tensor


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.look, self.mix = nn.Conv2d(width, width, 3, padding=1), nn.Conv2d(width, width, 1)
        self.noise, self.head, self.expression = (zeroed(nn.Linear(CONDITION, 2 * width)) for _ in range(3))

    def forward(self, x: Tensor, given: Conditions) -> Tensor:
        change = self.noise(given.noise) + self.head(given.head) + self.expression(given.expression)
        gain, shift = change[..., None, None].chunk(2, 1)
        return x + self.mix(functional.silu(torch.addcmul(shift, self.look(x), 1 + gain)))


class ReferenceAttention(nn.Module):
    """Attention from a frame to the reference."""

    def __init__(self, width: int, side: int) -> None:
        super().__init__()
        self.heads = max(width // 32, 1)
        self.places = nn.Parameter(nn.init.normal_(torch.empty(side * side, width), std=0.3))
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))

    def forward(self, x: Tensor, reference: Tensor) -> Tensor:
        own, features = (each.flatten(2).mT + self.places for each in (x, reference))
        own, features = (functional.layer_norm(each, each.shape[-1:]) for each in (own, features))
        parts = self.query(own.reshape(len(features), -1, own.shape[-1])), self.key(features), self.value(features)
        found = functional.scaled_dot_product_attention(
            *(p.unflatten(2, (self.heads, -1)).transpose(1, 2) for p in parts)
        )
        return x + self.out(found.transpose(1, 2).reshape(own.shape)).mT.reshape(x.shape)


class PortraitNetwork(nn.Module):
    """The U-Net. Pictures are (B, T, C, H, W) in 0..1, with one reference for each of the B runs."""

    def __init__(self, design: PortraitDesign) -> None:
        super().__init__()
        self.design = design
        size, fold, widths, blocks = design

        def halvings() -> list[nn.Module]:
            return [nn.Conv2d(fine, coarse, 2, 2) for fine, coarse in pairwise(widths)]

        def levels() -> nn.ModuleList:
            return nn.ModuleList(nn.ModuleList(Block(width) for _ in range(blocks)) for width in widths)

        layers = [nn.Conv2d(3, widths[0], fold, fold), *halvings(), nn.Conv2d(widths[-1], widths[-1], 3, padding=1)]
        self.reference = nn.Sequential(*(part for layer in layers for part in (layer, nn.SiLU())))
        self.noise, self.head, self.expression = (
            nn.Sequential(nn.Linear(inputs, CONDITION), nn.SiLU()) for inputs in (2, len(HEAD), len(EXPRESSION))
        )
        self.descents = nn.ModuleList([nn.Conv2d(CLOSE_UP + 3, widths[0], 2 * fold, fold, fold // 2), *halvings()])
        self.down, self.up = levels(), levels()
        self.recall = ReferenceAttention(widths[-1], size // fold >> len(widths) - 1)
        self.time = nn.ModuleList(zeroed(nn.Conv2d(2 * width, width, 1)) for width in widths[1:])
        self.ascents = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in pairwise(widths))
        self.finish = zeroed(nn.Conv2d(widths[0], 3 * fold**2, 3, padding=1))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    @property
    def reach(self) -> int:
        """The frames each way that an output frame depends on."""
        return len(self.time) * STEPS

    def encode_reference(self, reference: Tensor) -> ReferenceFeatures:
        """Encode a portrait, once. Pictures are normalised by its colour, so that any skin and light look alike."""
        middle = slice(reference.shape[-1] // 4, -reference.shape[-1] // 4)
        colour = reference[..., middle, middle].mean((2, 3), keepdim=True)
        level = colour.amax(1, keepdim=True) + 0.05
        return ReferenceFeatures(self.reference(4 * (reference - colour) / level), colour[:, None], level[:, None])

    def denoise(
        self, noisy: Tensor, signal: Tensor, close_ups: Tensor, given: Tensor, features: ReferenceFeatures
    ) -> Tensor:
        """Predict the clean residual, over `RESIDUAL_UNIT`. `signal` is its fraction of the variance of `noisy`."""
        runs, frames = close_ups.shape[:2]
        warped, hints = close_ups.split([3, CLOSE_UP - 3], 2)
        signal = signal.expand(runs, frames, 1, 1, 1)
        warped = 4 * (warped - features.colour) / features.level
        x = torch.cat([warped, 2 * hints - 1, noisy * signal.sqrt()], 2).flatten(0, 1)
        head, expression = given.flatten(0, 1).split([len(HEAD), len(EXPRESSION)], 1)
        shares = torch.stack([signal.flatten(), 1 - signal.flatten()], 1).sqrt()
        conditions = Conditions(self.noise(shares), self.head(head), self.expression(expression))

        x, skips = x.contiguous(memory_format=torch.channels_last), []
        for descent, blocks in zip(self.descents, self.down, strict=True):
            x = _through(blocks, descent(x), conditions)
            skips.append(x)
        x = self.recall(x, features.maps).contiguous(memory_format=torch.channels_last)
        for level in reversed(range(len(self.time))):
            if frames > 1:
                x = x + self.time[level](_neighbours(x, runs))
            x = self.ascents[level](_through(self.up[level + 1], x, conditions))
            x = skips[level] + functional.interpolate(x, scale_factor=2)
        x = self.finish(_through(self.up[0], x, conditions))
        return functional.pixel_shuffle(x, self.design.fold).unflatten(0, (runs, frames)) * hints[:, :, -1:]

    def residual(self, close_ups: Tensor, given: Tensor, features: ReferenceFeatures) -> Tensor:
        """Sample the residual to add to the close-ups. Every frame gets the same noise, so it cannot flicker."""

        def noise(step: int) -> Tensor:
            grain = torch.randn(3, *close_ups.shape[-2:], generator=torch.Generator().manual_seed(step), device="cpu")
            return grain.to(close_ups).expand_as(close_ups[:, :, :3])

        residual = sample(lambda noisy, signal: self.denoise(noisy, signal, close_ups, given, features), noise, STEPS)
        # A photograph without colour must not be given any.
        saturation = (features.colour.amax(2, keepdim=True) - features.colour.amin(2, keepdim=True)) / features.level
        residual = residual.mean(2, keepdim=True).lerp(residual, (8 * saturation).clamp(max=1))
        return residual * RESIDUAL_UNIT * features.level

    def save(self, path: Path) -> None:
        save_network(self, "portrait", self.design._asdict(), path)

    @classmethod
    def load(cls, path: Path = SHIPPED) -> Self:
        return load_network(path, "portrait", lambda design: cls(PortraitDesign(**design))).requires_grad_(False)


def _through(blocks: nn.Module, x: Tensor, conditions: Conditions) -> Tensor:
    for block in blocks.children():
        x = block(x, conditions)
    return x


def _neighbours(x: Tensor, runs: int) -> Tensor:
    """Return each frame's differences from the frames before and after it, as channels."""
    cells = x.permute(0, 2, 3, 1).unflatten(0, (runs, -1))
    held = torch.cat([cells[:, :1], cells, cells[:, -1:]], 1)
    return torch.cat([held[:, :-2] - cells, held[:, 2:] - cells], -1).flatten(0, 1).permute(0, 3, 1, 2)


def as_tensor(pictures: np.ndarray) -> Tensor:
    """Turn (..., H, W, C) bytes into (..., C, H, W) in 0..1."""
    return torch.as_tensor(pictures).movedim(-1, -3) / 255
