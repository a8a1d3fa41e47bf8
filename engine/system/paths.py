"""Finding a file by a name that was typed on another system."""

import os
import unicodedata
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from ..errors import LipwrightError


def folded(name: str) -> str:
    """Return a form that is equal for names that differ only in letter case, or in how accents are encoded."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace")).casefold()


def portable(text: str) -> str:
    """Respell a path for this system. Sheets made on Windows are run on Linux farms, some in an ASCII locale."""
    return os.fsdecode(text.replace("\\", "/").encode())


class FileFinder:
    """Resolves paths from a folder as Windows and macOS do. It lists each folder once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def find(self, text: str) -> Path:
        """Return the path as typed, unless nothing is there and one other file has the same `folded` path."""
        typed = Path(portable(text))
        if os.path.lexists(self._folder / typed):
            return self._folder / typed
        found = [self._folder]
        for part in typed.parts:
            found = [folder / name for folder in found for name in self._matches(folder, part)]
        if len(found) > 1:
            raise LipwrightError(f"'{text}' could be {' or '.join(map(str, sorted(found)))}: spell it as one of them.")
        return found[0] if found else self._folder / typed

    def _matches(self, folder: Path, part: str) -> list[str]:
        if part == ".." or Path(part).anchor:
            return [part]
        if folder not in self._listings:
            self._listings[folder] = defaultdict(list)
            with suppress(OSError):
                for path in folder.iterdir():
                    self._listings[folder][folded(path.name)].append(path.name)
        return self._listings[folder].get(folded(part), [])
