"""What the networks of both video systems are built with."""

from torch import nn


def zeroed(layer: nn.Linear | nn.Conv2d) -> nn.Module:
    """A layer that changes nothing until it is trained."""
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer
