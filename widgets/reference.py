"""The pane that shows a reference video beside the face."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QWidget

from .parts import ElidedText, Text, action_button, column, icon_button, row
from .path_field import dropped_paths
from .picture import PictureView
from .slider import Number

LATEST_START = 24 * 3600


class ReferencePane(QWidget):
    dropped = Signal(Path)

    def __init__(self, *, choose: QAction, remove: QAction) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.video, self.name = PictureView(name="Reference video"), ElidedText(role="muted")
        self.start = Number(-LATEST_START, LATEST_START, 3, " s")
        self.start.setButtonSymbols(Number.ButtonSymbols.NoButtons)
        self.start.setFixedWidth(self.fontMetrics().horizontalAdvance("-000.000 s") + 16)
        self.start.setAccessibleName("Reference start")
        self.start.setToolTip("The time in the video at which the line's recording begins")
        self.buttons = {choose: action_button(choose), remove: icon_button(remove)}
        bar = row(self.name, Text("Start", "muted"), self.start, *self.buttons.values(), margin=4, spacing=4)
        bar.setStretch(0, 1)
        self.setLayout(column(self.video, bar, spacing=0))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        dropped_paths(event)

    def dropEvent(self, event: QDropEvent) -> None:
        for path in dropped_paths(event)[:1]:
            self.dropped.emit(path)
