"""One machine's share of a batch."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

from ..errors import LipwrightError
from .job import BatchEntry


class Shard(NamedTuple):
    number: int
    """From 1."""
    total: int

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise LipwrightError(f"A shard is I/N with I from 1 to N, such as 2/8, not '{text}'.")
        return cls(int(match[1]), int(match[2]))

    def of(self, lines: Sequence[BatchEntry]) -> Sequence[BatchEntry]:
        """Select every Nth line, so that a series of long lines does not go to one machine."""
        return lines[self.number - 1 :: self.total]
