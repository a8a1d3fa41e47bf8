"""An FBX file's objects, their properties, and the connections between them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from ...errors import LipwrightError
from ...formats.fbx import nodes
from ...formats.fbx.nodes import Node
from ..errors import DamagedError
from ..resources import read_file
from . import text

Properties = dict[str, tuple[Any, ...]]


@dataclass(eq=False)
class Object:
    record: Node
    properties: Properties
    sources: list[tuple[Self, str]] = field(default_factory=list)
    """What is connected to it, each with the property that it feeds, if any."""

    @property
    def name(self) -> str:
        """The binary form has the class after the name, and the ASCII form before it."""
        label: str = self.record.values[1]
        return label.partition("\0\1")[0] if "\0\1" in label else label.split("::", 1)[-1]

    @property
    def kind(self) -> str:
        return self.record.values[2]

    def connected(self, record: str, kind: str | None = None, to: str = "") -> list[Self]:
        return [
            source
            for source, fed in self.sources
            if source.record.name == record and kind in (None, source.kind) and fed == to
        ]

    def number(self, name: str, default: float = 0) -> float:
        return float(self.properties.get(name, (default,))[0])

    def vector(self, name: str, default: float = 0) -> np.ndarray:
        return np.array(self.properties.get(name, (default,) * 3)[:3], float)


def value(record: Node, name: str, default: Any = None) -> Any:
    child = record.get(name)
    return child.values[0] if child and child.values else default


def array(record: Node, name: str, dtype: type = float) -> np.ndarray:
    return np.asarray(value(record, name, ())).astype(dtype)


def read(path: Path) -> tuple[Object, list[Object]]:
    """The file's global settings, and its objects."""
    data = read_file(path)
    try:
        root = nodes.parse(data) if data.startswith(nodes.MAGIC) else text.parse(data)
    except ValueError:
        raise DamagedError("it is cut short, or is not FBX") from None
    if root.values[0] < 7000:
        raise LipwrightError(f"{path} is FBX {root.values[0] / 1000:.1f}: export it again as FBX 2011 or later.")
    if not (root.get("Objects") and root.get("Connections")):
        raise DamagedError("it is cut short")
    defaults = {
        kind.values[0]: _properties(template)
        for definitions in root.all("Definitions")
        for kind in definitions.all("ObjectType")
        for template in kind.all("PropertyTemplate")
    }
    objects = {
        record.values[0]: Object(record, defaults.get(record.name, {}) | _properties(record))
        for record in root["Objects"].children
        if len(record.values) >= 3
    }
    for _, source, destination, *fed in (connection.values for connection in root["Connections"].all("C")):
        if source in objects and destination in objects:
            objects[destination].sources.append((objects[source], fed[0] if fed else ""))
    settings = root.get("GlobalSettings") or Node("GlobalSettings")
    return Object(settings, _properties(settings)), list(objects.values())


def _properties(record: Node) -> Properties:
    return {entry.values[0]: entry.values[4:] for table in record.all("Properties70") for entry in table.children}
