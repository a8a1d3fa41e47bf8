"""The files that a character refers to. They come from its own folder and from nowhere else."""

import io
from collections.abc import Callable
from functools import cached_property
from itertools import islice
from pathlib import Path, PureWindowsPath

from PIL import Image

from ..errors import LipwrightError
from . import limits

KTX2 = b"\xabKTX 20"
IMAGE_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "DDS", "GIF", "TGA")
MOST_FILES_SEARCHED = 5000


def read_file(path: Path) -> bytes:
    limits.check(path.stat().st_size, limits.BYTES, "bytes")
    return path.read_bytes()


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()

    def read(self, reference: str) -> bytes:
        """The file at a relative path, which may have been written on Windows."""
        written = PureWindowsPath(reference)
        # An absolute path is refused unseen: on Windows, even looking at a share opens a connection.
        relative = not written.anchor and ":" not in reference
        if not relative or not (path := self.path.joinpath(*written.parts).resolve()).is_relative_to(self.path):
            raise LipwrightError(f"{reference} is outside the character's folder, and so was not read.")
        if not path.is_file():
            raise LipwrightError(f"{reference} is missing from {self.path}.")
        return read_file(path)

    def find(self, reference: str) -> bytes:
        """As `read`, or else a file of the same name nearby: references outlive the disks they were made on."""
        try:
            return self.read(reference)
        except LipwrightError:
            if namesake := self._nearby.get(PureWindowsPath(reference).name.casefold()):
                return self.read(str(namesake.relative_to(self.path)))
            raise

    @cached_property
    def _nearby(self) -> dict[str, Path]:
        files = [*islice(self.path.glob("*/*"), MOST_FILES_SEARCHED), *islice(self.path.glob("*"), MOST_FILES_SEARCHED)]
        return {file.name.casefold(): file for file in files}


class Textures:
    """Loads each image once. One that fails costs the character its colour, and is noted."""

    def __init__(self) -> None:
        self._loaded: dict[str, bytes | None] = {}
        self._failed: list[str] = []
        self._undecodable = False

    def get(self, name: str, read: Callable[[], bytes]) -> bytes | None:
        """`name` tells one image from another, and stands for it in the note."""
        if name not in self._loaded:
            try:
                self._loaded[name] = _portable(read())
            except ImportError:
                self._loaded[name], self._undecodable = None, True
            except (LipwrightError, OSError, ValueError, RuntimeError, SyntaxError, Image.DecompressionBombError):
                self._loaded[name] = None
                self._failed.append(PureWindowsPath(name).name or name)
        return self._loaded[name]

    @property
    def notes(self) -> tuple[str, ...]:
        notes = ["KTX2 textures were left out: their decoder, alktx2, is not installed."] if self._undecodable else []
        if names := ", ".join(self._failed):
            notes.append(f"These textures are missing, damaged or outside the character's folder: {names}.")
        return tuple(notes)


def _portable(data: bytes) -> bytes:
    """An image as PNG or JPEG, which every renderer and format takes."""
    if data.startswith(KTX2):
        import alktx2

        data, _ = alktx2.decode_ktx2_to_bytes(data, format="tga")
    image = Image.open(io.BytesIO(data), formats=IMAGE_FORMATS)
    if image.format == "PNG":
        image.verify()
        return data
    if image.format == "JPEG":
        # Decoding at the smallest size finds damage as surely, and far sooner.
        image.draft(None, (1, 1))
        image.load()
        return data
    pixels, output = image.convert("RGBA"), io.BytesIO()
    if pixels.getchannel("A").getextrema() == (255, 255):
        pixels.convert("RGB").save(output, "JPEG", quality=95, subsampling=0)
    else:
        pixels.save(output, "PNG", compress_level=1)
    return output.getvalue()
