"""Locks on the folders of running windows, which tell them from folders that a crash left.

The system releases a lock however its process ends, so a folder that can be locked was abandoned.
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
    """A lock that is held until it is released or collected. Raises `TimeoutError` if another window holds it."""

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
    """Yield a lock on each abandoned folder. Each is held until the next is requested."""
    for folder in folders_in(parent):
        try:
            lock = FolderLock(folder)
        except OSError:
            continue
        yield lock
        lock.release()
