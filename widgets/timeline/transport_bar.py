"""The bar above the timeline: the play buttons, the current time, and the view options."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QFocusEvent, QFont, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QToolButton, QWidget, QWidgetAction

from ...engine.timing.timecode import Timebase
from ..parts import STRETCH, Text, counted, icon_button, row
from ..rates import RateChoice
from ..theme import icon


class TimeField(QLineEdit):
    """Shows the playhead's frame, except while another is being typed."""

    entered = Signal(str)
    left = Signal()

    def __init__(self) -> None:
        super().__init__(maxLength=20, alignment=Qt.AlignmentFlag.AlignRight)
        self.setAccessibleName("Current frame")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # Or it could get the keys that play and step.
        self.setToolTip("Type a frame, a timecode, or +10 or -10, to go there (Ctrl+G)")
        font = QFont()
        font.setFeature(QFont.Tag("tnum"), 1)
        self.setFont(font)
        self._time = ""

    def show_time(self, text: str) -> None:
        self._time = text
        if not self.hasFocus():
            self.setText(text)

    def begin(self) -> None:
        self.setFocus()
        self.selectAll()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if not (self.isModified() or self.hasSelectedText()):
            self.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit(self.text())
        elif event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
            return
        self.left.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.setText(self._time)


class TransportBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.time, self.length, self.range = TimeField(), Text(role="muted"), Text(role="muted")
        self.rate = RateChoice()
        self.range.setMinimumWidth(1)
        self.buttons: dict[QAction | QMenu, QToolButton] = {}

    def fill(self, playing: Sequence[QAction], modes: Sequence[QAction], viewing: Sequence[QAction | QMenu]) -> None:
        left, middle, right = (map(self._button, group) for group in (playing, modes, viewing))
        parts = *left, 8, self.time, self.length, 4, self.rate, 4, *middle, 12, self.range, STRETCH, *right
        self._parts = row(*parts, margin=3, spacing=2)
        self.setLayout(self._parts)

    def add_first(self, widget: QWidget) -> None:
        self._parts.insertWidget(0, widget)

    def show_length(self, last: str, timebase: Timebase) -> None:
        """Show the line's length and rate. `last` is the label of the last frame, which is also the longest."""
        self.time.setFixedWidth(self.time.fontMetrics().horizontalAdvance(last.rjust(5, "0")) + 26)
        self.length.setText(f"/ {last}")
        self.rate.show_rate(timebase.rate)

    def show_range(self, frames: range | None, label: Callable[[int], str]) -> None:
        self.range.setText(f"{counted(len(frames), 'frame')} selected" if frames else "")
        self.range.setToolTip(f"In {label(frames[0])}, out {label(frames[-1])}" if frames else "")

    def _button(self, source: QAction | QMenu) -> QToolButton:
        made = self.buttons[source] = icon_button(source.menuAction() if isinstance(source, QMenu) else source)
        made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        return made


def popover(title: str, picture: str, parent: QWidget, content: QWidget | None = None) -> QMenu:
    """Create a menu for the bar, which may hold a form."""
    menu = QMenu(title, parent, icon=icon(picture))
    menu.menuAction().setIconVisibleInMenu(False)
    if content:
        holder = QWidgetAction(menu)
        holder.setDefaultWidget(content)
        menu.addAction(holder)
    return menu
