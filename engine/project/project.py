"""A character with its mapping, and the lines that it speaks."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ..face.mapping import Mapping
from ..timing.timecode import DAY, Timebase, checked_start
from .line import Line
from .media import Media
from .variant import new_id

if TYPE_CHECKING:
    from ..formats import ExportOptions

EXTENSION = ".lipwright"


@dataclass(frozen=True)
class Project:
    """An edit makes a new project that shares all the rest, so undo is keeping the old one."""

    lines: tuple[Line, ...] = ()
    character: Media | None = None
    """None is the default head."""
    mapping: Mapping | None = None
    """None is the character's automatic one."""
    rate: Fraction = Fraction(30)
    start_frame: int = 0
    drop_frame: bool = False

    def __post_init__(self) -> None:
        checked_start(self.start_frame)

    def line(self, id: str | None) -> Line | None:
        return next((line for line in self.lines if line.id == id), None)

    def with_line(self, line: Line, index: int | None = None) -> Self:
        """Put it in the place of the one with its id, or else last. `index` moves it there."""
        others = [kept for kept in self.lines if kept.id != line.id]
        if index is None:
            index = next((place for place, kept in enumerate(self.lines) if kept.id == line.id), len(others))
        return replace(self, lines=(*others[:index], line, *others[index:]))

    def with_rerecorded(self, line: Line) -> Self:
        """Like `with_line`. If a starred take was drawn again, the old line is kept after it, under another name."""
        project, old = self.with_line(line), self.line(line.id)
        if old and any(variant.starred and variant not in line.variants for variant in old.variants):
            return project.with_line(replace(old, name=f"{old.name} (old)", id=new_id()), self.lines.index(old) + 1)
        return project

    def without_line(self, id: str) -> Self:
        return replace(self, lines=tuple(line for line in self.lines if line.id != id))

    @property
    def media(self) -> list[Media]:
        """The files that it refers to, which nothing may write over."""
        return list(dict.fromkeys(filter(None, (self.character, *(line.audio.file for line in self.lines)))))

    def with_moved(self, media: Media, path: Path) -> Self:
        """Wherever it refers to a file, refer to the same content at another path."""
        moved = replace(media, path=path)
        return replace(
            self,
            character=moved if self.character == media else self.character,
            lines=tuple(
                replace(line, audio=replace(line.audio, file=moved)) if line.audio.file == media else line
                for line in self.lines
            ),
        )

    def timebase(self, line: Line | None = None) -> Timebase:
        """What a line's frames are called, on the ruler and in exports."""
        start = self.start_frame
        if line and line.at_timecode and line.audio.timecode is not None:
            start = round((line.audio.timecode - line.soundtrack.origin) % DAY * self.rate)
        return Timebase(self.rate, start, self.drop_frame)

    def export_options(self, line: Line, options: ExportOptions) -> ExportOptions:
        """The options, with the rate and the start frame that the window shows wherever they leave those open."""
        timebase = replace(self, rate=options.fps or self.rate).timebase(line)
        start = timebase.start_frame or None if options.start_frame is None else options.start_frame
        return replace(options, fps=timebase.rate, start_frame=start, drop_frame=options.drop_frame or self.drop_frame)
