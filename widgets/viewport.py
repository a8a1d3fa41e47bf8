"""The face. Drag to orbit, drag with Shift or another button to pan, and wheel to zoom."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from .render_thread import RenderThread, Shot
from .theme import COLORS

if TYPE_CHECKING:
    from ..engine.face.poses import Poses
    from ..engine.face.puppet import Puppet
    from ..engine.renderer.camera import Camera

DEGREES_PER_PIXEL = 0.35


class Viewport(QWidget):
    drawn = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Viewport")
        self.setMinimumSize(280, 220)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.camera: Camera | None = None
        self.message = ""
        """Why there is no picture."""
        self._subject: tuple[Puppet, Poses] | None = None
        self._picture = QImage()
        self._pointer = QPointF()
        self.renderer = RenderThread(self)
        self.renderer.drawn.connect(self._show)

    def sizeHint(self) -> QSize:
        return QSize(960, 600)

    def show_pose(self, puppet: Puppet, pose: Poses) -> None:
        """A character that is new gets its face framed."""
        same = self._subject is not None and self._subject[0].character is puppet.character
        self._subject = (puppet, pose)
        if same:
            self._redraw()
        else:
            self._picture, self.message = QImage(), ""
            self.update()
            self.reframe()

    def reframe(self) -> None:
        if self._subject:
            from ..engine.renderer.camera import Camera  # Brings in SciPy, which the window does not wait for.

            self._look(Camera.framing(self._subject[0].face_bounds))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not self._picture.isNull():
                painter.drawImage(self.rect(), self._picture)
                return
            painter.fillRect(self.rect(), QColor(COLORS.field))
            painter.setPen(QColor(COLORS.muted))
            centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect().adjusted(40, 0, -40, 0), centred, self.message or "Opening the character…")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._redraw()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.reframe()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        move, self._pointer = event.position() - self._pointer, event.position()
        if self.camera is None:
            return
        if event.buttons() == Qt.MouseButton.LeftButton and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._look(self.camera.orbited(-move.x() * DEGREES_PER_PIXEL, move.y() * DEGREES_PER_PIXEL))
        elif event.buttons():
            side = min(self.width(), self.height())
            self._look(self.camera.panned(move.x() / side, -move.y() / side))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.camera:
            self._look(self.camera.zoomed(2 ** (event.angleDelta().y() / 600)))

    def _look(self, camera: Camera) -> None:
        self.camera = camera
        self._redraw()

    def _redraw(self) -> None:
        if self._subject and self.camera:
            pixels = self.size() * self.devicePixelRatio()
            self.renderer.request(Shot(*self._subject, self.camera, pixels.width(), pixels.height()))

    def _show(self, picture: QImage, problem: str) -> None:
        self._picture, self.message = picture, problem
        self.update()
        self.drawn.emit()
