"""Autosaves: a folder for each open window, laid out as an unpacked project, and locked while that window lives.

The system drops a lock however its process ends, so a folder that can be locked is one that a kill left behind.
"""

import itertools
import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_data_path

from ..errors import LipwrightError
from ..files import replacing
from . import records
from .file import MANIFEST, Edition, from_parts, reading
from .project import Project

ORIGIN = "origin.json"
"""Which file the window has open, and which edition of it."""


def recovery_folder() -> Path:
    return user_data_path("lipwright", appauthor=False) / "recovery"


class Autosave:
    """One window's folder. Only parts that it does not hold yet are written, so most edits cost one small file."""

    def __init__(self) -> None:
        self.folder = recovery_folder() / secrets.token_hex(8)
        self.folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._lock = _lock_of(self.folder)
        self._lock.acquire()
        self._names: dict[records.Part, str] = {}
        self._numbers = itertools.count()

    def belongs_to(self, path: Path | None, edition: Edition | None) -> None:
        _put(self.folder / ORIGIN, json.dumps([path and str(path), edition]).encode())

    def write(self, project: Project) -> None:
        used = set()

        def kept(part: records.Part) -> str:
            used.add(part)
            if part not in self._names:
                name = records.part_name(part, next(self._numbers))
                with replacing(self.folder / name) as draft, draft.open("wb") as file:
                    records.write_part(part, file)
                self._names[part] = name
            return self._names[part]

        _put(self.folder / MANIFEST, records.to_json(project, self.folder, kept))
        for part in self._names.keys() - used:
            (self.folder / self._names.pop(part)).unlink(missing_ok=True)

    def clear(self) -> None:
        """Nothing is unsaved. The curves stay, since the next edit will want them again."""
        (self.folder / MANIFEST).unlink(missing_ok=True)

    def close(self) -> None:
        _remove(self.folder)
        _release(self._lock)


@dataclass(frozen=True)
class Recovery:
    """Unsaved work that outlived its window."""

    folder: Path
    path: Path | None
    """The project's file, or None if it never had one."""
    edition: Edition | None
    time: datetime

    @property
    def title(self) -> str:
        return self.path.stem if self.path else "Untitled"

    @contextmanager
    def claimed(self) -> Iterator[Project]:
        """Yield the project, and remove the autosave if the block succeeds."""
        with _if_abandoned(self.folder) as free:
            if not free or not (self.folder / MANIFEST).exists():
                raise LipwrightError(f"Another window has already recovered {self.title}.")
            with reading(self.folder):
                project = from_parts(lambda name: (self.folder / name).read_bytes(), self.folder)
            yield project
            _remove(self.folder)

    def discard(self) -> None:
        with _if_abandoned(self.folder) as free:
            if free:
                _remove(self.folder)


def abandoned() -> list[Recovery]:
    """Newest first. The folders of windows that died with nothing unsaved are removed on the way."""
    found = []
    for folder in _folders():
        with suppress(OSError), _if_abandoned(folder) as free:
            if free and (folder / MANIFEST).exists():
                time = datetime.fromtimestamp((folder / MANIFEST).stat().st_mtime)
                found.append(Recovery(folder, *_origin(folder), time))
            elif free:
                _remove(folder)
    return sorted(found, key=lambda recovery: recovery.time, reverse=True)


def holders(path: Path) -> Iterator[Path]:
    """The folders of this user's living windows that have a project's file open."""
    for folder in _folders():
        if (theirs := _origin(folder)[0]) and theirs.resolve() == path.resolve():
            with _if_abandoned(folder) as free:
                held = not free
            if held:
                yield folder


def _folders() -> list[Path]:
    return [folder for folder in recovery_folder().glob("*") if folder.is_dir()]


def _origin(folder: Path) -> tuple[Path | None, Edition | None]:
    try:
        path, edition = json.loads((folder / ORIGIN).read_bytes())
        return path and Path(path), edition
    except (OSError, ValueError, TypeError):
        return None, None


def _lock_of(folder: Path) -> FileLock:
    """Beside the folder, so that it is held before the folder exists and after it has gone."""
    return FileLock(folder.with_suffix(".lock"), blocking=False, thread_local=False)


@contextmanager
def _if_abandoned(folder: Path) -> Iterator[bool]:
    lock = _lock_of(folder)
    with suppress(Timeout):
        lock.acquire()
    try:
        yield lock.is_locked
    finally:
        if lock.is_locked and not folder.exists():
            _release(lock)
        lock.release()


def _release(lock: FileLock) -> None:
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()


def _remove(folder: Path) -> None:
    # First, so that a kill half way leaves nothing that looks recoverable.
    (folder / MANIFEST).unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)


def _put(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)
