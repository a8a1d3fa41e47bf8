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
    """Return a path's stem. A numeric ending is kept, so that "scene.010" and "scene.020" share no frames or sound."""
    return path.stem if path.suffix[1:2].isalpha() else path.name


class Staging:
    """A hidden folder beside the destination, in which an export is written under its final names."""

    def __init__(self, destination: Path, inputs: Iterable[Path] = ()) -> None:
        self.destination = destination
        self._inputs = [path for path in inputs if path.exists()]
        self.folder = draft_folder(destination.parent)

    def is_input(self, path: Path) -> bool:
        """Tell whether a path is one of the export's inputs or is in an input folder, under any name."""
        return path.exists() and any(path.samefile(source) or path.parent.samefile(source) for source in self._inputs)

    def check(self, target: Path) -> None:
        """Refuse to replace an input, or any user's file other than the named destination."""
        if target.is_dir():
            raise LipwrightError(f"{target} is a folder: give the export a file's name.")
        if target.exists() and not target.is_file():
            raise LipwrightError(f"{target} is a device or a pipe: give the export a file's name.")
        if self.is_input(target):
            raise LipwrightError(f"{target} is one of this export's inputs: give the export another name.")
        if target != self.destination and target.exists() and not is_ours(target):
            raise LipwrightError(f"{target} already exists, and Lipwright did not write it: choose another name.")
        if target.exists() and not target.stat().st_mode & 0o222:  # Some version control locks files this way.
            raise LipwrightError(f"{target} is read-only: make it writable, or choose another name.")

    def side_file(self, extension: str, stem: str | None = None) -> Path:
        """Choose the draft path of a side file, with a name that replaces no file that a user made or edited."""
        for infix in itertools.chain([""], (f"-{number}" for number in itertools.count(2))):
            target = self.destination.with_name((stem or stem_of(self.destination)) + infix + extension)
            is_free = not target.exists() or (is_ours(target) and not is_edited(target))
            if is_free and target != self.destination and not self.is_input(target):
                break
        return self.folder / target.name

    def shared_file(self, name: str, content: bytes) -> str:
        """Add a file named after its content, so that exports to one folder share it. Return that name."""
        stem, extension = name.rsplit(".", 1)
        name = f"{stem}-{hashlib.sha256(content).hexdigest()[:10]}.{extension}"
        if not (self.destination.parent / name).exists():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_bytes(content)
        return name

    def opened(self) -> AbstractContextManager[None]:
        return in_use(self.folder)

    def commit(self, stale: Iterable[Path] = ()) -> list[Path]:
        """Move the written files into place, and remove `stale`. A failure restores the previous files.

        A killed process cannot roll back, so the order ensures that a partial export never looks complete. All old
        files are removed before any new one arrives, and a sequence's first frame is removed first and added last. The
        destination is replaced last and atomically, so that it is never missing and never newer than its side files.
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
    """Return a sort key that puts frame 10000 after frame 9999."""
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
