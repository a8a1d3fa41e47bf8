"""The style and the variation, a line's takes, and drawing a range again."""

from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolButton, QWidget

from ...engine.direction import Control
from ...engine.models.draw import BOLDEST, Draw
from ...engine.models.styling.choice import AnyStyle, title
from ..name_list import NameList
from ..parts import STRETCH, Choice, Text, action_button, column, icon_button, plain_tip, row
from ..slider import Number, Slider
from ..theme import icon

LARGEST_SEED = 2**31 - 1
VARIATION = Control(
    "Variation", "take", 1, 0, BOLDEST, "From the likeliest performance, at 0, to bold ones", keyable=False
)


class TakesPanel(QWidget):
    style_chosen = Signal(object)
    variation_chosen = Signal(float)
    seed_chosen = Signal(int)

    def __init__(
        self,
        parts: Mapping[str, str],
        *,
        resample: QAction,
        compare: QAction,
        remove: QAction,
        resample_range: QAction,
        pin: QAction,
    ) -> None:
        super().__init__()
        self._descriptions: Mapping[AnyStyle, str] = {}
        self.styles = Choice("Whose way of speaking (S steps through them)")
        self.more = QToolButton()
        """Its actions are its menu."""
        self.more.setIcon(icon("add"))
        self.more.setToolTip("Make, open or blend styles")
        self.more.setAccessibleName("More styles")
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.more.setStyleSheet("::menu-indicator { image: none }")
        self.description = Text(role="muted", wrap=True)
        self.description.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.description.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.seed = Number(0, LARGEST_SEED, 0)
        self.seed.setPrefix("Seed ")
        self.seed.setButtonSymbols(Number.ButtonSymbols.NoButtons)
        self.seed.setFixedWidth(80)
        self.seed.setToolTip("The same line, style, variation and seed always give the same take")
        self.variation = Slider(VARIATION)
        self.variation.key.hide()
        self.takes = NameList("Takes")
        self.part = Choice("What to draw again in the selection", ((name, part) for part, name in parts.items()))
        self.range_style = Choice("The style in which to draw it")
        for choice, name in ((self.styles, "Style"), (self.part, "Part"), (self.range_style, "Style of the range")):
            choice.setAccessibleName(name)
            choice.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            choice.setMinimumWidth(90)
        self.range = Text(role="muted")
        self.buttons = {action: action_button(action) for action in (resample, compare, resample_range)} | {
            action: icon_button(action) for action in (remove, pin)
        }
        button = self.buttons
        layout = column(
            row(self.styles, self.more, self.seed, spacing=2), self.description, self.variation, self.takes,
            row(button[resample], button[compare], button[remove], spacing=4), 4,
            row(Text("Selection", "heading"), STRETCH, self.range),
            row(self.part, self.range_style, spacing=4), row(button[resample_range], button[pin], spacing=4),
            spacing=6,
        )  # fmt: skip
        layout.setContentsMargins(10, 4, 10, 10)
        layout.setStretchFactor(self.takes, 1)
        self.setLayout(layout)

        self.styles.activated.connect(lambda: self.style_chosen.emit(self.styles.value()))
        self.seed.valueChanged.connect(lambda seed: self.seed_chosen.emit(int(seed)))
        self.variation.changed.connect(lambda value, dragging: None if dragging else self.variation_chosen.emit(value))
        self.variation.finished.connect(lambda: self.variation_chosen.emit(self.variation.number.value()))
        self.variation.reset.connect(lambda: self.variation_chosen.emit(VARIATION.default))

    def show_styles(self, styles: Mapping[AnyStyle, str]) -> None:
        """They come with their descriptions."""
        if styles == self._descriptions:
            return
        self._descriptions, named = styles, [(title(style), style) for style in styles]
        self.styles.set_options(named)
        self.range_style.set_options([("Same style", None), *named])
        for place, description in enumerate(styles.values()):
            self.styles.setItemData(place, plain_tip(description), Qt.ItemDataRole.ToolTipRole)

    def show_draw(self, draw: Draw) -> None:
        with QSignalBlocker(self.styles):
            self.styles.set_value(draw.style)
        self.description.setText(self._descriptions[self.styles.value()])
        self.seed.show_value(draw.seed)
        self.variation.show_value(draw.variation)

    def show_selection(self, selected: bool) -> None:
        self.range.setText("" if selected else "Drag along the sound")
