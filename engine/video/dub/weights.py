"""The dubbing network's file."""

from pathlib import Path

from ....assets import ASSETS
from ..weights import load_weights, save_weights
from .network import Design, Network

SHIPPED = ASSETS / "video" / "dub.safetensors"


def save_network(network: Network, path: Path) -> None:
    save_weights(network, "dub", network.design._asdict(), path)


def load_network(path: Path = SHIPPED) -> Network:
    return load_weights(path, "dub", lambda design: Network(Design(**design)))
