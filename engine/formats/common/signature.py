"""Checksums that identify a file which Lipwright wrote and nobody has changed since."""

import re
import zlib
from collections.abc import Iterable
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from ...errors import LipwrightError
from ...system.files import has_content

SIGNATURE = "Written by Lipwright"
BLANK = "00000000"
PLACEHOLDER = f"{SIGNATURE}, CRC-32 {BLANK}"
"""A writer puts it within `REACH` bytes of either end of its file, and `sign` fills in the digits."""
REACH = 4096
CHECKSUM_FILE = ".{}.checksum"
"""The name of the side file for a format that has no room for a placeholder, such as a point cache."""
BLOCK = 2**18
PATTERN = re.compile(PLACEHOLDER.replace(BLANK, "([0-9a-f]{8})").encode())


class _Digits(NamedTuple):
    offset: int
    value: int


def sign(path: Path) -> None:
    """Record a finished file's checksum: in its placeholder, or else in a hidden file beside it."""
    if found := _find_digits(path):
        with path.open("rb+") as file:
            file.seek(found.offset)
            file.write(b"%08x" % checksum(path, found.offset))
    else:
        _checksum_file(path).write_bytes(_checksum_text(path))


def is_ours(path: Path) -> bool:
    """Tell whether Lipwright wrote a frame or a side file, even if it has been edited since."""
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return SIGNATURE.encode() in file.read(256)


def is_replaceable(path: Path) -> bool:
    """Tell whether a file can be replaced without losing work: it is missing, empty, or unchanged since signing."""
    if not has_content(path):
        return True
    if _find_digits(path):
        return not is_edited(path)
    return _checksum_file(path).is_file() and _checksum_file(path).read_bytes() == _checksum_text(path)


def check_replaceable(files: Iterable[Path]) -> None:
    """Refuse to write over what may be someone's work."""
    if file := next(filterfalse(is_replaceable, files), None):
        raise LipwrightError(
            f"{file} is not a file that Lipwright wrote, or has been changed since: choose another name, or replace"
            " it with --force."
        )


def is_edited(path: Path) -> bool:
    """Tell whether a file holds a checksum that it no longer matches."""
    found = _find_digits(path)
    return found is not None and found.value != checksum(path, found.offset)


def is_checksum_file(path: Path) -> bool:
    return path.match(CHECKSUM_FILE.format("*"))


def checksum(path: Path, digits_at: int | None = None) -> int:
    """Compute a file's CRC-32, skipping the checksum's own digits at offset `digits_at`."""
    crc = 0
    with path.open("rb") as file:
        if digits_at is not None:
            while block := file.read(min(BLOCK, digits_at - file.tell())):
                crc = zlib.crc32(block, crc)
            file.seek(digits_at + len(BLANK))
        while block := file.read(BLOCK):
            crc = zlib.crc32(block, crc)
    return crc


def _find_digits(path: Path) -> _Digits | None:
    """Find the checksum that a file holds."""
    with path.open("rb") as file:
        for start in (0, max(path.stat().st_size - REACH, 0)):
            file.seek(start)
            if match := PATTERN.search(file.read(REACH)):
                return _Digits(start + match.start(1), int(match[1], 16))
    return None


def _checksum_file(path: Path) -> Path:
    return path.with_name(CHECKSUM_FILE.format(path.name))


def _checksum_text(path: Path) -> bytes:
    return f"{SIGNATURE}\n{checksum(path):08x}\n".encode()
