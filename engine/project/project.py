"""Lines of dialogue, and the character or the cast that speaks them."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ...assets import HEADS
from ..direction import Layer
from ..errors import LipwrightError
from ..face.mapping import Mapping
from ..timing.timecode import DAY, Timebase, checked_start
from .cast import ORIGIN, Point, Speaker, arranged, checked_point
from .line import LONGEST_SCENE, Imported, Line
from .media import Media
from .variant import new_id

if TYPE_CHECKING:
    from ..formats import ExportOptions

EXTENSION = ".lipwright"
PAUSE = Fraction(3, 10)
"""The seconds between lines that follow each other."""
NO_HOLDS = Fraction(0), Fraction(0)
FIRST_TIMECODE = 10_000
"""A start frame below this is a shot's number for it, and not a time of day."""
SOLE_SPEAKER = "Speaker"
SEED_STEP = 1000
"""The difference between speakers' seeds, so that one's re-rolls do not reach another's seed."""


@dataclass(frozen=True)
class Project:
    """Lines of dialogue, spoken by one character or by a cast. Save it with `save_project`.

    It is immutable: methods return a new project that shares all unchanged data, so undo only keeps the old one.
    Change the other fields with `dataclasses.replace`.

    Attributes:
        lines: The lines, in order.
        character: The character of the lines that have no speaker, as `project.Media.of(path)`, or None for the
            default head.
        mapping: The mapping from channels to the character's shapes and joints, or None for the automatic one.
        rate: Frames per second, as a fraction.
        start_frame: The number of the scene's first frame, or of each line's if it is not in a scene. A negative or
            very large one raises `LipwrightError`.
        drop_frame: Whether timecode is drop-frame, at 29.97 and 59.94 fps.
        speakers: The cast. With none, there is no scene: each line is played and exported by itself.
        camera: The camera's position on the stage, in metres.
        length: The seconds that the scene lasts at least.
        listening_version: 1 in a scene that was saved before version 5 of the format, which moves as it did then.
        source_start_frame: The number of the scene's first frame in its source's timecode, if that has any.
        removed: What the scene's source gave for each line that the animator has removed.
    """

    lines: tuple[Line, ...] = ()
    character: Media | None = None
    mapping: Mapping | None = None
    rate: Fraction = Fraction(30)
    start_frame: int = 0
    drop_frame: bool = False
    speakers: tuple[Speaker, ...] = ()
    camera: Point = ORIGIN
    length: Fraction = Fraction(0)
    listening_version: int = 2
    source_start_frame: int | None = None
    removed: tuple[Imported, ...] = ()

    def __post_init__(self) -> None:
        checked_start(self.start_frame)
        object.__setattr__(self, "camera", checked_point(self.camera))
        if not 0 <= self.length <= LONGEST_SCENE:
            raise LipwrightError(f"A scene lasts from 0 seconds to {LONGEST_SCENE // 3600} hours.")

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
            copy = replace(old, name=f"{old.name} (old)", id=new_id(), start=None, imported=None)
            return project.with_line(copy, self.lines.index(old) + 1)
        return project

    def without_lines(self, ids: Collection[str | None]) -> Self:
        """Remove the lines with these ids. An update of the scene from its source does not bring them back."""
        given = (line.imported for line in self.lines if line.id in ids and line.imported and not line.is_dropped)
        lines = tuple(line for line in self.lines if line.id not in ids)
        return replace(self, lines=lines, removed=(*self.removed, *given) if lines else ())

    def speaker(self, id: str | None) -> Speaker | None:
        """Return the speaker with that id, or None."""
        return next((speaker for speaker in self.speakers if speaker.id == id), None)

    def with_speaker(self, speaker: Speaker) -> Self:
        """Replace the speaker with the same id, or else append them as they are."""
        return replace(
            self, speakers=tuple(({kept.id: kept for kept in self.speakers} | {speaker.id: speaker}).values())
        )

    def with_new_speaker(self, name: str) -> Self:
        """Append a speaker with a seed of their own. The cast is arranged again, unless the user moved anyone."""
        seed = max((speaker.seed + SEED_STEP for speaker in self.speakers), default=0)
        cast = arranged([*self.speakers, Speaker(name, seed=seed)])
        return replace(self, speakers=cast if self.speakers == arranged(self.speakers) else (*self.speakers, cast[-1]))

    def without_speaker(self, id: str) -> Self:
        """Remove a speaker. Their lines are kept out of the scene, and keys that looked at them become "auto"."""

        def without_their_targets(speaker: Speaker) -> Speaker:
            targets = (replace(key, kind="auto", speaker=None) if key.speaker == id else key for key in speaker.targets)
            return replace(speaker, targets=tuple(targets))

        lines = (replace(line, speaker=None, start=None) if line.speaker == id else line for line in self.lines)
        cast = (without_their_targets(speaker) for speaker in self.speakers if speaker.id != id)
        return replace(self, lines=tuple(lines), speakers=tuple(cast))

    def as_scene(self) -> Self:
        """Make a project with no cast a scene, in which its character speaks the lines in order."""
        if self.speakers or not self.lines:
            return self
        (speaker,) = arranged([Speaker(SOLE_SPEAKER, self.character or Media.of(HEADS["default"]), self.mapping)])
        return replace(self, lines=(), speakers=(speaker,)).with_lines_at_end(self.lines, speaker.id)

    def with_lines_at_end(self, lines: Iterable[Line], speaker: str) -> Self:
        """Add new lines for the speaker with that id, one after another at the end of the scene."""
        placed, start = [], max((line.span[1] + PAUSE for line in self.lines if line.start is not None), default=0)
        for line in lines:
            placed.append(replace(line, speaker=speaker).with_start(start))
            start = placed[-1].span[1] + PAUSE
        return replace(self, lines=(*self.lines, *placed))

    def character_of(self, speaker: str | None) -> tuple[Path | None, Mapping | None]:
        """Return the arguments of `load_puppet` for a speaker's id, or for a line's `speaker`."""
        owner = self.speaker(speaker) or self
        if owner.character or isinstance(owner, Project):
            return owner.character.path if owner.character else None, owner.mapping
        return list(HEADS.values())[self.speakers.index(owner) % len(HEADS)], owner.mapping

    def directed(self, line: Line) -> Line:
        """Return a line with its speaker's default sliders wherever it has none of its own, to show or export."""
        speaker = self.speaker(line.speaker)
        return replace(line, direction=line.direction.over(speaker.direction)) if speaker else line

    @property
    def used_lines(self) -> list[Line]:
        """The lines that an export of every line writes: all but those that a scene's source has dropped."""
        return [line for line in self.lines if not line.is_dropped]

    def holds(self, line: Line) -> tuple[Fraction, Fraction]:
        """Return the seconds for which a line's pose is held before and after its `span`. No other handle counts."""
        if "hold" not in line.handle_modes or self.listening_version < 2:
            return NO_HOLDS
        return line.before * (line.handle_modes[0] == "hold"), line.after * (line.handle_modes[1] == "hold")

    @property
    def media(self) -> list[Media]:
        """The audio, character and reference files that it refers to, which nothing may overwrite."""
        videos = (line.reference.file for line in self.lines if line.reference)
        characters = (self.character, *(speaker.character for speaker in self.speakers))
        return list(dict.fromkeys(filter(None, (*characters, *(line.audio.file for line in self.lines), *videos))))

    def with_moved(self, media: Media, path: Path) -> Self:
        """Change every reference to one of `media` to the same content at another path."""
        moved = replace(media, path=path)

        def relinked(line: Line) -> Line:
            if line.reference and line.reference.file == media:
                line = replace(line, reference=replace(line.reference, file=moved))
            return replace(line, audio=replace(line.audio, file=moved)) if line.audio.file == media else line

        character = moved if self.character == media else self.character
        cast = tuple(replace(each, character=moved) if each.character == media else each for each in self.speakers)
        return replace(self, character=character, lines=tuple(map(relinked, self.lines)), speakers=cast)

    def with_rate(self, rate: Fraction) -> Self:
        """Change the frame rate. A scene that starts at a timecode, and not at a frame such as 1001, keeps that."""

        def converted(frame: int) -> int:
            return frame if rate == self.rate else Timebase(self.rate, frame, self.drop_frame).at_rate(rate).start_frame

        is_timecode = self.speakers and self.start_frame >= FIRST_TIMECODE
        start, source = converted(self.start_frame) if is_timecode else self.start_frame, self.source_start_frame
        return replace(self, rate=rate, start_frame=start, source_start_frame=source and converted(source))

    def timebase(self, line: Line | None = None) -> Timebase:
        """Return the frame rate and the frame numbering of a line or of the scene, for the ruler and for exports."""
        start = self.start_frame
        if line and line.at_timecode and line.audio.timecode is not None:
            start = round((line.audio.timecode - line.soundtrack.origin) % DAY * self.rate)
        elif start and line and line.start is not None:  # A line of a scene is numbered as it is there.
            start = max(start + round((line.start - line.trim_start - line.soundtrack.origin) * self.rate), 0)
        return Timebase(self.rate, start, self.drop_frame)

    def export_options(self, line: Line | None, options: ExportOptions) -> ExportOptions:
        """Return `options` for a line or the scene, with the project's frame rate and start frame if they have none."""
        timebase = self.with_rate(options.fps or self.rate).timebase(line)
        start = timebase.start_frame or None if options.start_frame is None else options.start_frame
        return replace(options, fps=timebase.rate, start_frame=start, drop_frame=options.drop_frame or self.drop_frame)
