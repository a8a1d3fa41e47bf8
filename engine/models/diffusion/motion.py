"""The channels that a diffusion model predicts, and their units."""

import numpy as np

from ...face import reference
from ...face.channels import COLUMN, SHAPES, sides

MOTION = {
    "jawOpen": 0.08,
    "mouthClose": 0.08,
    "mouthPucker": 0.2,
    "mouthFunnel": 0.08,
    "mouthStretch": 0.15,
    "mouthSmile": 0.1,
    "mouthUpperUp": 0.15,
    "mouthRollLower": 0.15,
    "mouthRollUpper": 0.15,
    "browInnerUp": 0.15,
    "browOuterUp": 0.15,
    "browDown": 0.15,
}
"""The blend shape weight of one unit of each predicted channel. Left and right share a channel."""
FURTHER_UNIT = 0.15


def motion_to_weights(further: tuple[str, ...] = ()) -> np.ndarray:
    """Build the (channels, SHAPES) matrix from the model's units to weights, for `MOTION` and then `further`."""
    units = MOTION | dict.fromkeys(further, FURTHER_UNIT)
    matrix = np.zeros((len(units), len(SHAPES)), np.float32)
    for row, (name, unit) in zip(matrix, units.items(), strict=True):
        row[[COLUMN[side] for side in sides(name)]] = unit
    return matrix


def lip_effects(to_weights: np.ndarray | None = None) -> np.ndarray:
    """Return (channels, 2): the millimetres that a unit of each adds to the reference face's gap and to its width."""
    terms = np.stack([reference.gap_terms()[1:], reference.width_terms()[1:]], 1)
    return (motion_to_weights() if to_weights is None else to_weights) @ terms
