"""Draws the tracks one above another, and keeps the view.

Each track's picture is kept until its looks change, and all of them together until any does. Moving the playhead
copies two narrow strips of that, which leaves the processor to the face.
"""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QFont, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QWidget

from ..theme import COLORS
from .axis import GUTTER, Axis, Span
from .drawing import draw_shape, draw_text, tint
from .scene import Scene
from .track import Track

PLAYHEAD_REACH = 7


class Stack(QWidget):
    """The first track is the ruler."""

    laid_out = Signal()
    axis_changed = Signal()

    def __init__(self, tracks: Sequence[Track]) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.tracks = tracks
        self.visible: list[Track] = []
        self.active: Track | None = tracks[1]
        """The one that the keyboard acts on."""
        self.scene: Scene | None = None
        self.axis = Axis()
        self.looping = False
        self._frame = 0
        self._fitted = True
        self._picture: QPixmap | None = None
        self._pictures: dict[Track, tuple[object, QPixmap]] = {}

    @property
    def playhead(self) -> float:
        return self.scene.time(self._frame) if self.scene else 0.0

    @property
    def least_height(self) -> int:
        return sum(track.least_height + 1 for track in self.visible)

    def show_scene(self, scene: Scene | None, refit: bool = True) -> None:
        """A view of the whole line stays one as the line's length changes, if it may `refit`."""
        before, self.scene = self.scene, scene
        if scene and not (before and before.line.id == scene.line.id):
            self._fitted = True
            for track in self.tracks:
                track.let_go()
        elif scene and before and before.span != scene.span:
            self._fitted &= refit
        self._set_axis(self.axis, self._fitted, bounded=refit)

    def set_playhead(self, frame: int, follow: bool = True) -> None:
        """Turns the page when the playhead leaves the view, unless that was panned away from it."""
        axis, before, stepped = self.axis, self.playhead, abs(frame - self._frame) <= 8
        self._update_playhead()
        self._frame = frame
        self._update_playhead()
        was_seen, seen = (axis.start <= time <= axis.end for time in (before, self.playhead))
        if follow and not seen and (was_seen or not stepped):
            share = (0.05 if self.playhead > before else 0.95) if stepped else 0.3
            self._set_axis(axis.panned(self.playhead - axis.start - share * axis.length))

    def fit(self) -> None:
        self._set_axis(self.axis, fitted=True)

    def show_span(self, span: Span) -> None:
        self._set_axis(self.axis.showing(span))

    def zoom(self, factor: float, around: float | None = None) -> None:
        if around is None:
            around = min(max(self.playhead, self.axis.start), self.axis.end)
        self._set_axis(self.axis.zoomed(factor, around))

    def pan(self, pixels: float) -> None:
        self._set_axis(self.axis.panned(pixels * self.axis.pixel))

    def refresh(self) -> None:
        """Lay the tracks out, and draw those that have changed."""
        before = [(track, track.top, track.height) for track in self.visible]
        self.visible = [track for track in self.tracks if self.scene and track.shown and not track.empty]
        least = self.least_height
        spare, shares, top = max(self.height() - least, 0), sum(track.stretch for track in self.visible) or 1, 0
        for track in self.visible:
            track.top, track.height = top, track.least_height + spare * track.stretch // shares
            top += track.height + 1
        self._picture = None
        self.update()
        if before != [(track, track.top, track.height) for track in self.visible]:
            self.laid_out.emit()
            self.setMinimumHeight(least or self.minimumHeight())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._set_axis(replace(self.axis, right=self.width()), self._fitted)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.refresh()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._picture is None or self._picture.devicePixelRatio() != self.devicePixelRatio():
            self._picture = self._composed()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            if self.scene and GUTTER <= (x := round(self.axis.x(self.playhead))) <= self.width():
                painter.fillRect(x, 0, 1, self.height(), COLORS.text)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                draw_shape(painter, "flag", QPointF(x + 0.5, 17), COLORS.text)

    def _set_axis(self, axis: Axis, fitted: bool = False, bounded: bool = True) -> None:
        if scene := self.scene:
            axis = axis.showing(scene.span) if fitted else axis.within(scene.extent) if bounded else axis
            self.scene = replace(scene, axis=axis)
            for track in self.tracks:
                track.scene = self.scene
            fitted |= axis == axis.showing(scene.span) and bounded
        self.axis, self._fitted = axis, fitted
        self.refresh()
        self.axis_changed.emit()

    def _update_playhead(self) -> None:
        if 0 <= (x := self.axis.x(self.playhead)) <= self.width():
            self.update(QRect(round(x) - PLAYHEAD_REACH, 0, 2 * PLAYHEAD_REACH + 1, self.height()))

    def _blank(self, height: int) -> QPixmap:
        ratio = self.devicePixelRatio()
        pixmap = QPixmap(round(self.width() * ratio + 0.49), round(height * ratio + 0.49))
        pixmap.setDevicePixelRatio(ratio)
        pixmap.fill(COLORS.field)
        return pixmap

    def _small_font(self) -> QFont:
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.9)
        return font

    def _drawn(self, track: Track) -> QPixmap:
        looks = self.axis, track.height, self.devicePixelRatio(), track.looks()
        if track not in self._pictures or self._pictures[track][0] != looks:
            pixmap = self._blank(track.height)
            with QPainter(pixmap) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setFont(self._small_font())
                track.paint(painter)
            self._pictures[track] = looks, pixmap
        return self._pictures[track][1]

    def _composed(self) -> QPixmap:
        picture = self._blank(self.height())
        with QPainter(picture) as painter:
            for track in self.visible:
                painter.drawPixmap(0, track.top, self._drawn(track))
            if scene := self.scene:
                self._paint_spans(painter, scene)
            painter.fillRect(0, 0, GUTTER, self.height(), COLORS.panel)
            painter.setFont(self._small_font())
            for track in self.visible:
                painter.fillRect(0, track.top + track.height, self.width(), 1, COLORS.line)
                color = COLORS.text if track is self.active and self.hasFocus() else COLORS.muted
                draw_text(painter, QRectF(12, track.top, GUTTER - 12, min(track.height, 24)), track.title, color)
        return picture

    def _paint_spans(self, painter: QPainter, scene: Scene) -> None:
        def area(start: float, end: float, top: int = 0, height: int = self.height()) -> QRect:
            left, right = (round(min(max(self.axis.x(time), 0), self.width() + 1)) for time in (start, end))
            return QRect(left, top, right - left, height)

        for outside in ((self.axis.start, scene.span[0]), (scene.span[1], self.axis.end)):
            if outside[0] < outside[1]:
                painter.fillRect(area(*outside), tint(COLORS.line, 0.45))
        if scene.selection:
            selected = area(*scene.selection)
            painter.fillRect(selected, tint(COLORS.accent, 0.1))
            for x in (selected.left(), selected.right() + 1):
                painter.fillRect(x, 0, 1, self.height(), tint(COLORS.accent, 0.6))
        if self.looping:
            painter.fillRect(area(*scene.selection or scene.span, 0, 3), COLORS.accent)
