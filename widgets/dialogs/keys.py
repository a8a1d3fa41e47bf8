"""The list of keyboard shortcuts."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from ..parts import STRETCH, Text, column, row, scrolling

COLUMNS = 3


class KeysDialog(QDialog):
    def __init__(self, parent: QWidget, groups: Mapping[str, Mapping[str, str]]) -> None:
        """Create the dialog. `groups` maps a menu's title to its commands' names and shortcuts."""
        super().__init__(parent)
        self.setWindowTitle("Keyboard shortcuts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        grids = [QGridLayout() for _ in range(COLUMNS)]
        for title, keys in groups.items():
            grid = min(grids, key=QGridLayout.rowCount)
            grid.setVerticalSpacing(3)
            heading = Text(title, "heading")
            heading.setContentsMargins(0, 10, 0, 2)
            grid.addWidget(heading, grid.rowCount(), 0)
            for place, (name, key) in enumerate(keys.items(), grid.rowCount()):
                grid.addWidget(Text(name), place, 0)
                grid.addWidget(Text(key, "key"), place, 1, Qt.AlignmentFlag.AlignRight)
        sheet = row(*(column(grid, STRETCH) for grid in grids), margin=18, spacing=36)
        self.setLayout(column(scrolling(sheet)))
        self.resize(sheet.sizeHint().grownBy(sheet.contentsMargins()).boundedTo(self.screen().availableSize() * 0.9))
