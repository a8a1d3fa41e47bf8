"""Encoding a tree of nodes as a binary FBX file, version 7400."""

import struct
import zlib
from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np

from ...characters.fbx.nodes import ARRAYS, HEADER, MAGIC, SCALARS, Node

VERSION = 7400
LARGEST_FILE = 2**32 - 1
"""This version has 32-bit offsets."""
SMALLEST_DEFLATED = 1024

# Autodesk's reader checks the file's id and its footer against the creation time, by an unpublished rule.
# These three are known to agree.
CREATION_TIME = "1970-01-01 10:00:00:000"
FILE_ID = bytes.fromhex("28b32aebb624ccc2bfc8b02aa92bfcf1")
FOOTER_ID = bytes.fromhex("fabcab09d0c8d466b176fb831cf7267e")
FOOTER_MAGIC = bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")

SCALAR_CODES: dict[type, bytes] = {bool: b"C", int: b"I", np.int64: b"L", float: b"D", np.float64: b"D"}
ARRAY_CODES = {np.dtype(dtype): code for code, dtype in ARRAYS.items()}
NO_RECORD = bytes(HEADER.size)


def write(nodes: Iterable[Node], file: BinaryIO, pause: Callable[[], None] = lambda: None) -> None:
    """Write the top-level nodes as a whole file. `pause` is called after each large array."""
    data = Records(nodes, MAGIC + struct.pack("<I", VERSION), pause).data
    data += NO_RECORD + FOOTER_ID
    data += bytes(16 - len(data) % 16)
    data += struct.pack("<II", 0, VERSION) + bytes(120) + FOOTER_MAGIC
    file.write(data)


@dataclass(kw_only=True)
class Continued(Node):
    """A node whose first children are already encoded."""

    earlier: "Records"


class Records:
    """Encoded nodes. Each starts with the offset in `data` at which it ends."""

    def __init__(self, nodes: Iterable[Node], preamble: bytes = b"", pause: Callable[[], None] = lambda: None) -> None:
        self.data, self.starts = bytearray(preamble), array("q")
        self._pause = pause
        self._encoded: dict[int, tuple[Node, bytes]] = {}
        """Keyed by `id`, since curves share nodes. Keeping the node prevents its id from being reused."""
        for node in nodes:
            self._add(node)
        self._encoded.clear()

    def _add(self, node: Node) -> None:
        if (known := self._encoded.get(id(node))) is None:
            known = self._encoded[id(node)] = node, b"".join(map(self._encode, node.values))
        data, name, values = self.data, node.name.encode(), known[1]
        self.starts.append(start := len(data))
        data += NO_RECORD + name + values
        if isinstance(node, Continued):
            self._include(node.earlier)
        for child in node.children:
            self._add(child)
        # An object, recognised by its 64-bit id, has a list of children even when that is empty.
        if node.children or not node.values or (len(node.values) == 3 and isinstance(node.values[0], np.int64)):
            data += NO_RECORD
        if len(data) > LARGEST_FILE:
            raise OverflowError("an FBX file of this version holds at most 4 GB")
        HEADER.pack_into(data, start, len(data), len(node.values), len(values), len(name))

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
            self._pause()
        return ARRAY_CODES[value.dtype] + struct.pack("<III", value.size, deflated, len(content)) + content
