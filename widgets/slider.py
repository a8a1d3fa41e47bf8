"""A slider: a bar to drag, a field to type in, and a button that sets a key."""

from typing import Literal

from PySide6.QtCore import QEvent, QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QDoubleSpinBox, QMenu, QSlider, QToolButton, QWidget

from ..engine.direction import Control
from .parts import row
from .theme import COLORS, icon

Keying = Literal["unkeyed", "keyed", "on_key"]
"""Whether a curve has keys, and whether one is at the playhead. Each is an icon's name."""
HEIGHT, KNOB, PADDING = 22, 10, 8
STEPS = 600
"""Puts every default on a whole step."""
OWN_KEYS = (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Home, Qt.Key.Key_End, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class Number(QDoubleSpinBox):
    """A number field that reports a typed value once and then gives up the focus, so that Space plays again."""

    def __init__(self, low: float, high: float, decimals: int, unit: str = "") -> None:
        super().__init__(suffix=unit, decimals=decimals)
        self.setRange(low, high)
        self.setKeyboardTracking(False)
        self.setCorrectionMode(self.CorrectionMode.CorrectToNearestValue)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.editingFinished.connect(self.clearFocus)

    def show_value(self, value: float) -> None:
        if round(value, self.decimals()) != self.value():
            with QSignalBlocker(self):
                self.setValue(value)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            with QSignalBlocker(self):
                self.setValue(self.value())  # Puts its text back.
        super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # The wheel scrolls the panel.


class Bar(QSlider):
    """A bar filled from its origin to its knob, with its title inside. A double click emits `reset`."""

    reset = Signal()
    value_at_press: int | None = None

    def __init__(self, title: str, origin: float) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(STEPS)
        self.setSingleStep(STEPS // 100)
        self.setPageStep(STEPS // 10)
        self.setAccessibleName(title)
        self.setFixedHeight(HEIGHT)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self._origin = origin

    def minimumSizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self.accessibleName()) + 2 * PADDING, HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        area, enabled = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), self.isEnabled()
        start, end = (KNOB / 2 + share * (self.width() - KNOB) for share in (self._origin, self.value() / STEPS))
        moved, lit = enabled and abs(end - start) > 0.2, enabled and (self.underMouse() or self.hasFocus())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(COLORS.muted if self.hasFocus() else COLORS.field))
            painter.setBrush(QColor(COLORS.field))
            painter.drawRoundedRect(area, 4, 4)
            painter.fillRect(QRectF(2, HEIGHT - 3, self.width() - 4, 2), QColor(COLORS.hover))
            if moved:
                filled = QRectF(start if self._origin else 1, 1, 0, HEIGHT - 2)
                filled.setRight(end)
                painter.fillRect(filled.normalized(), QColor(COLORS.chosen))
                painter.fillRect(filled.normalized().adjusted(0, HEIGHT - 4, 0, 0), QColor(COLORS.accent))
            if enabled:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(COLORS.text if lit else COLORS.bright if moved else COLORS.faint))
                painter.drawRoundedRect(QRectF(end - KNOB / 2, HEIGHT - 4, KNOB, 4), 2, 2)
            painter.setPen(QColor(COLORS.text if enabled else COLORS.faint))
            painter.drawText(area.adjusted(PADDING, 0, 0, -2), Qt.AlignmentFlag.AlignVCenter, self.accessibleName())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.value_at_press = self.value()
            self.setSliderDown(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            self.setValue(round(STEPS * (event.position().x() - KNOB / 2) / (self.width() - KNOB)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(False)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.reset.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def event(self, event: QEvent) -> bool:
        """Override the shortcuts of the arrow keys, so that they move the focused slider and not the playhead."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and event.key() in OWN_KEYS:
            event.accept()
            return True
        return super().event(event)


class Slider(QWidget):
    changed = Signal(float, bool)
    """The value, and whether a drag is still going on."""
    finished = Signal()
    """A drag has ended."""
    retracted = Signal()
    """The last change was the first click of a double click, and was not meant."""
    key_toggled = Signal()
    reset = Signal()
    """The user asked for the default value, with no keys."""

    def __init__(self, control: Control, tip: str = "") -> None:
        super().__init__()
        self.control, span = control, control.high - control.low
        self.bar = Bar(control.title, (control.default - control.low) / span if control.default < control.high else 0)
        self.bar.setToolTip(f"{(tip or control.tip or control.title).rstrip('.')}.\nDouble-click to reset.")
        decimals = 0 if control.unit == "/min" else 1 if span > 10 else 2 if span >= 1 else 3
        self.number = Number(control.low, control.high, decimals, control.unit if control.unit == "°" else "")
        self.number.setButtonSymbols(Number.ButtonSymbols.NoButtons)
        self.number.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.number.setSingleStep(10**-decimals if decimals != 1 else 1)
        self.number.setFixedSize(self.fontMetrics().horizontalAdvance("-0.000") + 8, HEIGHT)
        self.number.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.number.setAccessibleName(control.title)
        self.key = QToolButton()
        self.key.setIconSize(QSize(18, 18))
        self.key.setToolTip("Add or remove a key at the playhead")
        self.key.setAccessibleName(f"Key {control.title}")
        self.key.setFixedSize(HEIGHT, HEIGHT)
        self.key.setEnabled(control.keyable)
        self.setLayout(row(self.bar, self.number, self.key, spacing=1))
        self._keying: Keying | None = None
        self.show_value(control.default)

        self.bar.valueChanged.connect(self._slide)
        self.bar.sliderReleased.connect(self.finished)
        self.bar.reset.connect(self._double_clicked)
        self.number.valueChanged.connect(lambda value: self.changed.emit(value, False))
        self.key.clicked.connect(self.key_toggled)

    def show_value(self, value: float, keying: Keying = "unkeyed") -> None:
        if not self.bar.isSliderDown():
            with QSignalBlocker(self.bar):
                self.bar.setValue(round(STEPS * (value - self.control.low) / (self.control.high - self.control.low)))
            if not self.number.hasFocus():
                self.number.show_value(value)
        if keying != self._keying and self.control.keyable:
            self._keying = keying
            self.key.setIcon(icon(keying))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Reset" if self._keying in (None, "unkeyed") else "Reset, and remove its keys", self.reset.emit)
        menu.popup(event.globalPos())

    def _double_clicked(self) -> None:
        if self.bar.value_at_press not in (None, self.bar.value()):
            self.retracted.emit()
        self.changed.emit(self.control.default, False)

    def _slide(self, step: int) -> None:
        value = round(self.control.low + (self.control.high - self.control.low) * step / STEPS, self.number.decimals())
        self.number.show_value(value)
        self.changed.emit(value, self.bar.isSliderDown())
