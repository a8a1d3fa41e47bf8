"""The strip above the timeline: the play buttons, the time, and the frame rate."""

from collections.abc import Sequence
from fractions import Fraction

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QFont
from PySide6.QtWidgets import QWidget

from ..engine.timing import parse_rate
from .parts import STRETCH, Choice, Text, icon_button, row
from .timeline import clock_text

RATES = {text: parse_rate(text) for text in ("23.976", "24", "25", "29.97", "30", "48", "50", "59.94", "60")}


class TransportBar(QWidget):
    def __init__(self, playing: Sequence[QAction], viewing: Sequence[QAction]) -> None:
        super().__init__()
        self.time, self.length, self.frame = Text(role="title"), Text(role="muted"), Text(role="muted")
        figures = QFont()
        figures.setFeature(QFont.Tag("tnum"), 1)
        for label in (self.time, self.length, self.frame):
            label.setFont(figures)
        self.rate = Choice(
            "The frame rate that is shown, and that exports start from",
            ((f"{text} fps", rate) for text, rate in RATES.items()),
        )
        self.rate.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.buttons = {action: icon_button(action, 20) for action in (*playing, *viewing)}
        left, right = ([self.buttons[action] for action in group] for group in (playing, viewing))
        self.setLayout(
            row(*left, 12, self.time, self.length, 14, self.frame, STRETCH, *right, 8, self.rate, margin=6, spacing=2)
        )

    def show_position(self, frame: int, rate: Fraction, duration: Fraction) -> None:
        self.time.setText(clock_text(float(frame / rate)))
        self.length.setText(f" / {clock_text(float(duration))}")
        self.frame.setText(f"frame {frame}")
        self.rate.set_value(rate)
