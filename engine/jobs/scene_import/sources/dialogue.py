"""The lines of a scene as they are read from a source, before they are animated."""

from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from ...options import Options


@dataclass(frozen=True, eq=False)
class SourceLine:
    name: str
    audio: Path
    options: Options
    """Its style, channel, direction and character."""
    speaker: str = ""
    start: Fraction | None = None
    """Seconds of the scene. With None, it follows the line before."""
    trim: tuple[Fraction, Fraction | None] = (Fraction(0), None)
    text: str = ""


@dataclass
class Dialogue:
    lines: list[SourceLine] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """A sentence for each line that cannot be used."""
    unread: set[str] = field(default_factory=set)
    """The names of unreadable files, and those in unreadable rows. An update leaves their lines as they are."""
    rate: Fraction | None = None
    start_frame: int | None = None
    """The number of the scene's first frame, if the source has timecode."""
    drop_frame: bool = False
    length: Fraction = Fraction(0)
    is_numbered: bool = False
    """Whether the lines' names are only their numbers, which change when a line is inserted."""


def seconds(value: float) -> Fraction:
    return Fraction(value).limit_denominator(240_000)
