"""The first layers of wav2vec 2.0 base (Baevski and others, 2020), which tell phones apart better than its last do.

Written out because importing `transformers` takes longer than a line does.
"""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor
from torch.nn import functional

from ...errors import LipwrightError
from ...progress import Progress
from ..frames import HOP
from .hub import FILE, Checkpoint, DownloadError, download

CHECKPOINT = Checkpoint("facebook/wav2vec2-base-960h", "22aad52d435eb6dbaf354bdad9b0da84ce7d6156", 380)
FINGERPRINT = ("encoder.layers.3.final_layer_norm.bias", 2.2475)
"""A tensor's name and norm. Other wav2vec 2.0 models have the same shapes, and would silently give nonsense."""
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
            return lambda x: functional.linear(x, weight, bias)

        def norm(name: str) -> Callable[[Tensor], Tensor]:
            gain, bias = get(f"{name}.weight"), get(f"{name}.bias")
            return lambda x: functional.layer_norm(x, gain.shape, gain, bias)

        kernels = [get(f"feature_extractor.conv_layers.{index}.conv.weight") for index in range(7)]
        self.filters = kernels[0][:, 0].T
        self.filter_gain = get("feature_extractor.conv_layers.0.layer_norm.weight")
        self.filter_bias = get("feature_extractor.conv_layers.0.layer_norm.bias")
        self.kernels = [kernel.transpose(1, 2).contiguous() for kernel in kernels[1:]]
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
        """Turn (B, T * HOP) samples into (B, T, FEATURES). Frame 0 is centred on sample 0."""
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
        """Return the first convolution's patches, and its filters scaled to normalise each channel over time.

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
        for kernel in self.kernels:
            x = functional.gelu(functional.linear(x.unfold(1, kernel.shape[1], 2).mT.flatten(2), kernel.flatten(1)))
        return x


def wav2vec2_weights(folder: Path | None, progress: Progress) -> dict[str, Tensor]:
    """Read the layers that are used: from `folder`, from the one that LIPWRIGHT_ENCODER names, or from the hub."""
    named, unused = folder or os.environ.get("LIPWRIGHT_ENCODER"), [f"encoder.layers.{n}." for n in range(LAYERS, 12)]
    try:
        path = Path(named) / FILE if named else download(CHECKPOINT, progress)
    except DownloadError as error:
        raise LipwrightError(f"{error} To work offline, set LIPWRIGHT_ENCODER to a folder with its {FILE}.") from error
    try:
        with safe_open(path, "pt") as file:
            names = [name for name in file.keys() if not plain_name(name).startswith(tuple(unused))]  # noqa: SIM118
            weights = {plain_name(name): file.get_tensor(name) for name in names}
    except (OSError, SafetensorError):
        raise LipwrightError(
            f"{path} is missing or damaged: it should be {FILE} from {CHECKPOINT.repository}."
        ) from None
    name, length = FINGERPRINT
    if name not in weights or abs(weights[name].float().norm() - length) > 1e-3:
        raise LipwrightError(f"{path} is another model than {CHECKPOINT.repository}.")
    return weights


def plain_name(name: str) -> str:
    """Undo the renaming that saving the model again from `transformers` does."""
    name = name.removeprefix("wav2vec2.").replace("parametrizations.weight.original0", "weight_g")
    return name.replace("parametrizations.weight.original1", "weight_v")
