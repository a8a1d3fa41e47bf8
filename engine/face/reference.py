"""The MakeHuman base face, in millimetres. Lip shapes are solved, trained and measured on this mouth."""

from functools import cache

import numpy as np
from safetensors.numpy import load_file

from ...assets import ASSETS
from .channels import SHAPES

FILE = ASSETS / "heads" / "reference.safetensors"


@cache
def part(name: str) -> np.ndarray:
    """Load a landmark or a region of vertices: row 0 is its rest position, and the next 52 are each shape's offsets."""
    return load_file(FILE)[name].astype(np.float32)


def offsets(name: str, weights: np.ndarray) -> np.ndarray:
    """Compute a part's offsets from rest for (..., 52) weights."""
    return np.tensordot(weights, part(name)[1:], 1)


@cache
def gap_terms() -> np.ndarray:
    """Return the (53,) terms of the lip gap in millimetres: the gap at rest, then what each shape adds."""
    return (part("upper_lip") - part("lower_lip"))[:, 1]


def width_terms() -> np.ndarray:
    return (part("left_corner") - part("right_corner"))[:, 0]


def lip_gap(weights: np.ndarray) -> np.ndarray:
    """Compute the lip gap in millimetres for rows that start with the 52 weights: 0.7 at rest, negative if crossed."""
    terms = gap_terms()
    # Unlike @, einsum rounds a row's sum the same way for any number of rows.
    return terms[0] + np.einsum("...s,s->...", weights[..., : len(SHAPES)], terms[1:])


def lip_width(weights: np.ndarray) -> np.ndarray:
    terms = width_terms()
    return terms[0] + weights @ terms[1:]
