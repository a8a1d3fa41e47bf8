"""Reading the binary FBX container: a tree of named records, each with a list of typed values."""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

MAGIC = b"Kaydara FBX Binary  \x00\x1a\x00"
HEADER = struct.Struct("<IIIB")
"""Where a record ends, how many values it has, their size, and the length of its name."""
WIDE_HEADER = struct.Struct("<QQQB")
"""The record header from version 7500 on."""
SCALARS = {b"C": "<?", b"B": "<?", b"Z": "<b", b"Y": "<h", b"I": "<i", b"L": "<q", b"F": "<f", b"D": "<d"}
ARRAYS = {b"b": "?", b"c": "u1", b"i": "<i4", b"l": "<i8", b"f": "<f4", b"d": "<f8"}

MOST_INFLATED = 2**31
"""The most bytes that all of a file's arrays may decompress to."""
DEEPEST_NESTING = 64


@dataclass(slots=True)
class Node:
    """A record, with numbers, text, bytes or flat arrays. An `int` is written in 32 bits, and an `np.int64` in 64."""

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
    """Parse a binary file into an unnamed root. If it is damaged, raise `ValueError` with the reason as a clause."""
    if not data.startswith(MAGIC):
        raise ValueError("it is not a binary FBX file")
    try:
        reader = _Reader(data)
        return Node("", (reader.version,), reader.nodes(len(data), depth=0))
    except (struct.error, zlib.error, KeyError) as error:
        raise ValueError("a record is cut short or malformed") from error


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data, self._position, self._inflated = data, len(MAGIC), 0
        (self.version,) = self._unpack("<I")
        self._header = WIDE_HEADER if self.version >= 7500 else HEADER

    def nodes(self, stop: int, depth: int) -> list[Node]:
        nodes = []
        while self._position < stop:
            end, count, _, name_length = self._unpack(self._header.format)
            if end == 0:
                break
            if end > len(self._data):
                raise ValueError("it is cut short")
            if not self._position <= end <= stop or depth > DEEPEST_NESTING:
                raise ValueError("a record lies outside its parent")
            name = self._take(name_length, end).decode(errors="replace")
            values = tuple(self._value(end) for _ in range(count))
            nodes.append(Node(name, values, self.nodes(end, depth + 1)))
            self._position = end
        return nodes

    def _value(self, end: int) -> Any:
        code = self._take(1, end)
        if code in SCALARS:
            return struct.unpack(SCALARS[code], self._take(struct.calcsize(SCALARS[code]), end))[0]
        if code in (b"S", b"R"):
            content = self._take(self._unpack("<I")[0], end)
            return content.decode(errors="replace") if code == b"S" else content
        dtype = np.dtype(ARRAYS[code])
        count, is_deflated, length = self._unpack("<III")
        size, content = count * dtype.itemsize, self._take(length, end)
        self._inflated += size
        if self._inflated > MOST_INFLATED:
            raise ValueError(f"its arrays would take more than {MOST_INFLATED // 2**30} GB")
        if is_deflated:
            content = zlib.decompressobj().decompress(content, size + 1)
        if len(content) < size:
            raise ValueError("an array is cut short")
        return np.frombuffer(content, dtype, count)

    def _take(self, length: int, end: int) -> bytes:
        start, self._position = self._position, self._position + length
        if self._position > end:
            raise ValueError("a value runs past the end of its record")
        return self._data[start : self._position]

    def _unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self._take(struct.calcsize(layout), len(self._data)))
