"""The options of an export."""

import sys
from collections.abc import Collection
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple, Self

from ..errors import LipwrightError
from ..timing.rates import frame_count, parse_rate
from ..timing.timecode import checked_start
from .common.parts import ALL_PARTS, checked_parts
from .table import Format

UNITS = {"m": 1.0, "dm": 0.1, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
"""The length of each unit in metres."""

UP_AXES = ("y", "z")
KEY_TYPES = ("linear", "cubic")
CUBIC_TOLERANCE = 0.02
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
    """The options of `export`. A format ignores those that do not apply to it.

    An option that is None comes from the preset, or else from the format's default.

    Attributes:
        format: A format's name, such as "fbx" or "rhubarb-json". By default, the path's extension decides.
        fps: The frame rate. A number such as 29.97 means the exact rate, 30000/1001.
        start: The start of the range, in seconds. The first frame at or after it is the file's first.
        end: The end of the range, in seconds. None is the end of the take.
        unit: The unit of length: "m", "dm", "cm", "mm", "in" or "ft".
        up: The up axis: "y" or "z".
        preset: The program whose unit and up axis to use: "blender", "maya", "unreal" or "unity".
        animation_only: Whether to leave the character's meshes out of FBX and USD.
        audio: Whether to write the range's sound beside the export, as a WAV file.
        tolerance: The error allowed in key reduction, as a fraction of a shape's full weight. With linear keys, 0
            keys every frame. With cubic keys, it means 0.02.
        hold: The shortest time for which a 2D mouth cue is shown, from 0 to 1 seconds.
        size: A video's width and height in pixels: even numbers from 16 to 4096.
        start_frame: The number of the take's frame 0. If it is given, the frames of a range keep their numbers.
        drop_frame: Whether timecodes are drop-frame, at the rates that support it.
        keys: "linear", or "cubic" for a few keys with tangents, in FBX, GLB and Unity's clips.
        parts: Those of "mouth", "upper", "eyes" and "head" that are animated. The others get no curves.
        body_clip: The name of an animation in the character's FBX or glTF file, to lay the face over.

    Raises:
        LipwrightError: A value is out of range or not one of its choices. `export` checks the format and the range.
    """

    format: str | None = None
    fps: Fraction | None = None
    start: Fraction = Fraction(0)
    end: Fraction | None = None
    unit: str | None = None
    up: str | None = None
    preset: str | None = None
    animation_only: bool = False
    audio: bool = False
    tolerance: float = 0.0
    hold: float = 0.06
    size: tuple[int, int] = (720, 720)
    start_frame: int | None = None
    drop_frame: bool = False
    keys: str = "linear"
    parts: tuple[str, ...] = ALL_PARTS
    body_clip: str | None = None

    def __post_init__(self) -> None:
        if self.fps is not None:
            object.__setattr__(self, "fps", parse_rate(self.fps))  # Scripts give 29.97, and mean 30000/1001.
        _check_choice("unit", self.unit, UNITS)
        _check_choice("up axis", self.up, UP_AXES)
        _check_choice("preset", self.preset, PRESETS)
        _check_choice("type of key", self.keys, KEY_TYPES)
        object.__setattr__(self, "parts", checked_parts(self.parts))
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
        """Return a copy with the format, rate, unit and up axis filled in for a format."""
        unit, up = form.unit, "y"
        if "unit" in form.options:
            if self.preset:
                preset = PRESETS[self.preset]
                # Importers assume y up for a file that declares no axes, whatever their own convention.
                unit, up = preset.unit, preset.up if form.declares_axes else "y"
            unit, up = self.unit or unit, self.up or up
        keys = self.keys if "keys" in form.options else "linear"
        parts = self.parts if "parts" in form.options else ALL_PARTS
        return replace(self, format=form.name, fps=self.fps or form.fps, unit=unit, up=up, keys=keys, parts=parts)

    @property
    def has_range(self) -> bool:
        """Whether `start` or `end` limits the export."""
        return bool(self.start) or self.end is not None

    def span(self, rate: Fraction) -> range:
        """List the frames at `rate` that begin within the range, for a take of unlimited length."""
        # Convert through text, so that the float 0.1 means exactly a tenth.
        stop = sys.maxsize if self.end is None else frame_count(Fraction(str(self.end)), rate)
        return range(frame_count(Fraction(str(self.start)), rate), stop)

    def frames(self, duration: Fraction, rate: Fraction) -> range:
        """List a take's frames that begin within the range. Raise `LipwrightError` if there are none."""
        span = self.span(rate)
        frames = range(span.start, min(span.stop, frame_count(duration, rate)))
        if self.start < 0 or not frames:
            raise LipwrightError(f"The range holds no frame of this take, which lasts {float(duration):.2f} s.")
        return frames


def _check_choice(what: str, value: str | None, choices: Collection[str]) -> None:
    if value is not None and value not in choices:
        raise LipwrightError(f"There is no {what} called '{value}': choose from {', '.join(choices)}.")
