"""A line of dialogue: its recording, how it is cut, its direction and its variants.

A line has two clocks. All that it stores is in seconds of the **recording**, so no trim moves a key off its syllable.
What it plays and exports is in seconds of the **line**, whose 0 is the first frame:

    line time   0          before                       before + trimmed length        duration
    face        | from rest | the recording's trim_start .. trim_end | back to rest      |
    sound       |  silence    | the same stretch, `offset` later       |  silence        |

An offset lengthens the line at the end that needs it, so that neither face nor sound is ever cut short.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Self

from ..audio.soundtrack import Soundtrack
from ..direction import Direction
from ..errors import LipwrightError
from ..models.draw import Draw
from .marks import Doubt, Marker, Word
from .media import Audio
from .variant import Variant, new_id

if TYPE_CHECKING:
    from ..face.take import Animation
    from ..layers.variant_curves import VariantCurves

Seconds = Fraction | float
SHORTEST_TRIM = Fraction(1, 50)
LONGEST_HANDLE = 60
"""Seconds, for an offset too."""


@dataclass(frozen=True)
class Line:
    """Change the plain fields with `dataclasses.replace`. The methods keep the others in order."""

    name: str
    audio: Audio
    direction: Direction = field(default_factory=Direction)
    variants: tuple[Variant, ...] = ()
    chosen: str | None = None
    """The id of the variant that plays and is exported."""
    trim_start: Fraction = Fraction(0)
    trim_end: Fraction | None = None
    """None is the recording's end."""
    offset: Fraction = Fraction(0)
    """How much later the sound comes than the face."""
    before: Fraction = Fraction(0)
    """The handles, in which the face eases from rest and back to it."""
    after: Fraction = Fraction(0)
    at_timecode: bool = False
    """Whether its frames are numbered by the recording's timecode, instead of from the project's start frame."""
    transcript: str = ""
    words: tuple[Word, ...] = ()
    markers: tuple[Marker, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    id: str = field(default_factory=new_id)

    @classmethod
    def of(cls, audio: Audio) -> Self:
        return cls(audio.path.stem, audio)

    @property
    def trim(self) -> tuple[Fraction, Fraction]:
        return self.trim_start, self.audio.duration if self.trim_end is None else self.trim_end

    @property
    def origin(self) -> Fraction:
        """For the face, and all on the timeline but the waveform: line time = recording time + origin."""
        return self.before + max(-self.offset, Fraction(0)) - self.trim_start

    @property
    def duration(self) -> Fraction:
        return self.before + self.trim[1] - self.trim_start + abs(self.offset) + self.after

    def to_line(self, recording_time: float) -> float:
        return recording_time + float(self.origin)

    def to_recording(self, line_time: float) -> float:
        return line_time - float(self.origin)

    def animation(self, variant: Variant | None = None) -> Animation:
        """What a puppet poses and an export writes, in line time. It costs nothing to make."""
        from ..layers.performance import Performance
        from .cut import Cut

        if not (variant := variant or self.variant):
            raise LipwrightError(f"The line '{self.name}' has not been animated yet: open its project in the window.")
        return Cut(Performance(variant.generated, self.direction), *self.trim, self.origin, self.duration)

    @property
    def soundtrack(self) -> Soundtrack:
        """The sound that goes with `animation`."""
        return Soundtrack(
            self.audio.path, self.audio.channel, self.origin + self.offset, self.trim_start, self.trim_end
        )

    def with_trim(self, start: Seconds = 0, end: Seconds | None = None) -> Self:
        """In seconds of the recording, and kept within it."""
        whole = self.audio.duration
        first = _within(start, 0, max(whole - SHORTEST_TRIM, Fraction(0)))
        last = whole if end is None else _within(end, first + SHORTEST_TRIM, whole)
        return replace(self, trim_start=first, trim_end=None if last == whole else last)

    def with_offset(self, offset: Seconds) -> Self:
        return replace(self, offset=_within(offset, -LONGEST_HANDLE, LONGEST_HANDLE))

    def with_handles(self, before: Seconds, after: Seconds) -> Self:
        return replace(self, before=_within(before, 0, LONGEST_HANDLE), after=_within(after, 0, LONGEST_HANDLE))

    def with_audio(self, audio: Audio) -> Self:
        """The same performance with another copy of its recording. For a new reading, see `rerecord`."""
        return replace(self, audio=audio).with_trim(self.trim_start, self.trim_end)

    def with_marker(self, marker: Marker) -> Self:
        """It takes the place of any other at that time."""
        return replace(self, markers=tuple(sorted((*self.without_marker(marker).markers, marker))))

    def without_marker(self, marker: Marker) -> Self:
        return replace(self, markers=tuple(kept for kept in self.markers if kept.time != marker.time))

    def without_doubt(self, doubt: Doubt) -> Self:
        return replace(self, doubts=tuple(kept for kept in self.doubts if kept != doubt))

    @property
    def variant(self) -> Variant | None:
        """The chosen one. None only while there is none."""
        return next((variant for variant in self.variants if variant.id == self.chosen), None)

    @property
    def unused_seed(self) -> int:
        return max((variant.draw.seed + 1 for variant in self.variants), default=0)

    @property
    def unused_name(self) -> str:
        numbers = (re.fullmatch(r"Take ([0-9]{1,9})", variant.name) for variant in self.variants)
        return f"Take {max([len(self.variants), *(int(match[1]) for match in numbers if match)]) + 1}"

    def with_new_variant(self, draw: Draw, generated: VariantCurves) -> Self:
        """Add a variant, and choose it."""
        variant = Variant(self.unused_name, draw, generated)
        return self.with_variant(variant).choosing(variant.id)

    def with_variant(self, variant: Variant) -> Self:
        """Put it in the place of the one with its id, or else last. A line's first variant is chosen."""
        variants = {**{kept.id: kept for kept in self.variants}, variant.id: variant}
        return replace(self, variants=tuple(variants.values()), chosen=self.chosen or variant.id)

    def without_variant(self, id: str) -> Self:
        """If it was the chosen one, the one before it is chosen, or else the one after."""
        ids = [variant.id for variant in self.variants]
        kept = tuple(variant for variant in self.variants if variant.id != id)
        if id != self.chosen:
            return replace(self, variants=kept)
        return replace(self, variants=kept, chosen=kept[max(ids.index(id) - 1, 0)].id if kept else None)

    def choosing(self, id: str) -> Self:
        if all(variant.id != id for variant in self.variants):
            raise LipwrightError(f"The line '{self.name}' has no such take.")
        return replace(self, chosen=id)


def _within(seconds: Seconds, low: Fraction | int, high: Fraction | int) -> Fraction:
    """A float is taken for the simplest fraction near it, so that 1/24 means a frame at 24 fps."""
    limited = min(max(seconds, low), high)
    return Fraction(limited).limit_denominator(240_000) if isinstance(limited, float) else Fraction(limited)
