"""What a format's module is given to write."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...audio.mix import Sound
from ...face.take import Animation
from ...progress import Progress
from ...timing.rates import frame_times
from ...timing.timecode import Timebase
from ..options import UNITS, ExportOptions
from .parts import limited
from .staging import Staging, stem_of

if TYPE_CHECKING:
    from ...face.puppet import Poses, Puppet
    from .rig import Rig

BATCH = 2048
"""Frames posed at a time, which bounds memory and the wait for a cancel."""


def keyed_shapes(take: Animation, times: np.ndarray) -> set[str]:
    """Name the rig's own shapes that have curves at these times."""
    return {name for layer, name in take.custom_curves(times) if layer == "rig"}


@dataclass(frozen=True, eq=False)
class Clip:
    """A range of frames of a take, with the puppet and options to export them with."""

    whole: Animation
    """The take with all its parts."""
    puppet: Puppet
    sound: Sound | None
    options: ExportOptions
    """With the defaults filled in by `ExportOptions.settled`."""
    asked: ExportOptions
    """As they were given."""
    rate: Fraction
    frames: range
    """Counted from the take's time 0."""
    staging: Staging
    progress: Progress
    pictures: Callable[[Clip], Generator[np.ndarray, None, None]] | None = None
    """Draws a video's frames, in place of the puppet alone."""

    @cached_property
    def take(self) -> Animation:
        """The take, at rest in the parts that are left out."""
        return limited(self.whole, self.options.parts)

    @cached_property
    def keyed_shapes(self) -> set[str]:
        times = (frame_times(self.frames[done : done + BATCH], self.rate) for done in range(0, len(self.frames), BATCH))
        return {name for batch in times for name in keyed_shapes(self.take, batch)}

    @property
    def destination(self) -> Path:
        """Where the file will be once it is finished."""
        return self.staging.destination

    @property
    def name(self) -> str:
        """The name of the animation in the file, and the stem of its frame files and side files."""
        return stem_of(self.destination)

    @property
    def part(self) -> range | None:
        """The frames of the range that was asked for, if any. They may go on past the take, as a body clip does."""
        return self.options.span(self.rate) if self.options.has_range else None

    @property
    def start(self) -> Fraction:
        return self.frames.start / self.rate

    @property
    def duration(self) -> Fraction:
        return min(self.frames.stop / self.rate, self.take.duration) - self.start

    @property
    def timebase(self) -> Timebase:
        """The file's frame numbering. With no start frame, the first frame is 0 wherever the range begins."""
        start = self.options.start_frame
        return Timebase(self.rate, 0 if start is None else start + self.frames.start, self.options.drop_frame)

    @property
    def numbers(self) -> range:
        """The frame numbers, for formats that can start at any frame."""
        return range(self.timebase.number(0), self.timebase.number(len(self.frames)))

    @property
    def metres_per_unit(self) -> float:
        return UNITS[self.options.unit or "m"]

    @property
    def times(self) -> np.ndarray:
        """The frame times in seconds, for formats that must start at 0."""
        return frame_times(range(len(self.frames)), self.rate)

    @cached_property
    def rig(self) -> Rig:
        from .rig import rig_of  # Loads the character readers, which listing the formats does not need.

        return rig_of(self.puppet.character, self.options.up, 1 / self.metres_per_unit)

    def report(self, done: float) -> None:
        """Show progress, and give the user the chance to cancel."""
        self.progress(f"Writing {self.destination.name}", done)

    def batches(self) -> Iterator[range]:
        """Yield the frames in batches, and report progress."""
        for done in range(0, len(self.frames), BATCH):
            self.report(done / len(self.frames))
            yield self.frames[done : done + BATCH]

    def each_pose(self) -> Iterator[tuple[Poses, int]]:
        """Yield each frame as poses and an index into them, and report progress."""
        for done in range(len(self.frames)):
            self.report(done / len(self.frames))
            if done % BATCH == 0:
                poses = self.puppet.pose(self.take, self.frames[done : done + BATCH], self.rate)
            yield poses, done % BATCH

    def each_frame(self) -> Iterator[np.ndarray]:
        """Yield each frame's (P, 3) points, in the rig's order."""
        return (self.rig.points(self.puppet.deform(poses, index)) for poses, index in self.each_pose())
