"""Starting the student encoder from whisper-tiny, with fewer feed-forward units."""

import torch
from torch import Tensor

from ...models.encoders.whisper import WhisperStudent
from ...progress import Progress
from ..teacher.encoders import WHISPER_TINY, Whisper

PENALTY = 1e-3
"""The ridge (L2) penalty per sample, in the least-squares fit of a pruned layer's output weights."""


@torch.no_grad()
def start_from_whisper(student: WhisperStudent, hidden: int, spectra: Tensor, progress: Progress) -> None:
    """Copy the stem and the first layers. Each keeps the `hidden` units that matter most on the spectra."""
    whisper = Whisper(WHISPER_TINY, (len(student.layers),), progress)
    weights = whisper.state_dict()
    x = whisper.stem(spectra) + whisper.positions[: spectra.shape[1]]
    for index in range(len(student.layers)):
        layer, name = whisper.layers.get_submodule(str(index)), f"layers.{index}"
        x = x + layer.get_submodule("attend")(x)
        norm, expand, activate, contract, _ = layer.get_submodule("feed").children()
        units = activate(expand(norm(x))).flatten(0, 1)
        output = contract(units)
        x = x + output.view(x.shape)

        kept = (units.std(0) * weights[f"{name}.feed.3.weight"].norm(dim=0)).topk(hidden).indices
        # The units that are kept stand in for the others, by least squares.
        mean = units[:, kept].mean(0)
        centred = units[:, kept] - mean
        fitted = torch.linalg.solve(
            centred.T @ centred + PENALTY * len(units) * torch.eye(hidden), centred.T @ output
        ).T
        weights |= {f"{name}.feed.1.{kind}": weights[f"{name}.feed.1.{kind}"][kept] for kind in ("weight", "bias")}
        weights |= {f"{name}.feed.3.weight": fitted, f"{name}.feed.3.bias": output.mean(0) - fitted @ mean}
        weights[f"{name}.attend.1.bias"] = torch.zeros_like(student.get_parameter(f"{name}.attend.1.bias"))
    student.load_state_dict(weights, strict=False)
