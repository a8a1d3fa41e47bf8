"""Small pieces that the panels and dialogs are made of."""

import html
from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QInputDialog,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QStyledItemDelegate,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

STRETCH = None
"""Among the parts of a row or a column, takes up the spare room."""

PANEL_WIDTH = 240

Part = QWidget | QLayout | int | None


class Text(QLabel):
    """A plain-text label, so that a file's or a shape's name is never read as markup."""

    def __init__(self, text: str = "", role: str = "", wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setWordWrap(wrap)
        self.setText(text)


class ElidedText(Text):
    """A one-line label that elides its middle when it is too narrow."""

    def minimumSizeHint(self) -> QSize:
        return QSize(40, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        shortened = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), shortened)


class Choice(QComboBox):
    """A drop-down list of Python values. Connect to `activated`, which only the user causes."""

    def __init__(self, tip: str = "", options: Iterable[tuple[str, Any]] = ()) -> None:
        super().__init__(maxVisibleItems=20)
        self.setToolTip(tip)
        self.setItemDelegate(QStyledItemDelegate(self))
        self.set_options(options)

    def set_options(self, options: Iterable[tuple[str, Any]]) -> None:
        labelled = list(options)
        self._values = [value for _, value in labelled]
        self.clear()
        self.addItems([label for label, _ in labelled])

    def set_tips(self, tips: Iterable[str]) -> None:
        """Set the tooltips of the options, in order."""
        for place, tip in enumerate(tips):
            self.setItemData(place, plain_tip(tip), Qt.ItemDataRole.ToolTipRole)

    def value(self) -> Any:
        return self._values[self.currentIndex()]

    def set_value(self, value: Any) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else 0)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling a panel must not change what passes under the pointer.


def button(text: str, tip: str = "", role: str = "") -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.setToolTip(tip)
    made.setProperty("role", role)
    return made


def check_box(text: str, tip: str = "") -> QCheckBox:
    made = QCheckBox(text)
    made.setToolTip(tip)
    return made


def action_button(action: QAction, role: str = "") -> QPushButton:
    """Create a button that triggers an action, and is enabled when the action is."""
    made = button(action.iconText() if action.icon().isNull() else f" {action.iconText()}", action.toolTip(), role)
    made.setIcon(action.icon())
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setEnabled(action.isEnabled())
    action.enabledChanged.connect(made.setEnabled)
    made.clicked.connect(action.trigger)
    return made


def icon_button(action: QAction, size: int = 18) -> QToolButton:
    made = QToolButton()
    made.setIconSize(QSize(size, size))
    made.setDefaultAction(action)
    return made


def row(*parts: Part, margin: int = 0, spacing: int = 8) -> QBoxLayout:
    """Lay parts out side by side. A number is a gap of that many pixels."""
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 8) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        match part:
            case None:
                layout.addStretch(1)
            case int():
                layout.addSpacing(part)
            case QLayout():
                layout.addLayout(part)
            case _:
                layout.addWidget(part)
    return layout


def boxed(layout: QLayout) -> QWidget:
    """Wrap a layout in a widget, so that it can be hidden or disabled as one."""
    box = QWidget()
    box.setLayout(layout)
    return box


def set_role(widget: QWidget, role: str) -> None:
    """Set the property by which the style sheet styles a widget."""
    widget.setProperty("role", role)
    widget.style().polish(widget)
    widget.update()


def plain_tip(text: str) -> str:
    """Escape text for a tooltip, since tooltips have no plain-text mode."""
    return f"<qt>{html.escape(text)}</qt>"


def ask(parent: QWidget, question: str, *answers: str, refusal: str = "Cancel", safe: bool = False) -> str | None:
    """Return the user's answer, or None for `refusal`. The Return key refuses, unless the first answer is `safe`."""
    box = QMessageBox(parent)
    box.setWindowTitle("Lipwright")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(question)
    accepting = [box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    refusing = box.addButton(refusal, QMessageBox.ButtonRole.RejectRole)
    box.setDefaultButton(accepting[0] if safe else refusing)
    box.exec()
    picked = box.clickedButton()
    box.deleteLater()
    return picked.text() if picked and picked.text() in answers else None


def ask_text(parent: QWidget, title: str, label: str) -> str:
    """Ask for a line of text. Return "" if the user cancels."""
    typed, accepted = QInputDialog.getText(parent, title, label)
    return typed.strip() if accepted else ""


def scrolling(layout: QLayout) -> QScrollArea:
    """Wrap a layout in an area that scrolls vertically."""
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(boxed(layout))
    area.setMinimumWidth(PANEL_WIDTH)
    return area


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_problems(sentences: list[str], most: int = 3) -> list[str]:
    """Return the first few sentences, and one that counts the rest."""
    rest = sentences[most:]
    return sentences[:most] + ([f"And {counted(len(rest), 'more problem')}."] if rest else [])
