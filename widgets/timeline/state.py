"""All that the lanes show, as one value."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from ...engine.timing.rates import frame_count
from .axis import Axis, Span

if TYPE_CHECKING:
    from ...engine.layers.performance import Performance
    from ...engine.layers.variant_curves import VariantCurves
    from ...engine.project import Line
    from ...engine.timing.timecode import Timebase
    from .waveform import Waveform


@dataclass(frozen=True, eq=False)
class TimelineState:
    line: Line
    timebase: Timebase
    waveform: Waveform | None = None
    selection: Span | None = None
    in_timecode: bool = False
    axis: Axis = field(default_factory=Axis)

    @cached_property
    def origin(self) -> float:
        """The time of the line's first frame."""
        return self.line.to_recording(0)

    @cached_property
    def step(self) -> float:
        """The seconds of one frame."""
        return float(1 / self.timebase.rate)

    @cached_property
    def frames(self) -> int:
        return frame_count(self.line.duration, self.timebase.rate)

    @property
    def span(self) -> Span:
        """The start and end of the line, including its handles."""
        return self.origin, self.origin + float(self.line.duration)

    @property
    def extent(self) -> Span:
        """The start and end of the line, including the audio that was trimmed off."""
        offset, whole = float(self.line.offset), float(self.line.audio.duration)
        return min(self.span[0], offset, 0), max(self.span[1], whole + offset, whole)

    @property
    def generated(self) -> VariantCurves | None:
        return variant.generated if (variant := self.line.variant) else None

    @property
    def performance(self) -> Performance | None:
        if (generated := self.generated) is None:
            return None
        from ...engine.layers.performance import Performance  # Slow to import, and the window must appear first.

        return Performance(generated, self.line.direction)

    def frame(self, time: float) -> int:
        """Return the frame nearest to a time. It may lie outside the line."""
        return round((time - self.origin) / self.step)

    def time(self, frame: int) -> float:
        return self.origin + frame * self.step

    def snapped(self, time: float) -> float:
        """Round a time to the nearest frame boundary within the line."""
        return self.time(min(max(self.frame(time), 0), self.frames))

    def between(self, one: float, other: float) -> Span | None:
        """Return the span between two times, snapped to frames, or None if it is empty."""
        start, end = sorted((self.snapped(one), self.snapped(other)))
        return (start, end) if start < end else None

    def label(self, frame: int) -> str:
        return self.timebase.timecode(frame) if self.in_timecode else str(self.timebase.number(frame))

    def range_at(self, time: float) -> Span | None:
        """Return the selection if it contains `time`."""
        return self.selection if self.selection and self.selection[0] <= time <= self.selection[1] else None
