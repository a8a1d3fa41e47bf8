"""The CMU Pronouncing Dictionary of English."""

import gzip
from functools import cache

from ...assets import DICTIONARY


@cache
def dictionary() -> dict[str, str]:
    """Load each word's phones. Its later pronunciations are under word(2) and on."""
    with gzip.open(DICTIONARY, "rt", encoding="utf-8") as file:
        return {word: phones for word, _, phones in (entry.partition(" ") for entry in file)}
