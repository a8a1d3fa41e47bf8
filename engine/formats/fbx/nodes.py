"""The binary FBX container: a tree of named records, each with a list of typed values."""

import struct
import zlib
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


@dataclass
class Node:
    """Values are numbers, text, bytes or flat arrays. An `int` is written in 32 bits, and an `np.int64` in 64."""

    name: str
    values: tuple[Any, ...] = ()
    children: list["Node"] = field(default_factory=list)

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
    file.write(MAGIC + struct.pack("<I", VERSION))
    for node in nodes:
        _write_node(node, file, pause)
    file.write(bytes(_HEADER.size) + FOOTER_ID)
    file.write(bytes(16 - file.tell() % 16))
    file.write(struct.pack("<II", 0, VERSION) + bytes(120) + FOOTER_MAGIC)


def _write_node(node: Node, file: BinaryIO, pause: Callable[[], None]) -> None:
    start, name, values = file.tell(), node.name.encode(), b"".join(map(_encode, node.values))
    file.write(bytes(_HEADER.size) + name + values)
    if len(values) >= SMALLEST_DEFLATED:
        pause()
    for child in node.children:
        _write_node(child, file, pause)
    # An object, which its 64-bit id gives away, has a list of children even when that is empty.
    if node.children or not node.values or (len(node.values) == 3 and isinstance(node.values[0], np.int64)):
        file.write(bytes(_HEADER.size))
    end = file.tell()
    if end > LARGEST_FILE:
        raise OverflowError("an FBX file of this version holds at most 4 GB")
    file.seek(start)
    file.write(_HEADER.pack(end, len(node.values), len(values), len(name)))
    file.seek(end)


def _encode(value: Any) -> bytes:
    if isinstance(value, np.ndarray):
        deflated = value.nbytes >= SMALLEST_DEFLATED
        content = zlib.compress(value.tobytes(), level=1) if deflated else value.tobytes()
        return _ARRAY_CODES[value.dtype] + struct.pack("<III", value.size, deflated, len(content)) + content
    if isinstance(value, str | bytes):
        code, content = (b"S", value.encode(errors="replace")) if isinstance(value, str) else (b"R", value)
        return code + struct.pack("<I", len(content)) + content
    code = _SCALAR_CODES[type(value)]
    return code + struct.pack(SCALARS[code], value)
