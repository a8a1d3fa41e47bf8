"""Status widgets: progress, notices, and the choice of model and device."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from .parts import Choice, ElidedText, Text, button, icon_button, row, set_role
from .theme import icon

STEPS = 1000
LONGEST_NAME = 210
"""Pixels."""
QUIET_MS = 150
"""Work that is over sooner than this does not flash a progress bar."""


class Activity(QWidget):
    """One job's progress, with a button that cancels it. Hidden while there is no job."""

    cancelled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.task = ElidedText(role="muted")
        self.task.setMaximumWidth(LONGEST_NAME)
        self.task.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(120)
        cancel = QAction(icon("close"), "Cancel", self)
        cancel.triggered.connect(self.cancelled)
        self.cancel = icon_button(cancel, 14)
        self.cancel.setStyleSheet("padding: 1px")
        self.setLayout(row(8, self.task, self.bar, self.cancel))
        self._delay = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._delay.timeout.connect(self.show)
        self.hide()

    def show_progress(self, task: str, done: float) -> None:
        self.task.setText(task)
        self.bar.setUpdatesEnabled(False)  # Or it would paint the window at once, for each report.
        self.bar.setMaximum(STEPS if done else 0)
        self.bar.setValue(round(done * STEPS))
        self.bar.setUpdatesEnabled(True)
        if self.isHidden() and not self._delay.isActive():
            self._delay.start()

    def finish(self) -> None:
        self._delay.stop()
        self.hide()


class Notice(QFrame):
    """A message with an optional button. It is not modal."""

    def __init__(self) -> None:
        super().__init__()
        self.sentence = Text(wrap=True)
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.offer = button("")
        self.offer.clicked.connect(self._accept)
        dismiss = QAction(icon("close"), "Dismiss", self)
        dismiss.triggered.connect(self.hide)
        self.dismiss = icon_button(dismiss, 14)
        layout = row(8, self.sentence, self.offer, self.dismiss, margin=6)
        layout.setStretchFactor(self.sentence, 1)
        self.sentence.setMinimumWidth(1)  # Or a long file name would widen the window.
        self.setLayout(layout)
        self._act: Callable[[], object] | None = None
        self._topic = ""
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.hide()

    def tell(
        self, sentence: str, offer: str = "", act: Callable[[], object] | None = None, role: str = "", topic: str = ""
    ) -> None:
        self.sentence.setText(sentence)
        self.offer.setText(offer)
        self.offer.setVisible(bool(offer))
        self._act, self._topic = act, topic
        set_role(self, role)
        self.show()

    def warn(self, sentence: str) -> None:
        self.tell(sentence, role="problem")

    def withdraw(self, topic: str) -> None:
        if self._topic == topic:
            self.hide()

    def withdraw_news(self) -> None:
        """Hide the message, unless it is a problem or has a topic that is still open."""
        if not (self._topic or self.property("role")):
            self.hide()

    def _accept(self) -> None:
        self.hide()
        if self._act:
            self._act()


class StatusChoice(Choice):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__(tip)
        self.setAccessibleName(name)
        self.setMaximumWidth(LONGEST_NAME)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToContents)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def offer(self, titles: dict[Any, str], chosen: object) -> None:
        self.set_options((title, value) for value, title in titles.items())
        self.set_value(chosen)
