"""Writing files so that a failure leaves the earlier file as it was."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from ..errors import LipwrightError

CACHE = user_cache_path("lipwright", appauthor=False)
IN_USE = (5, 32)
"""Windows's errors for replacing, and for moving, a file that a program holds open."""


def is_one_of(path: Path, files: Iterable[Path | None]) -> bool:
    """Tell whether a path is one of the files, under any name. Unlike `exists`, `os.access` never raises."""
    return path.exists() and any(file and os.access(file, os.F_OK) and path.samefile(file) for file in files)


def check_exist(*paths: Path | None) -> None:
    for path in paths:
        if path and not path.exists():
            raise LipwrightError(f"{path} does not exist.")


def has_content(path: Path) -> bool:
    """Tell whether a file exists and is not empty."""
    try:
        return path.stat().st_size > 0
    except (OSError, ValueError):
        return False


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden path beside `path`, which takes its place if the block succeeds.

    As if the file were written in place, a link to it stays a link, it keeps its permissions, and it must be writable.
    """
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise OSError(errno.EINVAL, "It is a folder or a device", str(path))
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):  # Root may write all.
        raise PermissionError(errno.EACCES, "It is read-only", str(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".lipwright-{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        yield draft
        flush(draft)
        with suppress(OSError):  # There may be no earlier file, and not every file system has permissions.
            shutil.copymode(target, draft)
        move(draft, target)
    except OSError as error:
        if error.filename == str(draft) or (error.filename is None and error.errno == errno.ENOSPC):
            error.filename = str(path)  # The name that the user knows.
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def move(source: Path, target: Path) -> None:
    """Rename a file, replacing any at the target. Where Windows says only "Access is denied", name the cause."""
    try:
        source.replace(target)
    except PermissionError as error:
        if getattr(error, "winerror", None) not in IN_USE:
            raise
        held = target if target.exists() else source
        problem = f"Another program has {held.name} open, or it is protected: close it there, and try again"
        raise PermissionError(errno.EACCES, problem, str(held)) from error


def flush(path: Path) -> None:
    """Wait until a file's content is on the disk."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def check_folder(folder: Path) -> None:
    """Refuse a folder for output that could not be made or written in."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise LipwrightError(f"{nearest} is a file, so nothing can be written inside it.")
    if not os.access(nearest, os.W_OK):
        raise LipwrightError(f"Writing in {nearest} is not permitted.")
