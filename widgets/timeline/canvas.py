"""Passes mouse and key events to the lanes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QMenu, QToolTip

from ..parts import plain_tip
from .axis import GUTTER
from .lane import Grip, Lane, Pointer, Requests
from .stack import Stack
from .state import TimelineState

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
EDGE_SPEED = 0.25
"""The pixels that the view moves in each tick of a drag, for each pixel that the pointer is beyond its edge."""


@dataclass
class Press:
    button: Qt.MouseButton
    lane: Lane
    began: QPointF
    now: QPointF
    grip: Grip
    moved: bool = False


class Canvas(Stack):
    """The left button acts on a lane. The others pan, and a click of the right one opens a menu."""

    menu_opening = Signal(QMenu, bool)
    """A lane has filled this context menu. The flag is True if it was opened inside the selection."""
    cancelled = Signal()
    """The drag was cancelled, and its changes must be undone."""

    _press: Press | None = None

    def __init__(self, lanes: Sequence[Lane], requests: Requests) -> None:
        super().__init__(lanes)
        self.setAccessibleName("Timeline")
        self.setAcceptDrops(False)  # Files that are dropped here are the window's.
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._requests = requests
        self._editing = False
        self._edge_timer = QTimer(self, interval=30)
        self._edge_timer.timeout.connect(self._follow_edge)

    @property
    def is_pressed(self) -> bool:
        return self._press is not None

    def show_state(self, state: TimelineState | None) -> None:
        """Show a state. End a drag if something else changed the line, since the drag would restore the old one."""
        if self.shown and not self._editing and (state is None or state.line is not self.shown.line):
            self._release()
        super().show_state(state)

    def point(self, lane: Lane, time: float, y: float | None = None) -> QPoint:
        return QPointF(self.axis.x(time), lane.top + (lane.height / 2 if y is None else y)).toPoint()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = event.position()
        if self._press or not (lane := self._lane_at(place)):
            return
        self.activate(lane)
        grip = Grip()
        if event.button() == LEFT and place.x() >= GUTTER:
            pointer = self._pointer(lane, place, event.modifiers())
            if (held := lane.grip(pointer)) is None:
                lane.deselect()
            grip = self._with_range(held, pointer)
        self._press = Press(event.button(), lane, place, place, grip)
        self._act(grip.press)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        place = event.position()
        lane = self._lane_at(place)
        if not lane or event.button() != LEFT or place.x() < GUTTER or lane is self.lanes[0]:
            self.mousePressEvent(event)
        elif not lane.activate(self._pointer(lane, place, event.modifiers())):
            self._open_menu(lane, place)
        self.refresh()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = event.position()
        if not event.buttons():
            self._release()  # A dialog may have taken the button's release.
        if not (press := self._press):
            self.viewport().setCursor(self._grip_at(place, event.modifiers()).cursor)
            return
        press.moved |= (place - press.began).manhattanLength() > 3 or press.lane is self.lanes[0]
        if press.moved and press.button != LEFT:
            self.pan(press.now.x() - place.x())
        if press.moved:
            press.now = place
            self._drag(event.modifiers())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (press := self._press) and event.button() == press.button:
            self._release()
            if not press.moved and press.button == RIGHT:
                self._open_menu(press.lane, press.began)
            elif not press.moved:
                self._act(press.grip.click)

    def wheelEvent(self, event: QWheelEvent) -> None:
        sideways, upwards = event.angleDelta().x(), event.angleDelta().y()
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier or abs(sideways) > abs(upwards):
            self.pan(-(sideways or upwards))
        else:
            self.zoom(2 ** (upwards / 240), self.axis.time(max(event.position().x(), GUTTER)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if act := self._key_action(event):
            act()
            self.refresh()
        else:
            event.ignore()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Keyboard and self.shown:
            self._open_menu(self.active, QPointF(self.point(self.active, self.playhead)))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and self._key_action(event):
            event.accept()
            return True
        return super().event(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            place = QPointF(event.pos())
            lane = self._lane_at(place)
            tip = lane.tip if lane and place.x() < GUTTER else self._grip_at(place).tip
            QToolTip.showText(event.globalPos(), tip and plain_tip(tip), self)
        elif isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom(1 + event.value(), self.axis.time(event.position().x()))
        else:
            return super().viewportEvent(event)
        return True

    def _key_action(self, event: QKeyEvent) -> Callable[[], object] | None:
        lane = self.active
        if lane not in self.visible:
            return None
        if self._press:
            return self._cancel if event.key() == Qt.Key.Key_Escape else None
        match event.key():
            case Qt.Key.Key_Escape if lane.state.selection:
                return lambda: self._requests.selected.emit(None)
            case Qt.Key.Key_Delete | Qt.Key.Key_Backspace:
                return lambda: lane.delete(self.playhead)
            case Qt.Key.Key_Up | Qt.Key.Key_Down:
                lanes, step = self.visible[1:] or [lane], 1 if event.key() == Qt.Key.Key_Down else -1
                return lambda: self.activate(lanes[(lanes.index(lane) + step) % len(lanes) if lane in lanes else 0])
            case Qt.Key.Key_Return | Qt.Key.Key_Enter:
                return lambda: self._open_menu(lane, QPointF(self.point(lane, self.playhead)))
        return None

    def _lane_at(self, place: QPointF) -> Lane | None:
        return next((lane for lane in self.visible if 0 <= place.y() - lane.top <= lane.height), None)

    def _pointer(self, lane: Lane, place: QPointF, keys: Qt.KeyboardModifier) -> Pointer:
        shift, control = (bool(keys & key) for key in (keys.ShiftModifier, keys.ControlModifier))
        return Pointer(self.axis.time(min(max(place.x(), GUTTER), self.width())), place.y() - lane.top, shift, control)

    def _grip_at(self, place: QPointF, keys: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier) -> Grip:
        if place.x() < GUTTER or not (lane := self._lane_at(place)):
            return Grip()
        return lane.grip(self._pointer(lane, place, keys)) or Grip(Qt.CursorShape.IBeamCursor)

    def _with_range(self, grip: Grip | None, pointer: Pointer) -> Grip:
        """Add the default actions to a grip: a click moves the playhead, and a drag selects."""
        state = self.lanes[0].state
        grip = grip or Grip(click=lambda: self._requests.sought.emit(state.frame(pointer.time)))
        if grip.drag:
            return grip
        return replace(grip, drag=lambda to: self._requests.selected.emit(state.between(pointer.time, to.time)))

    def activate(self, lane: Lane) -> None:
        """Give a lane the keyboard focus, unless it is the ruler."""
        if lane is not self.active and lane is not self.lanes[0]:
            for other in self.lanes:
                other.deselect()
            self.active = lane
            self.refresh()

    def _act(self, act: Callable[[], object]) -> None:
        self._editing = True
        try:
            act()
        finally:
            self._editing = False
        self.refresh()

    def _drag(self, keys: Qt.KeyboardModifier) -> None:
        if (press := self._press) and (drag := press.grip.drag):
            self._act(lambda: drag(self._pointer(press.lane, press.now, keys)))
            if not self._edge_timer.isActive():
                self._edge_timer.start()

    def _follow_edge(self) -> None:
        x = self._press.now.x() if self._press else GUTTER
        if beyond := min(x - GUTTER, 0) + max(x - self.width() + 4, 0):
            self.pan(beyond * EDGE_SPEED)
            self._drag(QApplication.keyboardModifiers())

    def _release(self) -> None:
        if press := self._press:
            self._press = None
            self._edge_timer.stop()
            self._act(press.grip.release)
            self._requests.finished.emit()
            super().show_state(self.shown)

    def _cancel(self) -> None:
        self._act(self.cancelled.emit)
        self._release()

    def _open_menu(self, lane: Lane, place: QPointF) -> None:
        assert self.shown
        pointer = self._pointer(lane, place, Qt.KeyboardModifier.NoModifier)
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if place.x() >= GUTTER:
            lane.fill_menu(menu, pointer)
            menu.addSeparator()
        self.menu_opening.emit(menu, place.x() >= GUTTER and self.shown.range_at(pointer.time) is not None)
        menu.triggered.connect(self.refresh)
        menu.popup(self.mapToGlobal(place.toPoint()))
        self.refresh()
