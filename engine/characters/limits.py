"""How large a character may be. Each limit is checked before the memory that it guards is taken."""

from .errors import TooLargeError

BYTES = 1_000_000_000
"""Of one file, and of one array or compressed block in it."""
VERTICES = 2_000_000
TRIANGLES = 4_000_000
SHAPE_OFFSETS = 100_000_000
"""Vertices times the shapes that are stored in full for them."""
NODES = 50_000


def check(count: float, limit: int, what: str) -> None:
    if count > limit:
        raise TooLargeError(f"it has more than {limit:,} {what}")
