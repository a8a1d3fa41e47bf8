"""The sections of an FBX file around its objects, as Autodesk's own writer lays them out."""

import itertools
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from ..clip import Clip
from .nodes import CREATION_TIME, FILE_ID, VERSION, Node

TICKS_PER_SECOND = 46_186_158_000
CREATOR = "Lipwright"
SCENE = np.int64(0)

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
    """From rows of a name, a type and values."""
    return Node(
        "Properties70",
        children=[
            Node("P", (name, kind, TYPE_LABELS.get(kind, ""), "A" if kind in ANIMATABLE else "", *values))
            for name, kind, *values in rows
        ],
    )


def ticks(frames: np.ndarray, rate: Fraction) -> np.ndarray:
    whole, part = divmod(TICKS_PER_SECOND / rate, 1)
    # Upwards, so that a reader that divides and truncates finds the same frame.
    return frames.astype(np.int64) * whole + np.ceil(frames * float(part)).astype(np.int64)


class Document:
    """The objects of a scene, and the connections between them."""

    def __init__(self, clip: Clip) -> None:
        self._clip = clip
        self._objects: list[Node] = []
        self._connections: list[Node] = []
        self._ids = map(np.int64, itertools.count(1_000_000))
        self.take = clip.destination.stem
        self.span = tuple(ticks(np.array([clip.numbers[0], clip.numbers[-1]]), clip.rate))

    def add(self, kind: str, name: str, subtype: str, children: list[Node], family: str | None = None) -> np.int64:
        label = f"{name.replace(chr(0), '')}\0\1{family or kind}"
        self._objects.append(Node(kind, (next(self._ids), label, subtype), children))
        return self._objects[-1].values[0]

    def connect(self, child: np.int64, parent: np.int64, to_property: str | None = None) -> None:
        self._connections.append(
            Node("C", ("OP", child, parent, to_property) if to_property else ("OO", child, parent))
        )

    def sections(self) -> Iterator[Node]:
        yield _header()
        yield from leaves(FileId=FILE_ID, CreationTime=CREATION_TIME, Creator=CREATOR)
        yield self._settings()
        scene = [properties(("SourceObject", "object"), ("ActiveAnimStackName", "KString", self.take))]
        scene += leaves(RootNode=SCENE)
        yield Node("Documents", (), [*leaves(Count=1), Node("Document", (next(self._ids), "", "Scene"), scene)])
        yield Node("References")
        counts = Counter(["GlobalSettings", *(node.name for node in self._objects)])
        kinds = [Node("ObjectType", (kind,), leaves(Count=count)) for kind, count in counts.items()]
        yield Node("Definitions", (), [*leaves(Version=100, Count=counts.total()), *kinds])
        yield Node("Objects", (), self._objects)
        yield Node("Connections", (), self._connections)
        take = leaves(FileName=f"{self.take}.tak", LocalTime=self.span, ReferenceTime=self.span)
        yield Node("Takes", (), [*leaves(Current=self.take), Node("Take", (self.take,), take)])

    def _settings(self) -> Node:
        clip = self._clip
        up, front, front_sign = (2, 1, -1) if clip.options.up == "z" else (1, 2, 1)
        centimetres = round(100 * clip.metres_per_unit, 6)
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
            ("TimeSpanStart", "KTime", self.span[0]),
            ("TimeSpanStop", "KTime", self.span[1]),
            ("CustomFrameRate", "double", float(clip.rate)),
            ("TimeMarker", "Compound"),
            ("CurrentTimeMarker", "int", -1),
        )
        return Node("GlobalSettings", (), [*leaves(Version=1000), settings])


def _header() -> Node:
    stamp = leaves(Version=1000, Year=1970, Month=1, Day=1, Hour=10, Minute=0, Second=0, Millisecond=0)
    about = leaves(Version=100, Title="", Subject="", Author="", Keywords="", Revision="", Comment="")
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
