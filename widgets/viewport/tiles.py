"""Faces side by side: where each goes, and what is written over it."""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPen

from ...engine.renderer.look import HEAT, Look
from ..theme import COLORS

if TYPE_CHECKING:
    from ...engine.face.poses import Poses

GAP, PAD = 2, 8
PORTRAIT = 0.85
"""A head's width over its height."""


@dataclass(frozen=True)
class FaceTile:
    pose: Poses
    label: str = ""
    chosen: bool = False
    body: Poses | None = None
    """The pose of the body clip alone, if the face is over one."""


@dataclass(frozen=True)
class HeatMap:
    pose: Poses
    look: Look
    diversity: float
    """How much the takes differ: the mean distance between the same vertex in two of them, in millimetres."""
    hottest: float
    """The distance at which the colour scale ends, in millimetres."""


def grid(count: int, room: QSize) -> list[QRect]:
    """Lay out equal tiles in the number of rows that makes a head largest. Centre a short last row."""

    def tile(rows: int) -> QSize:
        return QSize((room.width() + GAP) // ceil(count / rows) - GAP, (room.height() + GAP) // rows - GAP)

    rows = max(range(1, count + 1), key=lambda rows: min(tile(rows).width() / PORTRAIT, tile(rows).height()))
    size, columns = tile(rows), ceil(count / rows)
    across, down, areas = size.width() + GAP, size.height() + GAP, []
    for row, column in (divmod(index, columns) for index in range(count)):
        indent = max((row + 1) * columns - count, 0) * across // 2
        areas.append(QRect(QPoint(indent + column * across, row * down), size))
    return areas


def side_by_side(count: int, room: QSize) -> list[QRect]:
    width = ceil(room.width() / count)
    return [QRect(index * width, 0, width, room.height()) for index in range(count)]


def paint_face(painter: QPainter, area: QRect, face: FaceTile) -> None:
    _caption(painter, area, face.label, *((COLORS.accent, COLORS.ink) if face.chosen else (COLORS.line, COLORS.text)))
    if face.chosen:
        painter.setPen(QPen(QColor(COLORS.accent), 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(area.adjusted(1, 1, -1, -1))


def paint_heat_map(painter: QPainter, area: QRect, heat: HeatMap) -> None:
    _caption(painter, area, "Where they differ", COLORS.line, COLORS.text)
    metrics, hottest = painter.fontMetrics(), f"{heat.hottest:.1f} mm"
    line = QRect(area.left() + PAD, area.top() + PAD // 2, min(area.width() - 2 * PAD, 150), metrics.height())
    painter.fillRect(line.adjusted(-PAD, -PAD // 2, PAD, line.height() + PAD // 2), QColor(COLORS.line))
    painter.drawText(line, Qt.AlignmentFlag.AlignLeft, "0")
    painter.drawText(line, Qt.AlignmentFlag.AlignRight, hottest)
    left, right = (metrics.horizontalAdvance(text) + 6 for text in ("0", hottest))
    bar = QRect(line.left() + left, line.center().y() - 2, line.width() - left - right, 6)
    ramp = QLinearGradient(bar.topLeft(), bar.topRight())
    ramp.setStops([(step / (len(HEAT) - 1), QColor.fromRgbF(*color)) for step, color in enumerate(HEAT)])
    painter.fillRect(bar, ramp)
    painter.setPen(QColor(COLORS.muted))
    painter.drawText(
        line.translated(0, line.height()), Qt.AlignmentFlag.AlignLeft, f"Diversity {heat.diversity:.2f} mm"
    )


def _caption(painter: QPainter, area: QRect, text: str, paper: str, ink: str) -> None:
    metrics = painter.fontMetrics()
    text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, area.width() - 3 * PAD)
    pill = QRect(0, 0, metrics.horizontalAdvance(text) + 2 * PAD, metrics.height() + 4)
    pill.moveCenter(area.center())
    pill.moveBottom(area.bottom() - PAD // 2 - 1)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(paper))
    painter.drawRoundedRect(pill, 5, 5)
    painter.setPen(QColor(ink))
    painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, text)
