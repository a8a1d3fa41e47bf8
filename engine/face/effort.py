"""What vocal effort does to the mouth: 0 is calm reading, 1 a shout, 1.3 a scream, -0.4 a murmur, -0.8 a whisper."""

import numpy as np

from .channels import COLUMN, columns, sides
from .lips import jaw_opening
from .reference import gap_terms, lip_gap
from .sampling import CLOSURE

OPENING_GAIN = 1.9
"""The factor on the gap beyond a closure's, for each unit of effort. It is a power, so that efforts add up."""
UPPER_LIP_RAISE, CORNER_STRETCH = 0.06, 0.01
"""The mouthUpperUp and the mouthStretch that come with each millimetre of added gap, on unrounded sounds."""
QUIET_LIP_GAIN = 1.25
"""The factor on rounding and spreading, for each unit of effort below 0."""
ROUNDED = 0.45
"""The mouthPucker from which no teeth are bared."""
PARTED = 2.0
"""The millimetres beyond a closure over which the quiet lips' gain fades in."""

LIPS = columns(("mouthPucker", *sides("mouthSmile"), *sides("mouthStretch"), *sides("mouthUpperUp")))
PUCKER, SHAPING, STRETCH, RAISE = slice(0, 1), slice(0, 5), slice(3, 5), slice(5, 7)
"""Parts of `LIPS`."""


def with_effort(shapes: np.ndarray, effort: np.ndarray | float) -> np.ndarray:
    """Return weights of [..., 52] as spoken with more or less effort, which broadcasts to [...].

    Only frames whose lips are parted change, so closures and rest stay as they are.
    """
    effort = np.asarray(effort, shapes.dtype)[..., None]
    opening = np.maximum(lip_gap(shapes) - CLOSURE, 0)[..., None]
    added = opening * (OPENING_GAIN**effort - 1)

    before = shapes[..., LIPS]
    lips, baring = before.copy(), added * np.clip(1 - before[..., PUCKER] / ROUNDED, 0, 1)
    lips[..., SHAPING] *= QUIET_LIP_GAIN ** (np.maximum(-effort, 0) * np.minimum(opening / PARTED, 1))
    lips[..., STRETCH] += CORNER_STRETCH * np.maximum(baring, 0)
    lips[..., RAISE] += UPPER_LIP_RAISE * baring
    lips = np.clip(lips, np.minimum(before, 0), np.maximum(before, 1))

    # The jaw gives what the lips have not, but shuts no further than mouthClose leaves room for.
    jaw, close = shapes[..., COLUMN["jawOpen"]], shapes[..., COLUMN["mouthClose"]]
    drop = (added[..., 0] - np.einsum("...s,s->...", lips - before, gap_terms()[1:][LIPS])) / jaw_opening()
    changed = shapes.copy()
    changed[..., LIPS] = lips
    changed[..., COLUMN["jawOpen"]] = np.clip(jaw + drop, np.minimum(jaw, close), np.maximum(jaw, 1))
    return changed
