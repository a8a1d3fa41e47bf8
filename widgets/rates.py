"""The usual frame rates, and a list to choose one from."""

from fractions import Fraction

from PySide6.QtCore import Qt

from ..engine.timing.rates import parse_rate
from .parts import Choice

RATES = {text: parse_rate(text) for text in ("23.976", "24", "25", "29.97", "30", "48", "50", "59.94", "60")}


def rate_text(rate: Fraction) -> str:
    """Format a rate so that `parse_rate` reads it back exactly."""
    return next((text for text, usual in RATES.items() if usual == rate), str(rate))


class RateChoice(Choice):
    def __init__(self) -> None:
        super().__init__("The project's frame rate. Keys keep their times when you change it.")
        self.setAccessibleName("Frame rate")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToContents)
        self.show_rate(Fraction(30))

    def show_rate(self, rate: Fraction) -> None:
        if not self.count() or rate != self.value():
            self.set_options((f"{rate_text(each)} fps", each) for each in sorted({*RATES.values(), rate}))
            self.set_value(rate)
