"""What a user may choose about an export."""

import sys
from collections.abc import Collection
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple, Self

from ..errors import LipwrightError
from ..timing.rates import frame_count, parse_rate
from ..timing.timecode import checked_start
from .table import Format

UNITS = {"m": 1.0, "dm": 0.1, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
"""Metres in each."""

UP_AXES = ("y", "z")
PICTURE_SIDES = range(16, 4096 + 1, 2)


class Preset(NamedTuple):
    title: str
    unit: str
    up: str


PRESETS = {
    "blender": Preset("Blender", "m", "z"),
    "maya": Preset("Maya", "cm", "y"),
    "unreal": Preset("Unreal", "cm", "z"),
    "unity": Preset("Unity", "m", "y"),
}


@dataclass(frozen=True)
class ExportOptions:
    """None leaves a choice to the preset, and then to the format. A format ignores what it has no use for."""

    format: str | None = None
    """A key of `FORMATS`. By default the path's extension decides."""
    fps: Fraction | None = None
    start: Fraction = Fraction(0)
    """Seconds. The first frame from here on is the file's first."""
    end: Fraction | None = None
    unit: str | None = None
    up: str | None = None
    preset: str | None = None
    animation_only: bool = False
    audio: bool = False
    """Whether to put the range's sound beside the export."""
    tolerance: float = 0.0
    """How far a thinned curve may stray, as a share of a shape's full weight. 0 keeps a key on every frame."""
    hold: float = 0.06
    """The fewest seconds for which a 2D mouth cue is shown."""
    size: tuple[int, int] = (720, 720)
    """A video's width and height."""
    start_frame: int | None = None
    """The number of the take's frame 0. With one, the frames of a range keep their numbers."""
    drop_frame: bool = False
    """Whether timecodes are drop-frame, at the rates that have such."""

    def __post_init__(self) -> None:
        if self.fps is not None:
            object.__setattr__(self, "fps", parse_rate(self.fps))  # Scripts give 29.97, and mean 30000/1001.
        _check_choice("unit", self.unit, UNITS)
        _check_choice("up axis", self.up, UP_AXES)
        _check_choice("preset", self.preset, PRESETS)
        checked_start(self.start_frame or 0)
        if not 0 <= self.tolerance <= 1:
            raise LipwrightError(f"A tolerance is a number from 0 to 1, such as 0.01, not {self.tolerance}.")
        if not 0 <= self.hold <= 1:
            raise LipwrightError(f"A hold is from 0 to 1 seconds, such as 0.08, not {self.hold}.")
        if not all(side in PICTURE_SIDES for side in self.size):
            raise LipwrightError(
                f"A video's width and height are even numbers from {PICTURE_SIDES[0]} to {PICTURE_SIDES[-1]}."
            )

    def settled(self, form: Format) -> Self:
        """With the format, rate, unit and up axis filled in."""
        unit, up = form.unit, "y"
        if "unit" in form.options:
            if self.preset:
                preset = PRESETS[self.preset]
                # Importers take a file that does not say otherwise to be y up, whatever their own habit.
                unit, up = preset.unit, preset.up if form.declares_axes else "y"
            unit, up = self.unit or unit, self.up or up
        return replace(self, format=form.name, fps=self.fps or form.fps, unit=unit, up=up)

    @property
    def has_range(self) -> bool:
        return bool(self.start) or self.end is not None

    def span(self, rate: Fraction) -> range:
        """List the frames that begin within the range, in a take of any length."""
        # By way of text, so that the float 0.1 means a tenth.
        stop = sys.maxsize if self.end is None else frame_count(Fraction(str(self.end)), rate)
        return range(frame_count(Fraction(str(self.start)), rate), stop)

    def frames(self, duration: Fraction, rate: Fraction) -> range:
        """List the frames of a take that begin within the range."""
        span = self.span(rate)
        frames = range(span.start, min(span.stop, frame_count(duration, rate)))
        if self.start < 0 or not frames:
            raise LipwrightError(f"The range holds no frame of this take, which lasts {float(duration):.2f} s.")
        return frames


def _check_choice(what: str, value: str | None, choices: Collection[str]) -> None:
    if value is not None and value not in choices:
        raise LipwrightError(f"There is no {what} called '{value}': choose from {', '.join(choices)}.")
