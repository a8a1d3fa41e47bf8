"""A line of dialogue: its recording, its trim, its direction and its variants.

A line has two time bases. It stores seconds of the **recording**, so that a trim moves no key off its syllable.
It plays and exports in seconds of the **line**, whose 0 is the first frame:

    line time   0          before                       before + trimmed length        duration
    face        |  handle   | the recording's trim_start .. trim_end |  handle           |
    sound       |  silence    | the same range, `offset` later         |  silence        |

An offset makes the line longer at the end that needs it, so that neither the face nor the sound is cut off.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self, get_args

from ..audio.soundtrack import Soundtrack
from ..direction import Direction
from ..errors import LipwrightError
from ..models.draw import Draw
from .handles import LONGEST_HANDLE, HandleMode
from .marks import Doubt, Marker, Word
from .media import Audio, Media, Reference
from .variant import Variant, new_id

if TYPE_CHECKING:
    from ..layers.variant_curves import VariantCurves
    from .cut import Cut

Seconds = Fraction | float
SHORTEST_TRIM = Fraction(1, 50)
LONGEST_SCENE = 6 * 3600
"""The latest start of a line, in seconds."""


@dataclass(frozen=True)
class Imported:
    """What a scene's source last gave for a line. An update applies only what differs from this, so edits are kept."""

    name: str
    audio: Audio
    trim: tuple[Fraction, Fraction]
    speaker: str
    text: str
    start: Fraction | None
    """None once the source no longer has the line."""


@dataclass(frozen=True)
class Line:
    """One line of dialogue in a project. Make one with `Line.of(audio)`.

    It is immutable: methods return a new line. Change `name`, `direction` and `at_timecode` with
    `dataclasses.replace`, and the other fields with methods, which keep them consistent.

    Stored times are seconds of the recording. `animation` and `duration` use line time, where 0 is the first frame.

    Attributes:
        name: Its name in the window, and the name of its exported file.
        audio: Its recording.
        direction: The animator's edits.
        variants: The generated takes. `chosen` is the id of the one that is played and exported.
        trim_start, trim_end: The part of the recording that is used. An end of None is the recording's end.
        offset: The seconds by which the sound is later than the face.
        before, after: The handles: seconds before and after the trim.
        handle_modes: What the face does in each: "ease" from or to rest, "hold" its pose, or "fade". See `HandleMode`.
        at_timecode: Whether frames are numbered by the recording's timecode, and not by the project's start frame.
        transcript, words: What is said, and each word's `text`, `start` and `end`. See `transcribed`.
        markers: The animator's named times.
        doubts: The edits to check after `rerecord`, each with a `time` and a `reason`.
        id: Identifies the line in its project.
        reference: The video that the window shows beside the face, or None for the recording's own picture.
        speaker: The id of its speaker in the project's cast, or None for the project's own character.
        start: The seconds of the scene at which its trimmed sound begins, or None if it is not in the scene.
        imported: What `import_scene` last read for it, or None.
    """

    name: str
    audio: Audio
    direction: Direction = field(default_factory=Direction)
    variants: tuple[Variant, ...] = ()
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
    id: str = field(default_factory=new_id)
    handle_modes: tuple[HandleMode, HandleMode] = ("ease", "ease")
    reference: Reference | None = None
    speaker: str | None = None
    start: Fraction | None = None
    imported: Imported | None = None

    @classmethod
    def of(cls, audio: Audio) -> Self:
        """Make a line with no variants, named after its audio file."""
        return cls(audio.path.stem, audio)

    @property
    def trim(self) -> tuple[Fraction, Fraction]:
        """The start and the end of the part that is used, in seconds of the recording."""
        return self.trim_start, self.audio.duration if self.trim_end is None else self.trim_end

    @property
    def origin(self) -> Fraction:
        """Line time minus recording time, for the face and for everything on the timeline except the waveform."""
        return self.before + max(-self.offset, Fraction(0)) - self.trim_start

    @cached_property
    def duration(self) -> Fraction:
        """The length in seconds, with the trim, the offset and the handles."""
        return self.before + self.trim[1] - self.trim_start + abs(self.offset) + self.after

    @cached_property
    def span(self) -> tuple[Fraction, Fraction]:
        """The seconds of the scene at which its trimmed sound begins and ends."""
        start = self.start or Fraction(0)
        return start, start + self.trim[1] - self.trim_start

    @property
    def last_given(self) -> Imported:
        """What its source last gave, or the line as it is if that is not recorded."""
        return self.imported or Imported(self.name, self.audio, self.trim, "", self.transcript, self.start)

    @property
    def is_dropped(self) -> bool:
        """Whether an update took it out of its scene. It is kept in case a later cut has it again."""
        return bool(self.imported and self.imported.start is None and self.start is None)

    def to_line(self, recording_time: float) -> float:
        """Convert seconds of the recording to seconds of the line."""
        return recording_time + float(self.origin)

    def to_recording(self, line_time: float) -> float:
        """Convert seconds of the line to seconds of the recording."""
        return line_time - float(self.origin)

    def animation(self, variant: Variant | None = None) -> Cut:
        """Return a variant (by default the chosen one), directed and trimmed, to pose or export in place of a take.

        Frames are computed only when they are needed. Raises `LipwrightError` if the line has no variant.
        """
        from ..layers.performance import Performance
        from .cut import Cut

        if not (variant := variant or self.variant):
            raise LipwrightError(f"The line '{self.name}' has not been animated yet: open its project in the window.")
        return Cut(
            Performance(variant.generated, self.direction), *self.trim, self.origin, self.duration, self.handle_modes
        )

    @property
    def soundtrack(self) -> Soundtrack:
        """The sound that matches `animation`. Give it to `export` as `recording`."""
        return Soundtrack(
            self.audio.path, self.audio.channel, self.origin + self.offset, self.trim_start, self.trim_end
        )

    def with_trim(self, start: Seconds = 0, end: Seconds | None = None) -> Self:
        """Set the trim, in seconds of the recording, clamped to its length. With no arguments, remove the trim.

        In a scene, the sound stays where it is: `start` follows the trim, as far as the scene's first frame.
        """
        whole = self.audio.duration
        first = _within(start, 0, max(whole - SHORTEST_TRIM, Fraction(0)))
        last = whole if end is None else _within(end, first + SHORTEST_TRIM, whole)
        trimmed = replace(self, trim_start=first, trim_end=None if last == whole else last)
        return trimmed if self.start is None else trimmed.with_start(self.start + first - self.trim_start)

    def with_start(self, start: Seconds | None) -> Self:
        """Move the line to some seconds of the scene, clamped to between 0 and 6 hours. None takes it out."""
        return replace(self, start=None if start is None else _within(start, 0, LONGEST_SCENE))

    def with_offset(self, offset: Seconds) -> Self:
        """Make the sound later than the face by `offset` seconds, clamped to 60 either way."""
        return replace(self, offset=_within(offset, -LONGEST_HANDLE, LONGEST_HANDLE))

    def with_handles(self, before: Seconds, after: Seconds) -> Self:
        """Set the seconds before and after the sound, each clamped to between 0 and 60."""
        return replace(self, before=_within(before, 0, LONGEST_HANDLE), after=_within(after, 0, LONGEST_HANDLE))

    def with_handle_modes(self, before: HandleMode, after: HandleMode) -> Self:
        """Choose what the face does in each handle: "ease" from or to rest, or "hold" its first or last pose."""
        if unknown := {before, after} - set(get_args(HandleMode)):
            raise LipwrightError(f"'{unknown.pop()}' is not one of the handle modes {', '.join(get_args(HandleMode))}.")
        return replace(self, handle_modes=(before, after))

    def with_handles_playing(self, earlier: Line) -> Self:
        """Change a handle from "fade" to "ease" if it has keys or events that `earlier` lacks, so that they play."""

        def mode(side: int) -> HandleMode:
            if self.handle_modes[side] != "fade" or self.direction is earlier.direction:
                return self.handle_modes[side]
            start, end = sorted((float(self.trim[side]), self.to_recording(side * float(self.duration))))
            now, before = (set(line.direction.during(start, end).moments()) for line in (self, earlier))
            return "ease" if now - before else "fade"

        return self.with_handle_modes(mode(0), mode(1)) if "fade" in self.handle_modes else self

    def with_reference(self, video: Path | str | None, start: Seconds = 0) -> Self:
        """Choose the video that the window shows beside the face. The recording begins `start` seconds into it."""
        return replace(self, reference=None if video is None else Reference(Media.of(Path(video)), float(start)))

    def with_audio(self, audio: Audio) -> Self:
        """Use another copy of the same recording, and keep the animation. For a new recording, see `rerecord`."""
        return replace(self, audio=audio).with_trim(self.trim_start, self.trim_end)

    def with_marker(self, marker: Marker) -> Self:
        """Add a `project.Marker`. It replaces any other at the same time."""
        return replace(self, markers=tuple(sorted((*self.without_marker(marker).markers, marker))))

    def without_marker(self, marker: Marker) -> Self:
        """Remove the marker at that marker's time."""
        return replace(self, markers=tuple(kept for kept in self.markers if kept.time != marker.time))

    def without_doubt(self, doubt: Doubt) -> Self:
        """Remove one of `doubts`, after it has been checked."""
        return replace(self, doubts=tuple(kept for kept in self.doubts if kept != doubt))

    @property
    def variant(self) -> Variant | None:
        """The chosen variant, or None if the line has none."""
        return next((variant for variant in self.variants if variant.id == self.chosen), None)

    @property
    def unused_seed(self) -> int:
        """A seed higher than that of every variant."""
        return max((variant.draw.seed + 1 for variant in self.variants), default=0)

    @property
    def unused_name(self) -> str:
        """A name such as "Take 3" for the next variant."""
        numbers = (re.fullmatch(r"Take ([0-9]{1,9})", variant.name) for variant in self.variants)
        return f"Take {max([len(self.variants), *(int(match[1]) for match in numbers if match)]) + 1}"

    def variant_of(self, draw: Draw, transcript: str) -> Variant | None:
        """Return the latest variant that was generated with this draw and this transcript, or None."""
        return next((it for it in reversed(self.variants) if (it.draw, it.transcript) == (draw, transcript)), None)

    def with_new_variant(self, draw: Draw, generated: VariantCurves, transcript: str = "") -> Self:
        """Add the curves that `generate` made from `draw` as a new variant, and choose it.

        If the speech was `steered`, pass its `transcript`.
        """
        variant = Variant(self.unused_name, draw, generated, transcript=transcript)
        return self.with_variant(variant).choosing(variant.id)

    def with_variant(self, variant: Variant) -> Self:
        """Replace the variant with the same id, or else append it. A line's first variant becomes the chosen one."""
        variants = {**{kept.id: kept for kept in self.variants}, variant.id: variant}
        return replace(self, variants=tuple(variants.values()), chosen=self.chosen or variant.id)

    def adopting(self, variant: Variant) -> Self:
        """Choose a variant, and add it under the next name if the line does not have it."""
        is_new = all(kept.id != variant.id for kept in self.variants)
        return (self.with_variant(replace(variant, name=self.unused_name)) if is_new else self).choosing(variant.id)

    def without_variant(self, id: str) -> Self:
        """Remove a variant. If it was the chosen one, choose the previous one, or else the next."""
        ids = [variant.id for variant in self.variants]
        kept = tuple(variant for variant in self.variants if variant.id != id)
        if id != self.chosen:
            return replace(self, variants=kept)
        return replace(self, variants=kept, chosen=kept[max(ids.index(id) - 1, 0)].id if kept else None)

    def choosing(self, id: str) -> Self:
        """Choose the variant with that id. Raises `LipwrightError` if there is none."""
        if all(variant.id != id for variant in self.variants):
            raise LipwrightError(f"The line '{self.name}' has no such take.")
        return replace(self, chosen=id)


def _within(seconds: Seconds, low: Fraction | int, high: Fraction | int) -> Fraction:
    """Clamp seconds. A float becomes the simplest fraction near it, so that 1/24 is exactly a frame at 24 fps."""
    limited = min(max(seconds, low), high)
    return Fraction(limited).limit_denominator(240_000) if isinstance(limited, float) else Fraction(limited)
