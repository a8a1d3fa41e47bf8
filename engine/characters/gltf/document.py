"""A glTF file's JSON and the bytes behind it, whether binary or text, plain or compressed."""

import base64
import struct
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

import msgspec

from ...errors import LipwrightError
from .. import limits
from ..errors import DamagedError
from ..folder import Folder, read_file
from .schema import ABSENT, ByteRange, Gltf, Meshopt, at

Json = dict[str, Any]

MAGIC = b"glTF"
UNDERSTOOD = (
    "KHR_mesh_quantization", "KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression", "VRM",
    "KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_", "EXT_lights_", "KHR_animation_",
)  # fmt: skip
"""The name prefixes of the extensions that are read, and of those that do not affect geometry."""


class GltfDocument:
    def __init__(self, content: Json, binary: memoryview | None, folder: Path) -> None:
        self.json = content
        try:
            self.gltf = msgspec.convert(_without_nulls(content), Gltf, strict=False)
        except msgspec.ValidationError as error:
            raise DamagedError(f"it is not valid glTF ({error})") from None
        except RecursionError:
            raise DamagedError("its JSON is nested too deeply") from None
        for view in self.gltf.buffer_views:
            for span in filter(None, (view, view.extensions.meshopt, view.extensions.newer_meshopt)):
                at(self.gltf.buffers, span.buffer, "buffer")
        self._binary = binary
        self._folder = Folder(folder)
        self._tally = limits.Tally()
        self._buffers: dict[int, memoryview] = {}
        self._views: dict[int, memoryview] = {}

    @classmethod
    def open(cls, path: Path) -> Self:
        data = memoryview(read_file(path))
        text, binary = _chunks(data) if data[:4] == MAGIC else (data, None)
        try:
            content = msgspec.json.decode(str(text, "utf-8-sig", "replace").rstrip("\0"))
            version = str(content["asset"]["version"])
        except msgspec.DecodeError as error:
            raise DamagedError(f"it is not glTF, or not all of it ({error})") from None
        except (KeyError, TypeError, RecursionError):
            raise DamagedError("it is JSON, but it is not glTF") from None
        if not version.startswith("2"):
            raise LipwrightError(f"{path} is glTF {version}: export it again as glTF 2.0.")
        document = cls(content, binary, path.parent)
        if needed := [name for name in document.gltf.extensions_required if not name.startswith(UNDERSTOOD)]:
            raise LipwrightError(f"{path} needs the extension {needed[0]}: export it again without that.")
        return document

    def fetch(self, uri: str) -> bytes:
        if not uri.startswith("data:"):
            return self._folder.find(unquote(uri))
        try:
            return base64.b64decode(uri.partition(",")[2])
        except ValueError:
            raise DamagedError("the data that it embeds is not base64") from None

    def buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            if uri := at(self.gltf.buffers, index, "buffer").uri:
                self._buffers[index] = memoryview(self.fetch(uri))
            elif index == 0 and self._binary is not None:
                self._buffers[index] = self._binary
            else:
                raise DamagedError(f"buffer {index} has no data")
            self._tally.add(limits.DATA, len(self._buffers[index]))
        return self._buffers[index]

    def view(self, index: int) -> memoryview:
        """Return a buffer view's bytes, decompressed."""
        if index not in self._views:
            view = at(self.gltf.buffer_views, index, "buffer view")
            packed = view.extensions.meshopt or view.extensions.newer_meshopt
            self._views[index] = self._unpack(packed) if packed else self._slice(view)
        return self._views[index]

    def image(self, index: int) -> bytes:
        image = at(self.gltf.images, index, "image")
        return self.fetch(image.uri) if image.buffer_view == ABSENT else bytes(self.view(image.buffer_view))

    def _slice(self, span: ByteRange) -> memoryview:
        data = self.buffer(span.buffer)[span.byte_offset :][: span.byte_length]
        if len(data) < span.byte_length:
            raise DamagedError(f"buffer {span.buffer} is cut short")
        return data

    def _unpack(self, view: Meshopt) -> memoryview:
        import meshopt

        self._tally.add(limits.DATA, view.count * view.byte_stride)
        data = bytes(self._slice(view))
        try:
            return meshopt.decode_gltf_buffer(data, view.count, view.byte_stride, view.mode, view.filter).data.cast("B")
        except (ValueError, TypeError):
            raise DamagedError("its meshopt data does not decode") from None


def _chunks(data: memoryview) -> tuple[memoryview, memoryview | None]:
    """Split a GLB file into its JSON and its buffer, if it has one."""
    if len(data) < 20:
        raise DamagedError("it is cut short")
    length, size = struct.unpack_from("<II", data, 8)
    if length > len(data):
        raise DamagedError(f"it is cut short at {len(data):,} of {length:,} bytes")
    text, rest = data[20 : 20 + size], data[20 + size :]
    if rest[4:8] != b"BIN\0":
        return text, None
    return text, rest[8:][: int.from_bytes(rest[:4], "little")]


def _without_nulls(value: Any) -> Any:
    """Remove nulls, which some exporters write for fields that they should omit."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
