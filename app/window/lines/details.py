"""The Line panel: the current line's audio, trim and handles, and the project's frame rate and start frame."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt

from ....engine.errors import LipwrightError
from ....engine.project import Line
from ....widgets.handle_modes import with_handle_mode
from ....widgets.panels.line import LinePanel
from ....widgets.slider import Number
from ..shell import Shell
from .line_list import LineList
from .relinker import Relinker


class LineDetails(QObject):
    def __init__(self, shell: Shell, lines: LineList, relinker: Relinker) -> None:
        super().__init__(shell)
        self._shell, self._document, self._relinker = shell, shell.document, relinker
        self.trim = shell.action(
            "Line", "&Trim to the selection", self._trim_to_selection, enabled=lambda: shell.document.selection
        )
        self.panel = LinePanel(relink=lines.relink, rerecord=lines.rerecord, trim=self.trim)
        self.dock = shell.add_dock("line", "Line", self.panel, Qt.DockWidgetArea.RightDockWidgetArea)
        self._connect_panel()
        events = self._document.events
        shell.follow(self._show_line, events.line, events.states, events.sound, events.timebase)
        shell.follow(self._show_project, events.timebase, self._document.stepped)

    def begin_transcript(self) -> None:
        self.dock.show()
        self.dock.raise_()
        self.panel.transcript.setFocus()

    def _connect_panel(self) -> None:
        panel = self.panel
        changes: list[tuple[Number, str, Callable[[float, Line], Line]]] = [
            (panel.trim_start, "trim", lambda time, line: line.with_trim(time, line.trim_end)),
            (panel.trim_end, "trim", lambda time, line: line.with_trim(line.trim_start, _end(time, line))),
            (panel.before, "handles", lambda time, line: line.with_handles(time, line.after)),
            (panel.after, "handles", lambda time, line: line.with_handles(line.before, time)),
            (panel.offset, "audio offset", lambda time, line: line.with_offset(time)),
        ]
        for field, label, change in changes:
            field.valueChanged.connect(partial(self._set, label, change))
        for side, choice in enumerate(panel.modes):
            choice.activated.connect(lambda _, side=side: self._set_mode(side))
        panel.at_timecode.clicked.connect(lambda at: self._change_line("timecode", partial(replace, at_timecode=at)))
        panel.channel.activated.connect(lambda: self._relinker.choose_channel(panel.channel.value()))
        self._relinker.rerecording.idle.connect(self._show_line)
        panel.rate.activated.connect(self._set_rate)
        panel.drop_frame.clicked.connect(lambda drops: self._change_project("drop-frame", drop_frame=drops))
        panel.start.editingFinished.connect(self._set_start)

    def _trim_to_selection(self) -> None:
        if selected := self._document.selected:
            self._change_line("trim", lambda line: line.with_trim(*selected))
            self._document.selection = None

    def _set(self, label: str, change: Callable[[float, Line], Line], seconds: float) -> None:
        (self._document.edit_lines if label == "handles" else self._change_line)(label, partial(change, seconds))
        self._show_line()

    def _set_mode(self, side: int) -> None:
        self._document.edit_lines("handle mode", partial(with_handle_mode, side, self.panel.modes[side].value()))

    def _change_line(self, label: str, change: Callable[[Line], Line]) -> None:
        if line := self._document.line:
            self._document.edit_line(label, change(line))

    def _change_project(self, label: str, **changes: Any) -> None:
        self._document.edit(label, replace(self._document.project, **changes))

    def _set_rate(self) -> None:
        self._document.edit("frame rate", self._document.project.with_rate(self.panel.rate.value()))

    def _set_start(self) -> None:
        field = self.panel.start
        if field.isModified():
            field.setModified(False)
            try:
                start = self._document.project.timebase().starting_at(field.text()).start_frame
                self._change_project("start frame", start_frame=start)
            except LipwrightError as error:
                self._shell.notice.warn(str(error))
                self._show_project()
        field.clearFocus()

    def _show_line(self) -> None:
        document, line = self._document, self._document.line
        channels = document.sound.channels if document.sound else 0
        self.panel.show_line(line, document.state(line.audio.file if line else None), channels, document.timebase)

    def _show_project(self) -> None:
        self.panel.show_project(self._document.project)


def _end(typed: float, line: Line) -> float | None:
    """Return a typed trim end, or None for the end of the recording, which the field shows rounded."""
    return None if typed >= round(float(line.audio.duration), 3) else typed
