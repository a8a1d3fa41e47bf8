"""A variant's generated curves as bytes: a safetensors file that holds each under its name, exactly."""

from fractions import Fraction

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from ..layers.generated import Generated
from ..timing import FASTEST_RATE

MOST_FRAMES = 2_000_000

CLOCK = "clock"
"""The rate's numerator and denominator, then the duration's."""


def to_bytes(generated: Generated) -> bytes:
    clock = np.array([*generated.rate.as_integer_ratio(), *generated.duration.as_integer_ratio()], np.int64)
    return save(generated.arrays() | {CLOCK: clock})


def from_bytes(content: bytes) -> Generated:
    """Damage raises `ValueError` or `LipwrightError`."""
    try:
        curves = load(content)
        rate, duration = (Fraction(*ratio) for ratio in curves.pop(CLOCK).reshape(2, 2).tolist())
    except (SafetensorError, LookupError, TypeError, ZeroDivisionError) as error:
        raise ValueError("a variant's curves cannot be read") from error
    if not 1 <= rate <= FASTEST_RATE or not 0 < duration * rate <= MOST_FRAMES:
        raise ValueError("a variant has no sensible length")
    return Generated.from_arrays(curves, rate, duration)
