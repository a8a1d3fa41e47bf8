"""The sections of an FBX file around its objects, as Autodesk's own writer lays them out."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import count
from typing import Any, NamedTuple, Self

import numpy as np

from ...characters.fbx.nodes import Node
from ..common.signature import PLACEHOLDER
from .records import CREATION_TIME, FILE_ID, VERSION, Included, Records

TICKS_PER_SECOND = 46_186_158_000
CREATOR = "Lipwright"
SCENE = np.int64(0)
FIRST_ID = 1_000_000

CUSTOM_TIME_MODE = 14
TIME_MODES: dict[Fraction | int, int] = {
    120: 1, 100: 2, 60: 3, 50: 4, 48: 5, 30: 6, Fraction(30000, 1001): 9, 25: 10, 24: 11, Fraction(24000, 1001): 13,
    96: 15, 72: 16, Fraction(60000, 1001): 17,
}  # fmt: skip

# A property names its type twice, the second time for display.
TYPE_LABELS = {"int": "Integer", "double": "Number", "KTime": "Time", "ColorRGB": "Color", "Vector3D": "Vector"}
ANIMATABLE = {"Number", "Color", "Lcl Translation", "Lcl Rotation", "Lcl Scaling"}


def leaves(**values: Any) -> list[Node]:
    return [Node(name, value if isinstance(value, tuple) else (value,)) for name, value in values.items()]


def properties(*rows: tuple[Any, ...]) -> Node:
    """Make a Properties70 node from rows of a name, a type and values."""
    return Node(
        "Properties70",
        children=[
            Node("P", (name, kind, TYPE_LABELS.get(kind, ""), "A" if kind in ANIMATABLE else "", *values))
            for name, kind, *values in rows
        ],
    )


def with_children(node: Node, *children: Node) -> Node:
    """Return a copy of a node, in which these children replace those of their names, or else are added."""
    named = {child.name: child for child in children}
    return replace(node, children=[*(named.pop(child.name, child) for child in node.children), *named.values()])


def with_properties(node: Node, *rows: tuple[Any, ...]) -> Node:
    """Return a copy of a node in which these properties are set."""
    named = {row.values[0]: row for row in properties(*rows).children}
    old = [row for table in node.all("Properties70") for row in table.children if row.values]
    table = [*(named.pop(row.values[0], row) for row in old), *named.values()]
    return with_children(node, Node("Properties70", (), table))


def ticks(frames: np.ndarray, rate: Fraction, per_second: int = TICKS_PER_SECOND) -> np.ndarray:
    whole, part = divmod(per_second / rate, 1)
    # Round up, so that a reader that divides and truncates finds the same frame.
    return frames.astype(np.int64) * whole + np.ceil(frames * float(part)).astype(np.int64)


class TakeInfo(NamedTuple):
    name: str
    rate: Fraction
    start: np.int64
    stop: np.int64

    @property
    def span(self) -> tuple[np.int64, np.int64]:
        return self.start, self.stop


class EncodedFile(NamedTuple):
    """A file whose objects and connections are encoded once, and reused for any number of takes."""

    root: Node
    objects: Records
    connections: Records
    counts: Counter[str]
    next_id: int
    ticks_per_second: int
    take_names: list[str]

    @classmethod
    def of(
        cls,
        root: Node,
        objects: list[Node],
        connections: list[Node],
        next_id: int,
        ticks_per_second: int,
        take_names: list[str],
    ) -> Self:
        records = Records(objects, root.values[0]), Records(connections, root.values[0])
        root, counts = with_children(root, Node("Objects"), Node("Connections")), Counter(n.name for n in objects)
        return cls(root, *records, counts, next_id, ticks_per_second, take_names)

    @property
    def version(self) -> int:
        return self.root.values[0]


class FbxDocument:
    """New objects, and the connections between them."""

    def __init__(self, first_id: int = FIRST_ID) -> None:
        self.objects: list[Node] = []
        self.connections: list[Node] = []
        self._ids = count(first_id)

    def add(self, kind: str, name: str, subtype: str, children: list[Node], family: str | None = None) -> np.int64:
        return self.add_copy(Node(kind, (0, f"{name.replace(chr(0), '')}\0\1{family or kind}", subtype), children))

    def add_copy(self, node: Node) -> np.int64:
        """Add an object under a new id, and return that."""
        id = np.int64(next(self._ids))
        self.objects.append(Node(node.name, (id, *node.values[1:]), node.children))
        return id

    def connect(self, child: np.int64, parent: np.int64, to_property: str | None = None) -> None:
        self.connections.append(Node("C", ("OP", child, parent, to_property) if to_property else ("OO", child, parent)))

    def encode(self, up: str | None, metres_per_unit: float) -> EncodedFile:
        """Make a new file of these objects."""
        scene = [properties(("SourceObject", "object")), *leaves(RootNode=SCENE)]
        sections = [
            _header(),
            *leaves(FileId=FILE_ID, CreationTime=CREATION_TIME, Creator=CREATOR),
            _settings(up, metres_per_unit),
            Node(
                "Documents", (), [*leaves(Count=1), Node("Document", (np.int64(next(self._ids)), "", "Scene"), scene)]
            ),
            Node("References"),
            Node("Definitions", (), leaves(Version=100)),
        ]
        root = Node("", (VERSION,), sections)
        return EncodedFile.of(root, self.objects, self.connections, next(self._ids), TICKS_PER_SECOND, [])

    def sections(self, file: EncodedFile, take: TakeInfo) -> list[Node]:
        """Add these objects to a file, and make their take its active one, at its frame rate."""
        settings, documents, definitions, takes = (
            file.root.get(name) or Node(name) for name in ("GlobalSettings", "Documents", "Definitions", "Takes")
        )
        settings = with_properties(
            settings,
            ("TimeMode", "enum", TIME_MODES.get(take.rate, CUSTOM_TIME_MODE)),
            ("TimeSpanStart", "KTime", take.start),
            ("TimeSpanStop", "KTime", take.stop),
            ("CustomFrameRate", "double", float(take.rate)),
        )
        scenes = [with_properties(d, ("ActiveAnimStackName", "KString", take.name)) for d in documents.all("Document")]
        times = leaves(FileName=f"{take.name}.tak", LocalTime=take.span, ReferenceTime=take.span)
        return with_children(
            file.root,
            settings,
            with_children(documents, *scenes[:1]),
            _definitions(definitions, Counter(GlobalSettings=1) + file.counts + Counter(n.name for n in self.objects)),
            # Blender plays the take that comes first.
            Node("Objects", (), [*self.objects, Included("", records=file.objects)]),
            Node("Connections", (), [Included("", records=file.connections), *self.connections]),
            Node("Takes", (), [*leaves(Current=take.name), *takes.all("Take"), Node("Take", (take.name,), times)]),
        ).children


def _definitions(definitions: Node, counts: Counter[str]) -> Node:
    kinds = {kind.values[0]: kind for kind in definitions.all("ObjectType") if kind.values}
    counted = [
        with_children(kinds.get(kind) or Node("ObjectType", (kind,)), *leaves(Count=counts[kind]))
        for kind in kinds | dict.fromkeys(counts)
    ]
    return Node("Definitions", (), [*definitions.all("Version"), *leaves(Count=counts.total()), *counted])


def _settings(up_axis: str | None, metres_per_unit: float) -> Node:
    up, front, front_sign = (2, 1, -1) if up_axis == "z" else (1, 2, 1)
    centimetres = round(100 * metres_per_unit, 6)
    settings = properties(
        ("UpAxis", "int", up),
        ("UpAxisSign", "int", 1),
        ("FrontAxis", "int", front),
        ("FrontAxisSign", "int", front_sign),
        ("CoordAxis", "int", 0),
        ("CoordAxisSign", "int", 1),
        ("OriginalUpAxis", "int", up),
        ("OriginalUpAxisSign", "int", 1),
        ("UnitScaleFactor", "double", centimetres),
        ("OriginalUnitScaleFactor", "double", centimetres),
        ("AmbientColor", "ColorRGB", 0.0, 0.0, 0.0),
        ("DefaultCamera", "KString", "Producer Perspective"),
        ("TimeProtocol", "enum", 2),
        ("SnapOnFrameMode", "enum", 0),
        ("TimeMarker", "Compound"),
        ("CurrentTimeMarker", "int", -1),
    )
    return Node("GlobalSettings", (), [*leaves(Version=1000), settings])


def _header() -> Node:
    stamp = leaves(Version=1000, Year=1970, Month=1, Day=1, Hour=10, Minute=0, Second=0, Millisecond=0)
    about = leaves(Version=100, Title="", Subject="", Author="", Keywords="", Revision="", Comment=PLACEHOLDER)
    origin = properties(
        ("Original", "Compound"),
        ("Original|ApplicationName", "KString", CREATOR),
        ("LastSaved", "Compound"),
        ("LastSaved|ApplicationName", "KString", CREATOR),
    )
    info = [*leaves(Type="UserData", Version=100), Node("MetaData", (), about), origin]
    return Node(
        "FBXHeaderExtension",
        children=[
            *leaves(FBXHeaderVersion=1003, FBXVersion=VERSION, EncryptionType=0),
            Node("CreationTimeStamp", (), stamp),
            *leaves(Creator=CREATOR),
            Node("SceneInfo", ("GlobalInfo\0\1SceneInfo", "UserData"), info),
        ],
    )
