"""Markers for recordings in progress, so that the next window can find those that a crash interrupted."""

import os
from contextlib import suppress
from pathlib import Path

from ..system.locks import FolderLock, abandoned_in, data_folder

NOTE = "path"


def note_recording(path: Path) -> FolderLock | None:
    """Mark a recording as in progress.

    Remove the returned lock once the user has it. Returns None if the marker cannot be written, which must not stop the
    recording.
    """
    with suppress(OSError):
        lock = FolderLock.new(_folder())
        lock.folder.mkdir()
        (lock.folder / NOTE).write_bytes(os.fsencode(path))
        return lock
    return None


def take_cut_short() -> list[Path]:
    """Return the recordings whose windows have exited, and remove their markers."""
    paths = []
    for lock in abandoned_in(_folder()):
        with suppress(OSError):
            if (path := Path(os.fsdecode((lock.folder / NOTE).read_bytes()))).is_file():
                paths.append(path)
        lock.remove()
    return sorted(paths)


def _folder() -> Path:
    return data_folder() / "unfinished"
