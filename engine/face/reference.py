"""The MakeHuman base face, in millimetres: the one mouth on which lips are solved, trained and measured."""

from functools import cache

import numpy as np
from safetensors.numpy import load_file

from ...assets import ASSETS
from .channels import SHAPES

FILE = ASSETS / "heads" / "reference.safetensors"


@cache
def part(name: str) -> np.ndarray:
    """A point or a region of vertices: first where it rests, then how far each of the 52 shapes moves it."""
    return load_file(FILE)[name].astype(np.float32)


def offsets(name: str, weights: np.ndarray) -> np.ndarray:
    """How far weights of [..., 52] move a part from rest."""
    return np.tensordot(weights, part(name)[1:], 1)


@cache
def gap_terms() -> np.ndarray:
    """The height between the lips at rest, then what each shape adds to it."""
    return (part("upper_lip") - part("lower_lip"))[:, 1]


def width_terms() -> np.ndarray:
    return (part("left_corner") - part("right_corner"))[:, 0]


def lip_gap(weights: np.ndarray) -> np.ndarray:
    """For rows that begin with the 52 weights: 0.7 at rest, and negative where the lips cross."""
    terms = gap_terms()
    # Unlike @, einsum sums a row alike however many others there are.
    return terms[0] + np.einsum("...s,s->...", weights[..., : len(SHAPES)], terms[1:])


def lip_width(weights: np.ndarray) -> np.ndarray:
    terms = width_terms()
    return terms[0] + weights @ terms[1:]
