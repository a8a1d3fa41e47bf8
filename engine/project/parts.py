"""The binary parts that a project stores beside its JSON: each variant's curves, and each fitted style.

Curves are stored exactly: a line of JSON with their names, then each one's little-endian float32s.
"""

from fractions import Fraction
from typing import IO, Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct

from ..layers.variant_curves import VariantCurves
from ..models.styling.file import FittedStyle
from ..timing.rates import FASTEST_RATE

Part = VariantCurves | FittedStyle

MOST_FRAMES, LARGEST_VALUE = 2_000_000, 1e6

Positive = Annotated[int, Meta(gt=0, lt=2**63 - 1)]


class PartHeader(Struct):
    rate: tuple[Positive, Positive]
    duration: tuple[Positive, Positive]
    names: Annotated[list[str], Meta(min_length=1)]
    model: str = ""


def part_name(part: Part, number: int) -> str:
    return f"{'styles' if isinstance(part, FittedStyle) else 'curves'}/{number}"


def write_part(part: Part, file: IO[bytes]) -> None:
    if isinstance(part, FittedStyle):
        file.write(part.content)
        return
    named = part.arrays() or {"sil": part["sil"]}
    header = PartHeader(part.rate.as_integer_ratio(), part.duration.as_integer_ratio(), list(named), part.model)
    curves = np.array(list(named.values()), "<f4")
    curves[~_is_sensible(curves)] = 0  # One take from a broken model must not keep the whole project from opening.
    file.write(msgspec.json.encode(header) + b"\n")
    file.write(curves.reshape(-1).view(np.uint8).data)  # No copy, since a long one would block other threads.


def read_part(name: str, content: bytes) -> Part:
    """Parse a part. Raises `ValueError` or `LipwrightError` if it is damaged."""
    if name.startswith("styles/"):
        return FittedStyle.from_bytes(name, content)
    try:
        start = content.index(b"\n") + 1
        header = msgspec.json.decode(content[:start], type=PartHeader)
        curves = np.frombuffer(content, "<f4", offset=start).reshape(len(header.names), -1)
    except ValueError:
        raise ValueError(f"{name} does not hold a take's curves") from None
    rate, named = Fraction(*header.rate), dict(zip(header.names, curves, strict=True))
    if not 1 <= rate <= FASTEST_RATE or curves.shape[1] > MOST_FRAMES:
        raise ValueError(f"{name} has an invalid length")
    if not (len(named) == len(curves) and _is_sensible(curves).all()):
        raise ValueError(f"{name} holds impossible values")
    return VariantCurves.from_arrays(named, rate, Fraction(*header.duration), header.model)


def _is_sensible(curves: np.ndarray) -> np.ndarray:
    return (curves > -LARGEST_VALUE) & (curves < LARGEST_VALUE)
