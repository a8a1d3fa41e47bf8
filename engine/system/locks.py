"""Folders that each belong to one running window, so that another can tell work in hand from what a kill left.

The system drops a lock however its process ends. A folder that can be locked is therefore one that was abandoned.
"""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout
from platformdirs import user_data_path


def data_folder() -> Path:
    return user_data_path("lipwright", appauthor=False)


class FolderLock:
    """Held until it is released or forgotten. Making one raises `TimeoutError` if another window holds the folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # Beside the folder, so that it is held before the folder exists and after it has gone.
        self._lock = FileLock(folder.with_suffix(".lock"), blocking=False, thread_local=False)
        self._lock.acquire()

    @classmethod
    def new(cls, parent: Path) -> Self:
        parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        return cls(parent / secrets.token_hex(8))

    def release(self) -> None:
        self._lock.release()

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.release()
        with suppress(OSError):
            Path(self._lock.lock_file).unlink()


def folders_in(parent: Path) -> list[Path]:
    return [folder for folder in parent.glob("*") if folder.is_dir()]


def is_locked(folder: Path) -> bool:
    try:
        FolderLock(folder).release()
    except Timeout:
        return True
    return False


def abandoned_in(parent: Path) -> Iterator[FolderLock]:
    """Each is held until the next is asked for."""
    for folder in folders_in(parent):
        try:
            lock = FolderLock(folder)
        except OSError:
            continue
        yield lock
        lock.release()
