"""The waveform and its playhead. Drag to scrub, wheel to zoom, and drag with another button to pan."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent

from .theme import COLORS
from .waveform import Waveform

SHORTEST_VIEW = 0.1
MARGIN = 0.008
"""The share of the line's length left free at each end, so that the playhead shows there."""
TICK_STEPS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)
TICK_PIXELS = 80


def clock_text(seconds: float, decimals: int = 2) -> str:
    """Such as "1:02.50", with hours only when there are some."""
    minutes, seconds = divmod(round(seconds, decimals), 60)
    hours, minutes = divmod(int(minutes), 60)
    tail = f"{seconds:0{3 + decimals if decimals else 2}.{decimals}f}"
    return f"{hours}:{minutes:02}:{tail}" if hours else f"{minutes}:{tail}"


class Ruler(pg.AxisItem):
    def __init__(self) -> None:
        super().__init__("top", pen=COLORS.hover, textPen=COLORS.muted, maxTickLength=5)
        self.setStyle(maxTextLevel=0, tickTextOffset=1)
        self.setHeight(26)

    def tickSpacing(self, start: float, end: float, pixels: float) -> list[tuple[float, float]]:
        least = (end - start) * TICK_PIXELS / max(pixels, 1)
        step = next((step for step in TICK_STEPS if step >= least), TICK_STEPS[-1])
        return [(step, 0), (step / 5, 0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        decimals = 0 if spacing >= 1 else 1 if spacing >= 0.1 else 2
        return [clock_text(value, decimals) if value > 0 else "" for value in values]


class Timeline(pg.PlotWidget):
    scrub_started = Signal()
    scrubbed = Signal(float)
    scrub_finished = Signal()

    def __init__(self) -> None:
        super().__init__(background=COLORS.field, axisItems={"top": Ruler()}, enableMenu=False)
        self.setAccessibleName("Timeline")
        self.setStyleSheet("border: none")
        self.setMinimumHeight(80)
        self.viewport().setCursor(Qt.CursorShape.IBeamCursor)
        self._waveform: Waveform | None = None
        self._pointer = QPointF()

        plot = self.getPlotItem()
        plot.hideButtons()
        plot.hideAxis("left")
        plot.hideAxis("bottom")
        plot.layout.setContentsMargins(0, 0, 0, 0)
        self._view = plot.getViewBox()
        self._view.setRange(xRange=(0, 1), yRange=(-1.12, 1.12), padding=0)
        self._view.sigXRangeChanged.connect(self._draw_waveform)
        self._view.sigResized.connect(self._draw_waveform)

        self._curve = pg.PlotCurveItem(pen=COLORS.wave, skipFiniteCheck=True)
        self._curve.setCacheMode(self._curve.CacheMode.DeviceCoordinateCache)
        self._playhead = pg.InfiniteLine(pen=pg.mkPen(COLORS.accent, width=2))
        self._playhead.addMarker("v", position=1, size=9)
        plot.addItem(self._curve)
        plot.addItem(self._playhead)
        self.set_waveform(None)

    def set_waveform(self, waveform: Waveform | None) -> None:
        self._waveform = waveform
        self._curve.setVisible(waveform is not None)
        self._playhead.setVisible(waveform is not None)
        duration = waveform.duration if waveform else 5
        self._whole = (-MARGIN * duration, (1 + MARGIN) * duration)
        self._view.setLimits(xMin=self._whole[0], xMax=self._whole[1], minXRange=min(SHORTEST_VIEW, duration))
        self.fit()
        self._draw_waveform()

    def set_playhead(self, seconds: float) -> None:
        """Turns the page when the playhead walks out of view, but leaves a view that was panned away from it."""
        start, end = self.span()
        if start <= self._playhead.value() <= end and not start <= seconds <= end:
            self._view.translateBy(x=seconds - start - (end - start) * (0.05 if seconds > end else 0.95))
        self._playhead.setValue(seconds)

    def span(self) -> tuple[float, float]:
        """The seconds in view."""
        return tuple(self._view.viewRange()[0])

    def fit(self) -> None:
        self._view.setXRange(*self._whole, padding=0)

    def zoom(self, factor: float, around: float | None = None) -> None:
        start, end = self.span()
        factor = min(factor, (end - start) / SHORTEST_VIEW)
        self._view.scaleBy(x=1 / factor, center=(self._playhead.value() if around is None else around, 0))

    def time_at(self, x: float) -> float:
        return self._view.mapSceneToView(QPointF(x, 0)).x()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        if event.button() == Qt.MouseButton.LeftButton:
            self.scrub_started.emit()
        self.mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.scrubbed.emit(self.time_at(min(max(event.position().x(), 1), self.width() - 1)))
        elif event.buttons():
            self._pan(event.position().x() - self._pointer.x())
        self._pointer = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.scrub_finished.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        sideways, upwards = event.angleDelta().x(), event.angleDelta().y()
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier or abs(sideways) > abs(upwards):
            self._pan(sideways or upwards)
        else:
            self.zoom(2 ** (upwards / 240), self.time_at(event.position().x()))

    def _pan(self, pixels: float) -> None:
        self._view.translateBy(x=self.time_at(0) - self.time_at(pixels))

    def _draw_waveform(self) -> None:
        if self._waveform:
            times, lows, highs = self._waveform.outline(*self.span(), int(self.width() * self.devicePixelRatio() * 1.5))
            # One stroke that goes up one column and down the next stays joined at every zoom.
            heights = np.column_stack([lows, highs])
            heights[1::2] = heights[1::2, ::-1]
            self._curve.setData(np.repeat(times, 2), heights.ravel())
