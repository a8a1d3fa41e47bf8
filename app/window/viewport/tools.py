"""The viewport's tools, which turn drags into the head's and the gaze's angles."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QActionGroup

from ....engine.direction import Curve
from ....engine.direction.keying import with_key_near
from ....widgets.viewport import Tool, Viewport
from ....widgets.viewport.handles import ANGLES, NEEDED
from ..shell import Shell

TOOLS: dict[Tool, tuple[str, str]] = {
    "orbit": ("&Orbit the camera", "Q"),
    "head": ("Drag the &head", "W"),
    "gaze": ("Aim the &gaze", "E"),
}


class Tools(QObject):
    handle_chosen = Signal()
    """The head's or the gaze's tool was chosen."""

    def __init__(self, shell: Shell, viewport: Viewport) -> None:
        super().__init__(shell)
        self._document, self._viewport = shell.document, viewport
        self._tool: Tool = "orbit"
        self._time: float | None = None
        """The time at which the drag began, so that a drag during playback sets only one key."""
        self.choices, group = {}, QActionGroup(self)
        for tool, (text, key) in TOOLS.items():
            enabled = None if tool == "orbit" else self._can_direct
            self.choices[tool] = shell.action("View", text, partial(self._choose, tool), key, tool, enabled=enabled)
            group.addAction(self.choices[tool]).setCheckable(True)
        self.choose_orbit()

        viewport.directing.connect(self._direct)
        viewport.directed.connect(partial(self._end, self._document.finish_drag))
        viewport.abandoned.connect(partial(self._end, self._document.cancel_drag))
        events = self._document.events
        shell.follow(self._show, events.line, events.playhead, events.compared)

    def choose_orbit(self) -> None:
        self.choices["orbit"].trigger()

    def _can_direct(self) -> bool:
        return self._document.line is not None and not self._document.compared

    def _choose(self, tool: Tool) -> None:
        self._tool = tool
        if tool != "orbit":
            self.handle_chosen.emit()
        self._show()

    def _show(self) -> None:
        if self._tool != "orbit" and not self._can_direct():
            self.choose_orbit()
        document, names = self._document, NEEDED if ANGLES[self._tool] else ()
        self._viewport.show_tool(self._tool, {name: document.direction.value(name, document.now) for name in names})

    def _direct(self, angles: dict[str, float]) -> None:
        """Apply dragged angles: as keys if any of the tool's angles has keys, or else for the whole line."""
        document = self._document
        time = self._time = document.now if self._time is None else self._time
        direction, reach = document.direction, document.half_frame
        keyed = any(direction.curve(name).keys for name in ANGLES[self._tool])
        for name, angle in angles.items():
            curve = with_key_near(direction.curve(name), time, angle, reach) if keyed else Curve(value=angle)
            direction = direction.with_curve(name, curve)
        document.direct("aim gaze" if "gaze_yaw" in angles else "turn head", direction, dragging=True)

    def _end(self, end: Callable[[], None]) -> None:
        self._time = None
        end()
