"""Stacks the lanes in a pyqtgraph view, under the playhead and the selection.

Each lane's picture and curves are cached until its `paint_inputs` change. Moving the playhead copies only two narrow
strips of the cache, which leaves the CPU free for the viewport.
"""

from collections.abc import Sequence
from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QColor, QFocusEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QGraphicsWidget

from ..theme import COLORS
from .axis import GUTTER, Axis, Span
from .drawing import still_box, tint
from .lane import Lane, PlotLane
from .state import TimelineState

MARGIN = 10
"""The pixels left free at each end of a line, so that the playhead and the grips show there."""
USUAL_HEIGHT = 194
SHORTEST_VIEW = 0.25
LONGEST_STEP = 8
"""Frames. A playhead that moves further has jumped."""


class LanePicture(QGraphicsWidget):
    """A lane's name and marks. Its curves lie beneath."""

    def __init__(self, lane: Lane) -> None:
        super().__init__()
        self.setCacheMode(self.CacheMode.DeviceCoordinateCache)
        self._lane = lane
        self._inputs: object = None
        self._focused = False

    def refresh(self, focused: bool) -> None:
        lane, axis = self._lane, self._lane.state.axis
        self.setGeometry(0, lane.top, axis.right, lane.height + 1)
        inputs, self._inputs = self._inputs, (axis, lane.top, lane.height, focused, lane.paint_inputs())
        if inputs != self._inputs:
            self._focused = focused
            self.update()
            if isinstance(lane, PlotLane):
                lane.box.setGeometry(GUTTER, lane.top, axis.pixels, lane.height)
                lane.box.setRange(xRange=(axis.start, axis.end), yRange=lane.plot(), padding=0)

    def paint(self, painter: QPainter, *_: object) -> None:
        lane, font = self._lane, self.font()
        font.setPointSizeF(font.pointSizeF() * 0.9)
        painter.setFont(font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        lane.paint(painter)
        painter.fillRect(0, 0, GUTTER, lane.height, COLORS.panel)
        painter.fillRect(0, lane.height, lane.state.axis.right, 1, COLORS.line)
        lane.paint_title(painter, self._focused)


class Stack(pg.GraphicsView):
    """The view that lays out and draws the lanes. The first lane is the ruler."""

    laid_out = Signal()
    axis_changed = Signal()

    def __init__(self, lanes: Sequence[Lane]) -> None:
        super().__init__(background=COLORS.field)
        self.setStyleSheet("Stack { border: none }")
        self.lanes = lanes
        self.visible: list[Lane] = []
        self.active = lanes[1]
        """The lane that has the keyboard focus."""
        self.shown: TimelineState | None = None
        self.axis = Axis()
        self.looping = False
        self._frame = 0
        self._fitted = True

        self._pictures = {lane: LanePicture(lane) for lane in lanes}
        self._view = still_box()
        self._view.setZValue(1)
        boxes = [lane.box for lane in lanes if isinstance(lane, PlotLane)]
        for item in (*boxes, *self._pictures.values(), self._view):
            self.addItem(item)
        self._outside = [self._region(tint(COLORS.line, 0.45)) for _ in range(2)]
        self._range = self._region(tint(COLORS.accent, 0.1), tint(COLORS.accent, 0.6))
        self._loop = self._region(QColor(COLORS.accent))
        self._playhead = pg.InfiniteLine(pen=COLORS.text)
        self._playhead.addMarker("v", position=1, size=9)
        self._view.addItem(self._playhead)
        self.refresh()

    @property
    def playhead(self) -> float:
        return self.shown.time(self._frame) if self.shown else 0.0

    @property
    def least_height(self) -> int:
        return sum(lane.least_height + 1 for lane in self.visible)

    @property
    def is_pressed(self) -> bool:
        """Whether a mouse button is down, so nothing may move under the pointer. `canvas.py` overrides it."""
        return False

    def padded(self, span: Span) -> Span:
        margin = max(span[1] - span[0], SHORTEST_VIEW) * MARGIN / (self._pixels - 2 * MARGIN)
        return span[0] - margin, max(span[1], span[0] + SHORTEST_VIEW) + margin

    def show_state(self, state: TimelineState | None) -> None:
        """Show a state. If the whole line was in view, keep it so when its length changes."""
        before, self.shown = self.shown, state
        if state and not (before and before.line.id == state.line.id):
            self._fitted = True
            for lane in self.lanes:
                lane.deselect()
        elif state and before and before.span != state.span and self.is_pressed:
            self._fitted = False
        if state and not self.is_pressed:
            low, high = self.padded(state.extent)
            self._view.setLimits(xMin=low, xMax=high, minXRange=SHORTEST_VIEW)
        if self._fitted:
            self.fit()
        else:
            self._follow_view()

    def set_playhead(self, frame: int) -> None:
        """Move the playhead, and scroll when it leaves the view, unless the user had panned away from it."""
        axis, before, stepped = self.axis, self.playhead, abs(frame - self._frame) <= LONGEST_STEP
        self._frame = frame
        self._playhead.setValue(self.playhead)
        was_seen, seen = (axis.start <= time <= axis.end for time in (before, self.playhead))
        if not (seen or self.is_pressed) and (was_seen or not stepped):
            share = (0.05 if self.playhead > before else 0.95) if stepped else 0.3
            self.pan((self.playhead - axis.start) / axis.pixel - share * axis.pixels)

    def fit(self) -> None:
        self.show_span(self.shown.span if self.shown else (0, 1))

    def show_span(self, span: Span) -> None:
        self._view.setXRange(*self.padded(span), padding=0)
        self._follow_view()

    def zoom(self, factor: float, around: float | None = None) -> None:
        if around is None:
            around = min(max(self.playhead, self.axis.start), self.axis.end)
        self._view.scaleBy(x=1 / min(factor, self.axis.length / SHORTEST_VIEW), center=(around, 0))
        self._follow_view()

    def pan(self, pixels: float) -> None:
        self._view.translateBy(x=pixels * self.axis.pixel)
        self._follow_view()

    def refresh(self) -> None:
        """Lay the lanes out, and have those that changed drawn again."""
        before = [(lane, lane.top, lane.height) for lane in self.visible]
        if not self.is_pressed:
            self.visible = [lane for lane in self.lanes if self.shown and lane.shown and not lane.empty]
        if self.active not in self.visible:
            self.active = self.lanes[1]
        least = self.least_height
        spare, shares, top = max(self.height() - least, 0), sum(lane.stretch for lane in self.visible) or 1, 0
        for lane in self.visible:
            lane.top, lane.height = top, lane.least_height + spare * lane.stretch // shares
            top += lane.height + 1
            self._pictures[lane].refresh(lane is self.active and self.hasFocus())
        for lane, picture in self._pictures.items():
            picture.setVisible(lane in self.visible)
            if isinstance(lane, PlotLane):
                lane.box.setVisible(lane in self.visible)
        self._view.setVisible(self.shown is not None)
        if self.shown:
            self._show_spans(self.shown)
        if before != [(lane, lane.top, lane.height) for lane in self.visible]:
            self.laid_out.emit()
            self.setMinimumHeight(least or self.minimumHeight())

    def sizeHint(self) -> QSize:
        return QSize(800, USUAL_HEIGHT)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event:  # pyqtgraph calls this with none while it is being set up.
            self._view.setGeometry(GUTTER, 0, self._pixels, self.height())
            self.show_state(self.shown)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.refresh()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.refresh()

    @property
    def _pixels(self) -> int:
        return max(self.width() - GUTTER, 4 * MARGIN)

    def _follow_view(self) -> None:
        start, end = self._view.viewRange()[0]
        self.axis = Axis(float(start), float(end), self._pixels)
        if state := self.shown:
            whole = self.padded(state.span)
            self._fitted = abs(start - whole[0]) + abs(end - whole[1]) < self.axis.pixel / 100
            self.shown = replace(state, axis=self.axis)
            for lane in self.lanes:
                lane.state = self.shown
        self.refresh()
        self.axis_changed.emit()

    def _region(self, fill: QColor, edge: QColor | None = None) -> pg.LinearRegionItem:
        region = pg.LinearRegionItem(brush=fill, pen=pg.mkPen(edge), movable=False)
        self._view.addItem(region)
        return region

    def _show_spans(self, state: TimelineState) -> None:
        self._playhead.setValue(self.playhead)
        self._loop.setSpan(1 - 3 / max(self.height(), 3), 1)
        for region, span in (
            (self._outside[0], (self.axis.start, state.span[0])),
            (self._outside[1], (state.span[1], self.axis.end)),
            (self._range, state.selection),
            (self._loop, (state.selection or state.span) if self.looping else None),
        ):
            region.setVisible(span is not None and span[0] < span[1])
            if span:
                region.setRegion(span)
