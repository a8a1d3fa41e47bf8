"""The first layers of wav2vec 2.0 base (Baevski and others, 2020), which hear phones better than its last do.

Written out because importing `transformers` takes longer than a line does. Every convolution but the position
embedding is a matrix product, so that all of them can run in eight bits.
"""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor
from torch.nn import functional

from ..frames import HOP
from ..linear import linear_layer

LAYERS = 4
TAPS = (2, 4)
"""The layers whose outputs are the features."""
WIDTH, HEADS = 768, 12
FEATURES = WIDTH * len(TAPS)
FIELD = 400
"""The samples that make one frame."""
PATCHES, OVERLAP = 64, 15
"""The first convolution's outputs for each frame, and how many more the last frame needs."""
CACHED_FRAMES = 50
"""A CPU convolves this many frames at a time, so that they stay in its cache."""


class Wav2Vec2:
    def __init__(self, weights: Mapping[str, Tensor], device: torch.device) -> None:
        def get(name: str) -> Tensor:
            return weights[name].to(device, torch.float32, copy=True)

        def dense(*names: str) -> Callable[[Tensor], Tensor]:
            weight, bias = (torch.cat([get(f"{name}.{part}") for name in names]) for part in ("weight", "bias"))
            return linear_layer(weight, bias)

        def norm(name: str) -> Callable[[Tensor], Tensor]:
            gain, bias = get(f"{name}.weight"), get(f"{name}.bias")
            return lambda x: functional.layer_norm(x, gain.shape, gain, bias)

        kernels = [get(f"feature_extractor.conv_layers.{index}.conv.weight") for index in range(7)]
        self.filters = kernels[0][:, 0].T
        self.filter_gain = get("feature_extractor.conv_layers.0.layer_norm.weight")
        self.filter_bias = get("feature_extractor.conv_layers.0.layer_norm.bias")
        self.convolutions = [linear_layer(k.transpose(1, 2).flatten(1), taps=k.shape[2]) for k in kernels[1:]]
        self.projection_norm = norm("feature_projection.layer_norm")
        self.projection = dense("feature_projection.projection")
        direction = get("encoder.pos_conv_embed.conv.weight_v")
        position = get("encoder.pos_conv_embed.conv.weight_g") * direction / direction.norm(dim=(0, 1))
        # As a one-row image with its channels last, it convolves twice as fast.
        self.position = position[:, :, None].contiguous(memory_format=torch.channels_last)
        self.position_bias = get("encoder.pos_conv_embed.conv.bias")
        self.input_norm = norm("encoder.layer_norm")
        self.layers = [
            (
                dense(*(f"{layer}.attention.{part}_proj" for part in "qkv")),
                dense(f"{layer}.attention.out_proj"),
                norm(f"{layer}.layer_norm"),
                dense(f"{layer}.feed_forward.intermediate_dense"),
                dense(f"{layer}.feed_forward.output_dense"),
                norm(f"{layer}.final_layer_norm"),
            )
            for layer in (f"encoder.layers.{index}" for index in range(LAYERS))
        ]

    @torch.no_grad()
    def __call__(self, sound: Tensor) -> Tensor:
        """Batch by samples, in whole frames, to batch by frames by `FEATURES`. Frame 0 is centred on sample 0."""
        patches, filters = self.filter_bank(functional.pad(sound, (FIELD // 2, 0)))
        frames = sound.shape[1] // HOP
        piece = CACHED_FRAMES if sound.is_cpu else frames
        starts = range(0, frames * PATCHES, piece * PATCHES)
        x = torch.cat([self.convolve(patches[:, at : at + piece * PATCHES + OVERLAP], filters) for at in starts], 1)
        x = self.projection(self.projection_norm(x))
        image = x[:, None].permute(0, 3, 1, 2)
        position = functional.conv2d(image, self.position, self.position_bias, padding=(0, 64), groups=16)
        x = self.input_norm(x + functional.gelu(position[:, :, 0, :-1].mT))
        tapped = []
        for depth, (project, merge, attention_norm, expand, contract, output_norm) in enumerate(self.layers, 1):
            query, key, value = project(x).unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
            attended = functional.scaled_dot_product_attention(query, key, value)
            x = attention_norm(x + merge(attended.transpose(1, 2).flatten(2)))
            x = output_norm(x + contract(functional.gelu(expand(x))))
            if depth in TAPS:
                tapped.append(x)
        return torch.cat(tapped, 2)

    def filter_bank(self, sound: Tensor) -> tuple[Tensor, Tensor]:
        """The first convolution's patches, and its filters scaled so that each channel is normalised over time.

        The filters are ten samples long, so their outputs' variance follows from a ten-by-ten covariance.
        """
        with torch.autocast(sound.device.type, enabled=False):
            patches = sound.unfold(1, 10, 5)
            patches = patches - patches.mean(1, keepdim=True)
            covariance = patches.mT @ patches / patches.shape[1]
            variance = (covariance @ self.filters * self.filters).sum(1, keepdim=True).clamp(min=0)
        return patches, self.filters * self.filter_gain * (variance + 1e-5).rsqrt()

    def convolve(self, patches: Tensor, filters: Tensor) -> Tensor:
        with torch.autocast(patches.device.type, enabled=False):
            x = functional.gelu(torch.baddbmm(self.filter_bias, patches, filters))
        for convolution in self.convolutions:
            x = functional.gelu(convolution(x))
        return x
