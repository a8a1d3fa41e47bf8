"""Live mode: the face follows a microphone, and the sliders direct it in place of the line."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QMenu

from ....engine.live import RATE
from ....engine.live.microphone import Microphone, inputs
from ....engine.progress import Progress
from ....widgets.live_bar import LiveBar
from ..lines.audio_files import AudioFiles
from ..performance.model_cache import LOADING, ModelCache
from ..performance.take_generator import TakeGenerator
from ..shell import Shell
from ..worker import Worker
from .recording import RecordingController

if TYPE_CHECKING:
    from ....engine.live.session import LiveSession
    from ....engine.models.performer import Performer

TICK_MS, WATCH_MS = 3, 60
LINE_DOCKS = ("timeline", "line")
"""The docks that are disabled in live mode, since they show a line."""
FAST_DRAW_TIME, LONGEST_LEAD = 0.008, 0.025
"""Seconds. Drawing time above the first is taken off the live delay, up to the second, at some cost to lip accuracy."""


class Live(QObject):
    beginning = Signal()

    def __init__(self, shell: Shell, take_generator: TakeGenerator, audio_files: AudioFiles) -> None:
        super().__init__(shell)
        self.finding, self.loading = shell.watch(Worker(self)), shell.watch(Worker(self))
        self.recorder = RecordingController(shell, audio_files)
        self.microphone: Microphone | None = None
        self.session: LiveSession | None = None
        self._shell, self._document, self._take_generator = shell, shell.document, take_generator
        self._performer: Performer | None = None
        self._frame, self._lead, self._had_timeline = -1, 0.0, True
        self._timer = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._watching = QTimer(self, interval=WATCH_MS)
        self._watching.timeout.connect(self._watch)
        self._add_actions()
        self.bar = LiveBar(record=self.record, keep=self.keep, leave=self.leave)
        self.bar.hide()

        self.bar.inputs.activated.connect(self._choose_input)
        take_generator.draw_changed.connect(self._follow_draw)
        for worker in (self.finding, self.loading):
            worker.failed.connect(self.stop)
            worker.cancelled.connect(self.stop)
        for ending in (shell.closing, self._document.replaced):
            ending.connect(partial(self._end, keep=False))
        self._document.events.line_id.connect(self.stop, max_args=0)

    def stop(self) -> None:
        """Leave live mode, and add any recording as a line."""
        self.action.setChecked(False)

    def _add_actions(self) -> None:
        shell = self._shell
        shell.menus["Live"] = QMenu("L&ive", shell)
        shell.menuBar().insertMenu(shell.menus["View"].menuAction(), shell.menus["Live"])
        action = partial(shell.action, "Live")
        self.action = action(
            "&Follow the microphone", self._switch, "Ctrl+Shift+L", "record",
            "Animate the face from the microphone as you speak", "Live", checkable=True,
        )  # fmt: skip
        self.record = action("&Record a line", self._record, "Ctrl+R", "dot", short="Record")
        self.keep = action("&Stop recording", self.stop, "Ctrl+R", tip="Stop, and add it as a line", short="Stop")
        self.leave = shell.action(None, "Done", self.stop, tip="Go back to the project")
        for once in (self.action, self.record, self.keep):
            once.setAutoRepeat(False)
        self._enable()

    def _enable(self) -> None:
        self.record.setEnabled(bool(self.microphone and self.microphone.rate and not self.recorder.recording))
        self.keep.setEnabled(self.recorder.recording)
        for action in (self.record, self.keep):  # They share a shortcut, which goes to the one that applies.
            action.setShortcut("Ctrl+R" if (action is self.keep) == self.recorder.recording else "")

    def _switch(self, on: bool) -> None:
        if on:
            self._begin()
        else:
            self._end(keep=True)

    def _begin(self) -> None:
        document, style = self._document, self._take_generator.draw.style
        self.beginning.emit()
        document.commit()
        document.playing, document.compared, document.preview = False, (), None
        document.live = document.direction.held_at(document.now)
        self._take_generator.revise("style", style=style)
        self._had_timeline = not self._shell.docks["timeline"].isHidden()
        self._lay_out(live=True)
        self._find_inputs()
        if not self._performer:
            self.loading.start(LOADING, _load, self._loaded)

    def _end(self, keep: bool) -> None:
        if not self._document.live:
            return
        self._close_microphone()
        self.recorder.finish(keep)
        self.finding.drop()
        self.loading.drop()
        self._shell.notice.withdraw("microphone")
        self._document.live = self._document.moment = None
        self.stop()
        self._enable()
        self._lay_out(live=False)

    def _lay_out(self, live: bool) -> None:
        self._shell.docks["timeline"].setVisible(self._had_timeline and not live)
        for name in LINE_DOCKS:
            self._shell.docks[name].setEnabled(not live)
        self.bar.show_recording(None)
        self.bar.setVisible(live)

    def _loaded(self, performer: Performer) -> None:
        self._performer = performer
        self._follow()

    def _find_inputs(self) -> None:
        if self._document.live:
            self.finding.start("Looking for microphones", lambda _: inputs(), self._found)

    def _found(self, names: list[str]) -> None:
        self.bar.show_inputs(names, str(self._shell.settings.value("live/input", "")))
        self._open_microphone()

    def _choose_input(self) -> None:
        self._shell.settings.setValue("live/input", self.bar.inputs.value())
        self._open_microphone()

    def _open_microphone(self) -> None:
        self._close_microphone()
        self._shell.notice.withdraw("microphone")
        self.microphone = Microphone(self.bar.inputs.value())
        self._watching.start()
        self._follow()

    def _close_microphone(self) -> None:
        if self.microphone:
            self.microphone.stop()
        self.microphone = self.session = None
        self._timer.stop()
        self._watching.stop()
        self.bar.show_level(0)
        self._enable()

    def _follow(self) -> None:
        if self.microphone and self._performer:
            from ....engine.live.follower import Follower
            from ....engine.live.session import LiveSession

            self.session = LiveSession(
                self.microphone, Follower(self._performer, self._take_generator.draw.within(self._performer.styles))
            )
            self._timer.start()

    def _follow_draw(self) -> None:
        if self.session and self._performer:
            self.session.follower.draw = self._take_generator.draw.within(self._performer.styles)

    def _record(self) -> None:
        if self.microphone:
            self.recorder.begin(self.microphone)
            self._watch()

    def _tick(self) -> None:
        if (session := self.session) and (frame := int(session.time * RATE)) != self._frame:
            wanted = min(max(self._document.picture_delay - FAST_DRAW_TIME, 0), LONGEST_LEAD)
            self._lead += 0.05 * (wanted - self._lead)  # Smoothed, so that the face's time runs evenly.
            self._frame, self._document.moment = frame, session.follower.show(float(frame / RATE) + self._lead)

    def _watch(self) -> None:
        if not (microphone := self.microphone):
            return
        if microphone.problem:
            self._lose(microphone.problem)
            return
        if self.session and (problem := self.session.problem):
            self.session = None  # A recording goes on without the face.
            self._shell.notice.warn(problem)
        self.bar.show_level(microphone.peak)
        self.bar.show_recording(microphone.recorder.seconds if microphone.recorder else None)
        self._enable()

    def _lose(self, problem: str) -> None:
        if self.recorder.recording:
            self.stop()
        else:
            self._close_microphone()
            self._document.moment = None
            self._shell.notice.tell(problem, "Try again", self._find_inputs, "problem", topic="microphone")


def _load(progress: Progress) -> Performer:
    performer = ModelCache().performer("cpu", progress)
    from ....engine.live import session  # noqa: F401  # Here, so that the UI thread need not wait for it.

    return performer
