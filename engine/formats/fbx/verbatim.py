"""Reading an FBX file into nodes that can be written again as they were.

The character's reader gives plain Python values, which do not say whether a number had 16, 32 or 64 bits.
"""

import base64
import re
from collections.abc import Iterator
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
INTEGER_PROPERTIES = {"int", "Integer", "enum", "Enum", "bool", "Bool", "Visibility Inheritance", "Short", "UShort"}
LONG_PROPERTIES = {"KTime", "Time", "ULongLong", "LongLong"}
LONG_RECORDS = {"C", "Document", "RootNode", "Node", "LocalTime", "ReferenceTime"}
REAL_RECORDS = {
    "Default", "DeformPercent", "Link_DeformAcuracy", "ModelUVTranslation", "ModelUVScaling", "Position", "Up",
    "LookAt", "AudioColor", "CameraOrthoZoom", "Alphas",
}  # fmt: skip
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
    if not isinstance(value, int):
        return value
    kind = node.values[1] if node.name == "P" else None
    if kind in LONG_PROPERTIES or node.name in LONG_RECORDS or (abs(value) >= 2**31 and not kind):
        return np.int64(value)
    return float(value) if node.name in REAL_RECORDS or kind not in (None, *INTEGER_PROPERTIES) else value
