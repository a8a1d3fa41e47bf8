"""Notes of the recordings that are being made, by which a later window finds those that were cut short."""

import os
from contextlib import suppress
from pathlib import Path

from ..system.locks import FolderLock, abandoned_in, data_folder

NOTE = "path"


def note_recording(path: Path) -> FolderLock | None:
    """Remove the lock once the user has the recording. None if there is nowhere to note it, which must not stop it."""
    with suppress(OSError):
        lock = FolderLock.new(_folder())
        lock.folder.mkdir()
        (lock.folder / NOTE).write_bytes(os.fsencode(path))
        return lock
    return None


def take_cut_short() -> list[Path]:
    """The recordings whose windows have gone. Each is given once."""
    paths = []
    for lock in abandoned_in(_folder()):
        with suppress(OSError):
            if (path := Path(os.fsdecode((lock.folder / NOTE).read_bytes()))).is_file():
                paths.append(path)
        lock.remove()
    return sorted(paths)


def _folder() -> Path:
    return data_folder() / "unfinished"
