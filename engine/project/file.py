"""The project file: a ZIP archive of `project.json` and the large `parts`."""

import os
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from ..errors import LipwrightError
from ..progress import Progress, silently
from ..system.files import is_one_of, replacing
from ..system.versions import NewerFileError
from . import records
from .mappings import with_mappings
from .media import absolute
from .parts import Part, part_name, read_part, write_part
from .project import EXTENSION, Project

MANIFEST = "project.json"
MOST_COMPRESSED, ALLOWANCE = 4, 4_000_000
"""A file may unpack to this many times its size, and these bytes more. Lipwright's own are not compressed at all."""
ABANDONED_AFTER = 3600
"""Seconds without a write, after which a draft counts as left by a killed process."""

Edition = int
"""A checksum of a project file's content, which tells saved states apart whatever their dates."""


def is_project(path: Path) -> bool:
    return path.suffix.lower() == EXTENSION and not path.is_dir()


def load_project(path: Path | str) -> Project:
    """Read a .lipwright file, and return its `Project`. Its audio and character files need not exist.

    Raises:
        LipwrightError: The file is missing, unreadable or damaged, or was saved by a newer Lipwright.
    """
    return read_project(Path(path))[0]


def read_project(path: Path) -> tuple[Project, Edition]:
    with reading(path), ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > ALLOWANCE + MOST_COMPRESSED * path.stat().st_size:
            raise ValueError("it unpacks to more than any project of its size does")
        read = partial(_unpacked, archive)
        part = cache(lambda name: read_part(name, read(name)))
        return records.from_json(read(MANIFEST), _real(path).parent, part), _edition(archive)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn any error in reading a project into a `LipwrightError`."""
    try:
        yield
    except NewerFileError:
        raise NewerFileError(path) from None
    except FileNotFoundError as error:
        raise LipwrightError(f"{error.filename} does not exist.") from None
    except (PermissionError, IsADirectoryError) as error:
        raise LipwrightError(f"{path} could not be read: {error.strerror}.") from None
    except MemoryError:
        raise LipwrightError(f"There is not enough memory to open {path}.") from None
    except (BadZipFile, KeyError, EOFError, RuntimeError, OSError, zlib.error) as error:
        raise LipwrightError(f"{path} is damaged, or is not a Lipwright project.") from error
    except (ValueError, OverflowError, LipwrightError) as error:
        raise LipwrightError(f"{path} is damaged: {_clause(error)}.") from error


def edition_at(path: Path) -> Edition | None:
    """Return a file's edition: None if there is no file, and -1 if it is not a project."""
    try:
        with ZipFile(path) as archive:
            return _edition(archive)
    except FileNotFoundError:
        return None
    except (BadZipFile, OSError, ValueError, RuntimeError):
        return -1


def save_project(
    project: Project, path: Path | str, progress: Progress = silently, last_check: Callable[[], None] = lambda: None
) -> Edition:
    """Write a project atomically: an earlier file stays complete until the new one is on the disk.

    Args:
        project: The project. Its audio and character are saved as relative paths, and are not copied.
            The automatic mapping of a character of your own is saved too.
        path: The .lipwright file to write or replace.
        progress: Called with a task's name and the fraction that is done. It may raise `CancelledError`.
        last_check: Called just before the file is replaced. It may raise an exception to prevent that.

    Returns:
        A checksum of the saved content.

    Raises:
        LipwrightError: The file cannot be written or is one of the project's inputs, or the project is invalid.
    """
    path = _real(Path(path))
    manifest, parts = _serialised(with_mappings(project), path)
    try:
        if is_one_of(path, (media.path for media in project.media)):
            raise LipwrightError(f"{path} is one of the project's recordings, or its character: choose another name.")
        _remove_abandoned_drafts(path.parent)
        with replacing(path) as draft:
            edition = _write(manifest, parts, draft, progress)
            last_check()
    except OSError as error:
        raise LipwrightError(f"{path} could not be saved: {error.strerror or error}.") from error
    _flush_folder(path.parent)
    return edition


def _serialised(project: Project, path: Path) -> tuple[bytes, dict[str, Part]]:
    """Return the manifest and the parts, after a test load, so that an invalid file never replaces a good one."""
    names: dict[Part, str] = {}
    try:
        manifest = records.to_json(
            project, path.parent, lambda part: names.setdefault(part, part_name(part, len(names)))
        )
        parts = {name: part for part, name in names.items()}
        records.from_json(manifest, path.parent, parts.__getitem__)
    except (ValueError, LipwrightError) as error:
        raise LipwrightError(f"{path} was not saved, since it would not open again: {_clause(error)}.") from error
    return manifest, parts


def _write(manifest: bytes, parts: dict[str, Part], draft: Path, progress: Progress) -> Edition:
    # Not compressed: curves would gain little, and slowly.
    with ZipFile(draft, "w") as archive:
        archive.writestr(_entry(MANIFEST), manifest)
        for done, (name, part) in enumerate(parts.items()):
            progress("Saving", done / len(parts))
            with archive.open(_entry(name), "w", force_zip64=True) as file:
                write_part(part, file)
        return _edition(archive)


def _entry(name: str) -> ZipInfo:
    """Make an archive entry with no date, so that equal projects give equal files."""
    entry = ZipInfo(name)
    entry.external_attr = 0o644 << 16
    return entry


def _unpacked(archive: ZipFile, name: str) -> bytes:
    """Read an entry, up to its stated size. `zipfile` respects that limit only with these two compression methods."""
    if (entry := archive.getinfo(name)).compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError("it has been packed again with another method than Deflate")
    with archive.open(entry) as file:
        return file.read(entry.file_size)


def _edition(archive: ZipFile) -> Edition:
    return zlib.crc32(ascii([(entry.filename, entry.CRC, entry.file_size) for entry in archive.infolist()]).encode())


def _real(path: Path) -> Path:
    """Resolve a link, since paths in a project are relative to the file's own folder."""
    return Path(os.path.realpath(path)) if path.is_symlink() else absolute(path)


def _clause(error: Exception) -> str:
    return f"{error!s:.300}".rstrip(".")


def _remove_abandoned_drafts(folder: Path) -> None:
    for draft in folder.glob(f".lipwright-{'[0-9a-f]' * 12}{EXTENSION}"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > ABANDONED_AFTER:
                draft.unlink()


def _flush_folder(folder: Path) -> None:
    """Make a rename survive a power cut, since the autosave is deleted next. Windows cannot open a folder."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
