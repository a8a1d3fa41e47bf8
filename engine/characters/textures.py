"""A character's images, as PNG, JPEG or WebP."""

import io
import struct
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import PureWindowsPath
from threading import Lock

from PIL import Image

from ..errors import LipwrightError
from . import limits

KTX2 = b"\xabKTX 20"
FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "DDS", "GIF", "TGA")
DECODERS = 4
UNREADABLE = (
    LipwrightError, OSError, ValueError, LookupError, TypeError, RuntimeError, SyntaxError, struct.error,
    Image.DecompressionBombError,
)  # fmt: skip


class Textures:
    """Loads each image once. An image that fails to load is left out, and listed in `notes`."""

    def __init__(self) -> None:
        self._loaded: dict[str, bytes | None] = {}
        self._failed: list[str] = []
        self._lacks_decoder = False
        self._tally, self._lock = limits.Tally(), Lock()

    def get(self, name: str, read: Callable[[], bytes]) -> bytes | None:
        """Load an image as PNG, JPEG or WebP, or return None. `name` is its cache key, and its name in `notes`."""
        if name not in self._loaded:
            try:
                with self._lock:  # Readers cache and count what they read.
                    data = read()
                self._loaded[name] = self._portable(data)
            except ImportError:
                self._loaded[name], self._lacks_decoder = None, True
            except UNREADABLE:
                self._loaded[name] = None
                self._failed.append(PureWindowsPath(name).name or name)
        return self._loaded[name]

    def preload(self, images: dict[str, Callable[[], bytes]]) -> None:
        """Load images on several threads. Each has a name and a function that reads it, as for `get`."""
        with ThreadPoolExecutor(DECODERS) as pool:
            list(pool.map(self.get, images, images.values()))

    def cut_out(self, name: str, color: bytes | None, opacity: bytes) -> bytes | None:
        """Combine a colour map and an opacity map, such as lashes and hair cards have, into one image."""
        return self.get(name, lambda: _with_alpha(color, opacity))

    @property
    def notes(self) -> tuple[str, ...]:
        notes = ["KTX2 textures were left out: their decoder, alktx2, is not installed."] if self._lacks_decoder else []
        if names := ", ".join(sorted(self._failed)):
            notes.append(f"These textures are missing, damaged, too large or outside the character's folder: {names}.")
        return tuple(notes)

    def _portable(self, data: bytes) -> bytes:
        if data.startswith(KTX2):
            import alktx2

            # The decoder takes memory for whatever size the header claims.
            width, height = struct.unpack_from("<II", data, 20)
            self._count(width * max(height, 1))
            return _encoded(_open(alktx2.decode_ktx2_to_bytes(data, format="tga")[0]))
        image = _open(data)
        self._count(image.width * image.height)
        if image.format == "PNG":
            image.verify()
            return data
        if image.format in ("JPEG", "WEBP"):
            # Decoding a JPEG at the smallest size finds the same damage much faster.
            image.draft(None, (1, 1))
            image.load()
            return data
        return _encoded(image)

    def _count(self, pixels: int) -> None:
        limits.TEXTURE.check(pixels)
        with self._lock:
            self._tally.add(limits.PIXELS, pixels)


def png_or_jpeg(file: bytes) -> bytes:
    """Convert a material's image for formats that do not take WebP. It is too slow to do when a character opens."""
    return _encoded(image) if (image := _open(file)).format == "WEBP" else file


def _open(data: bytes) -> Image.Image:
    return Image.open(io.BytesIO(data), formats=FORMATS)


def _is_opaque(pixels: Image.Image) -> bool:
    return pixels.getchannel("A").getextrema() == (255, 255)


def _encoded(image: Image.Image) -> bytes:
    """Encode an image as JPEG if it is opaque, and otherwise as PNG."""
    pixels, output = image if image.mode == "RGBA" else image.convert("RGBA"), io.BytesIO()
    if _is_opaque(pixels):
        pixels.convert("RGB").save(output, "JPEG", quality=95, subsampling=0)
    else:
        pixels.save(output, "PNG", compress_level=1)
    return output.getvalue()


def _with_alpha(color: bytes | None, opacity: bytes) -> bytes:
    mask = _open(opacity).convert("RGBA")
    pixels = _open(color).convert("RGBA") if color else Image.new("RGBA", mask.size, "white")
    pixels.putalpha((mask.convert("L") if _is_opaque(mask) else mask.getchannel("A")).resize(pixels.size))
    return _encoded(pixels)
