"""A line's trim, handles and offset as numbers, and the loudspeaker's latency."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QSpinBox, QWidget

from ..engine.project import Line
from ..engine.project.line import LONGEST_HANDLE
from .parts import Text, row

LATENCIES = (-200, 1000)
"""Milliseconds."""


class TimingForm(QWidget):
    edited = Signal(str, object)
    """A name for the undo step, and the line as it should be."""

    def __init__(self) -> None:
        super().__init__()
        self._line: Line | None = None
        self._rate = Fraction(30)
        self.trim_start = self._box("trim", "Cut from the start", lambda line, cut: line.with_trim(cut, line.trim_end))
        self.trim_end = self._box(
            "trim", "Cut from the end", lambda line, cut: line.with_trim(line.trim_start, line.audio.duration - cut)
        )
        self.before = self._box("handle", "Ease from rest", lambda line, time: line.with_handles(time, line.after))
        self.after = self._box("handle", "Ease back to rest", lambda line, time: line.with_handles(line.before, time))
        self.offset = self._box("offset", "How much later the sound comes than the face", Line.with_offset)
        self.at_timecode = QCheckBox("Number frames by the recording's timecode")
        self.at_timecode.clicked.connect(self._stamp)

        form = QFormLayout(self)
        form.addRow("", row(Text("Start", "muted"), Text("End", "muted")))
        form.addRow("Trim", row(self.trim_start, self.trim_end))
        form.addRow("Handles", row(self.before, self.after))
        form.addRow("Sound offset", self.offset)
        form.addRow(self.at_timecode)

    def show_line(self, line: Line, rate: Fraction) -> None:
        self._line, self._rate = line, rate
        whole, (start, end) = line.audio.duration, line.trim
        for box, value, low, high in (
            (self.trim_start, start, 0, end - 1 / rate),
            (self.trim_end, whole - end, 0, whole - start - 1 / rate),
            (self.before, line.before, 0, LONGEST_HANDLE),
            (self.after, line.after, 0, LONGEST_HANDLE),
            (self.offset, line.offset, -LONGEST_HANDLE, LONGEST_HANDLE),
        ):
            box.blockSignals(True)
            box.setRange(float(low * rate), float(high * rate))
            box.setValue(float(value * rate))
            box.blockSignals(False)
        self.at_timecode.setEnabled(line.audio.timecode is not None)
        self.at_timecode.setChecked(line.at_timecode)

    def _box(self, label: str, tip: str, change: Callable[[Line, Fraction], Line]) -> QDoubleSpinBox:
        box = QDoubleSpinBox(decimals=1, suffix=" frames")
        box.setKeyboardTracking(False)
        box.setToolTip(tip)
        box.setAccessibleName(tip)
        box.setMinimumWidth(130)
        box.valueChanged.connect(partial(self._edit, label, change))
        return box

    def _edit(self, label: str, change: Callable[[Line, Fraction], Line], frames: float) -> None:
        if self._line:
            self.edited.emit(label, change(self._line, Fraction(round(10 * frames), 10) / self._rate))

    def _stamp(self, stamped: bool) -> None:
        if self._line:
            self.edited.emit("timecode", replace(self._line, at_timecode=stamped))


class LatencyForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.latency = QSpinBox(suffix=" ms", singleStep=10)
        self.latency.setKeyboardTracking(False)
        self.latency.setRange(*LATENCIES)
        form = QFormLayout(self)
        form.addRow("Output latency", self.latency)
        form.addRow(
            Text("Raise it if the lips move before you hear them,\nas with Bluetooth. Exports ignore it.", "muted")
        )
