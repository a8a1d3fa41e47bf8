"""Writing a network to a model's file, and reading one back."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import numpy as np
from safetensors.torch import load_file, save
from torch import Tensor, nn

from ..errors import LipwrightError
from ..system.files import replacing
from .description import Description, describe

Loaded = TypeVar("Loaded", bound=nn.Module)

SAVED_AS = {"encoder": "listener", "pretrained": "encoder", "gains": "effort"}
"""The parts of a network that have another name in its file."""


def write_weights(network: nn.Module, description: Description, path: Path, provenance: object = None) -> None:
    weights = {name: x.half().contiguous().cpu() for name, x in _renamed(network.state_dict(), SAVED_AS).items()}
    with replacing(path) as draft:
        draft.write_bytes(save(weights, description.metadata(provenance)))


def read_weights(path: Path, build: Callable[[Description, dict[str, Tensor]], Loaded]) -> Loaded:
    """`build` makes the network that the file's description and weights call for."""
    description, weights = describe(path), _renamed(load_file(path), {new: old for old, new in SAVED_AS.items()})
    if not all(np.isfinite(tensor.float().numpy()).all() for tensor in weights.values()):
        raise LipwrightError(f"{path} is damaged: some of its weights are not numbers.")
    try:
        network = build(description, weights)
        network.load_state_dict(weights)
    except (KeyError, RuntimeError, TypeError, ValueError):
        raise LipwrightError(f"{path} is damaged: its weights do not fit the model.") from None
    return network.eval()


def _renamed(weights: Mapping[str, Tensor], names: Mapping[str, str]) -> dict[str, Tensor]:
    split = ((*name.partition("."), tensor) for name, tensor in weights.items())
    return {names.get(part, part) + dot + rest: tensor for part, dot, rest, tensor in split}
