"""Adding to a glTF document, and saving it as GLB. It stays plain JSON, so that unknown extensions survive."""

import json
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..common.signature import PLACEHOLDER

SIGNATURE_KEY = "lipwright"
VERTEX_DATA, INDEX_DATA = 34962, 34963
COMPONENT_TYPES = {"uint8": 5121, "uint16": 5123, "uint32": 5125, "float32": 5126}
ELEMENT_TYPES = {(): "SCALAR", (2,): "VEC2", (3,): "VEC3", (4,): "VEC4", (4, 4): "MAT4"}


@dataclass
class Builder:
    document: dict[str, Any] = field(default_factory=lambda: {"asset": {"version": "2.0", "generator": "Lipwright"}})
    binary: bytearray = field(default_factory=bytearray)
    """The first buffer."""

    def add(self, kind: str, item: dict[str, Any]) -> int:
        self.document.setdefault(kind, []).append(item)
        return len(self.document[kind]) - 1

    def append(self, content: bytes | memoryview) -> int:
        """Add bytes to the buffer at the next aligned offset, and return that offset."""
        self.binary += bytes(-len(self.binary) % 4)
        self.binary += content
        return len(self.binary) - len(content)

    def view(self, content: bytes, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": self.append(content), "byteLength": len(content)}
        return self.add("bufferViews", view | ({"target": target} if target else {}))

    def accessor(self, array: np.ndarray, target: int | None = None, bounded: bool = False) -> int:
        return self.add("accessors", _describe(array, bounded) | {"bufferView": self.view(array.tobytes(), target)})

    def sparse_accessor(self, array: np.ndarray) -> int:
        """Add a sparse accessor for an array whose rows are mostly zero."""
        rows = np.flatnonzero(array.any(axis=1))
        # One row is kept even of an array of zeros, since some readers want every accessor to have data.
        rows = index_array(rows if len(rows) else np.zeros(1))
        sparse = {
            "count": len(rows),
            "indices": {"bufferView": self.view(rows.tobytes()), "componentType": COMPONENT_TYPES[rows.dtype.name]},
            "values": {"bufferView": self.view(array[rows].tobytes())},
        }
        return self.add("accessors", _describe(array, bounded=True) | {"sparse": sparse})

    def add_placeholder(self) -> None:
        """Put the checksum's placeholder first in the document, in the asset's extras if those are an object."""
        asset = self.document.pop("asset", {"version": "2.0"})
        if isinstance(extras := asset.pop("extras", {}), dict):
            extras.pop(SIGNATURE_KEY, None)
            extras = {SIGNATURE_KEY: PLACEHOLDER, **extras}
        self.document = {"asset": {"extras": extras, **asset}, **self.document}

    def save(self, path: Path) -> None:
        self.append(b"")
        self.document.setdefault("buffers", [{}])[0]["byteLength"] = len(self.binary)
        text = json.dumps(self.document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        with path.open("wb") as file:
            file.write(struct.pack("<4sII", b"glTF", 2, 28 + len(text) + len(self.binary)))
            file.write(struct.pack("<I4s", len(text), b"JSON") + text)
            file.write(struct.pack("<I4s", len(self.binary), b"BIN\0"))
            file.write(self.binary)


def index_array(indices: np.ndarray) -> np.ndarray:
    """Convert indices to 16 bits if they fit, or else 32. The largest value of either type is reserved."""
    return indices.astype(np.uint16 if indices.max() < 0xFFFF else np.uint32)


def _describe(array: np.ndarray, bounded: bool) -> dict[str, Any]:
    accessor = {
        "componentType": COMPONENT_TYPES[array.dtype.name],
        "type": ELEMENT_TYPES[array.shape[1:]],
        "count": len(array),
    }
    if bounded:
        rows = array.reshape(len(array), -1)
        accessor |= {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
    return accessor
