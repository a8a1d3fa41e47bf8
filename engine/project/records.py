"""A project as JSON, less its large parts. This is the file format: docs/projects.md says how it may change."""

import json
import os
import re
from collections.abc import Callable
from dataclasses import fields
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import IO, Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from ...assets import ASSETS
from ..direction import Direction
from ..face.mapping import Mapping
from ..layers.generated import Generated
from ..models.draw import Draw
from ..models.styling.choice import AnyStyle, Single, blend, shares
from ..models.styling.file import OwnStyle
from ..timing import parse_rate
from . import curves
from .line import Line
from .marks import Doubt, Marker, Word
from .media import Audio, Media
from .project import Project
from .variant import Variant

Twin = TypeVar("Twin")
Part = Generated | OwnStyle
"""What is kept beside the JSON."""

FORMAT = "lipwright-project"
VERSION = 2
"""The second added fitted styles, blends and learned emotions. A project with none is still written as the first."""
LONGEST_LINE = 24 * 3600
BUILT_IN = "lipwright:"
"""Starts the path of a head or a sound that comes with Lipwright, wherever that is installed."""


class NewerError(Exception):
    pass


class ShareRecord(Struct):
    name: str
    share: float
    file: Annotated[str, Meta(pattern=r"^styles/[0-9]+$")] | None = None


class DrawRecord(Struct):
    style: str | tuple[ShareRecord, ...] | None = None
    seed: int = 0
    steps: int | None = None
    variation: float = 1.0


class VariantRecord(Struct):
    id: str
    name: str
    draw: DrawRecord
    generated: Annotated[str, Meta(pattern=r"^curves/[0-9]+$")]
    starred: bool = False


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


class ProjectRecord(Struct):
    lines: tuple[LineRecord, ...]
    rate: Fraction
    character: Media | None = None
    mapping: dict[str, Any] | None = None
    start_frame: int = 0
    drop_frame: bool = False


def part_name(part: Part, number: int) -> str:
    return f"{'styles' if isinstance(part, OwnStyle) else 'curves'}/{number}"


def write_part(part: Part, file: IO[bytes]) -> None:
    if isinstance(part, OwnStyle):
        file.write(part.content)
    else:
        curves.write(part, file)


def to_json(project: Project, folder: Path, name_of: Callable[[Part], str]) -> bytes:
    """Paths start from `folder`. `name_of` says where each part is kept."""

    def share(part: Single, amount: float) -> ShareRecord:
        return ShareRecord(str(part), amount, name_of(part) if isinstance(part, OwnStyle) else None)

    def variant(each: Variant) -> VariantRecord:
        style = each.draw.style
        stored = style if isinstance(style, str | None) else tuple(share(*part) for part in shares(style).items())
        draw = _recast(each.draw, DrawRecord, style=stored)
        return _recast(each, VariantRecord, draw=draw, generated=name_of(each.generated))

    def line(each: Line) -> LineRecord:
        return _recast(each, LineRecord, variants=tuple(map(variant, each.variants)))

    def text(value: Path | Fraction) -> str:
        return _stored(value, folder) if isinstance(value, Path) else str(value)

    record = _recast(project, ProjectRecord, lines=tuple(map(line, project.lines)))
    version = max((_version_of(each) for line in project.lines for each in line.variants), default=1)
    heading = {"format": FORMAT, "version": version, "folder": folder.as_posix()}
    # The standard library's writer, since a file's name need not be valid Unicode.
    return json.dumps(heading | msgspec.to_builtins(record, enc_hook=text), allow_nan=False).encode()


def from_json(text: bytes, folder: Path, read: Callable[[str], bytes]) -> Project:
    """`read` gives a part by its name. Raises `NewerError`, or for damage a `ValueError` or a `LipwrightError`."""
    content = json.loads(text, parse_constant=int)
    if not isinstance(content, dict) or content.get("format") != FORMAT or type(content.get("version")) is not int:
        raise ValueError("it does not say what it is")
    if content["version"] > VERSION:
        raise NewerError
    folders = [folder, Path(str(content.get("folder", folder)))]

    def value(kind: type, stored: object) -> Path | Fraction:
        if kind is Path and isinstance(stored, str) and "\0" not in stored:
            return _located(stored, folders)
        if kind is Fraction and isinstance(stored, str) and re.fullmatch(r"-?\d{1,40}(/[1-9]\d{0,39})?", stored):
            return Fraction(stored)
        raise ValueError(f"{stored!r:.40} is not a {kind.__name__.lower()}")

    curves_of = cache(lambda file: curves.read(read(file)))
    own_style = cache(lambda name, file: OwnStyle.from_bytes(name, read(file)))

    def style(stored: str | tuple[ShareRecord, ...] | None) -> AnyStyle | None:
        if not isinstance(stored, tuple):
            return stored
        return blend((own_style(part.name, part.file) if part.file else part.name, part.share) for part in stored)

    def variant(each: VariantRecord) -> Variant:
        draw = _recast(each.draw, Draw, style=style(each.draw.style))
        return _recast(each, Variant, draw=draw, generated=curves_of(each.generated))

    record = msgspec.convert(content, ProjectRecord, dec_hook=value)
    lines = tuple(_line(line, tuple(map(variant, line.variants))) for line in record.lines)
    if len({line.id for line in lines}) < len(lines):
        raise ValueError("two lines share an id")
    mapping = None if record.mapping is None else Mapping.from_json(record.mapping, "of the project")
    return _recast(record, Project, lines=lines, mapping=mapping, rate=parse_rate(record.rate))


def _version_of(variant: Variant) -> int:
    """The earliest that can hold it."""
    emotional = variant.generated.felt or variant.generated["emoted"].any()
    return VERSION if emotional or not isinstance(variant.draw.style, str | None) else 1


def _line(record: LineRecord, variants: tuple[Variant, ...]) -> Line:
    if not 0 < record.audio.duration <= LONGEST_LINE:
        raise ValueError(f"the line '{record.name}' has no sensible length")
    line = _recast(record, Line, variants=variants, direction=Direction.from_json(record.direction))
    line = line.with_trim(line.trim_start, line.trim_end).with_offset(line.offset).with_handles(line.before, line.after)
    return line if line.chosen is None and not variants else line.choosing(line.chosen or "")


def _recast(value: Any, kind: Callable[..., Twin], **changes: object) -> Twin:
    """A value as its record, or the reverse. A field that its record lacks is an error, so none is ever lost."""
    names = value.__struct_fields__ if isinstance(value, Struct) else [field.name for field in fields(value)]
    return kind(**{name: getattr(value, name) for name in names} | changes)


def _stored(path: Path, folder: Path) -> str:
    if path.is_relative_to(ASSETS):
        return BUILT_IN + path.relative_to(ASSETS).as_posix()
    if path.anchor != folder.anchor:  # Nothing leads from one of Windows's drives to another.
        return path.as_posix()
    relative = Path(os.path.relpath(path, folder)).as_posix()
    return f"./{relative}" if relative.startswith(BUILT_IN) else relative


def _located(stored: str, folders: list[Path]) -> Path:
    """From the project's folder; or, if the project has moved and left the file behind, from where it was saved."""
    if stored.startswith(BUILT_IN):
        return ASSETS / stored.removeprefix(BUILT_IN)
    paths = [Path(os.path.normpath(folder / stored)) for folder in folders]
    return next((path for path in paths if os.access(path, os.F_OK)), paths[0])
