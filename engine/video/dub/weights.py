"""The dubbing network's file."""

import json
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from ....assets import ASSETS
from ...errors import LipwrightError
from ...files import replacing
from .network import Design, Network

SHIPPED = ASSETS / "video" / "dub.safetensors"
VERSION = 1


def save_network(network: Network, path: Path) -> None:
    weights = {name: tensor.half().contiguous().cpu() for name, tensor in network.state_dict().items()}
    with replacing(path) as draft:
        save_file(weights, draft, {"dub": json.dumps({"version": VERSION, "design": network.design._asdict()})})


def load_network(path: Path = SHIPPED) -> Network:
    try:
        with safe_open(path, "pt") as file:
            about = json.loads(file.metadata()["dub"])
        if about["version"] > VERSION:
            raise LipwrightError(f"{path} was made by a newer Lipwright: update this one to use it.")
        with torch.device("meta"):  # Takes no memory, whatever size the file claims.
            network = Network(Design(**about["design"]))
        network.load_state_dict({name: tensor.float() for name, tensor in load_file(path).items()}, assign=True)
    except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError):
        raise LipwrightError(f"{path} is damaged, or is not from 'lipwright train --video dub'.") from None
    return network.to(memory_format=torch.channels_last).eval()  # type: ignore[call-overload]
