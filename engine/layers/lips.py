"""Keeping speech readable under every other layer: closures close, vowels open, and lips never cross."""

from functools import cache

import numpy as np

from ..direction.curve import smoothstep
from ..face.channels import COLUMN, SHAPES, columns, sides
from ..face.reference import gap_terms
from ..face.sampling import CLOSURE
from .frames import Frames

FREE = 9.0
"""Millimetres. At or above this generated gap, a direction may part the lips without limit."""
READABLE = 5.0
"""Millimetres. No emotion narrows a gap below this."""

PARTING = np.flatnonzero(gap_terms()[1:] > 1)
"""The shapes that part the lips."""
LIP_PARTING = np.array([row for row in PARTING if SHAPES[row] != "jawOpen"])


@cache
def opening_of(name: str) -> float:
    """Return the millimetres that a shape, or both shapes of a pair, add to the lip gap."""
    return float(gap_terms()[1:][columns(sides(name))].sum())


def sealing(frames: Frames) -> np.ndarray:
    """Return (T,) values that are 1 where speech needs the lips together. Between phrases, the jaw may stay open."""
    return frames["speaking"] * smoothstep((FREE - frames.spoken) / (FREE - CLOSURE))


def keep_contact(frames: Frames, unmoved: np.ndarray) -> None:
    """Restore the lip gap that speech needs. `unmoved` is the gap without emotions."""
    gap, spoken = frames.gap, frames.spoken
    wanted = np.maximum(gap, np.minimum(unmoved, (unmoved + READABLE) / 2))
    wanted -= frames["speaking"] * closing(spoken) * np.maximum(wanted - spoken, 0)
    narrow(frames.rows, gap - np.maximum(wanted, np.minimum(spoken, 0)))


def closing(spoken: np.ndarray) -> np.ndarray:
    """Return 1 where a generated gap is a closure, fading to 0 where it is a vowel's."""
    return smoothstep((READABLE - spoken) / (READABLE - CLOSURE))


def narrow(shapes: np.ndarray, excess: np.ndarray) -> None:
    """Reduce the lip gap of (52, T) weights by (T,) millimetres, in place. Negative values widen it."""
    excess = excess * (np.abs(excess) > 1e-4)  # Ignore rounding errors.
    # Use mouthClose first, and only then reduce the shapes that part the lips.
    jaw, close = shapes[COLUMN["jawOpen"]], shapes[COLUMN["mouthClose"]]
    change = np.clip(-excess / opening_of("mouthClose"), -close, np.maximum(jaw - close, 0))
    close += change
    excess += change * opening_of("mouthClose")
    jaw -= np.minimum(excess, 0) / opening_of("jawOpen")
    parted = np.einsum("s,sf->f", gap_terms()[1:][LIP_PARTING], shapes[LIP_PARTING])
    shapes[LIP_PARTING] *= 1 - np.clip(excess / np.maximum(parted, 1e-3), 0, 1)
