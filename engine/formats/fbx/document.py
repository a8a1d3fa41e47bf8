"""The sections of an FBX file around its objects, as Autodesk's own writer lays them out."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ...characters.fbx.nodes import Node
from ..common.clip import Clip
from ..common.signature import PLACEHOLDER
from .records import CREATION_TIME, FILE_ID, VERSION, Continued, Records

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


def ticks(frames: np.ndarray, rate: Fraction) -> np.ndarray:
    whole, part = divmod(TICKS_PER_SECOND / rate, 1)
    # Round up, so that a reader that divides and truncates finds the same frame.
    return frames.astype(np.int64) * whole + np.ceil(frames * float(part)).astype(np.int64)


def span(clip: Clip) -> tuple[np.int64, ...]:
    return tuple(ticks(np.array([clip.numbers[0], clip.numbers[-1]]), clip.rate))


class Packed(NamedTuple):
    """Objects and their connections, encoded once and reused at the start of any number of documents."""

    objects: Records
    connections: Records
    counts: Counter[str]
    next_id: int


class FbxDocument:
    """The objects of a scene, and the connections between them."""

    def __init__(self, beginning: Packed | None = None) -> None:
        self._beginning = beginning or Packed(Records(()), Records(()), Counter(), FIRST_ID)
        self._objects: list[Node] = []
        self._connections: list[Node] = []
        self._next_id = self._beginning.next_id

    def new_id(self) -> np.int64:
        """Reserve an id, so that an object can be connected before it is added."""
        self._next_id += 1
        return np.int64(self._next_id - 1)

    def add(
        self,
        kind: str,
        name: str,
        subtype: str,
        children: list[Node],
        family: str | None = None,
        id: np.int64 | None = None,
    ) -> np.int64:
        id, label = id or self.new_id(), f"{name.replace(chr(0), '')}\0\1{family or kind}"
        self._objects.append(Node(kind, (id, label, subtype), children))
        return id

    def connect(self, child: np.int64, parent: np.int64, to_property: str | None = None) -> None:
        self._connections.append(
            Node("C", ("OP", child, parent, to_property) if to_property else ("OO", child, parent))
        )

    def packed(self) -> Packed:
        counts = Counter(node.name for node in self._objects)
        return Packed(Records(self._objects), Records(self._connections), counts, self._next_id)

    def sections(self, clip: Clip) -> Iterator[Node]:
        name, times = clip.name, span(clip)
        yield _header()
        yield from leaves(FileId=FILE_ID, CreationTime=CREATION_TIME, Creator=CREATOR)
        yield _settings(clip)
        scene = [properties(("SourceObject", "object"), ("ActiveAnimStackName", "KString", name))]
        scene += leaves(RootNode=SCENE)
        yield Node("Documents", (), [*leaves(Count=1), Node("Document", (self.new_id(), "", "Scene"), scene)])
        yield Node("References")
        counts = Counter(GlobalSettings=1) + self._beginning.counts + Counter(node.name for node in self._objects)
        kinds = [Node("ObjectType", (kind,), leaves(Count=count)) for kind, count in counts.items()]
        yield Node("Definitions", (), [*leaves(Version=100, Count=counts.total()), *kinds])
        yield Continued("Objects", (), self._objects, earlier=self._beginning.objects)
        yield Continued("Connections", (), self._connections, earlier=self._beginning.connections)
        take = leaves(FileName=f"{name}.tak", LocalTime=times, ReferenceTime=times)
        yield Node("Takes", (), [*leaves(Current=name), Node("Take", (name,), take)])


def _settings(clip: Clip) -> Node:
    up, front, front_sign = (2, 1, -1) if clip.options.up == "z" else (1, 2, 1)
    centimetres = round(100 * clip.metres_per_unit, 6)
    start, stop = span(clip)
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
        ("TimeMode", "enum", TIME_MODES.get(clip.rate, CUSTOM_TIME_MODE)),
        ("TimeProtocol", "enum", 2),
        ("SnapOnFrameMode", "enum", 0),
        ("TimeSpanStart", "KTime", start),
        ("TimeSpanStop", "KTime", stop),
        ("CustomFrameRate", "double", float(clip.rate)),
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
