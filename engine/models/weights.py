"""Writing a network to a model's file, and reading one back."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
from safetensors.torch import load_file, save
from torch import Tensor, nn

from ..errors import LipwrightError
from ..files import replacing
from .styles import Description, describe

Loaded = TypeVar("Loaded", bound=nn.Module)


def write_weights(network: nn.Module, description: Description, path: Path) -> None:
    weights = {name: tensor.half().contiguous().cpu() for name, tensor in network.state_dict().items()}
    with replacing(path) as draft:
        draft.write_bytes(save(weights, description.metadata()))


def read_weights(path: Path, build: Callable[[Description, dict[str, Tensor]], Loaded]) -> Loaded:
    """`build` makes the network that the file's description and weights call for."""
    description, weights = describe(path), load_file(path)
    if not all(np.isfinite(tensor.float().numpy()).all() for tensor in weights.values()):
        raise LipwrightError(f"{path} is damaged: some of its weights are not numbers.")
    try:
        network = build(description, weights)
        network.load_state_dict(weights)
    except (KeyError, RuntimeError, TypeError, ValueError):
        raise LipwrightError(f"{path} is damaged: its weights do not fit the model.") from None
    return network.eval()
