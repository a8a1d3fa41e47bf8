"""File names for a project's lines and speakers."""

import itertools
import re
import unicodedata
from collections.abc import Iterable

from ..project import Line, Project, Speaker

LONGEST_NAME = 120
"""Bytes, which leaves room for a frame's number and an extension."""
RESERVED_NAMES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?= *(\.|$))", re.IGNORECASE)
"""The file names that Windows reserves."""


def file_names(project: Project) -> dict[str, str]:
    """Map each line's id to a file name that is valid and unique on every system."""
    return unique_names(project.lines)


def unique_names(named: Iterable[Line | Speaker]) -> dict[str, str]:
    return numbered({each.id: _safe(each.name) for each in named})


def numbered(names: dict[str, str]) -> dict[str, str]:
    """Add _2 and so on to each name that an earlier one has, in any case."""
    owners, unique = {name.casefold(): id for id, name in reversed(names.items())}, dict(names)
    for id, name in names.items():
        numbers = itertools.count(2)
        while owners.setdefault(unique[id].casefold(), id) != id:
            unique[id] = f"{name}_{next(numbers)}"
    return unique


def _safe(name: str) -> str:
    name = re.sub(r'[<>:"/\\|?*\x00-\x1f\x7f]', "_", unicodedata.normalize("NFC", name))
    name = name.encode(errors="ignore")[:LONGEST_NAME].decode(errors="ignore").strip(" .")
    return f"_{name}" if RESERVED_NAMES.match(name) else name or "line"
