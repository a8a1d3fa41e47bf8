"""The style and the variation, a line's takes, and resampling the selection."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolButton, QWidget

from ...engine.direction import Control
from ...engine.models.draw import BOLDEST, Draw
from ...engine.models.styling.choice import AnyStyle, title
from ..name_list import NameList
from ..parts import STRETCH, Choice, Text, action_button, column, icon_button, row
from ..slider import Number, Slider
from ..theme import icon

LARGEST_SEED = 2**31 - 1
VARIATION = Control(
    "Variation", None, 1, 0, BOLDEST, "How much takes differ: at 0 they are all the same", keyable=False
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
        resample_selection: QAction,
        pin: QAction,
    ) -> None:
        super().__init__()
        self._descriptions: Mapping[AnyStyle, str] = {}
        self.styles = Choice("The speaking style (press S for the next one)")
        self.more = QToolButton()
        """The button for more styles. Actions added to it form its menu."""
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
        self.seed.setFixedWidth(76)
        self.seed.setToolTip("The same line, style, variation and seed always give the same take")
        self.variation = Slider(VARIATION)
        self.variation.key.hide()
        self.takes = NameList("Takes")
        self.part = Choice("What to resample in the selection", ((name, part) for part, name in parts.items()))
        self.selection_style = Choice("The style in which to resample it")
        for choice, name in (
            (self.styles, "Style"),
            (self.part, "Part"),
            (self.selection_style, "Style of the selection"),
        ):
            choice.setAccessibleName(name)
            choice.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            choice.setMinimumWidth(90)
        self.hint = Text(role="muted")
        self.buttons = {action: action_button(action) for action in (resample, compare, resample_selection)} | {
            action: icon_button(action) for action in (remove, pin)
        }
        button, style = self.buttons, row(Text("Style", "muted"), 6, self.styles, self.more, spacing=2)
        style.setStretchFactor(self.styles, 1)
        layout = column(
            style, self.description, row(self.variation, self.seed, spacing=4), self.takes,
            row(button[resample], button[compare], button[remove], spacing=4), 4,
            row(Text("Selection", "heading"), STRETCH, self.hint),
            row(self.part, self.selection_style, spacing=4), row(button[resample_selection], button[pin], spacing=4),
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
        """List the styles, given with their descriptions."""
        if styles == self._descriptions:
            return
        self._descriptions, named = styles, [(title(style), style) for style in styles]
        self.styles.set_options(named)
        self.selection_style.set_options([("Same style", None), *named])
        self.styles.set_tips(styles.values())

    def show_draw(self, draw: Draw) -> None:
        self.styles.set_value(draw.style)
        self.description.setText(self._descriptions[self.styles.value()])
        self.seed.show_value(draw.seed)
        self.variation.show_value(draw.variation)

    def show_selection(self, selected: bool) -> None:
        self.hint.setText("" if selected else "Click a word, or drag")
