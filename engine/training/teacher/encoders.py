"""Pretrained encoders, cut off after the layers that follow the lips best."""

import re
from collections.abc import Callable
from functools import partial

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional

from ...models.encoders.hub import Checkpoint, download
from ...models.encoders.wav2vec2 import Wav2Vec2, wav2vec2_weights
from ...models.encoders.whisper import HEAD_WIDTH, Stem, WhisperMel
from ...models.onnx import Function
from ...models.transformer import Attention, Layer
from ...progress import Progress

WHISPER_TINY = Checkpoint("openai/whisper-tiny", "169d4a4341b33bc18d8881c4b69c2e104e1cc0af", 150)
WHISPER_BASE = Checkpoint("openai/whisper-base", "e37978b90ca9030d5170a5c07aadb050351a65bb", 290)
WHISPER_SMALL = Checkpoint("openai/whisper-small", "973afd24965f72e36ca33b3055d56a652f456b4d", 970)
WHISPERS = {"tiny": WHISPER_TINY, "base": WHISPER_BASE, "small": WHISPER_SMALL}
LATEST_START = 200
RENAMED = {
    "conv1": "stem.first",
    "conv2": "stem.second",
    "embed_positions.weight": "positions",
    "self_attn_layer_norm": "attend.0",
    "self_attn.out_proj": "attend.1.merge",
    "final_layer_norm": "feed.0",
    "fc1": "feed.1",
    "fc2": "feed.3",
}


def whisper_weights(checkpoint: Checkpoint, depth: int, progress: Progress) -> dict[str, Tensor]:
    """Read the stem, the positions and the first layers of a Whisper encoder, under the names of our modules."""
    wanted = re.compile(rf"model\.encoder\.((?:conv|embed|layers\.[0-{depth - 1}]\.).*)")
    with safe_open(download(checkpoint, progress), "pt") as file:
        found = {match[1]: file.get_tensor(match[0]).float() for match in map(wanted.match, file.keys()) if match}
    for layer in range(depth):
        found[f"layers.{layer}.self_attn.k_proj.bias"] = torch.zeros_like(found["conv1.bias"])
        for kind in ("weight", "bias"):
            parts = [found.pop(f"layers.{layer}.self_attn.{part}_proj.{kind}") for part in "qkv"]
            found[f"layers.{layer}.attend.1.project.{kind}"] = torch.cat(parts)
    return {
        re.sub("|".join(RENAMED), lambda match: RENAMED[match[0]], name): x.mT.flatten(1) if x.ndim == 3 else x
        for name, x in found.items()
    }


class Whisper(nn.Module):
    """From (B, T, 2 * BANDS) to the normalised outputs of the layers `taps`, counted from 1, side by side."""

    def __init__(self, checkpoint: Checkpoint, taps: tuple[int, ...], progress: Progress) -> None:
        super().__init__()
        weights = whisper_weights(checkpoint, max(taps), progress)
        self.taps, self.positions = taps, nn.Parameter(torch.empty(weights["positions"].shape))
        width = self.positions.shape[1]
        self.stem, self.outputs = Stem(width), width * len(taps)
        self.layers = nn.ModuleList(Layer(Attention(width, HEAD_WIDTH), 4 * width) for _ in range(max(taps)))
        self.load_state_dict(weights)

    def forward(self, spectra: Tensor) -> Tensor:
        x = self.stem(spectra)
        # An excerpt is short, so training starts it anywhere among the positions that a clip will use.
        first = torch.randint(LATEST_START, (len(x), 1)) if self.training else 0
        x = x + self.positions[first + torch.arange(x.shape[1], device=x.device)]
        outputs = [x := layer(x) for layer in self.layers]
        return torch.cat([functional.layer_norm(outputs[tap - 1], x.shape[2:]) for tap in self.taps], 2)


def whisper(checkpoint: Checkpoint, taps: tuple[int, ...], device: torch.device, progress: Progress) -> Function:
    network, spectrogram = Whisper(checkpoint, taps, progress).to(device).eval(), WhisperMel(device)
    return lambda sound: network(spectrogram(sound))


ENCODERS: dict[str, Callable[[torch.device, Progress], Function]] = {
    "whisper-tiny": partial(whisper, WHISPER_TINY, (2,)),
    "whisper-base": partial(whisper, WHISPER_BASE, (3,)),
    "whisper-small": partial(whisper, WHISPER_SMALL, (4, 5, 6)),
    "wav2vec2": lambda device, progress: Wav2Vec2(wav2vec2_weights(None, progress), device),
}
"""Each makes a function from (B, T * HOP) levelled samples to (B, T, C) features."""
