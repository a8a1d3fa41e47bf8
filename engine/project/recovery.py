"""Autosaves: a folder for each open window, laid out as an unpacked project."""

import json
import os
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from ..errors import LipwrightError
from ..system.files import flush, replacing
from ..system.locks import FolderLock, abandoned_in, data_folder, folders_in, is_locked
from . import records
from .file import MANIFEST, Edition, reading
from .parts import Part, part_name, read_part, write_part
from .project import Project

ORIGIN = "origin.json"

PathText = Annotated[str, msgspec.Meta(pattern=r"^[^\x00]+$")]


class Origin(NamedTuple):
    """The file that a window has open, if any, with its edition and the line that is shown."""

    path: Path | None = None
    edition: Edition | None = None
    line_id: str | None = None


def recovery_folder() -> Path:
    return data_folder() / "recovery"


class Autosave:
    """One window's autosave folder. Only new parts are written, so most edits write two small files."""

    def __init__(self, lock: FolderLock | None = None) -> None:
        self._lock = lock or FolderLock.new(recovery_folder())
        self.folder = self._lock.folder
        self._names: dict[Part, str] = {}

    def read(self) -> Project:
        @cache
        def part(name: str) -> Part:
            read = read_part(name, (self.folder / name).read_bytes())
            self._names[read] = name
            return read

        with reading(self.folder):
            return records.from_json((self.folder / MANIFEST).read_bytes(), self.folder, part)

    def write(self, project: Project, origin: Origin) -> None:
        """Save a project. If that fails, the last autosave stays complete, and the new files are deleted."""
        old, new = self._names, dict[Part, str]()

        def name_of(part: Part) -> str:
            return new.setdefault(part, old.get(part) or part_name(part, secrets.randbits(48)))

        manifest = records.to_json(project, self.folder, name_of)
        try:
            _write_parts({path: part for part, name in new.items() if not (path := self.folder / name).exists()})
            self._note(origin)
            self._put(MANIFEST, manifest)
            self._names = new
        finally:
            for name in {*old.values(), *new.values()}.difference(self._names.values()):
                (self.folder / name).unlink(missing_ok=True)

    def clear(self, origin: Origin) -> None:
        """Record that nothing is unsaved. The curves are kept, since the next edit needs them again."""
        (self.folder / MANIFEST).unlink(missing_ok=True)
        self._note(origin)

    def remove(self) -> None:
        # First, so that a kill half way leaves nothing that looks recoverable.
        (self.folder / MANIFEST).unlink(missing_ok=True)
        self._lock.remove()

    def _note(self, origin: Origin) -> None:
        self._put(ORIGIN, json.dumps([origin.path and str(origin.path), origin.edition, origin.line_id]).encode())

    def _put(self, name: str, content: bytes) -> None:
        with replacing(self.folder / name) as draft:
            draft.write_bytes(content)


@dataclass(frozen=True)
class Recovery:
    """Unsaved work from a window that crashed or was killed."""

    folder: Path
    origin: Origin
    time: datetime

    @property
    def title(self) -> str:
        return self.origin.path.stem if self.origin.path else "Untitled"

    def resume(self) -> tuple[Autosave, Project]:
        """Take over the folder, and read its project. Nothing is copied, so this works on a full disk too."""
        if not (self.folder / MANIFEST).exists() or is_locked(self.folder):
            raise LipwrightError(f"Another window has already recovered {self.title}.")
        autosave = Autosave(lock := FolderLock(self.folder))
        try:
            return autosave, autosave.read()
        except LipwrightError:
            lock.release()
            raise

    def discard(self) -> None:
        with suppress(TimeoutError):
            Autosave(FolderLock(self.folder)).remove()


def abandoned() -> list[Recovery]:
    """List the recoverable work, newest first, and delete abandoned folders that hold nothing unsaved."""
    found = []
    for lock in abandoned_in(recovery_folder()):
        try:
            time = datetime.fromtimestamp((lock.folder / MANIFEST).stat().st_mtime)
            found.append(Recovery(lock.folder, _origin(lock.folder), time))
        except FileNotFoundError:
            lock.remove()
        except OSError:
            continue
    return sorted(found, key=lambda recovery: recovery.time, reverse=True)


def holders(path: Path) -> list[Path]:
    """List the autosave folders of this user's running windows that have a project file open."""
    paths = {folder: _origin(folder).path for folder in folders_in(recovery_folder())}
    return [folder for folder, theirs in paths.items() if is_same_path(theirs, path) and is_locked(folder)]


def is_same_path(one: Path | None, other: Path) -> bool:
    return one is not None and os.path.realpath(one) == os.path.realpath(other)


def _write_parts(parts: dict[Path, Part]) -> None:
    """Write parts directly. They need no atomic write, since no manifest names them yet."""
    for path, part in parts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            write_part(part, file)
    with ThreadPoolExecutor(16) as threads:  # A disk serves many flushes at once as quickly as one.
        list(threads.map(flush, parts))


def _origin(folder: Path) -> Origin:
    """Read an autosave's origin. If that fails, the work is recovered as untitled."""
    try:
        content = json.loads((folder / ORIGIN).read_bytes())
        path, edition, line_id = msgspec.convert(content, tuple[PathText | None, Edition | None, str | None])
        os.fsencode(path or "")
    except (OSError, ValueError, RecursionError):
        return Origin()
    return Origin(Path(path) if path and Path(path).is_absolute() else None, edition, line_id)
