"""The binary FBX container: a tree of named records, each with a list of typed values."""

import struct
import zlib
from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import numpy as np

MAGIC = b"Kaydara FBX Binary  \x00\x1a\x00"
VERSION = 7400
LARGEST_FILE = 2**32 - 1
"""Version 7400 has 32-bit offsets."""
LARGEST_ARRAY = 2**30
"""Bytes, once inflated."""
DEEPEST_NESTING = 64
SMALLEST_DEFLATED = 1024

# Autodesk's reader checks the file's id and its footer against the creation time, by an unpublished rule.
# These three are known to agree.
CREATION_TIME = "1970-01-01 10:00:00:000"
FILE_ID = bytes.fromhex("28b32aebb624ccc2bfc8b02aa92bfcf1")
FOOTER_ID = bytes.fromhex("fabcab09d0c8d466b176fb831cf7267e")
FOOTER_MAGIC = bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")

SCALARS = {b"C": "<?", b"B": "<?", b"Z": "<b", b"Y": "<h", b"I": "<i", b"L": "<q", b"F": "<f", b"D": "<d"}
ARRAYS = {b"b": "?", b"c": "u1", b"i": "<i4", b"l": "<i8", b"f": "<f4", b"d": "<f8"}
_SCALAR_CODES: dict[type, bytes] = {bool: b"C", int: b"I", np.int64: b"L", float: b"D", np.float64: b"D"}
_ARRAY_CODES = {np.dtype(dtype): code for code, dtype in ARRAYS.items()}

_HEADER = struct.Struct("<IIIB")
_WIDE_HEADER = struct.Struct("<QQQB")
_NO_RECORD = bytes(_HEADER.size)


@dataclass(slots=True)
class Node:
    """Values are numbers, text, bytes or flat arrays. An `int` is written in 32 bits, and an `np.int64` in 64."""

    name: str
    values: tuple[Any, ...] = ()
    children: list["Node"] = field(default_factory=list)
    packed: "Records | None" = None
    """Children that are already encoded, and are written before the others."""

    def all(self, name: str) -> Iterator["Node"]:
        return (child for child in self.children if child.name == name)

    def get(self, name: str) -> "Node | None":
        return next(self.all(name), None)

    def __getitem__(self, name: str) -> "Node":
        if (child := self.get(name)) is None:
            raise KeyError(name)
        return child


def parse(data: bytes) -> Node:
    """A binary file of any version as a nameless root. Raises `ValueError` if it is damaged."""
    if not data.startswith(MAGIC):
        raise ValueError("not a binary FBX file")
    try:
        (version,) = struct.unpack_from("<I", data, len(MAGIC))
        header = _WIDE_HEADER if version >= 7500 else _HEADER
        return Node("", (version,), _parse_nodes(data, len(MAGIC) + 4, len(data), header, 0))
    except (struct.error, zlib.error, KeyError) as error:
        raise ValueError("a record is cut short or malformed") from error


def _parse_nodes(data: bytes, position: int, stop: int, header: struct.Struct, depth: int) -> list[Node]:
    nodes = []
    while position < stop:
        end, count, _, name_length = header.unpack_from(data, position)
        if end == 0:
            break
        if not position < end <= stop or depth > DEEPEST_NESTING:
            raise ValueError("a record lies outside its parent")
        position += header.size + name_length
        name, values = data[position - name_length : position].decode(errors="replace"), []
        for _ in range(count):
            value, position = _parse_value(data, position)
            values.append(value)
        nodes.append(Node(name, tuple(values), _parse_nodes(data, position, end, header, depth + 1)))
        position = end
    return nodes


def _parse_value(data: bytes, position: int) -> tuple[Any, int]:
    code, position = data[position : position + 1], position + 1
    if code in SCALARS:
        return struct.unpack_from(SCALARS[code], data, position)[0], position + struct.calcsize(SCALARS[code])
    if code in (b"S", b"R"):
        end = position + 4 + struct.unpack_from("<I", data, position)[0]
        content = data[position + 4 : end]
        return content.decode(errors="replace") if code == b"S" else content, end
    dtype = np.dtype(ARRAYS[code])
    count, deflated, length = struct.unpack_from("<III", data, position)
    if count * dtype.itemsize > LARGEST_ARRAY:
        raise ValueError("an array is too large")
    content = data[position + 12 : position + 12 + length]
    if deflated:
        content = zlib.decompressobj().decompress(content, count * dtype.itemsize + 1)
    return np.frombuffer(content, dtype, count), position + 12 + length


def write(nodes: Iterable[Node], file: BinaryIO, pause: Callable[[], None] = lambda: None) -> None:
    """Write the top-level nodes as a whole file of version 7400. `pause` is called after each large array."""
    data = Records(nodes, MAGIC + struct.pack("<I", VERSION), pause).data
    data += _NO_RECORD + FOOTER_ID
    data += bytes(16 - len(data) % 16)
    data += struct.pack("<II", 0, VERSION) + bytes(120) + FOOTER_MAGIC
    file.write(data)


class Records:
    """Nodes, encoded. Each opens with the place in `data` where it ends."""

    def __init__(self, nodes: Iterable[Node], preamble: bytes = b"", pause: Callable[[], None] = lambda: None) -> None:
        self.data, self.starts = bytearray(preamble), array("q")
        self._pause = pause
        self._deflated: dict[int, tuple[np.ndarray, bytes]] = {}
        """By identity, since curves share their times. Holding an array keeps its id from passing to another."""
        for node in nodes:
            self._add(node)
        self._deflated.clear()

    def _add(self, node: Node) -> None:
        data, name, values = self.data, node.name.encode(), b"".join(map(self._encode, node.values))
        self.starts.append(start := len(data))
        data += _NO_RECORD + name + values
        if node.packed:
            self._include(node.packed)
        for child in node.children:
            self._add(child)
        # An object, which its 64-bit id gives away, has a list of children even when that is empty.
        if node.children or not node.values or (len(node.values) == 3 and isinstance(node.values[0], np.int64)):
            data += _NO_RECORD
        if len(data) > LARGEST_FILE:
            raise OverflowError("an FBX file of this version holds at most 4 GB")
        _HEADER.pack_into(data, start, len(data), len(node.values), len(values), len(name))

    def _include(self, other: "Records") -> None:
        shift = len(self.data)
        self.data += other.data
        starts = np.frombuffer(other.starts, np.int64) + shift
        at_every_byte = np.ndarray(len(self.data) - 3, "<u4", self.data, strides=(1,))
        at_every_byte[starts] += shift
        self.starts.frombytes(starts.tobytes())

    def _encode(self, value: Any) -> bytes:
        if code := _SCALAR_CODES.get(type(value)):
            return code + struct.pack(SCALARS[code], value)
        if isinstance(value, (str, bytes)):
            code, content = (b"S", value.encode(errors="replace")) if isinstance(value, str) else (b"R", value)
            return code + struct.pack("<I", len(content)) + content
        content, deflated = value.tobytes(), value.nbytes >= SMALLEST_DEFLATED
        if deflated:
            if id(value) not in self._deflated:
                self._deflated[id(value)] = value, zlib.compress(content, level=1)
                self._pause()
            content = self._deflated[id(value)][1]
        return _ARRAY_CODES[value.dtype] + struct.pack("<III", value.size, deflated, len(content)) + content
