"""What vocal effort does to the mouth: 0 is calm reading, 1 a shout, 1.3 a scream, -0.4 a murmur, -0.8 a whisper."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .channels import COLUMN, columns, sides
from .lips import jaw_opening
from .reference import gap_terms
from .sampling import CLOSURE

OPENING_GAIN = 1.9
"""The factor on the gap above `CLOSURE`, for each unit of effort. It is exponential, so that efforts add up."""
UPPER_LIP_RAISE, CORNER_STRETCH = 0.06, 0.01
"""The mouthUpperUp and mouthStretch added for each millimetre of extra gap, on unrounded sounds."""
QUIET_LIP_GAIN = 1.25
"""The factor on rounding and spreading, for each unit of effort below 0."""
ROUNDED = 0.45
"""The mouthPucker at and above which the teeth are not bared."""
PARTED = 2.0
"""The millimetres above `CLOSURE` over which `QUIET_LIP_GAIN` fades in."""

LIPS = columns(("mouthPucker", *sides("mouthSmile"), *sides("mouthStretch"), *sides("mouthUpperUp")))
PUCKER, SHAPING, STRETCH, RAISE = slice(0, 1), slice(0, 5), slice(3, 5), slice(5, 7)
"""Parts of `LIPS`."""


def with_effort(shapes: Any, effort: Any, as_array: Callable[[np.ndarray], Any] = np.asarray) -> Any:
    """Apply an effort, of shape (...) or a scalar, to (..., 52) weights.

    Only frames with parted lips change, so closures and the rest pose are kept. Training passes tensors, and an
    `as_array` that makes one, so this uses only operations that NumPy and PyTorch share.
    """
    terms, columns = as_array(gap_terms()), as_array(LIPS)
    effort = (shapes[..., 0] * 0 + effort)[..., None]
    opening = (terms[0] + (shapes * terms[1:]).sum(-1) - CLOSURE).clip(min=0)[..., None]
    added = opening * (OPENING_GAIN**effort - 1)

    before, lips = shapes[..., columns], shapes[..., columns]
    baring = added * (1 - before[..., PUCKER] / ROUNDED).clip(0, 1)
    lips[..., SHAPING] *= QUIET_LIP_GAIN ** ((-effort).clip(min=0) * (opening / PARTED).clip(max=1))
    lips[..., STRETCH] += CORNER_STRETCH * baring.clip(min=0)
    lips[..., RAISE] += UPPER_LIP_RAISE * baring
    lips = lips.clip(before.clip(max=0), before.clip(min=1))

    # The jaw makes up the rest of the opening, but never falls below mouthClose.
    jaw, close = shapes[..., COLUMN["jawOpen"]], shapes[..., COLUMN["mouthClose"]]
    drop = (added[..., 0] - ((lips - before) * terms[1:][columns]).sum(-1)) / jaw_opening()
    changed = shapes * 1
    changed[..., columns] = lips
    changed[..., COLUMN["jawOpen"]] = (jaw + drop).clip(jaw.clip(max=close), jaw.clip(min=1))
    return changed
