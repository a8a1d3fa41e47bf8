"""The form for the output latency: how much later the sound plays than its device reports."""

from PySide6.QtWidgets import QFormLayout, QSpinBox, QWidget

from ..parts import Text

LATENCIES = (-200, 1000)
"""Milliseconds."""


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
