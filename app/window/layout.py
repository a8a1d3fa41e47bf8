"""The default layout of the docks, and saving and restoring the user's layout."""

from PySide6.QtCore import QByteArray, QObject, QSize, Qt

from .shell import Shell

SIZE = QSize(1440, 900)
SIDE_WIDTH = 268
LINES_AND_TAKES = [300, 400]
"""The relative heights of the Lines and Takes docks."""
INSPECTORS = ("emotion", "head", "face", "line")
VERSION = 1


class DockLayout(QObject):
    def __init__(self, shell: Shell) -> None:
        """Arrange the docks, which must all have been added, and restore any saved layout."""
        super().__init__(shell)
        self._shell = shell
        self._arrange()
        usual = shell.saveState(VERSION)
        shell.menus["View"].addMenu(shell.panels_menu)
        self.reset = shell.action("View", "Reset the &layout", lambda: shell.restoreState(usual, VERSION))
        geometry, docks = shell.settings.value("geometry"), shell.settings.value("docks")
        if isinstance(geometry, QByteArray) and isinstance(docks, QByteArray):
            shell.restoreGeometry(geometry)
            shell.restoreState(docks, VERSION)
        elif shell.size() != SIZE:
            shell.setWindowState(Qt.WindowState.WindowMaximized)

    def remember(self) -> None:
        self._shell.settings.setValue("geometry", self._shell.saveGeometry())
        self._shell.settings.setValue("docks", self._shell.saveState(VERSION))

    def _arrange(self) -> None:
        shell = self._shell
        first, *others = (shell.docks[name] for name in INSPECTORS)
        for dock in others:
            shell.tabifyDockWidget(first, dock)
        first.raise_()
        shell.resize(SIZE.boundedTo(shell.screen().availableSize() * 0.95))
        lines, takes = shell.docks["lines"], shell.docks["takes"]
        shell.resizeDocks([lines, first], [SIDE_WIDTH, SIDE_WIDTH], Qt.Orientation.Horizontal)
        shell.resizeDocks([lines, takes], LINES_AND_TAKES, Qt.Orientation.Vertical)
