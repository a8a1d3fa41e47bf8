"""Reading an FBX file into nodes that can be written again as they were.

The character's reader gives plain Python values, which do not say whether a number had 16, 32 or 64 bits.
"""

import base64
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ...characters.fbx import nodes, text
from ...characters.fbx.nodes import MAGIC, Node
from .records import Verbatim, header_of

INTEGER_ARRAYS = re.compile(
    r".*Index|Indexes|Edges|Materials|Smoothing|TextureId|PolygonGroup|KeyAttrFlags|KeyAttrRefCount|KeyAttrDataFloat"
)
"""An ASCII file has the bits of KeyAttrDataFloat's floats as integers."""
OTHER_ARRAYS = {"KeyTime": np.int64, "KeyValueFloat": np.float32, "Visibility": np.bool_, "Hole": np.bool_}
PROPERTY_TYPES: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(
        ("int", "Integer", "enum", "Enum", "bool", "Bool", "Visibility Inheritance", "Action", "Blob"), int
    ),
    **dict.fromkeys(("KTime", "Time", "ULongLong", "LongLong"), np.int64),
    **dict.fromkeys(("float", "Float", "Distance"), np.float32),
}
"""Any other property's numbers are doubles."""
LONG_RECORDS = {"C", "Document", "RootNode", "Node", "LocalTime", "ReferenceTime"}
REAL_RECORDS = re.compile(
    r"Default|DeformPercent|Link_DeformAcuracy|ModelUV.*|Position|Up|LookAt|AudioColor|CameraOrthoZoom|Alphas|.*OFFSET."
)
NAMING_RECORDS = {"SceneInfo", "TextureName", "Media"}


def parse(data: bytes) -> Node:
    if not data.startswith(MAGIC):
        root = text.parse(data)
        return Node("", root.values, [_typed(node, "") for node in root.children])
    root = nodes.parse(data)
    return Node("", root.values, list(_with_bytes(root.children, memoryview(data), len(MAGIC) + 4, root.values[0])))


def _with_bytes(parsed: list[Node], data: memoryview, start: int, version: int) -> Iterator[Node]:
    header = header_of(version)
    for node in parsed:
        end, _, size, name_length = header.unpack_from(data, start)
        start += header.size + name_length
        children = list(_with_bytes(node.children, data, start + size, version))
        yield Verbatim(
            node.name, node.values, children, encoded=data[start : start + size], is_block=start + size < end
        )
        start = end


def _typed(node: Node, parent: str) -> Node:
    """Give the values of an ASCII record the types that Autodesk's binary files have."""
    values = node.values
    if parent.endswith("-Extrapolation") and node.name == "Type":  # A letter, which has the code of a flag.
        return Verbatim(node.name, values, encoded=memoryview(f"C{values[0]}".encode()[:2]), is_block=False)
    if parent == "Objects" and len(values) > 1:
        values = np.int64(values[0]), _label(values[1]), *values[2:]
    elif node.name in NAMING_RECORDS and values:
        values = _label(values[0]), *values[1:]
    elif node.name in ("Content", "BinaryData"):
        values = (b"".join(map(base64.b64decode, values)),)
    else:
        values = tuple(_value(node, value) for value in values)
    return Node(node.name, values, [_typed(child, node.name) for child in node.children])


def _label(label: str) -> str:
    family, separator, name = label.partition("::")
    return f"{name}\0\1{family}" if separator else label


def _value(node: Node, value: Any) -> Any:
    if isinstance(value, np.ndarray):
        if INTEGER_ARRAYS.fullmatch(node.name):
            return value.astype(np.int64).astype(np.int32).view("f4" if node.name == "KeyAttrDataFloat" else "i4")
        return value.astype(OTHER_ARRAYS.get(node.name, np.float64))
    if node.name == "Shading":
        return value in ("T", "Y")
    if isinstance(value, str):
        return value
    if node.name == "P":
        return PROPERTY_TYPES.get(node.values[1], float)(value)
    if node.name in LONG_RECORDS or (isinstance(value, int) and abs(value) >= 2**31):
        return np.int64(value)
    return float(value) if REAL_RECORDS.fullmatch(node.name) else value
