"""The Play and Timeline menus, with their keys and buttons, and the choices among them that are remembered."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from ....widgets.dialogs.latency_form import LatencyForm
from ....widgets.timeline import Timeline
from ....widgets.timeline.timeline import LaneView
from ....widgets.timeline.transport_bar import TransportBar, popover
from ..shell import Shell
from .transport import Transport

CURVES_TIP = "The curve editor, for fixing any shape by hand"


class TimelineMenus:
    def __init__(
        self, shell: Shell, transport: Transport, timeline: Timeline, scene: LaneView, bar: TransportBar
    ) -> None:
        self._scene = scene
        self._shell, self._document = shell, shell.document
        self._transport, self._timeline, self._bar = transport, timeline, bar
        self._add_play_menu(shell.menus["Play"])
        self._add_range_actions(shell.menus["Timeline"])
        self._add_view_actions(shell.menus["Timeline"])
        bar.fill(
            [self.to_start, self.play, self.to_end],
            [self.loop, self.slow],
            [self.curves, self.lanes, self.timecode, self.fit],
        )

    @property
    def view(self) -> LaneView:
        """The timeline that is shown: the scene's, or the line's."""
        return self._scene if self._document.in_scene else self._timeline

    def _add_play_menu(self, menu: QMenu) -> None:
        document, transport = self._document, self._transport
        action = partial(self._shell.action, "Play", enabled=lambda: document.duration)
        self.play = action("&Play or pause", transport.toggle, "Space", "play")
        for once in (
            self.play,
            action("Play the selection", partial(transport.play, marked=True), "Shift+Space"),
            action("Shuttle backwards", partial(transport.shuttle, -1), "J"),
            action("Stop", transport.pause, "K"),
            action("Shuttle forwards", partial(transport.shuttle, 1), "L"),
        ):
            once.setAutoRepeat(False)
        menu.addSeparator()
        action("&Next frame", partial(transport.step, 1), "Right")
        action("Pre&vious frame", partial(transport.step, -1), "Left")
        action("A second &forward", lambda: transport.step(round(document.rate)), "Shift+Right")
        action("A second &back", lambda: transport.step(-round(document.rate)), "Shift+Left")
        action("Next &key or marker", partial(self._jump, 1), ".")
        action("Previous key or marker", partial(self._jump, -1), ",")
        self.to_start = action("Go to the &start", partial(transport.go_to, 0), "Home", "start")
        self.to_end = action("Go to the &end", lambda: transport.go_to(document.last_frame), "End", "end")
        action("&Go to a frame or timecode…", self._bar.time.begin, "Ctrl+G")
        menu.addSeparator()
        self.loop = action(
            "&Loop", self._set_looping, "Ctrl+L", "loop", "Loop the selection, or the line", checkable=True
        )
        self.slow = action("&Half speed", transport.set_slow, "H", "half", checkable=True)
        set_audible = partial(setattr, transport, "audible_scrubbing")
        self.audible = self._remembered("scrubbing", True, "Play", "&Audible scrubbing", set_audible)

        self.output = LatencyForm()
        menu.addMenu(popover("&Output latency", "sound", menu, self.output))
        self.output.latency.valueChanged.connect(self._set_latency)
        self.output.latency.setValue(self._shell.settings.value("timeline/latency", 0, int))  # type: ignore[arg-type]

    def _add_range_actions(self, menu: QMenu) -> None:
        document, transport = self._document, self._transport
        action = partial(self._shell.action, "Timeline", enabled=lambda: document.line)
        ranged = partial(action, enabled=lambda: document.selection)
        action("Select from here (mark &in)", self._mark_in, "I", enabled=lambda: document.duration)
        action("Select to here (mark &out)", self._mark_out, "O", enabled=lambda: document.duration)
        ranged("Go to the in point", lambda: transport.go_to(transport.marked[0]), "Shift+I")
        ranged("Go to the out point", lambda: transport.go_to(transport.marked[-1]), "Shift+O")
        self.clear_range = ranged("Clear the se&lection", partial(setattr, document, "selection", None), "Alt+X")
        menu.addSeparator()
        action("Add or name a &marker", self._mark, "M").setAutoRepeat(False)
        action("Close the li&ps here", self._close_lips, "X").setAutoRepeat(False)
        action("Trim the &start to here", partial(self._trim, True), "[")
        action("Trim the &end to here", partial(self._trim, False), "]")
        menu.addSeparator()

    def _add_view_actions(self, menu: QMenu) -> None:
        document, timeline = self._document, self._timeline
        action = partial(self._shell.action, "Timeline")
        action("Zoom in", lambda: self.view.canvas.zoom(2), "+ =")
        action("Zoom out", lambda: self.view.canvas.zoom(0.5), "-")
        self.zoom_to_range = action(
            "&Zoom to the selection", self._zoom_to_range, "Z", enabled=lambda: document.selection
        )
        self.fit = action("Show the &whole line or scene", lambda: self.view.canvas.fit(), "A", "fit")
        menu.addSeparator()
        self.timecode = self._remembered("timecode", False, "Timeline", "Show &timecode", picture="clock")
        show = partial(timeline.show_lane, timeline.curves)
        self.curves = self._remembered(
            "curves", False, "Timeline", "&Curve editor", show, keys="G", picture="curve", tip=CURVES_TIP
        )
        self.lanes = popover("L&anes", "lanes", menu)
        menu.addMenu(self.lanes)
        self.shown = {
            lane: self._remembered(f"lanes/{lane.title}", True, None, lane.title, partial(timeline.show_lane, lane))
            for lane in timeline.lanes
        }
        self.lanes.addActions(list(self.shown.values()))
        self.lanes.aboutToShow.connect(self._note_empty_lanes)

    def _remembered(
        self, name: str, default: bool, menu: str | None, text: str, act: Callable[[bool], object] = bool, **looks: str
    ) -> QAction:
        """Create a checkable action whose state is saved in the settings."""
        settings, key = self._shell.settings, f"timeline/{name}"
        action = self._shell.action(menu, text, act, checkable=True, enabled=None, **looks)
        action.setChecked(bool(settings.value(key, default, bool)))
        act(action.isChecked())
        action.toggled.connect(partial(settings.setValue, key))
        return action

    def _note_empty_lanes(self) -> None:
        for lane, action in self.shown.items():
            action.setText(f"{lane.title}\tempty" if self._document.line and lane.empty else lane.title)

    def _set_latency(self, milliseconds: int) -> None:
        self._transport.latency = milliseconds / 1000
        self._shell.settings.setValue("timeline/latency", milliseconds)

    def _set_looping(self, looping: bool) -> None:
        self._transport.set_looping(looping)
        for view in (self._timeline, self._scene):
            view.canvas.looping = looping
            view.canvas.refresh()

    def _zoom_to_range(self) -> None:
        if span := self._document.selected:
            self.view.canvas.show_span(span)

    def _jump(self, way: int) -> None:
        frame = self._document.frame
        frames = [moment for moment in self.view.moments() if 0 <= moment <= self._document.last_frame]
        index = bisect_right(frames, frame) if way > 0 else bisect_left(frames, frame) - 1
        if 0 <= index < len(frames):
            self._transport.go_to(frames[index])

    def _mark_in(self) -> None:
        """Set the in point at the playhead. Clear an out point that lies before it."""
        frame, stop = self._document.frame, self._transport.marked.stop
        self._select(frame, stop if stop > frame else self._document.last_frame + 1)

    def _mark_out(self) -> None:
        frame, first = self._document.frame, self._transport.marked.start
        self._select(first if first <= frame else 0, frame + 1)

    def _select(self, first: int, stop: int) -> None:
        document = self._document
        document.selection = float(first / document.rate), float(min(stop / document.rate, document.duration))

    def _mark(self) -> None:
        markers, document = self._timeline.markers, self._document
        self.shown[markers].setChecked(True)
        # During playback, always add a marker and never ask for a name.
        markers.mark(document.now, 0 if document.playing else float(0.5 / document.rate))
        self._timeline.canvas.activate(markers)

    def _close_lips(self) -> None:
        visemes = self._timeline.visemes
        self.shown[visemes].setChecked(True)
        visemes.close(self._document.now)
        self._timeline.canvas.activate(visemes)

    def _trim(self, start: bool) -> None:
        """Trim the start or the end to the playhead's frame, which is kept and stays under the playhead."""
        document = self._document
        if line := document.line:
            now = document.frame / document.rate - line.origin
            trim = (now, line.trim_end) if start else (line.trim_start, now + 1 / document.rate)
            document.edit_line("trim", trimmed := line.with_trim(*trim))
            self._transport.go_to(round((now + trimmed.origin) * document.rate))
