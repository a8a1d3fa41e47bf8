"""Mixing styles, with a slider for each."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QWidget

from ...engine.direction import Control
from ...engine.models.styling.choice import AnyStyle, Single, blend, shares, title
from ..parts import STRETCH, Text, button, column, plain_tip, row
from ..slider import Slider


class BlendDialog(QDialog):
    blended = Signal(object)
    """A slider was released, with the new blend."""

    def __init__(self, parent: QWidget, styles: Mapping[Single, str], current: AnyStyle | None) -> None:
        """Create a slider for each of `styles`, which maps a style to its description."""
        super().__init__(parent)
        self.setWindowTitle("Blend styles")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(340)
        self.sliders = {style: Slider(Control(title(style), None, 0, 0, 1, keyable=False)) for style in styles}
        for style, slider in self.sliders.items():
            slider.key.hide()
            slider.bar.setToolTip(plain_tip(styles[style]))
            slider.show_value(shares(current).get(style, 0))
            slider.changed.connect(partial(self._follow, slider))
            slider.finished.connect(self._blend)
            slider.reset.connect(slider.bar.reset)
        done = button("Done", role="primary")
        done.clicked.connect(self.accept)
        footer = row(Text("Only the proportions matter.", "muted"), STRETCH, done)
        self.setLayout(column(*self.sliders.values(), 10, footer, margin=18, spacing=4))

    def _follow(self, slider: Slider, value: float, dragging: bool) -> None:
        slider.show_value(value)
        if not dragging:
            self._blend()

    def _blend(self) -> None:
        amounts = {style: slider.number.value() for style, slider in self.sliders.items()}
        if any(amounts.values()):
            self.blended.emit(blend(amounts.items()))
