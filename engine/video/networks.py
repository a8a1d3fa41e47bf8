"""Saving and loading the dubbing and portrait networks, as half-precision weights with their design."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import nn

from ..models.weights import half_precision, load_tensors
from ..system.versions import check_version
from ..system.weights import reading_weights, save_weights

VERSION = 1

Network = TypeVar("Network", bound=nn.Module)


def zeroed(layer: nn.Linear | nn.Conv2d) -> nn.Module:
    """Zero a layer's parameters, so that it adds nothing until it is trained."""
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def save_network(network: nn.Module, system: str, design: dict[str, Any], path: Path) -> None:
    save_weights(path, half_precision(network), {system: json.dumps({"version": VERSION, "design": design})})


def load_network(path: Path, system: str, build: Callable[[dict[str, Any]], Network]) -> Network:
    """Load a network, which `build` makes from the design in the file."""
    with reading_weights(path, f"from 'lipwright train --video {system}'") as metadata:
        about = json.loads(metadata[system])
        check_version(about["version"], VERSION, path)
        with torch.device("meta"):  # Takes no memory, whatever size the file claims.
            network = build(about["design"])
        network.load_state_dict(load_tensors(path), assign=True)
    return network.to(memory_format=torch.channels_last).eval()  # type: ignore[call-overload]
