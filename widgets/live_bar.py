"""The bar of live mode: the choice of microphone, its level, and the recording buttons."""

import math
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QProgressBar

from .parts import STRETCH, Choice, Text, action_button, row, set_role

QUIETEST = 60
"""Decibels below the loudest, at which the meter begins."""
CLIPPING = 0.98


class LiveBar(QFrame):
    def __init__(self, *, record: QAction, keep: QAction, leave: QAction) -> None:
        super().__init__()
        self.inputs = Choice("The microphone to use")
        self.inputs.setAccessibleName("Microphone")
        self.inputs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.inputs.setMinimumWidth(90)
        self.inputs.setMaximumWidth(260)
        self.inputs.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.meter = QProgressBar(textVisible=False, maximum=QUIETEST, value=0)
        self.meter.setAccessibleName("Level")
        self.meter.setToolTip("The microphone's level. Red is too loud.")
        self.meter.setFixedWidth(120)
        self.time = Text(role="problem")
        self.record, self.keep, self.leave = action_button(record), action_button(keep, "primary"), action_button(leave)
        self.setLayout(
            row(self.inputs, 4, self.meter, STRETCH, self.time, self.record, self.keep, self.leave, margin=8)
        )
        self.show_recording(None)

    def show_inputs(self, names: Sequence[str], chosen: str | None) -> None:
        self.inputs.set_options((name, name) for name in names)
        self.inputs.set_value(chosen)

    def show_level(self, peak: float) -> None:
        self.meter.setValue(max(round(QUIETEST + 20 * math.log10(min(peak + 1e-9, 1))), 0))
        if (role := "problem" if peak >= CLIPPING else "") != self.meter.property("role"):
            set_role(self.meter, role)

    def show_recording(self, seconds: float | None) -> None:
        idle = seconds is None
        self.time.setText("" if seconds is None else "Recording {}:{:02}".format(*divmod(int(seconds), 60)))
        self.inputs.setEnabled(idle)
        for button in (self.record, self.leave):
            button.setVisible(idle)
        self.keep.setVisible(not idle)
