"""The face. Drag to orbit, drag with Shift or another button to pan, and wheel to zoom."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from ...engine.renderer.camera import Camera
from ...engine.renderer.look import PLAIN, Look, Surface
from ..theme import COLORS
from .handles import ANGLES, Handle, Tool
from .render_thread import RenderRequest, RenderThread, Tile
from .tiles import PORTRAIT, FaceTile, HeatMap, grid, paint_face, paint_heat_map, side_by_side

if TYPE_CHECKING:
    from ...engine.face.puppet import Puppet
    from ...engine.renderer.video import StagedFace

DEGREES_PER_PIXEL = 0.35
TILE_ZOOM = 1.28
"""The zoom of faces shown side by side, which need less margin."""
RING = 0.55
"""The handle's radius, in sizes of the head."""


class Viewport(QWidget):
    drawn = Signal()
    picked = Signal(int)
    """One of several faces was clicked."""
    directing = Signal(dict)
    """The current angles of a drag on the handle, by control."""
    directed = Signal()
    abandoned = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Viewport")
        self.setMinimumSize(280, 120)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.camera: Camera | None = None
        """The camera for the head at rest."""
        self.message = ""
        """Why there is no picture."""
        self.faces: Sequence[FaceTile] = ()
        self.heat_map: HeatMap | None = None
        self.staged: Sequence[StagedFace] = ()
        """The speakers on camera, which are shown in place of `faces`."""
        self.cast: tuple[Puppet, ...] = ()
        """The puppets that may be shown soon."""
        self._puppet: Puppet | None = None
        self._look, self._close_up = PLAIN, False
        self._tool: Tool = "orbit"
        self._angles: Mapping[str, float] = {}
        self._pictures: list[QImage] = []
        self._pressed: QPointF | None = None
        self._pointer: QPointF | None = None
        """The last position of a drag of the camera."""
        self._held: Handle | None = None
        self.renderer = RenderThread(self)
        self.renderer.drawn.connect(self._show)

    def sizeHint(self) -> QSize:
        return QSize(960, 600)

    @property
    def areas(self) -> list[QRect]:
        """The area of each face, and last that of the heat map, which is reserved while it is computed."""
        return grid(len(self.faces) + 1, self.size()) if len(self.faces) > 1 else [self.rect()]

    @property
    def handle(self) -> Handle | None:
        if self._tool == "orbit" or not (self._puppet and self.camera):
            return None
        middle, size = self._puppet.face_bounds.mean(axis=0), self.camera.subject_size
        centre, rim = (
            QPointF(*self.camera.pixel(point, self.width(), self.height()))
            for point in (middle, middle + RING * size * self.camera.axes[:, 0])
        )
        return Handle(self._tool, self._angles, centre, max(abs(rim.x() - centre.x()), 30), self.camera)

    def show_faces(self, puppet: Puppet, faces: Sequence[FaceTile], heat_map: HeatMap | None = None) -> None:
        """Show posed faces, and frame the character if it is new."""
        same = self._puppet is not None and self._puppet.character is puppet.character
        self._puppet, self.faces, self.heat_map, self.staged = puppet, faces, heat_map, ()
        if same:
            self._redraw()
        else:
            self._show([], "")
            self.reframe()

    def show_shot(self, staged: Sequence[StagedFace]) -> None:
        """Show a scene's speakers side by side."""
        was_staged, self.staged, self.faces, self.heat_map = bool(self.staged), staged, (), None
        if was_staged:
            self._redraw()
        else:
            self._puppet = staged[0].puppet
            self.reframe()

    def show_heat_map(self, heat_map: HeatMap) -> None:
        self.heat_map = heat_map
        self._redraw()

    def show_tool(self, tool: Tool, angles: Mapping[str, float]) -> None:
        """Show a tool's handle. `angles` holds the value of each control in `NEEDED`."""
        if (tool, angles) != (self._tool, self._angles):
            self._tool, self._angles = tool, angles
            self.update()

    def set_surface(self, surface: Surface) -> None:
        self._look = Look(surface)
        self._redraw()

    def set_close_up(self, close_up: bool) -> None:
        self._close_up = close_up
        self.reframe()

    def reframe(self) -> None:
        if puppet := self._puppet:
            self._move(self._framing(puppet))

    def paintEvent(self, event: QPaintEvent) -> None:
        areas = self.areas
        with QPainter(self) as painter:
            if len(areas) > 1 or not self._pictures:
                painter.fillRect(self.rect(), QColor(COLORS.field))
            if not self._pictures:
                painter.setPen(QColor(COLORS.muted))
                centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(40, 0, -40, 0), centred, self.message or "Opening the character…")
                return
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            # At a cut, the pictures are still those of the shot before.
            places = side_by_side(len(self._pictures), self.size()) if self.staged else areas
            for area, picture in zip(places, self._pictures, strict=False):
                painter.drawImage(area, picture, _cropped(picture, area))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for area, face in zip(areas[:-1], self.faces, strict=False):
                paint_face(painter, area, face)
            if self.heat_map:
                paint_heat_map(painter, areas[-1], self.heat_map)
            if handle := self.handle:
                handle.paint(painter, self.rect())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._redraw()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._held:
            self._held = self._pressed = None
            self.abandoned.emit()
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._held:
            return
        self._pressed, self._pointer = event.position(), None
        if _is_plain(event) and (handle := self.handle) and handle.covers(self._pressed):
            self._held = handle
            if handle.tool == "gaze":
                self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = event.position()
        if self._pressed is None or self.camera is None or not event.buttons():
            self.setCursor(self._cursor_at(place))
        elif self._held:
            self.directing.emit(self._held.dragged(self._pressed, place))
        elif self._pointer or (place - self._pressed).manhattanLength() > QApplication.startDragDistance() / 2:
            move, self._pointer = place - (self._pointer or self._pressed), place
            if _is_plain(event):
                self._move(self.camera.orbited(-move.x() * DEGREES_PER_PIXEL, move.y() * DEGREES_PER_PIXEL))
            else:
                side = min(self.areas[0].width(), self.areas[0].height())
                self._move(self.camera.panned(move.x() / side, -move.y() / side))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            return
        held, clicked = self._held, self._pressed is not None and self._pointer is None
        self._held = self._pressed = None
        if held:
            self.directed.emit()
        elif clicked and event.button() == Qt.MouseButton.LeftButton:
            index = self._compared_at(event.position())
            if index is not None:
                self.picked.emit(index)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (handle := self.handle) and handle.covers(event.position()):
            self.directing.emit(dict.fromkeys(ANGLES[handle.tool], 0.0))
            self.directed.emit()
        else:
            self.reframe()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.camera:
            self._move(self.camera.zoomed(2 ** (event.angleDelta().y() / 600)))

    def _compared_at(self, place: QPointF) -> int | None:
        return next((index for index, area in enumerate(self.areas[:-1]) if area.contains(place.toPoint())), None)

    def _cursor_at(self, place: QPointF) -> Qt.CursorShape:
        if (handle := self.handle) and handle.covers(place):
            return Qt.CursorShape.SizeAllCursor
        return Qt.CursorShape.OpenHandCursor if self._compared_at(place) is None else Qt.CursorShape.PointingHandCursor

    def _framing(self, puppet: Puppet) -> Camera:
        return Camera.framing(puppet.mouth_bounds if self._close_up else puppet.face_bounds)

    def _staged_camera(self, face: StagedFace, moved: Camera, start: Camera) -> Camera:
        """Return the scene's camera on a speaker, moved as the user has moved theirs from `start`."""
        own = self._framing(face.puppet)
        scale = own.subject_size / start.subject_size
        x, y, z = (
            at + scale * (now - was) for at, now, was in zip(own.target, moved.target, start.target, strict=True)
        )
        camera = replace(moved, target=(x, y, z), distance=moved.distance * scale, subject_size=own.subject_size)
        return camera if self._close_up else camera.orbited(*face.angles)

    def _carried(self, camera: Camera, face: FaceTile) -> Camera:
        """Move the camera with a face that a body clip carries. A close-up follows the whole head instead."""
        if self._close_up or not (face.body and self._puppet):
            return camera
        middle = np.r_[self._puppet.face_bounds.mean(axis=0), 1]
        x, y, z = (camera.target + (self._puppet.head_movement(face.body, 0) @ middle - middle)[:3]).tolist()
        return replace(camera, target=(x, y, z))

    def _move(self, camera: Camera) -> None:
        self.camera = camera
        self._redraw()

    def _redraw(self) -> None:
        if not (self._puppet and self.camera):
            return
        area, camera = self.areas[0], self.camera
        if len(self.faces) > 1:
            camera = camera.zoomed(TILE_ZOOM * min(max(area.height() / area.width(), 1), 1 / PORTRAIT))
        shown = [Tile(self._puppet, face.pose, self._carried(camera, face), self._look) for face in self.faces]
        if self.heat_map:
            shown.append(Tile(self._puppet, self.heat_map.pose, camera, self.heat_map.look))
        if self.staged:
            area, start = side_by_side(len(self.staged), self.size())[0], self._framing(self._puppet)
            shown = [Tile(it.puppet, it.pose, self._staged_camera(it, camera, start), self._look) for it in self.staged]
        if self._close_up:
            shown = [it._replace(camera=it.camera.following(it.puppet.head_movement(it.pose, 0))) for it in shown]
        size = area.size() * self.devicePixelRatio()
        self.renderer.request(RenderRequest(tuple(shown), size, time.perf_counter(), self.cast))

    def _show(self, pictures: list[QImage], problem: str) -> None:
        self._pictures, self.message = pictures, problem
        self.update()
        if pictures or problem:
            self.drawn.emit()


def _is_plain(event: QMouseEvent) -> bool:
    return event.buttons() == Qt.MouseButton.LeftButton and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier


def _cropped(picture: QImage, area: QRect) -> QRect:
    """Return the part of a picture with the area's aspect ratio, so that it is not stretched during a resize."""
    part = QRect(picture.rect().topLeft(), area.size().scaled(picture.size(), Qt.AspectRatioMode.KeepAspectRatio))
    part.moveCenter(picture.rect().center())
    return part
