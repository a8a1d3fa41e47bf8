"""A project as JSON, without its binary parts. This is the file format: docs/projects.md says how it may change."""

import json
import os
import re
from collections.abc import Callable
from dataclasses import fields, replace
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
import numpy as np
from msgspec import Meta, Struct

from ...assets import ASSETS
from ..direction import CONTROLS, Direction
from ..face.mapping import BY_NAMES, Mapping
from ..layers.habits import DEFAULT_HABITS, Habits
from ..models.draw import Draw
from ..models.styling.choice import AnyStyle, Single, blend, shares
from ..models.styling.file import FittedStyle
from ..system.versions import Header, NewerFileError, check_version
from ..timing.rates import parse_rate
from .cast import ORIGIN, Point, Reroll, Speaker, Target
from .handles import HandleMode
from .line import Imported, Line
from .marks import Doubt, Marker, Word
from .media import Audio, Media, Reference
from .parts import Part
from .project import Project
from .variant import Variant

Converted = TypeVar("Converted")

FORMAT = "lipwright-project"
VERSION = 6
"""The second added fitted styles, blends and learned emotions. The third added effort, and each take's model.

The fourth added tangents, emphasis, retimed visemes, handle modes, reference videos, takes' transcripts, the cast,
keys on a rig's own shapes, a record of the automatic mapping, the lids' drift and each blink's length.
The fifth added what a scene's source last gave, and the version of listening. The sixth added its removed lines.
"""
LONGEST_LINE = 24 * 3600
BUILT_IN = "lipwright:"
"""The prefix for the path of a head or a sound that comes with Lipwright, wherever that is installed."""
EXACT = re.compile(r"-?\d{1,40}(/[1-9]\d{0,39}|\.\d{1,40})?", re.ASCII)


class ShareRecord(Struct):
    name: str
    share: Annotated[float, Meta(ge=0, le=1)]
    file: Annotated[str, Meta(pattern=r"^styles/[0-9]+$")] | None = None


StyleRecord = str | tuple[ShareRecord, ...] | None


class DrawRecord(Struct):
    style: StyleRecord = None
    seed: Annotated[int, Meta(ge=0, lt=2**63 - 1)] = 0
    steps: int | None = None
    variation: Annotated[float, Meta(ge=0, le=100)] = 1.0


class VariantRecord(Struct):
    id: str
    name: str
    draw: DrawRecord
    generated: Annotated[str, Meta(pattern=r"^curves/[0-9]+$")]
    starred: bool = False
    transcript: str = ""


class LineRecord(Struct):
    id: str
    name: str
    audio: Audio
    direction: dict[str, Any] = {}
    variants: tuple[VariantRecord, ...] = ()
    chosen: str | None = None
    trim_start: Fraction = Fraction(0)
    trim_end: Fraction | None = None
    offset: Fraction = Fraction(0)
    before: Fraction = Fraction(0)
    after: Fraction = Fraction(0)
    at_timecode: bool = False
    transcript: str = ""
    words: tuple[Word, ...] = ()
    markers: tuple[Marker, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    handle_modes: tuple[HandleMode, HandleMode] = ("ease", "ease")
    reference: Reference | None = None
    speaker: str | None = None
    start: Fraction | None = None
    imported: Imported | None = None


class SpeakerRecord(Struct):
    id: str
    name: str
    character: Media | None = None
    mapping: dict[str, Any] | None = None
    style: StyleRecord = None
    habits: Habits = DEFAULT_HABITS
    direction: dict[str, Any] = {}
    reactions: dict[str, Any] = {}
    place: Point = ORIGIN
    facing: float = 0.0
    listens: bool = True
    seed: int = 0
    rerolls: tuple[Reroll, ...] = ()
    targets: tuple[Target, ...] = ()
    imported: str = ""
    source_name: str = ""


class ProjectRecord(Struct):
    lines: tuple[LineRecord, ...]
    rate: Fraction
    character: Media | None = None
    mapping: dict[str, Any] | None = None
    start_frame: int = 0
    drop_frame: bool = False
    speakers: tuple[SpeakerRecord, ...] = ()
    camera: Point = ORIGIN
    length: Fraction = Fraction(0)
    listening_version: Literal[1, 2] = 2
    source_start_frame: Annotated[int, Meta(ge=0)] | None = None
    removed: tuple[Imported, ...] = ()


def to_json(project: Project, folder: Path, name_of: Callable[[Part], str]) -> bytes:
    """Serialise a project, with paths relative to `folder`. `name_of` gives the name that each part is stored under."""

    def share(style: Single, amount: float) -> ShareRecord:
        return ShareRecord(str(style), amount, name_of(style) if isinstance(style, FittedStyle) else None)

    def style(each: AnyStyle | None) -> StyleRecord:
        return each if isinstance(each, str | None) else tuple(share(*part) for part in shares(each).items())

    def speaker(each: Speaker) -> SpeakerRecord:
        directions = {"direction": each.direction.to_json(), "reactions": each.reactions.to_json()}
        mapping = _mapping_json(each.mapping)
        return _converted(each, SpeakerRecord, mapping=mapping, style=style(each.style), **directions)

    def variant(each: Variant) -> VariantRecord:
        draw = _converted(each.draw, DrawRecord, style=style(each.draw.style))
        return _converted(each, VariantRecord, draw=draw, generated=name_of(each.generated))

    def line(each: Line) -> LineRecord:
        variants = tuple(map(variant, each.variants))
        return _converted(each, LineRecord, direction=each.direction.to_json(), variants=variants)

    def plain(value: Path | Fraction | np.generic) -> object:
        if isinstance(value, Path):
            return _stored(value, folder)
        return str(value) if isinstance(value, Fraction) else value.item()

    mapping = _mapping_json(project.mapping)
    lines, speakers = tuple(map(line, project.lines)), tuple(map(speaker, project.speakers))
    record = _converted(project, ProjectRecord, lines=lines, speakers=speakers, mapping=mapping)
    header = {"format": FORMAT, "version": VERSION}
    # The standard library's writer, since a file's name need not be valid Unicode.
    return json.dumps(header | msgspec.to_builtins(record, enc_hook=plain), allow_nan=False).encode()


def from_json(text: bytes, folder: Path, part: Callable[[str], Any]) -> Project:
    """Parse a project. `part` loads a part by name. Raises `NewerFileError`, `ValueError` or `LipwrightError`."""
    content = json.loads(text)
    if (header := msgspec.convert(content, Header)).format != FORMAT:
        raise ValueError("it does not say that it is a project")
    check_version(header.version, VERSION, "The project")
    folders = [folder, Path(str(content.get("folder", folder)))]

    def value(kind: type, stored: object) -> Path | Fraction:
        if kind is Path and isinstance(stored, str) and "\0" not in stored:
            return _located(stored, folders)
        if kind is Fraction and EXACT.fullmatch(str(stored)):
            return Fraction(str(stored))
        raise ValueError(f"{stored!r:.40} is not a {kind.__name__.lower()}")

    def single(share: ShareRecord) -> Single:
        return replace(part(share.file), name=share.name) if share.file else share.name

    def style(stored: StyleRecord) -> AnyStyle | None:
        return blend((single(share), share.share) for share in stored) if isinstance(stored, tuple) else stored

    def variant(each: VariantRecord) -> Variant:
        draw = _converted(each.draw, Draw, style=style(each.draw.style))
        return _converted(each, Variant, draw=draw, generated=part(each.generated))

    def speaker(each: SpeakerRecord) -> Speaker:
        directions = {"direction": _direction(each.direction), "reactions": _direction(each.reactions)}
        return _converted(each, Speaker, mapping=_mapping(each.mapping), style=style(each.style), **directions)

    record = msgspec.convert(content, ProjectRecord, dec_hook=value)
    if header.version < 5 and record.speakers:
        record.listening_version = 1
    lines = tuple(_line(line, tuple(map(variant, line.variants))) for line in record.lines)
    if header.version < 4:
        lines = tuple(map(_with_fading_handles, lines))
    _check_ids(lines, "lines")
    _check_ids(speakers := tuple(map(speaker, record.speakers)), "speakers")
    if {line.speaker for line in lines} - {None, *(each.id for each in speakers)}:
        raise ValueError("a line's speaker is not in the cast")
    mapping, rate = _mapping(record.mapping), parse_rate(record.rate)
    if header.version < 4 and mapping is None and is_users(record.character):
        mapping = BY_NAMES
    return _converted(record, Project, lines=lines, speakers=speakers, mapping=mapping, rate=rate)


def is_users(character: Media | None) -> bool:
    """Tell whether a character is the user's own. A built-in head carries its mapping."""
    return character is not None and not character.path.is_relative_to(ASSETS)


def _mapping_json(mapping: Mapping | None) -> dict[str, Any] | None:
    if mapping is None:
        return None
    return mapping.to_json() | ({"automatic": True} if mapping.is_automatic else {})


def _mapping(stored: dict[str, Any] | None) -> Mapping | None:
    if stored is None:
        return None
    return replace(Mapping.from_json(stored, "of the project"), is_automatic=stored.get("automatic") is True)


def _direction(stored: dict[str, Any]) -> Direction:
    curves = stored.get("curves")
    if isinstance(curves, dict) and isinstance(named := curves.get("control"), dict) and named.keys() - CONTROLS.keys():
        raise NewerFileError("The project")  # So that a new control needs no new version.
    return Direction.from_json(stored)


def _line(record: LineRecord, variants: tuple[Variant, ...]) -> Line:
    if not 0 < record.audio.duration <= LONGEST_LINE:
        raise ValueError(f"the line '{record.name}' has an invalid length")
    _check_ids(variants, f"takes of '{record.name}'")
    line = _converted(record, Line, variants=variants, direction=_direction(record.direction))
    line = line.with_trim(line.trim_start, line.trim_end).with_offset(line.offset).with_handles(line.before, line.after)
    return line if line.chosen is None and not variants else line.choosing(line.chosen or "")


def _with_fading_handles(line: Line) -> Line:
    """Keep an older line's handles as they were, with no edits playing in them. An offset adds to one of them."""
    before, after = line.before or line.offset < 0, line.after or line.offset > 0
    return line.with_handle_modes("fade" if before else "ease", "fade" if after else "ease")


def _check_ids(things: tuple[Line | Variant | Speaker, ...], what: str) -> None:
    if len({thing.id for thing in things} - {""}) < len(things):
        raise ValueError(f"the {what} do not each have an id of their own")


def _converted(value: Any, kind: Callable[..., Converted], **changes: object) -> Converted:
    """Convert a value to its record, or the reverse. A field that the target lacks is an error, so none is lost."""
    names = value.__struct_fields__ if isinstance(value, Struct) else [field.name for field in fields(value)]
    return kind(**{name: getattr(value, name) for name in names} | changes)


def _stored(path: Path, folder: Path) -> str:
    if path.is_relative_to(ASSETS):
        return BUILT_IN + path.relative_to(ASSETS).as_posix()
    if path.anchor != folder.anchor:  # There is no relative path between two drives on Windows.
        return path.as_posix()
    relative = Path(os.path.relpath(path, folder)).as_posix()
    return f"./{relative}" if relative.startswith(BUILT_IN) else relative


def _located(stored: str, folders: list[Path]) -> Path:
    """Resolve a stored path from the project's folder, or else from where it was saved, which only 0.1 recorded."""
    if stored.startswith(BUILT_IN):
        return ASSETS / stored.removeprefix(BUILT_IN)
    paths = [Path(os.path.normpath(folder / stored)) for folder in folders]
    return next((path for path in paths if os.access(path, os.F_OK)), paths[0])
