"""The files that a character refers to. They come from its own folder and from nowhere else."""

from functools import cached_property
from itertools import islice
from pathlib import Path, PureWindowsPath

from ..errors import LipwrightError
from ..system.paths import folded, portable
from . import limits

MOST_FILES_SEARCHED = 5000


def read_file(path: Path) -> bytes:
    limits.FILE.check(path.stat().st_size)
    return path.read_bytes()


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()

    def read(self, reference: str) -> bytes:
        """Read the file at a relative path, which may have been written on Windows."""
        written = PureWindowsPath(reference)
        # An absolute path is refused without being accessed: on Windows, even a stat of a share opens a connection.
        relative = not written.anchor and ":" not in reference and "\0" not in reference
        if not relative or not (path := self.path.joinpath(*written.parts).resolve()).is_relative_to(self.path):
            raise LipwrightError(f"{reference} is outside the character's folder, and so was not read.")
        if not path.is_file():
            raise LipwrightError(f"{reference} is missing from {self.path}.")
        return read_file(path)

    def find(self, reference: str) -> bytes:
        """Read a referenced file, or else one of the same name nearby, since references often point to another disk."""
        try:
            return self.read(reference)
        except LipwrightError:
            if same_name := self._nearby.get(folded(portable(PureWindowsPath(reference).name))):
                return self.read(str(same_name.relative_to(self.path)))
            raise

    @cached_property
    def _nearby(self) -> dict[str, Path]:
        files = [*islice(self.path.glob("*/*"), MOST_FILES_SEARCHED), *islice(self.path.glob("*"), MOST_FILES_SEARCHED)]
        return {folded(file.name): file for file in files}
