"""How much later the sound is heard than its device says."""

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
