"""A glTF file's JSON and the bytes behind it, whether binary or text, plain or compressed."""

import base64
import json
import struct
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

import numpy as np

from ...errors import LipwrightError
from ...face import quaternions
from .. import limits
from ..errors import DamagedError
from ..resources import Folder, read_file

Json = dict[str, Any]

MAGIC = b"glTF"
COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def extension(item: Json, *names: str) -> Json:
    """The first of these extensions that an item has, or an empty one."""
    extensions = item.get("extensions") or {}
    return next((extensions[name] for name in names if name in extensions), {})


class Document:
    def __init__(self, content: Json, binary: memoryview | None, folder: Path) -> None:
        self.json = content
        self._binary = binary
        self._folder = Folder(folder)
        self._buffers: dict[int, memoryview] = {}
        self._views: dict[int, memoryview] = {}

    @classmethod
    def open(cls, path: Path) -> Self:
        data = memoryview(read_file(path))
        chunks = _chunks(data) if data[:4] == MAGIC else {b"JSON": data}
        try:
            content = json.loads(bytes(chunks[b"JSON"]).rstrip(b"\0") if data[:4] == MAGIC else bytes(data))
        except ValueError:
            raise DamagedError("it is cut short, or is not glTF") from None
        if not str(content["asset"]["version"]).startswith("2"):
            raise LipwrightError(f"{path} is glTF {content['asset']['version']}: export it again as glTF 2.0.")
        return cls(content, chunks.get(b"BIN\0"), path.parent)

    def fetch(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        return self._folder.find(unquote(uri))

    def buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            if uri := self.json["buffers"][index].get("uri"):
                self._buffers[index] = memoryview(self.fetch(uri))
            elif index == 0 and self._binary is not None:
                self._buffers[index] = self._binary
            else:
                raise DamagedError("a buffer has no data")
        return self._buffers[index]

    def view(self, index: int) -> memoryview:
        """A buffer view's bytes, decompressed."""
        if index not in self._views:
            view = self.json["bufferViews"][index]
            packed = extension(view, "EXT_meshopt_compression", "KHR_meshopt_compression")
            self._views[index] = self._unpack(packed) if packed else self._slice(view)
        return self._views[index]

    def accessor(self, index: int) -> np.ndarray:
        """Elements by components. Normalised integers become floats."""
        accessor = self.json["accessors"][index]
        count, width, kind = accessor["count"], WIDTHS[accessor["type"]], accessor["componentType"]
        limits.check(count * width * 4, limits.BYTES, "bytes in one array")
        if "bufferView" in accessor:
            values = self._array(accessor, count, width, kind)
        else:
            values = np.zeros((count, width), COMPONENTS[kind])
        if sparse := accessor.get("sparse"):
            rows = self._array(sparse["indices"], sparse["count"], 1, sparse["indices"]["componentType"])
            values = values.copy()
            values[rows[:, 0]] = self._array(sparse["values"], sparse["count"], width, kind)
        return _normalised(values, accessor)

    def geometry(self, primitive: Json) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """A primitive's attributes by name, and its indices."""
        accessors = primitive["attributes"]
        attributes = {name: self.accessor(index) for name, index in accessors.items()}
        if draco := extension(primitive, "KHR_draco_mesh_compression"):
            import DracoPy

            try:
                mesh = DracoPy.decode(bytes(self.view(draco["bufferView"])))
            except DracoPy.FileTypeException:
                raise DamagedError("a Draco mesh does not decode") from None
            for name, number in draco["attributes"].items():
                values = mesh.get_attribute_by_unique_id(number)["data"]
                attributes[name] = _normalised(values, self.json["accessors"][accessors[name]])
            return attributes, mesh.faces.ravel()
        if "indices" in primitive:
            return attributes, self.accessor(primitive["indices"]).ravel()
        return attributes, np.arange(len(attributes["POSITION"]))

    def image(self, index: int) -> bytes:
        image = self.json["images"][index]
        return bytes(self.view(image["bufferView"])) if "bufferView" in image else self.fetch(image["uri"])

    def local_matrix(self, index: int) -> np.ndarray:
        node = self.json["nodes"][index]
        if "matrix" in node:
            return np.array(node["matrix"], float).reshape(4, 4).T
        matrix = np.eye(4)
        matrix[:3, :3] = quaternions.to_matrix(np.array(node.get("rotation", quaternions.IDENTITY), float))
        matrix[:3, :3] *= node.get("scale", 1)
        matrix[:3, 3] = node.get("translation", 0)
        return matrix

    def _slice(self, view: Json) -> memoryview:
        data = self.buffer(view["buffer"])[view.get("byteOffset", 0) :][: view["byteLength"]]
        if len(data) < view["byteLength"]:
            raise DamagedError("its data is cut short")
        return data

    def _unpack(self, view: Json) -> memoryview:
        import meshopt

        count, stride = view["count"], view["byteStride"]
        limits.check(count * stride, limits.BYTES, "bytes in one array")
        rows = meshopt.decode_gltf_buffer(bytes(self._slice(view)), count, stride, view["mode"], view.get("filter"))
        return rows.data.cast("B")

    def _array(self, place: Json, count: int, width: int, kind: int) -> np.ndarray:
        dtype = np.dtype(COMPONENTS[kind])
        stride = self.json["bufferViews"][place["bufferView"]].get("byteStride") or width * dtype.itemsize
        data = self.view(place["bufferView"])[place.get("byteOffset", 0) :]
        if stride < 0 or (count - 1) * stride + width * dtype.itemsize > len(data):
            raise DamagedError("an array runs past the end of its data")
        return np.ndarray((count, width), dtype, data, strides=(stride, dtype.itemsize))


def _chunks(data: memoryview) -> dict[bytes, memoryview]:
    version, length = struct.unpack_from("<II", data, 4)
    if version != 2:
        raise DamagedError(f"it is GLB version {version}, not 2")
    if length > len(data):
        raise DamagedError(f"it is cut short at {len(data):,} of {length:,} bytes")
    chunks: dict[bytes, memoryview] = {}
    position = 12
    while position + 8 <= length and len(chunks) < 2:
        size, kind = struct.unpack_from("<I4s", data, position)
        if kind in chunks:
            break
        chunks[kind] = data[position + 8 : position + 8 + size]
        position += 8 + size
    return chunks


def _normalised(values: np.ndarray, accessor: Json) -> np.ndarray:
    if accessor.get("normalized") and values.dtype.kind in "iu":
        return np.maximum(values.astype(np.float32) / np.iinfo(values.dtype).max, -1)
    return values
