"""A dock with a small title, which is hidden while a tab shows the same text."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from .parts import STRETCH, Text, boxed, icon_button, row
from .theme import icon


class Dock(QDockWidget):
    def __init__(self, name: str, title: str, content: QWidget, window: QMainWindow) -> None:
        super().__init__(title, window)
        self.setObjectName(name)
        self._window = window
        self.setWidget(content)
        close = QAction(icon("close"), "Close", self)
        close.triggered.connect(self.close)
        self._title, self._close = Text(title, "heading"), icon_button(close, 12)
        self._close.setStyleSheet("padding: 0")
        layout = row(self._title, STRETCH, self._close)
        layout.setContentsMargins(10, 7, 10, 1)
        self.setTitleBarWidget(boxed(layout))
        self.topLevelChanged.connect(self._follow_place)
        self.visibilityChanged.connect(self._follow_place)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow_place()
        QTimer.singleShot(0, self, self._follow_place)  # A restored layout shows the other tabs after this one.

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._follow_place()

    def _follow_place(self) -> None:
        """Hide the title when the dock is tabbed. An empty strip remains, for dragging."""
        tabbed = any(not other.isHidden() for other in self._window.tabifiedDockWidgets(self))
        self._title.setHidden(tabbed)
        self._close.setHidden(not self.isFloating())
