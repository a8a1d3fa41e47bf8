"""The form for choosing an export format and the options that apply to it."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QAbstractSpinBox, QCheckBox, QDoubleSpinBox, QFormLayout, QSpinBox, QWidget

from ...engine.formats.common.parts import PARTS
from ...engine.formats.options import CUBIC_TOLERANCE, PICTURE_SIDES, PRESETS, UNITS, UP_AXES, ExportOptions
from ...engine.formats.table import FORMATS, Format
from ...engine.timing.rates import frame_count, parse_rate
from ...engine.timing.timecode import Timebase
from ..parts import STRETCH, Choice, Text, boxed, row
from ..rates import RATES, rate_text

UNIT_NAMES = {"m": "Metres", "dm": "Decimetres", "cm": "Centimetres", "mm": "Millimetres", "in": "Inches", "ft": "Feet"}
PART_NAMES = {"mouth": "Mouth", "upper": "Upper face", "eyes": "Eyes", "head": "Head"}
LABEL_WIDTH = 100


def form_layout() -> QFormLayout:
    layout = QFormLayout(horizontalSpacing=12, verticalSpacing=8)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return layout


def add_row(layout: QFormLayout, title: str, field: QWidget) -> None:
    label = Text(title, "muted")
    label.setFixedWidth(LABEL_WIDTH)
    label.setAlignment(Qt.AlignmentFlag.AlignVCenter)
    label.setMinimumHeight(field.sizeHint().height())
    field.setAccessibleName(title)
    layout.addRow(label, field)


class ExportForm(QWidget):
    changed = Signal()
    format_changed = Signal()

    def __init__(self, ranged: bool) -> None:
        """Create the form. A project's is `ranged`: it has a frame range, and every format starts at its rate."""
        super().__init__()
        usual = ExportOptions()
        self._ranged = self._for_project = ranged
        self._window_rate = self._offered_rate = Format.fps
        self._duration, self._timebase = Fraction(0), Timebase(Format.fps)
        self._body_clips: list[str] | None = None

        self.format = Choice(options=((f"{form.title} ({form.extension})", form) for form in FORMATS.values()))
        self.preset = Choice(
            "Sets the unit and the up axis that the program expects",
            [("Any program", None), *((preset.title, name) for name, preset in PRESETS.items())],
        )
        self.unit = Choice(options=((UNIT_NAMES[unit], unit) for unit in UNITS))
        self.up = Choice(options=((f"{axis.upper()} up", axis) for axis in UP_AXES))
        self.rate = Choice("Frames a second: a number, or a fraction such as 30000/1001", RATES.items())
        self.rate.setEditable(True)
        self.rate.setInsertPolicy(self.rate.InsertPolicy.NoInsert)
        self.rate.setCompleter(None)  # type: ignore[arg-type]
        self.rate.setEditText(str(self._offered_rate))
        self.start, self.end = QSpinBox(), QSpinBox()
        for box in (self.start, self.end):
            box.setToolTip("Frame numbers as on the timeline. The first and the last are included.")
        self.picture = [
            QSpinBox(suffix=" px", minimum=PICTURE_SIDES[0], maximum=PICTURE_SIDES[-1], singleStep=2, value=side)
            for side in usual.size
        ]
        self.tolerance = QDoubleSpinBox(
            prefix="Within ", suffix=" % of a shape", decimals=1, singleStep=0.5, maximum=20
        )
        self.tolerance.setToolTip("Removes keys that change the curve very little. Every lip closure is kept.")
        self.keys = Choice(
            "Cubic keys are easier to edit. Blender's importers, and three.js in FBX, ignore their tangents.",
            [("Linear", "linear"), ("Cubic: a few keys, with tangents", "cubic")],
        )
        self.parts = {part: QCheckBox(PART_NAMES[part]) for part in PARTS}
        for check in self.parts.values():
            check.setChecked(True)
        self.body_clip = Choice("An animation in the character's file, which the face is laid over", [("None", None)])
        self.hold = QSpinBox(suffix=" ms", maximum=1000, singleStep=10, value=round(usual.hold * 1000))
        self.hold.setToolTip("No mouth shape is shown for less than this")
        self.animation_only = QCheckBox("Animation only, with no mesh")
        self.audio = QCheckBox("Also write the sound, as WAV")

        self._layout = form_layout()
        self.setLayout(self._layout)
        add_row(self._layout, "Format", self.format)
        self._rows: dict[str, QWidget] = {}
        for option, title, field in (
            ("preset", "Made for", self.preset),
            ("unit", "Unit and axis", boxed(row(self.unit, self.up))),
            ("fps", "Frame rate", self.rate),
            ("start", "Frames", _pair(self.start, "to", self.end)),
            ("size", "Picture", _pair(self.picture[0], "by", self.picture[1])),
            ("parts", "Animate", boxed(row(*self.parts.values(), STRETCH, spacing=16))),
            ("body_clip", "Body clip", self.body_clip),
            ("keys", "Keys", self.keys),
            ("tolerance", "Reduce keys", self.tolerance),
            ("hold", "Shortest hold", self.hold),
            ("animation_only", "", self.animation_only),
            ("audio", "", self.audio),
        ):
            add_row(self._layout, title, field)
            self._rows[option] = field
        self._follow_format()

        self.format.currentIndexChanged.connect(self._follow_format)
        self.preset.currentIndexChanged.connect(self._follow_preset)
        self.keys.currentIndexChanged.connect(self._show_rows)
        for signal in (
            *(choice.currentTextChanged for choice in (self.format, self.unit, self.up, self.rate, self.keys)),
            *(box.valueChanged for box in (self.start, self.end, self.tolerance)),
            *(box.valueChanged for box in (*self.picture, self.hold)),
            *(check.toggled for check in (self.animation_only, self.audio, *self.parts.values())),
        ):
            signal.connect(self.changed)

    def set_line(self, duration: Fraction, timebase: Timebase) -> None:
        """Set the line's length and timebase. If either changed, reset the range to the whole line."""
        first, last = timebase.number(0), timebase.number(max(frame_count(duration, timebase.rate) - 1, 0))
        if (duration, timebase) != (self._duration, self._timebase):
            self._duration, self._timebase = duration, timebase
            with QSignalBlocker(self):
                for box, number in ((self.start, first), (self.end, last)):
                    box.setRange(first, last)
                    box.setValue(number)

    def set_ranged(self, ranged: bool) -> None:
        self._ranged = ranged
        self._follow_format()

    def set_body_clips(self, names: list[str] | None, shown: str | None = None) -> None:
        """Offer the animations of the character's file. None means that the export does not keep that file.

        The one that is `shown` in the viewport is chosen.
        """
        chosen, self._body_clips = shown or self.body_clip.value(), names
        self.body_clip.set_options([("None", None), *((name, name) for name in names or ())])
        self.body_clip.set_value(chosen)
        self._show_rows()

    def set_window_rate(self, rate: Fraction) -> None:
        self._window_rate = rate
        self._offer_rate()

    def options(self) -> ExportOptions:
        """Return the options, or raise `LipwrightError` if one is invalid. Defaults stay unset, for a sheet to set."""
        form, usual = self.format.value(), self._usual()
        whole = not self._ranged or self.end.value() == self.end.maximum()
        chosen: dict[str, Any] = {
            "fps": parse_rate(self.rate.currentText()) if "fps" in form.options else None,
            "start": self._seconds(self.start.value()) if self._ranged else 0,
            "end": None if whole else self._seconds(self.end.value() + 1),
            "unit": self.unit.value(),
            "up": self.up.value(),
            "animation_only": self.animation_only.isChecked(),
            "audio": self.audio.isChecked(),
            "tolerance": self.tolerance.value() / 100,
            "hold": self.hold.value() / 1000,
            "size": tuple(side.value() for side in self.picture),
            "keys": self.keys.value(),
            "parts": tuple(part for part, check in self.parts.items() if check.isChecked()),
            "body_clip": self.body_clip.value(),
        }
        unusual = {name: value for name, value in chosen.items() if value != getattr(usual, name)}
        if self._for_project:
            unusual["fps"] = chosen["fps"]
        unusual["preset"] = self.preset.value()
        return replace(ExportOptions(form.name), **{name: unusual[name] for name in unusual.keys() & self._applying()})

    def _seconds(self, number: int) -> Fraction:
        return (number - self._timebase.start_frame) / self._timebase.rate

    def _usual(self) -> ExportOptions:
        return ExportOptions(preset=self.preset.value()).settled(self.format.value())

    def _applying(self) -> set[str]:
        options = self.format.value().options - (set() if self._body_clips else {"body_clip"})
        # A file that is kept has its own unit and axes.
        return options if self._body_clips is None else options - {"preset", "unit", "up"}

    def _show_rows(self) -> None:
        applying = self._applying()
        for option, field in self._rows.items():
            self._layout.setRowVisible(field, option in applying and (self._ranged or option != "start"))
        is_cubic = "keys" in applying and self.keys.value() == "cubic"
        usual = f"Within {100 * CUBIC_TOLERANCE:g} % of a shape" if is_cubic else "Off: a key on every frame"
        self.tolerance.setSpecialValueText(usual)

    def _follow_format(self) -> None:
        self._show_rows()
        self._offer_rate()
        self._follow_preset()
        self.format_changed.emit()

    def _follow_preset(self) -> None:
        usual = self._usual()
        self.unit.set_value(usual.unit)
        self.up.set_value(usual.up)

    def _offer_rate(self) -> None:
        """Fill in the frame rate: one that the user typed, or else the format's own, or else the window's."""
        own = self.format.value().fps
        untouched = self.rate.currentText() == rate_text(self._offered_rate)
        self._offered_rate = self._window_rate if own == Format.fps or self._for_project else own
        if untouched:
            self.rate.set_value(self._offered_rate)
            self.rate.setEditText(rate_text(self._offered_rate))


def _pair(first: QAbstractSpinBox, word: str, second: QAbstractSpinBox) -> QWidget:
    layout = row(first, Text(word, "muted"), second)
    for box in (first, second):
        layout.setStretchFactor(box, 1)
    return boxed(layout)
