"""Putting all of an export's files in place, or none."""

import hashlib
import itertools
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from ...errors import LipwrightError
from ...system.files import flush, move
from .drafts import draft_folder, in_use
from .signature import is_checksum_file, is_edited, is_ours

FRAME = ".obj"
"""The extension of a sequence's frames."""


def stem_of(path: Path) -> str:
    """The end of "scene.010" is no extension, and "scene.020" must not share its frames or its sound."""
    return path.stem if path.suffix[1:2].isalpha() else path.name


class Staging:
    """A hidden folder beside the destination, in which an export is written under its final names."""

    def __init__(self, destination: Path, inputs: Iterable[Path] = ()) -> None:
        self.destination = destination
        self._inputs = [path for path in inputs if path.exists()]
        self.folder = draft_folder(destination.parent)

    def is_input(self, path: Path) -> bool:
        """Whether it is a file that the export is made from, or lies in such a folder, under whatever name."""
        return path.exists() and any(path.samefile(source) or path.parent.samefile(source) for source in self._inputs)

    def check(self, target: Path) -> None:
        """Refuse to replace an input, or any file of the user's but the one that they named."""
        if target.is_dir():
            raise LipwrightError(f"{target} is a folder: give the export a file's name.")
        if target.exists() and not target.is_file():
            raise LipwrightError(f"{target} is a device or a pipe: give the export a file's name.")
        if self.is_input(target):
            raise LipwrightError(f"{target} is one of this export's inputs: give the export another name.")
        if target != self.destination and target.exists() and not is_ours(target):
            raise LipwrightError(f"{target} is in the way, and Lipwright did not write it: choose another name.")
        if target.exists() and not target.stat().st_mode & 0o222:  # As version control leaves what is not checked out.
            raise LipwrightError(f"{target} is read-only: make it writable, or choose another name.")

    def side_file(self, extension: str, stem: str | None = None) -> Path:
        """Choose where to write a file that goes with the export, so that no file that a user made or edited goes."""
        for infix in itertools.chain([""], (f"-{number}" for number in itertools.count(2))):
            target = self.destination.with_name((stem or stem_of(self.destination)) + infix + extension)
            is_free = not target.exists() or (is_ours(target) and not is_edited(target))
            if is_free and target != self.destination and not self.is_input(target):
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

    def opened(self) -> AbstractContextManager[None]:
        return in_use(self.folder)

    def commit(self, stale: Iterable[Path] = ()) -> list[Path]:
        """Move what was written into place, and remove `stale`. A failure puts back what was there.

        A kill cannot be undone, so the order sees to it that nothing then passes for whole. Every old file leaves
        before any new one comes, and a sequence's first frame is the first to leave and the last to come. The named
        file is replaced last and in one step, so that it is never absent and never ahead of its side files.
        """
        parent = self.destination.parent
        drafts = sorted(filter(Path.is_file, self.folder.rglob("*")), key=in_order)
        targets = {parent / draft.relative_to(self.folder): draft for draft in drafts}
        for target, draft in targets.items():
            if target.parent == parent:
                self.check(target)
            flush(draft)

        others = [target for target in targets if target != self.destination]
        old = dict.fromkeys(path for path in (*stale, *others) if path.parent == parent and path.exists())
        moves = [(path, self.folder.with_name(f"old-{n}")) for n, path in enumerate(old) if not self.is_input(path)]
        arrivals = list(reversed(targets))
        arrivals.sort(key=lambda path: (path == self.destination, path.suffix == FRAME))
        _move_all_or_none([*moves, *((targets[target], target) for target in arrivals)])
        return [target for target in targets if not is_checksum_file(target)]


def in_order(path: Path) -> tuple[int, Path]:
    """A key by which frame 10000 comes after frame 9999."""
    return len(path.name), path


def _move_all_or_none(moves: list[tuple[Path, Path]]) -> None:
    begun = []
    try:
        for source, target in moves:
            target.parent.mkdir(exist_ok=True)
            begun.append((source, target))  # First, since Ctrl-C can come between any two lines.
            move(source, target)
    except BaseException:
        if moves[-1][0].exists():
            for source, target in reversed(begun):
                if not source.exists():
                    target.replace(source)
        raise
