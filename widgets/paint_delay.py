"""Putting off a window's painting. `setUpdatesEnabled` would lose a pending request, and leave the window stale."""

from PySide6.QtCore import QCoreApplication, QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget


class PaintDelay(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window

    def start(self) -> None:
        """Hold back painting until the next turn of the event loop."""
        self._window.installEventFilter(self)
        QTimer.singleShot(1, self, self._end)  # With 0, it could come in this same turn.

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        return event.type() == QEvent.Type.UpdateRequest

    def _end(self) -> None:
        self._window.removeEventFilter(self)
        QCoreApplication.postEvent(self._window, QEvent(QEvent.Type.UpdateRequest))
