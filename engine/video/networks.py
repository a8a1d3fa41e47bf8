"""What the networks of both systems share. Their file holds the weights in half precision, and the design."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import nn

from ..errors import LipwrightError
from ..system.files import replacing

VERSION = 1

Network = TypeVar("Network", bound=nn.Module)


def zeroed(layer: nn.Linear | nn.Conv2d) -> nn.Module:
    """A layer that changes nothing until it is trained."""
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def save_weights(network: nn.Module, system: str, design: dict[str, Any], path: Path) -> None:
    weights = {name: tensor.half().contiguous().cpu() for name, tensor in network.state_dict().items()}
    with replacing(path) as draft:
        draft.write_bytes(save(weights, {system: json.dumps({"version": VERSION, "design": design})}))


def load_weights(path: Path, system: str, build: Callable[[dict[str, Any]], Network]) -> Network:
    """`build` makes the network of a design."""
    if not path.is_file():
        raise LipwrightError(f"{path} does not exist.")
    try:
        with safe_open(path, "pt") as file:
            about = json.loads(file.metadata()[system])
        if about["version"] > VERSION:
            raise LipwrightError(f"{path} was made by a newer Lipwright: update this one to use it.")
        with torch.device("meta"):  # Takes no memory, whatever size the file claims.
            network = build(about["design"])
        network.load_state_dict({name: tensor.float() for name, tensor in load_file(path).items()}, assign=True)
    except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError):
        raise LipwrightError(f"{path} is damaged, or is not from 'lipwright train --video {system}'.") from None
    return network.to(memory_format=torch.channels_last).eval()  # type: ignore[call-overload]
