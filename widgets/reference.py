"""The pane that shows a reference video beside the face."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from .parts import ElidedText, Text, action_button, column, icon_button, row
from .path_field import dropped_paths
from .slider import Number
from .theme import COLORS

LATEST_START = 24 * 3600


class Screen(QWidget):
    """A picture that is scaled to fit, or else a message."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.picture: np.ndarray | None = None
        self.message = ""

    def show_picture(self, picture: np.ndarray | None, message: str = "") -> None:
        self.picture, self.message = picture, message
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), COLORS.field)
            if self.picture is None:
                painter.setPen(COLORS.muted)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(16, 0, -16, 0), flags, self.message)
                return
            height, width, _ = self.picture.shape
            image = QImage(self.picture.data, width, height, 3 * width, QImage.Format.Format_RGB888)
            area = QRect(self.rect().topLeft(), image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio))
            area.moveCenter(self.rect().center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(area, image)


class ReferencePane(QWidget):
    dropped = Signal(Path)

    def __init__(self, *, choose: QAction, remove: QAction) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.video, self.name = Screen(), ElidedText(role="muted")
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
