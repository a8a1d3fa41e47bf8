"""The networks that score a generated mouth in training: perceptual loss, discriminators and a sync expert."""

from collections.abc import Mapping

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional

from ....errors import LipwrightError
from ....video.dub.mouth import MEASURES
from ....video.dub.network import WINDOW, layer

RESNET = "timm/resnet18.a1_in1k"


def resnet_weights() -> dict[str, Tensor]:
    from huggingface_hub import hf_hub_download

    try:
        return load_file(hf_hub_download(RESNET, "model.safetensors"))
    except Exception as error:  # The hub's client raises its HTTP library's errors as well as its own.
        raise LipwrightError(
            f"Training needs {RESNET}, which could not be downloaded ({type(error).__name__})."
        ) from error


class Perception(nn.Module):
    """The first layers of an ImageNet ResNet-18, in place of the paper's VGG-19."""

    def __init__(self, weights: Mapping[str, Tensor], blocks: int) -> None:
        super().__init__()

        def folded(convolution: str, norm: str, stride: int = 1) -> nn.Conv2d:
            kernel = weights[f"{convolution}.weight"]
            gain = weights[f"{norm}.weight"] / (weights[f"{norm}.running_var"] + 1e-5).sqrt()
            module = nn.Conv2d(kernel.shape[1], len(kernel), kernel.shape[2], stride, kernel.shape[2] // 2)
            bias = weights[f"{norm}.bias"] - gain * weights[f"{norm}.running_mean"]
            module.load_state_dict({"weight": kernel * gain[:, None, None, None], "bias": bias})
            return module

        self.stem = folded("conv1", "bn1", 2)
        self.blocks = nn.ModuleList(
            nn.Sequential(folded(f"{name}.conv1", f"{name}.bn1"), nn.ReLU(), folded(f"{name}.conv2", f"{name}.bn2"))
            for name in ("layer1.0", "layer1.1")[:blocks]
        )
        self.requires_grad_(False).to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def features(self, pictures: Tensor) -> list[Tensor]:
        found = [self.stem(((pictures - 0.45) / 0.225).contiguous(memory_format=torch.channels_last)).relu()]
        for index, block in enumerate(self.blocks):
            given = found[-1] if index else functional.avg_pool2d(found[0], 2)
            found.append((given + block(given)).relu())
        return found

    def forward(self, drawn: Tensor, real: Tensor) -> Tensor:
        """Return the relative L1 error of the features, at full size and at half."""
        errors = [
            functional.l1_loss(ours, theirs) / theirs.mean()
            for pair in ((drawn, real), (functional.avg_pool2d(drawn, 2), functional.avg_pool2d(real, 2)))
            for ours, theirs in zip(*map(self.features, pair), strict=True)
        ]
        return torch.stack(errors).mean()


class Discriminator(nn.Module):
    """A least-squares patch discriminator, for a frame or for a clip whose frames are stacked as channels."""

    def __init__(self, frames: int, channels: int) -> None:
        super().__init__()
        self.frames = frames
        self.layers = nn.Sequential(
            layer(3 * frames, channels, 2),
            layer(channels, 2 * channels, 2),
            layer(2 * channels, 2 * channels, 2),
            nn.Conv2d(2 * channels, 1, 3, padding=1),
        ).to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, drawn: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """Return the generator's loss and the discriminator's. Neither's gradient reaches the other network."""
        drawn, real = (_stacked(each, self.frames) for each in (drawn, real))
        fixed = {name: parameter.detach() for name, parameter in self.layers.named_parameters()}
        fakes, reals = self.layers(torch.cat([drawn.detach(), real])).chunk(2)
        generator_loss = (functional_call(self.layers, fixed, drawn) - 1).square().mean()
        return generator_loss, (fakes.square().mean() + (reals - 1).square().mean()) / 2


class SyncExpert(nn.Module):
    """A network that scores how well `WINDOW` frames of a mouth match their driving features, from -1 to 1."""

    SIZE = (24, 32)

    def __init__(self, channels: int = 32) -> None:
        super().__init__()
        self.sight = nn.Sequential(
            layer(3 * WINDOW, channels, 2),
            layer(channels, channels, 2),
            layer(channels, channels, 2),
            nn.Flatten(),
            nn.Linear(channels * self.SIZE[0] * self.SIZE[1] // 64, channels),
        )
        self.driving = nn.Sequential(
            nn.Flatten(), nn.Linear(WINDOW * MEASURES, 2 * channels), nn.ReLU(), nn.Linear(2 * channels, channels)
        )

    def forward(self, frames: Tensor, driving: Tensor) -> Tensor:
        """Score every clip against every window of features."""
        seen = self.sight(_stacked(functional.adaptive_avg_pool2d(frames, self.SIZE), WINDOW))
        return functional.normalize(seen) @ functional.normalize(self.driving(driving / 5)).T


def _stacked(pictures: Tensor, frames: int) -> Tensor:
    """Stack each clip's frames as channels, and subtract their mean colour, which is uninformative."""
    clips = pictures.reshape(-1, 3 * frames, *pictures.shape[2:])
    return (6 * (clips - clips.mean((2, 3), keepdim=True))).contiguous(memory_format=torch.channels_last)
