"""Putting all of an export's files in place, or none."""

import hashlib
import itertools
import os
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from ...errors import LipwrightError

SIGNATURE = "Written by Lipwright"
"""Stands near the start of every frame and side file, and tells them from a user's own."""

ABANDONED_AFTER = 3600
"""Seconds without a write, after which a private folder is taken for the remains of a crash."""


def is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return SIGNATURE.encode() in file.read(256)


@lru_cache
def _drafts_in(folder: Path, period: float) -> list[Path]:
    """Listed once in a `period`, or each line of a batch would read the names of all those before it."""
    return list(folder.glob(".lipwright-*/new"))


class Staging:
    """A hidden folder beside the destination, in which an export is written under its final names."""

    def __init__(self, destination: Path, inputs: Iterable[Path] = ()) -> None:
        self.destination = destination
        self._inputs = [path for path in inputs if path.exists()]
        self._prefix = f".lipwright-{hashlib.sha256(os.fsencode(destination.name)).hexdigest()[:8]}-"
        self._private = destination.parent / f"{self._prefix}{uuid.uuid4().hex[:8]}"
        self.folder = self._private / "new"

    def is_input(self, path: Path) -> bool:
        """Whether it is a file that the export is made from, or lies in such a folder, under whatever name."""
        return path.exists() and any(path.samefile(source) or path.parent.samefile(source) for source in self._inputs)

    def check(self, target: Path) -> None:
        """Refuse to replace an input, or any file of the user's but the one that they named."""
        if target.is_dir():
            raise LipwrightError(f"{target} is a folder: give the export a file's name.")
        if self.is_input(target):
            raise LipwrightError(f"{target} is one of this export's inputs: give the export another name.")
        if target != self.destination and target.exists() and not is_ours(target):
            raise LipwrightError(f"{target} is in the way, and Lipwright did not write it: choose another name.")

    def side_file(self, extension: str) -> Path:
        """Where to write a file that goes with the export, under a name that no file of the user's has."""
        stem = self.destination.stem
        for infix in itertools.chain([""], (f"-{number}" for number in itertools.count(2))):
            target = self.destination.with_name(stem + infix + extension)
            if target != self.destination and not self.is_input(target) and (is_ours(target) or not target.exists()):
                break
        return self.folder / target.name

    def shared_file(self, name: str, content: bytes) -> str:
        """Add a file that is named after its content, so that exports to one folder share it. Returns that name."""
        stem, extension = name.rsplit(".", 1)
        name = f"{stem}-{hashlib.sha256(content).hexdigest()[:10]}.{extension}"
        if not (self.destination.parent / name).exists():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_bytes(content)
        return name

    @contextmanager
    def opened(self) -> Iterator[None]:
        for remains in _drafts_in(self.destination.parent.absolute(), time.time() // ABANDONED_AFTER):
            with suppress(OSError):
                if remains.match(f"{self._prefix}*/new") and time.time() - remains.stat().st_mtime > ABANDONED_AFTER:
                    shutil.rmtree(remains.parent)
        try:
            self.folder.mkdir(parents=True)
            yield
        finally:
            shutil.rmtree(self._private, ignore_errors=True)

    def commit(self, stale: Iterable[Path] = ()) -> list[Path]:
        """Move what was written into place, and remove `stale`. A failure puts back what was there."""
        drafts = sorted(filter(Path.is_file, self.folder.rglob("*")), key=lambda path: (len(path.name), path))
        moves = {self.destination.parent / draft.relative_to(self.folder): draft for draft in drafts}
        for target, draft in moves.items():
            if draft.parent == self.folder:
                self.check(target)
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
        stale = [path for path in stale if path not in moves and not self.is_input(path)]

        undo: list[tuple[Path, Path]] = []

        def move(source: Path, target: Path) -> None:
            source.replace(target)
            undo.append((target, source))

        # The named file goes last and in one step, so that it is never absent and never ahead of its side files.
        try:
            for target in [*stale, *(target for target in moves if target != self.destination)]:
                target.parent.mkdir(exist_ok=True)
                if target.exists() and target.parent == self.destination.parent:
                    move(target, self._private / f"old-{len(undo)}")
                if target in moves:
                    move(moves[target], target)
            if self.destination in moves:
                moves[self.destination].replace(self.destination)
        except BaseException:
            for source, target in reversed(undo):
                source.replace(target)
            raise
        return list(moves)
