"""A widget that shows one picture."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from .theme import COLORS


class PictureView(QWidget):
    """A picture that is scaled to fit, or else a message."""

    def __init__(self, placeholder: str = "", name: str = "Preview") -> None:
        super().__init__()
        self._placeholder, self.message, self.image = placeholder, placeholder, QImage()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAccessibleName(name)

    def sizeHint(self) -> QSize:
        return QSize(640, 360)

    def show_picture(self, rgb: np.ndarray | None, message: str = "") -> None:
        """Show (H, W, 3) RGB bytes. With None, show `message`, or else the placeholder."""
        self.message, self.image = message or self._placeholder, QImage()
        if rgb is not None:
            self._pixels = np.ascontiguousarray(rgb)  # QImage does not copy them.
            height, width = rgb.shape[:2]
            self.image = QImage(self._pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
        self.update()

    def picture_rect(self) -> QRectF:
        area = QRectF(QPointF(), self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio))
        area.moveCenter(QRectF(self.rect()).center())
        return area

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), COLORS.line)
            if self.image.isNull():
                painter.setPen(COLORS.muted)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(16, 0, -16, 0), flags, self.message)
            else:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(self.picture_rect(), self.image)
