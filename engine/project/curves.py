"""A variant's generated curves, exactly: a line of JSON that names them, then each one's little-endian float32s."""

from fractions import Fraction
from typing import IO, Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct

from ..layers.generated import Generated
from ..timing import FASTEST_RATE

MOST_FRAMES = 2_000_000

Positive = Annotated[int, Meta(gt=0)]


class Heading(Struct):
    rate: tuple[Positive, Positive]
    duration: tuple[Positive, Positive]
    names: list[str]


def write(generated: Generated, file: IO[bytes]) -> None:
    """NumPy's own memory goes to the file, so that no long copy holds up Python's other threads."""
    curves = generated.arrays()
    heading = Heading(generated.rate.as_integer_ratio(), generated.duration.as_integer_ratio(), list(curves))
    file.write(msgspec.json.encode(heading) + b"\n")
    file.write(np.array(list(curves.values()), "<f4").reshape(-1).view(np.uint8).data)


def read(content: bytes) -> Generated:
    """Damage raises `ValueError` or `LipwrightError`."""
    start = content.index(b"\n") + 1
    heading = msgspec.json.decode(content[:start], type=Heading)
    rate, duration = Fraction(*heading.rate), Fraction(*heading.duration)
    if not 1 <= rate <= FASTEST_RATE or duration * rate > MOST_FRAMES:
        raise ValueError("a variant has no sensible length")
    curves = np.frombuffer(content, "<f4", offset=start).reshape(len(heading.names), -1)
    return Generated.from_arrays(dict(zip(heading.names, curves, strict=True)), rate, duration)
