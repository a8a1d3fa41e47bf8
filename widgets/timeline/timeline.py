"""The lanes in their order, with the scroll bar and the small editors that lie over them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QScrollBar, QWidget

from ...engine.direction import Layer
from ...engine.direction.controls import HAND_EDITS
from ..parts import column, row
from .axis import GUTTER
from .canvas import Canvas
from .curve_picker import CurvePicker
from .curves import CurveLane
from .events import BlinkLane, GestureLane, PinLane
from .keys import EmotionLane, KeyLane
from .lane import Lane, Requests
from .notes import DoubtLane, MarkerLane
from .ruler import Ruler
from .sound import SoundLane
from .speech import VisemeLane, WordLane
from .state import TimelineState

NAME_WIDTH = 180
FACE_GROUPS = ("eyelids", "mouth", "face", "expression", "gain", "offset", "rig")


class NameField(QLineEdit):
    """An inline name editor. Return, or a click elsewhere, keeps what was typed. Escape does not."""

    def __init__(self, parent: QWidget, text: str, done: Callable[[str], object]) -> None:
        super().__init__(text, parent, maxLength=200)
        self._parent, self._done = parent, done
        self.selectAll()
        self.editingFinished.connect(lambda: self.finish(keep=True))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.finish(keep=False)
        else:
            super().keyPressEvent(event)
        event.accept()

    def finish(self, keep: bool) -> None:
        self.blockSignals(True)
        if self.hasFocus():
            self._parent.setFocus()
        self.hide()
        self.deleteLater()
        if keep:
            self._done(self.text().strip())


class LaneView(QWidget):
    """A ruler and lanes, over a scroll bar."""

    def __init__(self) -> None:
        super().__init__()
        self.requests = Requests(self)
        self.ruler = Ruler(self.requests)

    def stack(self, lanes: list[Lane]) -> None:
        self.canvas = Canvas([self.ruler, *lanes], self.requests)
        self.scroll_bar = QScrollBar(Qt.Orientation.Horizontal)
        self.setLayout(column(self.canvas, row(GUTTER, self.scroll_bar, spacing=0), spacing=0))
        self.canvas.axis_changed.connect(self._show_view)
        self.scroll_bar.actionTriggered.connect(self._scroll)

    def moments(self) -> list[int]:
        """Return the frames of the keys, markers and other items in the visible lanes."""
        state, lanes = self.canvas.shown, self.canvas.visible
        return sorted({state.frame(time) for lane in lanes for time in lane.moments()}) if state else []

    def _show_view(self) -> None:
        """Update the scroll bar, whose unit is the pixel."""
        axis, state = self.canvas.axis, self.canvas.shown
        low, high = self.canvas.padded(state.extent) if state else (axis.start, axis.end)
        self.scroll_bar.setRange(0, max(round((high - low - axis.length) / axis.pixel), 0))
        self.scroll_bar.setPageStep(axis.pixels)
        self.scroll_bar.setSingleStep(axis.pixels // 20)
        self.scroll_bar.setValue(round((axis.start - low) / axis.pixel))
        self.scroll_bar.setEnabled(self.scroll_bar.maximum() > 0)

    def _scroll(self) -> None:
        self.canvas.pan(self.scroll_bar.sliderPosition() - self.scroll_bar.value())


class Timeline(LaneView):
    def __init__(self) -> None:
        super().__init__()
        requests = self.requests
        self.sound = SoundLane(requests)
        self.markers = MarkerLane(requests)
        self.doubts = DoubtLane(requests)
        self.words = WordLane(requests)
        self.visemes = VisemeLane(requests)
        self.emotions = EmotionLane(requests)
        self.gestures = GestureLane(requests)
        self.head = KeyLane(requests, "Head keys", "head")
        self.gaze = KeyLane(requests, "Gaze keys", "gaze")
        self.blinks = BlinkLane(requests)
        self.face = KeyLane(requests, "Face keys", *FACE_GROUPS)
        self.pins = PinLane(requests)
        self.edits = KeyLane(requests, "Hand edits", *HAND_EDITS)
        self.curves = CurveLane(requests)
        self.lanes: list[Lane] = [
            self.markers, self.doubts, self.words, self.visemes, self.emotions, self.gestures, self.head, self.gaze,
            self.blinks, self.face, self.pins, self.edits,
        ]  # fmt: skip
        """The lanes that the user can hide."""
        self.stack([self.sound, *self.lanes, self.curves])
        self.picker = CurvePicker(self.curves)
        self.picker.setParent(self.canvas)
        self.picker.setFixedWidth(GUTTER - 16)

        self.canvas.laid_out.connect(self._place_picker)
        self.picker.picked.connect(self.show_curve)
        self.picker.toggled.connect(partial(self._change_curves, self.curves.toggle_curve))
        requests.curve_picked.connect(self.show_curve)
        requests.curves_wanted.connect(partial(self._change_curves, self.curves.show_curves))
        requests.text_wanted.connect(self._ask_text)
        self.picker.show_active()
        self._place_picker()

    def show_state(self, state: TimelineState | None) -> None:
        if self.canvas.shown and (state is None or state.line is not self.canvas.shown.line):
            for field in self.findChildren(NameField):
                field.finish(keep=False)
        self.canvas.show_state(state)
        if state:
            self.picker.direction = state.line.direction

    def show_curve(self, name: str, layer: Layer) -> None:
        self._change_curves(self.curves.show_curve, name, layer)

    def show_lane(self, lane: Lane, shown: bool) -> None:
        lane.shown = shown
        self.canvas.refresh()

    def _change_curves(self, change: Callable[..., None], *arguments: object) -> None:
        change(*arguments)
        self.picker.show_active()
        self.canvas.refresh()

    def _place_picker(self) -> None:
        self.picker.setVisible(self.curves in self.canvas.visible)
        self.picker.setGeometry(8, self.curves.top + 26, self.picker.width(), self.curves.height - 26)

    def _ask_text(self, lane: Lane, time: float, text: str, done: Callable[[str], object]) -> None:
        self.canvas.refresh()
        left = min(max(self.canvas.point(lane, time).x() + 8, GUTTER), self.canvas.width() - NAME_WIDTH)
        field = NameField(self.canvas, text, done)
        field.setGeometry(left, lane.top - 1, NAME_WIDTH, lane.height + 2)
        field.show()
        field.setFocus()
