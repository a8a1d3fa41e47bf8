"""The Line menu, the list of lines, and the panel that cuts and transcribes the current one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Qt

from ....assets import SAMPLE_LINE
from ....engine.errors import LipwrightError
from ....engine.progress import Progress
from ....engine.project import Line, Project, Word
from ....widgets.dialogs.files import AUDIO, documents, pick_files
from ....widgets.name_list import Entry, NameList
from ....widgets.panels.line import LinePanel
from ....widgets.parts import STRETCH, action_button, boxed, column, icon_button, row
from ....widgets.slider import Number
from ..acting.take_maker import TakeMaker
from ..shell import Shell
from ..worker import Worker
from .audio_files import AudioFiles
from .relinker import Relinker

if TYPE_CHECKING:
    from ....engine.models.performer import Performer, Speech


class Lines(QObject):
    def __init__(self, shell: Shell, audio_files: AudioFiles, relinker: Relinker, take_maker: TakeMaker) -> None:
        super().__init__(shell)
        self.aligning = shell.watch(Worker(self))
        self._shell, self._document, self._audio_files, self._take_maker = (
            shell,
            shell.document,
            audio_files,
            take_maker,
        )
        self._relinker = relinker
        self._aligned: set[tuple[str, str]] = set()
        self.names = NameList("Lines", movable=True)
        self._add_actions()
        self.panel = LinePanel(mend=self.mend, rerecord=self.rerecord, trim=self.trim)
        self.buttons = {self.add: action_button(self.add), self.remove: icon_button(self.remove)}
        listing = column(self.names, row(self.buttons[self.add], STRETCH, self.buttons[self.remove]), spacing=6)
        listing.setContentsMargins(10, 4, 10, 10)
        shell.add_dock("lines", "Lines", boxed(listing), Qt.DockWidgetArea.LeftDockWidgetArea)
        shell.add_dock("line", "Line", self.panel, Qt.DockWidgetArea.RightDockWidgetArea)
        self._connect_roster()
        self._connect_panel()

        events = self._document.events
        shell.follow(self._show_lines, events.project, events.line_id, events.states)
        shell.follow(self._show_line, events.line, events.states, events.sound, events.timebase)
        shell.follow(self._show_project, events.timebase)
        shell.follow(self._align_next, events.project, events.states)
        self._document.stepped.connect(self._show_project)
        self._document.committing.connect(self.panel.submit_transcript)

    def _add_actions(self) -> None:
        document, menu = self._document, self._shell.menus["Line"]
        action = partial(self._shell.action, "Line", enabled=lambda: document.line)
        self.add = action("&Add lines…", self._pick, "Ctrl+I", "add", "Add recordings, or videos' sound", enabled=None)
        self.sample = action(
            "Add the &sample line", partial(self._audio_files.add, [SAMPLE_LINE]), short="Try the sample", enabled=None
        )
        menu.addSeparator()
        action("&Next line", partial(self._step, 1), "PgDown")
        action("&Previous line", partial(self._step, -1), "PgUp")
        menu.addSeparator()
        own = [
            action("Re&name", self.names.rename),
            action("Move &up", partial(self._shift, -1), "Ctrl+PgUp"),
            action("Move &down", partial(self._shift, 1), "Ctrl+PgDown"),
        ]
        self.remove = action("&Remove", self._remove, picture="remove", tip="Remove the line. Its audio file stays.")
        menu.addSeparator()
        self.trim = action("&Trim to the selection", self._trim_to_selection, enabled=lambda: document.selection)
        self.rerecord = action(
            "Re-re&cord…", self._relinker.pick_reading, picture="record",
            tip="Choose a new reading. Keys, pins, emotions and gestures move with their syllables.",
        )  # fmt: skip
        self.mend = action(
            "Re&link…", self._relinker.mend, tip="Find a missing file, or follow one that has changed",
            enabled=lambda: document.line and document.state(document.line.audio.file) != "intact",
        )  # fmt: skip
        self.names.addActions([*own, self.rerecord, self.mend, self.remove])

    def _connect_roster(self) -> None:
        document, names = self._document, self.names
        names.chosen.connect(document.choose_line)
        names.renamed.connect(lambda id, name: self._change("rename line", partial(replace, name=name), id))
        names.moved.connect(partial(self._move, dragging=True))
        names.released.connect(document.finish_drag)
        names.removal_wanted.connect(self.remove.trigger)
        names.badge_clicked.connect(document.choose_line)
        names.badge_clicked.connect(self.mend.trigger)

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
        panel.at_timecode.clicked.connect(lambda at: self._change("timecode", partial(replace, at_timecode=at)))
        panel.transcript_typed.connect(self._transcribe)
        panel.channel.activated.connect(lambda: self._relinker.choose_channel(panel.channel.value()))
        self._relinker.rerecording.idle.connect(self._show_line)
        panel.rate.activated.connect(lambda: self._revise("frame rate", rate=panel.rate.value()))
        panel.drop_frame.clicked.connect(lambda drops: self._revise("drop-frame", drop_frame=drops))
        panel.start.editingFinished.connect(self._set_start)

    def _pick(self) -> None:
        if paths := pick_files(self._shell, self._document.folder or documents(), "Add lines", AUDIO):
            self._audio_files.add(paths)

    def _place(self) -> int:
        return [line.id for line in self._document.project.lines].index(self._document.line_id or "")

    def _step(self, step: int) -> None:
        lines = self._document.project.lines
        self._document.choose_line(lines[min(max(self._place() + step, 0), len(lines) - 1)].id)

    def _shift(self, step: int) -> None:
        self._move(self._document.line_id, max(self._place() + step, 0))

    def _move(self, id: str | None, place: int, dragging: bool = False) -> None:
        project = self._document.project
        if line := project.line(id):
            self._document.edit("move line", project.with_line(line, place), dragging)

    def _remove(self) -> None:
        if line := self._document.line:
            self._document.edit("remove line", self._document.project.without_line(line.id))

    def _trim_to_selection(self) -> None:
        if selected := self._document.selected:
            self._change("trim", lambda line: line.with_trim(*selected))
            self._document.selection = None

    def _set(self, label: str, change: Callable[[float, Line], Line], seconds: float) -> None:
        self._change(label, partial(change, seconds))
        self._show_line()

    def _change(self, label: str, change: Callable[[Line], Line], id: str | None = None) -> None:
        if line := self._document.project.line(id or self._document.line_id):
            self._document.edit_line(label, change(line))

    def _revise(self, label: str, **changes: Any) -> None:
        self._document.edit(label, replace(self._document.project, **changes))

    def _set_start(self) -> None:
        field = self.panel.start
        if field.isModified():
            field.setModified(False)
            try:
                start = self._document.project.timebase().starting_at(field.text()).start_frame
                self._revise("start frame", start_frame=start)
            except LipwrightError as error:
                self._shell.notice.warn(str(error))
                self._show_project()
        field.clearFocus()

    def _transcribe(self, id: str, text: str) -> None:
        """The text is kept at once. Its words follow when the model has placed them."""
        self._aligned.discard((id, text))
        self._change("transcript", lambda line: line if text == line.transcript else _with_text(line, text), id)

    def _align_next(self) -> None:
        for line in () if self.aligning.busy else self._document.project.lines:
            wanted = line.transcript and not line.words and (line.id, line.transcript) not in self._aligned
            if wanted and self._document.state(line.audio.file) == "intact":
                self._aligned.add((line.id, line.transcript))
                work, done = partial(_find_words, line), partial(self._settle_words, line)
                self._take_maker.start(self.aligning, "Placing the words", line, work, done)
                return

    def _settle_words(self, typed: Line, _: Line, words: tuple[Word, ...]) -> None:
        def worded(project: Project) -> Project:
            line = project.line(typed.id)
            fits = line and (line.transcript, line.audio, line.words) == (typed.transcript, typed.audio, ())
            return project.with_line(replace(line, words=words)) if line and fits else project

        self._document.settle(worded)
        self._align_next()

    def _show_lines(self) -> None:
        entries = []
        for line in self._document.project.lines:
            state = self._document.state(line.audio.file)
            minutes, seconds = divmod(round(float(line.duration), 1), 60)
            length = f"{minutes:.0f}:{int(seconds):02}" if minutes else f"{seconds:.1f} s"
            detail, badge = (length if line.variants else "waiting", "") if state == "intact" else (state, "warning")
            entries.append(Entry(line.id, line.name, detail, badge, str(line.audio.path)))
        self.names.show_entries(entries, self._document.line_id)

    def _show_line(self) -> None:
        document, line = self._document, self._document.line
        channels = document.sound.channels if document.sound else 0
        self.panel.show_line(line, document.state(line.audio.file if line else None), channels, document.timebase)

    def _show_project(self) -> None:
        self.panel.show_project(self._document.project)


def _end(typed: float, line: Line) -> float | None:
    """The field rounds the recording's length."""
    return None if typed >= round(float(line.audio.duration), 3) else typed


def _with_text(line: Line, text: str) -> Line:
    return replace(line, transcript=text, words=())


def _find_words(line: Line, performer: Performer, speech: Speech, progress: Progress) -> tuple[Word, ...]:
    from ....engine.project.transcript import transcribed

    return transcribed(line, line.transcript, speech, progress).words
