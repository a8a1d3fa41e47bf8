"""Encoding a tree of nodes as a binary FBX file."""

import struct
import zlib
from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np

from ...characters.fbx.nodes import ARRAYS, HEADER, MAGIC, SCALARS, WIDE_HEADER, Node

VERSION = 7400
"""That of a new scene."""
LARGEST_FILE = 2**32 - 1
"""Versions before 7500 have 32-bit offsets."""
SMALLEST_DEFLATED = 1024

# Autodesk's reader checks the file's id and its footer against the creation time, by an unpublished rule.
# These three are known to agree.
CREATION_TIME = "1970-01-01 10:00:00:000"
FILE_ID = bytes.fromhex("28b32aebb624ccc2bfc8b02aa92bfcf1")
FOOTER_ID = bytes.fromhex("fabcab09d0c8d466b176fb831cf7267e")
FOOTER_MAGIC = bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")

SCALAR_CODES: dict[type, bytes] = {
    bool: b"C",
    int: b"I",
    np.int64: b"L",
    np.float32: b"F",
    float: b"D",
    np.float64: b"D",
}
ARRAY_CODES = {np.dtype(dtype): code for code, dtype in ARRAYS.items()}


def header_of(version: int) -> struct.Struct:
    return WIDE_HEADER if version >= 7500 else HEADER


def write(
    nodes: Iterable[Node], file: BinaryIO, version: int = VERSION, check_cancel: Callable[[], None] = lambda: None
) -> None:
    """Write the top-level nodes as a whole file. `check_cancel` is called after each large array."""
    data = Records(nodes, version, MAGIC + struct.pack("<I", version), check_cancel).data
    data += bytes(header_of(version).size) + FOOTER_ID
    data += bytes(16 - len(data) % 16)
    data += struct.pack("<II", 0, version) + bytes(120) + FOOTER_MAGIC
    file.write(data)


@dataclass(kw_only=True)
class Verbatim(Node):
    """A node whose values are written as the bytes that they were read from."""

    encoded: memoryview
    is_block: bool
    """Whether it has a list of children, even an empty one."""


@dataclass(kw_only=True)
class Included(Node):
    """Stands for any number of nodes that are already encoded."""

    records: "Records"


class Records:
    """Encoded nodes. Each starts with the offset in `data` at which it ends."""

    def __init__(
        self,
        nodes: Iterable[Node],
        version: int = VERSION,
        preamble: bytes = b"",
        check_cancel: Callable[[], None] = lambda: None,
    ) -> None:
        self.data, self.starts = bytearray(preamble), array("q")
        self._header, self._check_cancel = header_of(version), check_cancel
        self._encoded: dict[int, tuple[Node, bytes]] = {}
        """Keyed by `id`, since curves share nodes. Keeping the node prevents its id from being reused."""
        for node in nodes:
            self._add(node)
        self._encoded.clear()

    def _add(self, node: Node) -> None:
        if isinstance(node, Included):
            self._include(node.records)
            return
        data, name, (values, is_block) = self.data, node.name.encode(), self._content(node)
        self.starts.append(start := len(data))
        data += bytes(self._header.size) + name
        data += values
        for child in node.children:
            self._add(child)
        if node.children or is_block:
            data += bytes(self._header.size)
        if len(data) > LARGEST_FILE:
            raise OverflowError("an FBX file of this version holds at most 4 GB")
        self._header.pack_into(data, start, len(data), len(node.values), len(values), len(name))

    def _content(self, node: Node) -> tuple[bytes | memoryview, bool]:
        """Encode a node's values, and tell whether it has a list of children even when that is empty."""
        if isinstance(node, Verbatim):
            return node.encoded, node.is_block
        if (known := self._encoded.get(id(node))) is None:
            known = self._encoded[id(node)] = node, b"".join(map(self._encode, node.values))
        is_object = len(node.values) == 3 and isinstance(node.values[0], np.int64)
        return known[1], is_object or not node.values

    def _include(self, other: "Records") -> None:
        shift = len(self.data)
        self.data += other.data
        starts = np.frombuffer(other.starts, np.int64) + shift
        at_every_byte = np.ndarray(len(self.data) - 3, "<u4", self.data, strides=(1,))
        at_every_byte[starts] += shift
        self.starts.frombytes(starts.tobytes())

    def _encode(self, value: Any) -> bytes:
        if code := SCALAR_CODES.get(type(value)):
            return code + struct.pack(SCALARS[code], value)
        if isinstance(value, (str, bytes)):
            code, content = (b"S", value.encode(errors="replace")) if isinstance(value, str) else (b"R", value)
            return code + struct.pack("<I", len(content)) + content
        content, deflated = value.tobytes(), value.nbytes >= SMALLEST_DEFLATED
        if deflated:
            content = zlib.compress(content, level=1)
            self._check_cancel()
        return ARRAY_CODES[value.dtype] + struct.pack("<III", value.size, deflated, len(content)) + content
