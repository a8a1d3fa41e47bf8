"""A character with its mapping, and the lines that it speaks."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ..direction import Layer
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
    """A character and the lines that it speaks. Save it with `save_project`.

    It is immutable: methods return a new project that shares all unchanged data, so undo only keeps the old one.
    Change the other fields with `dataclasses.replace`.

    Attributes:
        lines: The lines, in order.
        character: The character's file, as `project.Media.of(path)`, or None for the default head.
        mapping: The mapping from channels to the character's shapes and joints, or None for the automatic one.
        rate: Frames per second, as a fraction.
        start_frame: The number of each line's first frame. A negative or very large one raises `LipwrightError`.
        drop_frame: Whether timecode is drop-frame, at 29.97 and 59.94 fps.
    """

    lines: tuple[Line, ...] = ()
    character: Media | None = None
    mapping: Mapping | None = None
    rate: Fraction = Fraction(30)
    start_frame: int = 0
    drop_frame: bool = False

    def __post_init__(self) -> None:
        checked_start(self.start_frame)

    def line(self, id: str | None) -> Line | None:
        """Return the line with that id, or None."""
        return next((line for line in self.lines if line.id == id), None)

    def with_line(self, line: Line, index: int | None = None) -> Self:
        """Replace the line with the same id, or else append it. If `index` is given, move it there."""
        others = [kept for kept in self.lines if kept.id != line.id]
        if index is None:
            index = next((place for place, kept in enumerate(self.lines) if kept.id == line.id), len(others))
        return replace(self, lines=(*others[:index], line, *others[index:]))

    def with_value(self, ids: Collection[str], name: str, value: float, layer: Layer = "control") -> Self:
        """Set one control on the lines with these ids, and nothing else. A line that has keys on it keeps them."""

        def changed(line: Line) -> Line:
            if line.id not in ids or line.direction.curve(name, layer).keys:
                return line
            return replace(line, direction=line.direction.with_value(name, value, layer=layer))

        return replace(self, lines=tuple(map(changed, self.lines)))

    def with_rerecorded(self, line: Line) -> Self:
        """Replace a line with the result of `rerecord`. If a starred variant changed, keep the old line as a copy."""
        project, old = self.with_line(line), self.line(line.id)
        if old and any(variant.starred and variant not in line.variants for variant in old.variants):
            return project.with_line(replace(old, name=f"{old.name} (old)", id=new_id()), self.lines.index(old) + 1)
        return project

    def without_line(self, id: str) -> Self:
        """Remove the line with that id, if there is one."""
        return replace(self, lines=tuple(line for line in self.lines if line.id != id))

    @property
    def media(self) -> list[Media]:
        """The audio, character and reference files that it refers to, which nothing may overwrite."""
        videos = (line.reference.file for line in self.lines if line.reference)
        return list(dict.fromkeys(filter(None, (self.character, *(line.audio.file for line in self.lines), *videos))))

    def with_moved(self, media: Media, path: Path) -> Self:
        """Change every reference to one of `media` to the same content at another path."""
        moved = replace(media, path=path)

        def relinked(line: Line) -> Line:
            if line.reference and line.reference.file == media:
                line = replace(line, reference=replace(line.reference, file=moved))
            return replace(line, audio=replace(line.audio, file=moved)) if line.audio.file == media else line

        character = moved if self.character == media else self.character
        return replace(self, character=character, lines=tuple(map(relinked, self.lines)))

    def timebase(self, line: Line | None = None) -> Timebase:
        """Return the frame rate and the frame numbering of a line, for the ruler and for exports."""
        start = self.start_frame
        if line and line.at_timecode and line.audio.timecode is not None:
            start = round((line.audio.timecode - line.soundtrack.origin) % DAY * self.rate)
        return Timebase(self.rate, start, self.drop_frame)

    def export_options(self, line: Line, options: ExportOptions) -> ExportOptions:
        """Return `options` for exporting a line, with the project's frame rate and start frame where they have none."""
        timebase = replace(self, rate=options.fps or self.rate).timebase(line)
        start = timebase.start_frame or None if options.start_frame is None else options.start_frame
        return replace(options, fps=timebase.rate, start_frame=start, drop_frame=options.drop_frame or self.drop_frame)
