"""An FBX file's objects, their properties, and the connections between them."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from ...errors import LipwrightError
from ..errors import DamagedError
from ..folder import read_file
from . import nodes, text
from .nodes import Node

Properties = dict[str, tuple[Any, ...]]


@dataclass(eq=False)
class Object:
    record: Node
    properties: Properties
    sources: list[tuple[Self, str]] = field(default_factory=list)
    """What is connected to it, each with the property that it feeds, if any."""

    @property
    def name(self) -> str:
        """The name without the class, which follows it in binary files and precedes it in ASCII ones."""
        label = str(self.record.values[1])
        return (label.partition("\0")[0] if "\0" in label else label.split("::", 1)[-1]) or self.record.name.lower()

    @property
    def kind(self) -> str:
        return str(self.record.values[2])

    def connected(self, record: str, kind: str | None = None, to: str = "") -> list[Self]:
        return [
            source
            for source, fed in self.sources
            if source.record.name == record and kind in (None, source.kind) and fed == to
        ]

    def number(self, name: str, default: float = 0) -> float:
        return float(self._numbers(name, 1, default)[0])

    def vector(self, name: str, default: float = 0) -> np.ndarray:
        return self._numbers(name, 3, default)

    def _numbers(self, name: str, count: int, default: float) -> np.ndarray:
        values = (self.properties.get(name) or (default,) * count)[:count]
        if len(values) < count or not all(isinstance(value, int | float) and math.isfinite(value) for value in values):
            raise DamagedError(f"the {name} of {self.name} is not a number")
        return np.array(values, float)


def value(record: Node, name: str, default: Any = None) -> Any:
    child = record.get(name)
    return child.values[0] if child and child.values else default


def text_of(record: Node, name: str) -> str:
    return str(value(record, name, ""))


def array(record: Node, name: str, dtype: type = float) -> np.ndarray:
    values = np.ravel(value(record, name, ()))
    if values.dtype.kind not in "biuf":
        raise DamagedError(f"its {name} are not numbers")
    return values.astype(dtype, copy=False)


def rows(record: Node, name: str, width: int) -> np.ndarray:
    if len(values := array(record, name)) % width:
        raise DamagedError(f"its {name} do not come in rows of {width}")
    return values.reshape(-1, width)


def read(path: Path) -> tuple[Object, list[Object]]:
    """Read the file's global settings and its objects."""
    data = read_file(path)
    try:
        root = nodes.parse(data) if data.startswith(nodes.MAGIC) else text.parse(data)
    except ValueError as error:
        raise DamagedError(str(error)) from None
    if root.values[0] < 7000:
        raise LipwrightError(f"{path} is FBX {root.values[0] / 1000:.1f}: export it again as FBX 2011 or later.")
    if not (root.get("Objects") and root.get("Connections")):
        raise DamagedError("it is cut short")
    defaults = {
        str(kind.values[0]): _properties(template)
        for definitions in root.all("Definitions")
        for kind in definitions.all("ObjectType")
        for template in kind.all("PropertyTemplate")
        if kind.values
    }
    objects = {
        str(record.values[0]): Object(record, defaults.get(record.name, {}) | _properties(record))
        for record in root["Objects"].children
        if len(record.values) >= 3
    }
    links = dict.fromkeys(tuple(map(str, c.values[1:4])) for c in root["Connections"].all("C") if len(c.values) >= 3)
    for source, destination, *fed in links:
        if source in objects and destination in objects:
            objects[destination].sources.append((objects[source], fed[0] if fed else ""))
    settings = _properties(root.get("GlobalSettings") or Node(""))
    return Object(Node("GlobalSettings", (0, "the scene", "")), settings), list(objects.values())


def _properties(record: Node) -> Properties:
    entries = (entry.values for table in record.all("Properties70") for entry in table.children)
    return {str(values[0]): values[4:] for values in entries if values}
