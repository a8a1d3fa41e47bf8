"""The base of the main window, which every controller is given: the document, menus, docks and status bar."""

from collections.abc import Callable
from typing import Any

from platformdirs import user_config_path
from PySide6.QtCore import QSettings, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QDockWidget, QLineEdit, QMainWindow, QMenu, QTabWidget, QWidget

from ...engine.system.log import LOG, CallbackHandler
from ...widgets.dock import Dock
from ...widgets.paint_delay import PaintDelay
from ...widgets.parts import boxed, row
from ...widgets.status import Activity, Notice
from ...widgets.theme import icon
from ...widgets.work_queue import WorkQueue
from .document import Document
from .worker import Worker

MENUS = ("&File", "&Edit", "&Line", "&Direct", "&Character", "&Scene", "&Play", "&Timeline", "&View", "&Help")


class Shell(QMainWindow):
    closing = Signal()
    _warned = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.document = Document()
        self.notice = Notice()
        self._warned.connect(self.notice.warn)
        LOG.addHandler(warnings := CallbackHandler(self._warned.emit))
        for ending in (self.closing, self.destroyed):  # The logger outlives the window, which may never be closed.
            ending.connect(lambda: LOG.removeHandler(warnings))
        path = user_config_path("lipwright", appauthor=False) / "window.ini"
        self.settings = QSettings(str(path), QSettings.Format.IniFormat, self)
        self.menus = {title[1:]: self.menuBar().addMenu(title) for title in MENUS}
        self.panels_menu = QMenu("&Panels", self)
        self.docks: dict[str, QDockWidget] = {}
        self.activities: dict[Worker, Activity] = {}
        self.selection_actions: list[QAction] = []
        """The actions of the timeline's context menu inside the selection."""
        self.writers: list[Worker] = []
        """The workers that write the user's files, which are not stopped without asking."""
        self.queues: list[WorkQueue] = []
        """Threads besides the workers' that must finish before the process does."""
        self._conditions: dict[QAction, Callable[[], object]] = {}

        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.setCorner(Qt.Corner.BottomRightCorner, Qt.DockWidgetArea.RightDockWidgetArea)
        self.setCorner(Qt.Corner.BottomLeftCorner, Qt.DockWidgetArea.LeftDockWidgetArea)
        self.setDockOptions(self.DockOption.AllowTabbedDocks | self.DockOption.AllowNestedDocks)
        self._status = row(spacing=4)
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().addPermanentWidget(boxed(self._status))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # So that a click anywhere else ends typing in a field.
        self.document.committing.connect(self._end_typing)
        # Filling every panel and painting it would, in one turn of the event loop, stall the window.
        self.document.replaced.connect(PaintDelay(self).start)
        events = self.document.events
        causes = (
            events.states,
            events.project,
            events.line,
            events.sound,
            events.selection,
            events.compared,
            events.puppet,
            events.live,
            events.reacting,
        )
        self.follow(self._enable_actions, *causes, self.document.stepped)
        self.follow(self._clear_news, self.document.stepped, events.line_id)

    def action(
        self,
        menu: str | None,
        text: str,
        act: Callable[..., object],
        keys: str = "",
        picture: str = "",
        tip: str = "",
        short: str = "",
        enabled: Callable[[], object] | None = None,
        checkable: bool = False,
    ) -> QAction:
        """Create an action for one of `MENUS`, or for buttons only. `short` is its label on a button.

        `act` is given the new state if it is `checkable`. `enabled` is called again whenever the document changes.
        """
        action = QAction(icon(picture), text, self) if picture else QAction(text, self)
        action.setShortcuts([QKeySequence(key) for key in keys.split()])
        action.setIconText(short or action.iconText())
        action.setIconVisibleInMenu(False)
        key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip((tip or action.toolTip().rstrip("…")) + (f" ({key})" if key else ""))
        action.setStatusTip(tip)
        action.setCheckable(checkable)
        if checkable:
            action.toggled.connect(lambda checked: act(checked))
        else:
            action.triggered.connect(lambda: act())
        if enabled:
            self._conditions[action] = enabled
            action.setEnabled(bool(enabled()))
        if menu:
            self.menus[menu].addAction(action)
        self.addAction(action)
        return action

    def add_dock(self, name: str, title: str, widget: QWidget, area: Qt.DockWidgetArea) -> QDockWidget:
        dock = self.docks[name] = Dock(name, title, widget, self)
        self.addDockWidget(area, dock)
        self.panels_menu.addAction(dock.toggleViewAction())
        return dock

    def add_status(self, widget: QWidget) -> None:
        self._status.addWidget(widget)

    def hint(self, sentence: str) -> None:
        """Show a message in the status bar until the next edit."""
        self.statusBar().showMessage(sentence)

    def watch(self, worker: Worker, warn: bool = True) -> Worker:
        """Show a worker's progress in the status bar, and its failures in the notice."""
        self.activities[worker] = Activity()
        worker.report_to(self.activities[worker])
        self._status.insertWidget(len(self.activities) - 1, self.activities[worker])
        if warn:
            worker.failed.connect(self.notice.warn)
        return worker

    def follow(self, show: Callable[[], object], *events: Any) -> None:
        """Call `show` now, and after each of some events."""
        show()
        for event in events:
            event.connect(show, max_args=0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Take the focus from a field or a slider on Escape, so that Space plays again."""
        if event.key() == Qt.Key.Key_Escape:
            self.setFocus()
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forwards: bool) -> bool:  # noqa: N802
        """Skip docks behind another tab. Qt only moves them off the screen, so the Tab key would still visit them."""
        covered = [dock for dock in self.docks.values() if dock.visibleRegion().isEmpty()]
        while super().focusNextPrevChild(forwards):
            if not any(dock.isAncestorOf(self.focusWidget()) for dock in covered):
                return True
        return False

    def _clear_news(self) -> None:
        self.notice.withdraw_news()
        self.hint("")

    def _end_typing(self) -> None:
        if isinstance(field := self.focusWidget(), QAbstractSpinBox | QLineEdit):
            field.clearFocus()

    def _enable_actions(self) -> None:
        """Enable each action whose condition holds. Disable all in live mode, which hides the project they act on."""
        for action, condition in self._conditions.items():
            action.setEnabled(not self.document.live and bool(condition()))
