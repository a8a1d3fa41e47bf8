"""The project's file: new, open, save, autosave and recovery. Nothing here lets work go without asking."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from ....engine.errors import LipwrightError
from ....engine.jobs.projects import file_names
from ....engine.progress import Progress
from ....engine.project import EXTENSION, Project
from ....engine.project.keeper import ConflictError, Keeper
from ....engine.project.recovery import Recovery, abandoned
from ....engine.project.relink import relinked
from ....widgets.parts import ask
from ....widgets.path_field import documents, pick_destination, pick_file
from ..shell import Shell
from ..worker import Worker
from .recent import Recent

AUTOSAVE_MS = 1000
Then = Callable[[], object]


def _nothing() -> None:
    pass


class Filer(QObject):
    _autosave_failed = Signal(str)

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.opening, self.saving = shell.watch(Worker(self)), Worker(self)
        """All that touches the keeper's file goes through the lane of `saving`, and so stays in order."""
        self._shell, self._document = shell, shell.document
        self._keeper = Keeper()
        self._autosave = QTimer(self, singleShot=True, interval=AUTOSAVE_MS)
        self._complaint = ""

        action = partial(shell.action, "File")
        self.new_action = action("&New project", self.new, "Ctrl+N")
        self.open_action = action("&Open project…", self.pick, "Ctrl+O", "folder", short="Open")
        self.recent = Recent(shell.settings, shell.menus["File"].addMenu("Open &recent"), self.open)
        self.recover_action = action("Reco&ver unsaved work…", self.offer_recovery)
        shell.menus["File"].addSeparator()
        self.save_action = action("&Save", self.save, "Ctrl+S", "save", "Save the project")
        self.save_as_action = action("Save &as…", self.save_as, "Ctrl+Shift+S")
        shell.menus["File"].addSeparator()

        self.saving.failed.connect(lambda reason: shell.notice.tell(reason, "Save as…", self.save_as, "problem"))
        self._autosave.timeout.connect(self.autosave)
        self._autosave_failed.connect(self._complain)
        events = self._document.events
        shell.follow(self._follow_project, events.project, events.saved, events.path)
        shell.closing.connect(self._close)

    def new(self) -> None:
        self.opening.drop()
        self.leave(self._begin_afresh)

    def pick(self) -> None:
        start = self._document.folder or documents()
        if path := pick_file(self._shell, start, "Open a project", f"Lipwright projects (*{EXTENSION})"):
            self.open(path)

    def open(self, path: Path, then: Then = _nothing) -> None:
        self._replace(f"Opening {path.name}", partial(_open, path), then)

    def offer_recovery(self, otherwise: Then | None = None) -> None:
        """Ask about the work of each window that was killed, the newest first."""
        self.opening.start("", lambda _: abandoned(), partial(self._offer, otherwise))

    def save(self, then: Then = _nothing) -> None:
        if self._document.path:
            self._save(None, False, then)
        else:
            self.save_as(then)

    def save_as(self, then: Then = _nothing) -> None:
        document = self._document
        name = next(iter(file_names(document.project).values())) if document.folder and document.line else "Untitled"
        start = document.path or (document.folder or documents()) / f"{name}{EXTENSION}"
        if path := pick_destination(self._shell, start, "Save the project"):
            named = path if path.suffix.lower() == EXTENSION else path.with_name(path.name + EXTENSION)
            if named == path or not named.exists() or ask(self._shell, f"Replace {named.name}?", "Replace"):
                self._save(named, False, then)

    def autosave(self) -> None:
        self._autosave.stop()
        document = self._document
        self.saving.lane.submit(self._write_autosave, self._keeper, document.project, document.modified, document.path)

    def leave(self, then: Then) -> None:
        """Go on once the project is saved, or the user has let it go."""
        self._document.commit()
        if not self._document.modified:
            then()
            return
        answer = ask(self._shell, f"Save the changes to {self._title}?", "Save", "Discard", safe=True)
        if answer == "Save":
            self.save(lambda: self.leave(then))
        elif answer:
            then()

    def set_aside(self) -> None:
        """The window must close without asking, so leave any unsaved work for the next one to offer."""
        self._document.commit()
        self.autosave()
        self._keeper = Keeper()

    @property
    def _title(self) -> str:
        return self._document.path.stem if self._document.path else "Untitled"

    def _replace(self, task: str, work: Callable[[Progress], tuple[Keeper, Project, bool]], then: Then) -> None:
        """The project stays until the other has been read, so a file that is refused costs nothing."""

        def start() -> None:
            released = self._document.project

            def arrive(result: tuple[Keeper, Project, bool]) -> None:
                def begin() -> None:
                    self._begin(*result)
                    then()

                if self._document.project is released:
                    begin()
                else:
                    self.leave(begin)

            self.opening.start(task, work, arrive)

        self.leave(start)

    def _begin_afresh(self) -> None:
        self._begin(Keeper(), Project())
        self._document.saved = self._document.project

    def _begin(self, keeper: Keeper, project: Project, shared: bool = False) -> None:
        self.saving.drop()
        self.saving.lane.submit(self._keeper.close)
        self._keeper = keeper
        self._shell.notice.hide()
        self._document.begin(project, keeper.saved, keeper.path)
        if keeper.path:
            self.recent.add(keeper.path)
        if shared:
            self._shell.notice.tell(f"{self._title} is open in another window too. Neither will save over the other.")

    def _save(self, path: Path | None, overwrite: bool, then: Then) -> None:
        self._document.commit()
        keeper, project = self._keeper, self._document.project

        def done(conflict: str | None) -> None:
            if conflict:
                self._resolve(conflict, then)
            elif keeper.path:
                self._document.path, self._document.saved = keeper.path, project
                self.recent.add(keeper.path)
                self.autosave()
                then()

        self.saving.start("Saving", partial(_save, keeper, project, path, overwrite), done)

    def _resolve(self, conflict: str, then: Then) -> None:
        answer = ask(self._shell, conflict, "Save as…", "Overwrite")
        if answer == "Overwrite":
            self._save(None, True, then)
        elif answer:
            self.save_as(then)

    def _offer(self, otherwise: Then | None, recoveries: list[Recovery]) -> None:
        for recovery in recoveries:
            question = f"{recovery.title} has unsaved work from {recovery.time:%d %B, %H:%M}. Recover it?"
            answer = ask(self._shell, question, "Recover", "Discard", refusal="Later", safe=True)
            if answer == "Recover":
                self._replace(f"Recovering {recovery.title}", partial(_recover, recovery), _nothing)
                return
            if answer:
                self.saving.lane.submit(recovery.discard)
        if otherwise:
            otherwise()
        elif not recoveries:
            self._shell.notice.tell("There is no unsaved work to recover.")

    def _write_autosave(self, keeper: Keeper, project: Project, modified: bool, path: Path | None) -> None:
        try:
            if modified or path:
                keeper.autosave(project)
            else:
                keeper.close()
        except LipwrightError as error:
            self._autosave_failed.emit(str(error))

    def _complain(self, sentence: str) -> None:
        if sentence != self._complaint:
            self._complaint = sentence
            self._shell.notice.warn(sentence)

    def _follow_project(self) -> None:
        self._shell.setWindowTitle(self._title.replace("[*]", "[*][*]") + "[*]")
        self._shell.setWindowModified(self._document.modified)
        if not self._autosave.isActive():
            self._autosave.start()

    def _close(self) -> None:
        self._autosave.stop()
        self.saving.lane.submit(self._keeper.close)


def _open(path: Path, progress: Progress) -> tuple[Keeper, Project, bool]:
    """With a keeper of its own, so that an opening that is abandoned leaves the window's as it was."""
    keeper = Keeper()
    return keeper, relinked(keeper.open(path), [path.parent], progress), keeper.held_elsewhere


def _recover(recovery: Recovery, progress: Progress) -> tuple[Keeper, Project, bool]:
    keeper = Keeper()
    return keeper, keeper.recover(recovery), keeper.held_elsewhere


def _save(keeper: Keeper, project: Project, path: Path | None, overwrite: bool, progress: Progress) -> str | None:
    """What is in the way, if someone else has saved there."""
    try:
        keeper.save(project, path, overwrite)
    except ConflictError as conflict:
        return str(conflict)
    return None
