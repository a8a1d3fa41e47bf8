"""The list of lines, and the Line menu."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Qt

from ....assets import SAMPLE_LINE
from ....engine.project.variant import new_id
from ....widgets.dialogs.files import AUDIO, documents, pick_files
from ....widgets.name_list import ListEntry, NameList
from ....widgets.parts import STRETCH, action_button, boxed, column, icon_button, row
from ..shell import Shell
from .audio_files import AudioFiles
from .relinker import Relinker


class LineList(QObject):
    def __init__(self, shell: Shell, audio_files: AudioFiles, relinker: Relinker) -> None:
        super().__init__(shell)
        self._shell, self._document = shell, shell.document
        self._audio_files, self._relinker = audio_files, relinker
        self.names = NameList("Lines", movable=True, multiple=True)
        self._add_actions()
        self.buttons = {self.add: action_button(self.add), self.remove: icon_button(self.remove)}
        listing = column(self.names, row(self.buttons[self.add], STRETCH, self.buttons[self.remove]), spacing=6)
        listing.setContentsMargins(10, 4, 10, 8)
        shell.add_dock("lines", "Lines", boxed(listing), Qt.DockWidgetArea.LeftDockWidgetArea)
        self._connect_list()
        events = self._document.events
        shell.follow(self._show_lines, events.project, events.states)
        shell.follow(lambda: self.names.show_current(self._document.line_id), events.line_id)
        shell.follow(self._show_selection, events.other_lines)

    def _add_actions(self) -> None:
        document, menu = self._document, self._shell.menus["Line"]
        action = partial(self._shell.action, "Line", enabled=lambda: document.line)
        self.add = action("&Add lines…", self._pick, "Ctrl+I", "add", "Add audio or video files", enabled=None)
        self.sample = action(
            "Add the &sample line", partial(self._audio_files.add, [SAMPLE_LINE]), short="Try the sample", enabled=None
        )
        menu.addSeparator()
        action("&Next line", partial(self._step, 1), "PgDown")
        action("&Previous line", partial(self._step, -1), "PgUp")
        menu.addSeparator()
        own = [
            action("Rena&me", self.names.rename),
            action("Dupl&icate", self._duplicate, "Ctrl+D", tip="To cut one recording into lines, trim each copy"),
            action("Move &up", partial(self._shift, -1), "Ctrl+PgUp"),
            action("Move &down", partial(self._shift, 1), "Ctrl+PgDown"),
        ]
        self.remove = action("&Remove", self._remove, picture="remove", tip="Remove the line. Its audio file stays.")
        menu.addSeparator()
        self.rerecord = action(
            "Re-re&cord from a file…", self._relinker.pick_recording, picture="folder", short="Re-record from a file…",
            tip="Choose a new recording of the line. Keys, pins, emotions and gestures move to the same syllables.",
        )  # fmt: skip
        self.relink = action(
            "Re&link…", self._relinker.relink, tip="Find a missing file, or use one that has changed",
            enabled=lambda: document.line and document.state(document.line.audio.file) != "intact",
        )  # fmt: skip
        self.names.addActions([*own, self.rerecord, self.relink, self.remove])

    def _connect_list(self) -> None:
        document, names = self._document, self.names
        names.chosen.connect(document.choose_line)
        names.others_selected.connect(partial(setattr, document, "other_lines"))
        names.renamed.connect(self._rename)
        names.moved.connect(partial(self._move, dragging=True))
        names.released.connect(document.finish_drag)
        names.removal_wanted.connect(self.remove.trigger)
        names.badge_clicked.connect(document.choose_line)
        names.badge_clicked.connect(self.relink.trigger)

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
        document = self._document
        project = document.project.without_lines({document.line_id, *document.other_lines})
        document.edit("remove lines" if document.other_lines else "remove line", project)

    def _rename(self, id: str, name: str) -> None:
        if line := self._document.project.line(id):
            self._document.edit_line("rename line", replace(line, name=name))

    def _duplicate(self) -> None:
        if line := self._document.line:
            copy = replace(line, name=f"{line.name} copy", id=new_id(), imported=None)
            self._document.edit("duplicate line", self._document.project.with_line(copy, self._place() + 1))
            self._document.choose_line(copy.id)

    def _show_selection(self) -> None:
        self.names.show_others(others := self._document.other_lines)
        self._shell.hint(f"Sliders and handles change all {len(others) + 1} selected lines." if others else "")

    def _show_lines(self) -> None:
        entries = []
        for line in self._document.project.lines:
            state = self._document.state(line.audio.file)
            minutes, seconds = divmod(round(float(line.duration), 1), 60)
            length = f"{minutes:.0f}:{int(seconds):02}" if minutes else f"{seconds:.1f} s"
            detail, badge = (length if line.variants else "waiting", "") if state == "intact" else (state, "warning")
            entries.append(ListEntry(line.id, line.name, detail, badge, str(line.audio.path)))
        self.names.show_entries(entries, self._document.line_id)
