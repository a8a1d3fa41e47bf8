"""The project file: a ZIP archive of `project.json` with each variant's curves and each fitted style."""

import os
import shutil
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from ..errors import LipwrightError
from ..files import replacing
from . import records
from .media import absolute
from .project import EXTENSION, Project

MANIFEST = "project.json"
LARGEST_PART = 1_000_000_000
"""Bytes, unpacked. The curves of a six-hour line take about a quarter of this."""
MOST_COMPRESSED = 100
"""How many times its own size a file may unpack to, beyond `LARGEST_PART`."""
ABANDONED_AFTER = 3600
"""Seconds without a write, after which a draft is taken for the remains of a kill."""

Edition = int
"""Tells one saved state of a file from another by its content, whatever has become of its dates."""


def is_project(path: Path) -> bool:
    return path.suffix.lower() == EXTENSION and not path.is_dir()


def load_project(path: Path | str) -> Project:
    """It opens whole whether or not its audio and its character are there."""
    return read_project(Path(path))[0]


def read_project(path: Path) -> tuple[Project, Edition]:
    with reading(path), ZipFile(path) as archive:
        sizes = [part.file_size for part in archive.infolist()]
        if max(sizes, default=0) > LARGEST_PART or sum(sizes) > LARGEST_PART + MOST_COMPRESSED * path.stat().st_size:
            raise ValueError("it unpacks to more than any project does")
        return from_parts(archive.read, _target(path).parent), _edition(archive)


def from_parts(read: Callable[[str], bytes], folder: Path) -> Project:
    return records.from_json(read(MANIFEST), folder, read)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong into a sentence."""
    try:
        yield
    except records.NewerError:
        raise LipwrightError(f"{path} was saved by a newer Lipwright: update to open it.") from None
    except FileNotFoundError as error:
        raise LipwrightError(f"{error.filename} does not exist.") from None
    except (PermissionError, IsADirectoryError) as error:
        raise LipwrightError(f"{path} could not be read: {error.strerror}.") from None
    except (BadZipFile, KeyError, EOFError, RuntimeError, OSError, zlib.error) as error:
        raise LipwrightError(f"{path} is damaged, or is not a Lipwright project.") from error
    except (ValueError, OverflowError, LipwrightError) as error:
        raise LipwrightError(f"{path} is damaged: {str(error).rstrip('.')}.") from error


def edition_at(path: Path) -> Edition | None:
    """None if there is no file. One that is no project has an edition that no project has."""
    try:
        with ZipFile(path) as archive:
            return _edition(archive)
    except FileNotFoundError:
        return None
    except (BadZipFile, OSError, ValueError, RuntimeError):
        return -1


def save_project(project: Project, path: Path | str, last_check: Callable[[], None] = lambda: None) -> Edition:
    """The earlier file stays whole until the new one is on the disk, and `last_check` has not raised."""
    path = _target(Path(path))
    try:
        _check_replaceable(path, project)
        _sweep(path)
        with replacing(path) as draft:
            edition = _write(project, draft, path.parent)
            if path.exists():
                with suppress(OSError):  # Not every file system has permissions.
                    shutil.copymode(path, draft)
            last_check()
    except OSError as error:
        raise LipwrightError(f"{path} could not be saved: {error.strerror or error}.") from error
    return edition


def _write(project: Project, draft: Path, folder: Path) -> Edition:
    names: dict[records.Part, str] = {}
    manifest = records.to_json(
        project, folder, lambda each: names.setdefault(each, records.part_name(each, len(names)))
    )
    # Undated, so that equal projects are equal files. Curves are not compressed: that would gain little, and slowly.
    with ZipFile(draft, "w") as archive:
        archive.writestr(_part(MANIFEST), manifest, ZIP_DEFLATED, 1)
        for each, name in names.items():
            with archive.open(_part(name), "w") as part:
                records.write_part(each, part)
        return _edition(archive)


def _part(name: str) -> ZipInfo:
    part = ZipInfo(name)
    part.external_attr = 0o644 << 16
    return part


def _edition(archive: ZipFile) -> Edition:
    return zlib.crc32(ascii([(part.filename, part.CRC, part.file_size) for part in archive.infolist()]).encode())


def _target(path: Path) -> Path:
    """A link to a project stays a link."""
    return Path(os.path.realpath(path)) if path.is_symlink() else absolute(path)


def _check_replaceable(path: Path, project: Project) -> None:
    if not path.exists():
        return
    if path.is_dir():
        raise LipwrightError(f"{path} is a folder: give the project a file's name.")
    if any(os.access(media.path, os.F_OK) and path.samefile(media.path) for media in project.media):
        raise LipwrightError(f"{path} is one of the project's own recordings or its character: choose another name.")
    if not os.access(path, os.W_OK) or not path.stat().st_mode & 0o222:  # The second holds for root too.
        raise LipwrightError(f"{path} is read-only: check it out, or save under another name.")


def _sweep(path: Path) -> None:
    for draft in path.parent.glob(f".lipwright-{'[0-9a-f]' * 12}{EXTENSION}"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > ABANDONED_AFTER:
                draft.unlink()
