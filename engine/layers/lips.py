"""Keeping speech readable whatever is laid over it: closures close, vowels open, and lips never cross."""

from functools import cache

import numpy as np

from ..direction.curve import smoothstep
from ..face.channels import COLUMN, SHAPES, columns, sides
from ..face.reference import gap_terms
from ..face.sampling import CLOSURE
from .frames import Frames

FREE = 9.0
"""Millimetres. From a spoken gap of this much, the lips may part as far as they are directed to."""
READABLE = 5.0
"""Millimetres. No emotion narrows a gap below this."""

PARTING = np.flatnonzero(gap_terms()[1:] > 1)
"""The shapes that part the lips."""
LIP_PARTING = np.array([row for row in PARTING if SHAPES[row] != "jawOpen"])


@cache
def opening_of(name: str) -> float:
    """The millimetres that a shape, or both of a pair, adds to the gap."""
    return float(gap_terms()[1:][columns(sides(name))].sum())


def sealing(frames: Frames, spoken: np.ndarray) -> np.ndarray:
    """1 where speech needs the lips together. Between phrases it does not, and a jaw may hang."""
    return frames["speaking"] * smoothstep((FREE - spoken) / (FREE - CLOSURE))


def keep_contact(frames: Frames, spoken: np.ndarray, unmoved: np.ndarray) -> None:
    """`spoken` is the gap as it was generated, and `unmoved` the gap before any emotion."""
    gap = frames.gap
    wanted = np.maximum(gap, np.minimum(unmoved, (unmoved + READABLE) / 2))
    wanted -= frames["speaking"] * closing(spoken) * np.maximum(wanted - spoken, 0)
    narrow(frames.rows, gap - np.maximum(wanted, np.minimum(spoken, 0)))


def closing(spoken: np.ndarray) -> np.ndarray:
    """1 where a generated gap is a closure, and 0 where it is a vowel's."""
    return smoothstep((READABLE - spoken) / (READABLE - CLOSURE))


def narrow(shapes: np.ndarray, excess: np.ndarray) -> None:
    """Take some millimetres from the gap of `SHAPES` by frames, in place. Where they are negative it widens."""
    excess = excess * (np.abs(excess) > 1e-4)  # Rounding is no reason to touch a frame.
    # Lips close over an open jaw first, and only then give up their own shape.
    jaw, close = shapes[COLUMN["jawOpen"]], shapes[COLUMN["mouthClose"]]
    change = np.clip(-excess / opening_of("mouthClose"), -close, np.maximum(jaw - close, 0))
    close += change
    excess += change * opening_of("mouthClose")
    jaw -= np.minimum(excess, 0) / opening_of("jawOpen")
    parted = np.einsum("s,sf->f", gap_terms()[1:][LIP_PARTING], shapes[LIP_PARTING])
    shapes[LIP_PARTING] *= 1 - np.clip(excess / np.maximum(parted, 1e-3), 0, 1)
