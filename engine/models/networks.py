"""The two families of network. Both listen once for a recording, and hold a vector for each style in `subjects`."""

from pathlib import Path

from .diffusion.network import Network
from .formant.network import FormantNetwork
from .styles import describe

AnyNetwork = Network | FormantNetwork


def load_network(path: Path) -> AnyNetwork:
    return (FormantNetwork if describe(path).kind == "formant" else Network).load(path)
