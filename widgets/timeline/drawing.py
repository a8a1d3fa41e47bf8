"""Drawing functions for lanes. Each makes few calls into Qt, however much it draws."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from ..theme import COLORS
from .axis import GUTTER

VIOLET, GREEN, ROSE = "#a596d9", "#85b894", "#d98c9c"
NARROW = 6
"""The pixels up to which a block has no text."""


def tint(color: str, opacity: float) -> QColor:
    tinted = QColor(color)
    tinted.setAlphaF(opacity)
    return tinted


def still_box() -> pg.ViewBox:
    """Create a view box that ignores the mouse and shows only the range that it is given."""
    box = pg.ViewBox(enableMouse=False, enableMenu=False, defaultPadding=0)
    box.setRange(xRange=(0, 1), yRange=(0, 1))
    return box


def polygon(xs: np.ndarray, ys: np.ndarray) -> QPolygonF:
    return QPolygonF(list(map(QPointF, xs.tolist(), ys.tolist())))


def draw_ticks(painter: QPainter, xs: np.ndarray, top: float, bottom: float, color: str | QColor) -> None:
    painter.setPen(QPen(QColor(color), 1))
    if lines := [QLineF(x, top, x, bottom - 1) for x in np.unique(np.floor(xs)).tolist()]:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawLines(lines)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def draw_indexed(painter: QPainter, indices: np.ndarray, colors: Sequence[QColor], top: float, height: float) -> None:
    """Draw a (rows, columns) array of indices into `colors` right of the gutter, one column per device pixel."""
    indices = np.ascontiguousarray(indices, np.uint8)
    rows, columns = indices.shape
    image = QImage(indices.data, columns, rows, columns, QImage.Format.Format_Indexed8)
    image.setColorTable([color.rgba() for color in colors])
    painter.drawImage(QRectF(GUTTER, top, columns / painter.device().devicePixelRatio(), height), image)


def draw_text(painter: QPainter, area: QRectF, text: str, color: str | QColor, centred: bool = False) -> None:
    """Draw text elided to fit, or nothing if too little of it fits."""
    fitting = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()))
    if fitting == text or len(fitting) > 2:
        painter.setPen(QColor(color))
        side = Qt.AlignmentFlag.AlignHCenter if centred else Qt.AlignmentFlag.AlignLeft
        painter.drawText(area, side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, fitting)


def draw_block(painter: QPainter, area: QRectF, text: str, fill: QColor, ink: str, chosen: bool = False) -> None:
    painter.setPen(QPen(QColor(COLORS.text), 1) if chosen else Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawRoundedRect(area, 3, 3)
    if area.width() > NARROW:
        fits = painter.fontMetrics().horizontalAdvance(text) <= area.width() - 2
        side = Qt.AlignmentFlag.AlignHCenter if fits else Qt.AlignmentFlag.AlignLeft  # Keep the start of a long word.
        painter.setPen(QColor(ink))
        painter.drawText(
            area.adjusted(1, 0, -1, 0), side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text
        )


def draw_shape(painter: QPainter, shape: str, centre: QPointF, color: str, chosen: bool = False) -> None:
    painter.setPen(QPen(QColor(COLORS.field), 1))
    painter.setBrush(QColor("white" if chosen else color))
    if shape == "circle":
        painter.drawEllipse(centre, 4.5, 4.5)
    else:
        painter.drawPolygon(QPolygonF([centre + QPointF(*corner) for corner in _CORNERS[shape]]))


_CORNERS: dict[str, tuple[tuple[float, float], ...]] = {
    "diamond": ((0, -6), (6, 0), (0, 6), (-6, 0)),
    "square": ((-4.5, -4.5), (4.5, -4.5), (4.5, 4.5), (-4.5, 4.5)),
    "flag": ((-4.5, -6), (4.5, -6), (4.5, 2), (0, 7), (-4.5, 2)),
    "pin": ((-4, -7), (4, -7), (3, -2), (5.5, 2), (1.3, 2), (0, 9), (-1.3, 2), (-5.5, 2), (-3, -2)),
    "warning": ((0, -7), (7, 6), (-7, 6)),
}
