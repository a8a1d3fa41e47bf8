"""Writing a network to a model's file, and reading one back."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from ..errors import LipwrightError
from ..system.weights import load_weights, reading_weights, save_weights
from .description import Description, describe

Loaded = TypeVar("Loaded", bound=nn.Module)
Array = TypeVar("Array")

SAVED_AS = {"encoder": "listener", "pretrained": "encoder", "gains": "effort"}
"""The parts of a network that have another name in its file."""


def half_precision(network: nn.Module) -> dict[str, np.ndarray]:
    """Return a network's weights as its file holds them."""
    return {name: tensor.half().contiguous().cpu().numpy() for name, tensor in network.state_dict().items()}


def load_tensors(path: Path) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array).float() for name, array in load_weights(path).items()}


def write_weights(network: nn.Module, description: Description, path: Path, provenance: object = None) -> None:
    save_weights(path, _renamed(half_precision(network), SAVED_AS), description.metadata(provenance))


def read_weights(path: Path, build: Callable[[Description, dict[str, Tensor]], Loaded]) -> Loaded:
    """Load a model's file. `build` makes the network from the file's description and weights."""
    description = describe(path)
    with reading_weights(path, "a Lipwright model"):
        weights = _renamed(load_tensors(path), {new: old for old, new in SAVED_AS.items()})
    try:
        network = build(description, weights)
        network.load_state_dict(weights)
    except (KeyError, RuntimeError, TypeError, ValueError):
        raise LipwrightError(f"{path} is damaged: its weights do not fit the model.") from None
    return network.eval()


def _renamed(weights: Mapping[str, Array], names: Mapping[str, str]) -> dict[str, Array]:
    split = ((*name.partition("."), tensor) for name, tensor in weights.items())
    return {names.get(part, part) + dot + rest: tensor for part, dot, rest, tensor in split}
