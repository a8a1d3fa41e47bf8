"""What every lane of the timeline has in common."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import pyqtgraph as pg
from PySide6.QtCore import QObject, QRectF, Qt, Signal
from PySide6.QtGui import QAction, QColor, QPainter
from PySide6.QtWidgets import QMenu

from ..theme import COLORS
from .axis import GUTTER, Span
from .drawing import draw_text, still_box

if TYPE_CHECKING:
    from ...engine.direction import Direction, Ease
    from ...engine.project import Line, Project
    from .state import TimelineState

REACH = 6
"""The distance in pixels within which the pointer picks a key or an edge."""
EASES: dict[Ease, str] = {"smooth": "Smooth", "linear": "Linear", "step": "Step"}


class Requests(QObject):
    """The signals by which lanes request edits. The timeline changes nothing itself, and is then shown the result."""

    changing = Signal(str, object)
    """A name for the undo step, and the line as it should be now. A scene's tracks send the project."""
    finished = Signal()
    """The changes so far are one undo step."""
    selected = Signal(object)
    """A span, or None."""
    sought = Signal(int)
    key_dragged = Signal(int)
    """A key was dragged to this frame, which the viewport should show unless it is playing."""
    scrubbed = Signal(int)
    scrub_finished = Signal()
    curves_wanted = Signal(object)
    """The names and layers of the curves that the curve editor should open with."""
    curve_picked = Signal(str, str)
    """The name and layer of the curve that was clicked in it."""
    transcript_wanted = Signal()
    line_wanted = Signal(str)
    speaker_wanted = Signal(str)
    text_wanted = Signal(object, float, str, object)
    """A lane, a time in it, the text so far, and what to call with the new one."""

    def edit(self, label: str, changed: Line | Project) -> None:
        self.changing.emit(label, changed)
        self.finished.emit()


@dataclass(frozen=True)
class Pointer:
    time: float
    y: float
    """Pixels from the top of the lane."""
    shift: bool = False
    control: bool = False


@dataclass(frozen=True)
class Grip:
    """The actions for a mouse press at one point. They use the state as it was at the press."""

    cursor: Qt.CursorShape = Qt.CursorShape.ArrowCursor
    tip: str = ""
    press: Callable[[], object] = lambda: None
    drag: Callable[[Pointer], object] | None = None
    """With none, a drag selects a range."""
    click: Callable[[], object] = lambda: None
    release: Callable[[], object] = lambda: None


class Lane:
    title = ""
    tip = ""
    least_height = 20
    stretch = 0
    """Its share of the spare height."""
    state: TimelineState

    def __init__(self, requests: Requests) -> None:
        self.requests = requests
        self.shown = True
        """Whether the user wants to see it."""
        self.top, self.height = 0, self.least_height

    @property
    def direction(self) -> Direction:
        return self.state.line.direction

    @property
    def empty(self) -> bool:
        """Whether the lane has nothing to show, and so is hidden."""
        return False

    @property
    def note(self) -> str:
        """The text under the title."""
        return ""

    def paint_inputs(self) -> tuple[object, ...]:
        """Return the values that `paint` depends on, besides the axis and the size."""
        raise NotImplementedError

    def paint(self, painter: QPainter) -> None:
        raise NotImplementedError

    def paint_title(self, painter: QPainter, focused: bool) -> None:
        color = COLORS.text if focused else COLORS.muted
        draw_text(painter, QRectF(12, 0, GUTTER - 12, min(self.height, 24)), self.title, color)
        draw_text(painter, QRectF(12, 22, GUTTER - 12, 18), self.note, COLORS.accent)

    def grip(self, pointer: Pointer) -> Grip | None:
        """Return the actions for a press here. With None, a click moves the playhead and a drag selects a range."""
        return None

    def activate(self, pointer: Pointer) -> bool:
        """Handle a double click. Return False to open the context menu instead."""
        return False

    def fill_menu(self, menu: QMenu, pointer: Pointer) -> None:
        pass

    def delete(self, playhead: float) -> None:
        """Remove what is chosen, or else what lies at the playhead."""

    def deselect(self) -> None:
        """Deselect all items."""

    def selected(self) -> Direction | None:
        """Return a direction that has only the selected keys or item, or None if there is none."""
        return None

    def moments(self) -> list[float]:
        """Return the times that the playhead can jump between."""
        return []

    def direct(self, label: str, direction: Direction) -> None:
        self.requests.edit(label, replace(self.state.line, direction=direction))


class PlotLane(Lane):
    """A lane with curves beneath its marks."""

    def __init__(self, requests: Requests) -> None:
        super().__init__(requests)
        self.box = still_box()

    def add_curve(self, color: str | QColor, antialias: bool = False) -> pg.PlotCurveItem:
        curve = pg.PlotCurveItem(pen=pg.mkPen(color), antialias=antialias, skipFiniteCheck=True)
        curve.setCacheMode(curve.CacheMode.DeviceCoordinateCache)
        self.box.addItem(curve)
        return curve

    def plot(self) -> Span:
        """Give the curves their points, and return the values at the lane's bottom and top."""
        raise NotImplementedError


def offer(menu: QMenu, text: str, act: Callable[[], object], ticked: bool | None = None) -> QAction:
    action = menu.addAction(text.replace("&", "&&"))
    action.setCheckable(ticked is not None)
    action.setChecked(bool(ticked))
    action.triggered.connect(lambda _=False: act())
    return action
