"""The format version that each of Lipwright's files carries."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from ..errors import LipwrightError


class Header(Struct):
    """The fields that say how to read the rest of a file."""

    format: str
    version: Annotated[int, Meta(ge=1)]


class NewerFileError(LipwrightError):
    def __init__(self, source: str | Path) -> None:
        super().__init__(f"{source} was saved by a newer Lipwright: update to open it.")


def check_version(version: float, supported: int, source: str | Path) -> None:
    """Refuse a file whose version is above `supported`. `source` names the file in the message."""
    if version > supported:
        raise NewerFileError(source)
