"""The hidden folders in which exports are written, and removing those that a killed process left."""

import platform
import secrets
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path

PREFIX = ".lipwright-export-"
MACHINE = f"{zlib.crc32(platform.node().encode(errors='replace')):08x}"
ABANDONED_AFTER = 3600
"""Seconds without a write. Not every network shares locks, so other machines' folders are removed by age."""
SWEPT_EVERY = 60
"""Seconds between clean-ups. Otherwise each line of a batch would list the files of all earlier lines."""


def draft_folder(parent: Path) -> Path:
    """Choose a unique path for a draft folder. `in_use` creates it, inside a folder that also holds its lock."""
    return parent / f"{PREFIX}{MACHINE}-{secrets.token_hex(4)}" / "new"


@contextmanager
def in_use(draft: Path) -> Iterator[None]:
    """Make the folder, and remove it afterwards with whatever it still holds."""
    _sweep(draft.parents[1].absolute(), time.time() // SWEPT_EVERY)
    try:
        draft.parent.mkdir(parents=True)
        with _locked(draft):
            draft.mkdir()
            yield
    finally:
        shutil.rmtree(draft.parent, ignore_errors=True)


@contextmanager
def _locked(draft: Path) -> Iterator[bool]:
    """Try to hold the draft's lock, and yield whether it was free. The system releases it however the process ends."""
    from filelock import FileLock  # Slow to import, and listing the formats does not need it.

    with ExitStack() as stack:
        is_held = False
        with suppress(OSError, NotImplementedError):  # Some file systems have no locks.
            is_held = bool(stack.enter_context(FileLock(draft.with_name("lock"), blocking=False)))
        yield is_held


@lru_cache
def _sweep(parent: Path, period: float) -> None:
    for folder in parent.glob(f"{PREFIX}*"):
        with suppress(OSError):
            if _is_abandoned(folder / "new"):
                shutil.rmtree(folder)


def _is_abandoned(draft: Path) -> bool:
    if draft.parent.name.startswith(PREFIX + MACHINE) and draft.exists():
        with _locked(draft) as was_free:
            return was_free
    return time.time() - max(path.stat().st_mtime for path in (draft.parent, *draft.glob("*"))) > ABANDONED_AFTER
