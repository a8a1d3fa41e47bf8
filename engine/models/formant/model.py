"""The network's layers, run along a whole recording at once so that overlapping windows share their work."""

from itertools import pairwise
from pathlib import Path
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...face.channels import COLUMN, SHAPES
from ...layers.noise import SeededNoise
from ...progress import Progress, silently
from ..description import Description, Style
from ..draw import Draw
from ..frames import FRAME_RATE, near_speech, windows
from ..parallel import parallel_map
from ..phones import PHONES
from ..speech_model import FrontEnd, Held, SpeechModel
from ..weights import read_weights
from .autocorrelation import COLUMNS_IN_FRAME, LAGS, Autocorrelation

PAPER_WIDTH = 256
FORMANT_CHANNELS = (72, 108, 162, 243, 256)
"""At the paper's width."""
TAPS = (4, 3, 3, 3, 3)
"""The kernel sizes of the articulation layers. Each halves the rate, so together they span exactly a window."""
COLUMNS = 64
"""The columns in a window of 520 ms."""
STATE, COMPONENTS = 16, 36
PIECE = 10 * FRAME_RATE
DRIFT, DRIFT_FRAMES = 0.08, 30
"""The network has no noise input, so the seed drifts the state: by this much, with a new target in this many frames."""


class Convolution(nn.Linear):
    """A convolution along T of (B, T, C), then ReLU. Its weight is a matrix, as Muon needs."""

    def __init__(self, inputs: int, outputs: int, taps: int) -> None:
        super().__init__(taps * inputs, outputs)
        nn.init.kaiming_normal_(self.weight)

    def forward(self, x: Tensor, stride: int = 1, dilation: int = 1, padding: int = 0) -> Tensor:
        kernel = self.weight.view(self.out_features, 1, -1, x.shape[2]).permute(0, 3, 1, 2)
        image = x[None].permute(0, 3, 1, 2)
        image = functional.conv2d(image, kernel, self.bias, (1, stride), (0, padding), (1, dilation))
        return image.relu_().permute(0, 2, 3, 1).squeeze(0)


class FormantModel(SpeechModel):
    """The network. `widths` are of the formant and articulation layers, and `mined` counts its candidate states."""

    is_light = True
    consumes = frozenset({"emotion"})
    conditioning_width = len(PHONES) + 1 + COLUMNS_IN_FRAME * LAGS
    """The probabilities of the phones, the loudness, and the columns."""
    reach = COLUMNS // COLUMNS_IN_FRAME + 3

    states: Tensor

    def __init__(self, styles: tuple[Style, ...], widths: tuple[int, int], mined: int = 0) -> None:
        super().__init__(Description(styles, "formant"))
        channels = [1, *(round(count * widths[0] / PAPER_WIDTH) for count in FORMANT_CHANNELS)]
        self.formant = nn.ModuleList(Convolution(*pair, 3) for pair in pairwise(channels[:-1]))
        self.formant.append(Convolution(channels[-2], channels[-1], 2))
        joined = widths[1] + STATE
        self.articulation = nn.ModuleList(
            Convolution(joined if index else widths[0], widths[1], taps) for index, taps in enumerate(TAPS)
        )
        self.components, self.shapes = nn.Linear(joined, COMPONENTS), nn.Linear(COMPONENTS, len(SHAPES))
        self.phones = nn.Linear(joined, len(PHONES))
        self.subjects = nn.Embedding(len(styles), STATE)
        self.register_buffer("states", torch.zeros(mined, STATE))

    def formants(self, columns: Tensor) -> Tensor:
        """Turn (B, columns, LAGS) into (B, columns, C). Each column is analysed alone."""
        x = columns.reshape(-1, LAGS, 1)
        *halving, last = cast("list[Convolution]", self.formant)
        for layer in halving:
            x = layer(x, stride=2, padding=1)
        # The last kernel covers all that is left of the axis, and as a plain product it is twice as quick.
        return functional.linear(x.reshape(*columns.shape[:2], -1), last.weight, last.bias).relu()

    def articulate(self, formants: Tensor, state: Tensor, spacing: int = 1, stride: int = 1) -> Tensor:
        """Run the articulation layers on every `stride`-th window, whose columns are `spacing` apart.

        `state` is (B, windows, STATE). The paper strides within one window; a dilation gives the same numbers for all
        windows at once.
        """
        x = formants
        for index, layer in enumerate(self.articulation):
            x = layer(x, dilation=spacing * 2**index // stride) if index else layer(x, stride, spacing)
            around = torch.arange(x.shape[1], device=x.device) - (x.shape[1] - state.shape[1]) // 2
            x = torch.cat([x, state[:, around.clamp(0, state.shape[1] - 1)]], 2)
        return x

    def face(self, articulated: Tensor) -> Tensor:
        return self.shapes(self.components(articulated))

    def feasible(self, weights: Tensor) -> Tensor:
        weights, close = weights.detach().clamp(0, 1), COLUMN["mouthClose"]
        weights[..., close] = weights[..., close].minimum(weights[..., COLUMN["jawOpen"]])
        return weights

    def ensemble(self, columns: Tensor, state: Tensor) -> Tensor:
        """Average the windows 2 ms before and after each frame.

        The later layers are linear, so their output is averaged too.
        """
        around = functional.pad(columns.reshape(len(columns), -1, LAGS), (0, 0, COLUMNS - 1, COLUMNS - 1))
        windows = self.articulate(self.formants(around), state.repeat_interleave(COLUMNS_IN_FRAME, 1), spacing=2)
        return (windows[:, 0::COLUMNS_IN_FRAME] + windows[:, 1::COLUMNS_IN_FRAME]) / 2

    def front_end(self, folder: Path | None, progress: Progress) -> FrontEnd:
        return Autocorrelation

    def encode(self, features: Tensor, loudness: Tensor) -> tuple[Tensor, Tensor]:
        logits = self.phones(self.ensemble(features, self.subjects.weight[:1, None]))
        return torch.cat([logits.softmax(2), loudness[..., None], features], 2), logits

    def sample(
        self,
        conditioning: Tensor,
        subjects: Tensor,
        draw: Draw,
        noise: SeededNoise,
        progress: Progress,
        held: Held | None,
    ) -> np.ndarray:
        frames = conditioning.shape[1]
        knots = torch.from_numpy(noise.normal("state", frames // DRIFT_FRAMES + 2, STATE)).to(subjects)
        place = torch.arange(frames, device=subjects.device)[:, None] / DRIFT_FRAMES
        drift = (
            DRIFT * draw.variation * torch.lerp(knots[place[:, 0].long()], knots[place[:, 0].long() + 1], place.frac())
        )
        return np.stack([self.faces(conditioning, state, drift, progress) for state in subjects])

    @torch.no_grad()
    def faces(
        self, conditioning: Tensor, state: Tensor, drift: Tensor | float = 0, progress: Progress = silently
    ) -> np.ndarray:
        """Predict (T, SHAPES) weights. Away from speech they fade to rest, even in noise or music."""
        frames, (phones, _, columns) = (
            conditioning.shape[1],
            conditioning.tensor_split([len(PHONES), len(PHONES) + 1], 2),
        )
        states, pieces = (state + drift).expand(1, frames, -1), list(windows(frames, PIECE, self.reach))

        def face(piece: tuple[slice, slice]) -> Tensor:
            span, kept = piece
            return self.face(self.ensemble(columns[:, span], states[:, span]))[0, kept]

        parts: list[Tensor] = []
        for part in parallel_map(face, pieces, conditioning.device):
            progress("Generating", len(parts) / len(pieces))
            parts.append(part)
        return (
            self.feasible(torch.lerp(self.resting(state[None]), torch.cat(parts), near_speech(phones).T)).cpu().numpy()
        )

    def resting(self, states: Tensor) -> Tensor:
        """Make the (S, SHAPES) face of each state in silence."""
        silence = self.formants(states.new_zeros(1, COLUMNS, LAGS)).expand(len(states), -1, -1)
        return self.feasible(self.face(self.articulate(silence, states[:, None]))[:, 0])

    @classmethod
    def load(cls, path: Path) -> "FormantModel":
        def build(description: Description, weights: dict[str, Tensor]) -> "FormantModel":
            widths = len(weights["formant.4.bias"]), len(weights["articulation.0.bias"])
            return cls(description.styles, widths, len(weights["states"]))

        return read_weights(path, build)
