"""New, open, save and recovery of projects. Unsaved work is never discarded without asking."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from ....engine.jobs.file_names import file_names
from ....engine.progress import Progress
from ....engine.project import EXTENSION, Project
from ....engine.project.recovery import Recovery, abandoned, is_same_path
from ....engine.project.relink import up_to_date
from ....engine.project.store import ConflictError, ProjectStore
from ....widgets.dialogs.files import documents, pick_destination, pick_files
from ....widgets.parts import ask
from ..shell import Shell
from ..worker import Worker
from .autosaver import Autosaver
from .recent import Recent

OPENING = "Open a project, recordings or a character"
Then = Callable[[], object]


class OpenedProject(NamedTuple):
    """A project with its own store, so that cancelling the opening leaves the window's store unchanged."""

    store: ProjectStore
    project: Project
    saved: Project | None
    held_elsewhere: bool = False
    line_id: str | None = None


def _nothing() -> None:
    pass


class ProjectController(QObject):
    picked = Signal(list)
    """The user has chosen files to open, of whatever kinds."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.opening, self.saving = shell.watch(Worker(self)), shell.watch(Worker(self), warn=False)
        self.autosaver = Autosaver(shell, self.saving.queue)
        self.cancelling = Worker(self, self.saving.queue)
        self._shell, self._document = shell, shell.document
        self._after_saving: Then = _nothing

        action = partial(shell.action, "File")
        self.new_action = action("&New project", self.new, "Ctrl+N")
        self.open_action = action("&Open…", self.pick, "Ctrl+O", "folder", OPENING, "Open")
        self.recent = Recent(shell.settings, shell.menus["File"].addMenu("Open &recent"), self.open)
        action("Reco&ver unsaved work…", self.offer_recovery)
        shell.menus["File"].addSeparator()
        self.save_action = action("&Save", self.save, "Ctrl+S", "save", "Save the project")
        action("Save &as…", self.save_as, "Ctrl+Shift+S")
        shell.menus["File"].addSeparator()

        self.saving.failed.connect(self._report_failure)
        self.saving.cancelled.connect(self._follow_cancelled_save)
        self._document.replaced.connect(self.cancelling.drop)
        events = self._document.events
        shell.follow(self._show_title, events.project, events.saved, events.path)

    def new(self) -> None:
        self.opening.drop()
        self.leave(partial(self._begin, OpenedProject(ProjectStore(), empty := Project(), empty)))

    def pick(self) -> None:
        start = self._document.folder or documents()
        if paths := pick_files(self._shell, start, OPENING, f"Anything (*);;Lipwright projects (*{EXTENSION})"):
            self.picked.emit(paths)

    def open(self, path: Path, then: Then = _nothing) -> None:
        self.leave(partial(self._load, f"Opening {path.name}", partial(_open, path), then))

    def create(self, task: str, make: Callable[[Progress], Project], then: Then) -> None:
        """Make a project on a worker, and open it unsaved."""
        self.leave(
            partial(self._load, task, lambda progress: OpenedProject(ProjectStore(), make(progress), None), then)
        )

    def offer_recovery(self, otherwise: Then | None = None) -> None:
        """Ask about the work of each window that was killed, the newest first."""
        self.opening.start("", lambda _: abandoned(), partial(self._offer, otherwise))

    def save(self, then: Then = _nothing) -> None:
        if self._waits(partial(self.save, then)):
            return
        if self._document.path:
            self._save(None, then)
        else:
            self.save_as(then)

    def save_as(self, then: Then = _nothing) -> None:
        if self._waits(partial(self.save_as, then)):
            return
        document = self._document
        name = next(iter(file_names(document.project).values())) if document.folder and document.line else "Untitled"
        start = document.path or (document.folder or documents()) / f"{name}{EXTENSION}"
        if path := pick_destination(self._shell, start, "Save the project"):
            named = path if path.suffix.lower() == EXTENSION else path.with_name(path.name + EXTENSION)
            if named == path or not named.exists() or ask(self._shell, f"Replace {named.name}?", "Replace"):
                self._save(named, then)

    def leave(self, then: Then, discarded: Project | None = None) -> None:
        """Call `then` once the project is saved or discarded. Do not ask again about the project `discarded`."""
        if self._waits(partial(self.leave, then, discarded)):
            return
        self._document.commit()
        if not self._document.modified or self._document.project is discarded:
            then()
            return
        answer = ask(self._shell, f"Save the changes to {self._title}?", "Save", "Discard", safe=True)
        if answer == "Save":
            self.save(partial(self.leave, then))
        elif answer:
            then()

    def set_aside(self) -> None:
        """Autosave any unsaved work for the next window to offer, when this one must close without asking."""
        self._document.commit()
        self.autosaver.set_aside()

    @property
    def _title(self) -> str:
        return self._document.path.stem if self._document.path else "Untitled"

    def _waits(self, request: Then) -> bool:
        """Return whether a save is running. If so, only the latest `request` is called, once it succeeds."""
        if self.saving.busy:
            self._after_saving = request
        return self.saving.busy

    def _load(self, task: str, work: Callable[[Progress], OpenedProject], then: Then) -> None:
        """Read another project. The current one stays open until then, so a refused file loses nothing."""
        discarded = self._document.project

        def read(progress: Progress) -> OpenedProject:
            opened = work(progress)
            # Showing it needs these cached values and this import, which would hold up the UI thread.
            _ = [(line.duration, line.span) for line in opened.project.lines]
            from ....engine.scene import film  # noqa: F401

            return opened

        self.opening.start(task, read, lambda opened: self.leave(partial(self._begin, opened, then), discarded))

    def _begin(self, opened: OpenedProject, then: Then = _nothing) -> None:
        path = opened.store.path
        is_reopened = path is not None and is_same_path(self._document.path, path)  # This window held it itself.
        self.autosaver.change_store(opened.store)
        self._shell.notice.hide()
        self._document.begin(opened.project, opened.saved, path, opened.line_id)
        if path:
            self.recent.add(path)
        if opened.held_elsewhere and not is_reopened:
            self._shell.notice.tell(f"{self._title} is open in another window too. Neither will save over the other.")
        then()

    def _save(self, path: Path | None, then: Then, overwrite: bool = False) -> None:
        self._document.commit()
        store, project = self.autosaver.store, self._document.project

        def work(progress: Progress) -> str | None:
            try:
                store.save(project, path, overwrite, progress)
            except ConflictError as conflict:
                return str(conflict)
            return None

        def done(conflict: str | None) -> None:
            if conflict:
                self._resolve(conflict, self._after_saving)
            elif store.path:
                self._document.path, self._document.saved = store.path, project
                self._shell.notice.withdraw("save")
                self.recent.add(store.path)
                self.autosaver.write()  # Saving cleared the autosave, and there may have been edits meanwhile.
                self._after_saving()

        self._after_saving = then
        self.saving.start("Saving", work, done)

    def _follow_cancelled_save(self) -> None:
        """Allow for a save that ended before the cancel reached it, with a new path and no autosave."""
        store, self._document.saved = self.autosaver.store, None
        self.cancelling.start("", lambda _: store.path, partial(setattr, self._document, "path"))
        self.autosaver.write()

    def _report_failure(self, reason: str) -> None:
        self._shell.notice.tell(reason, "Save as…", self.save_as, "problem", topic="save")

    def _resolve(self, conflict: str, then: Then) -> None:
        answer = ask(self._shell, conflict, "Save as…", "Overwrite")
        if answer == "Overwrite":
            self._save(None, then, overwrite=True)
        elif answer:
            self.save_as(then)

    def _offer(self, otherwise: Then | None, recoveries: list[Recovery]) -> None:
        for recovery in recoveries:
            question = f"{recovery.title} has unsaved work from {recovery.time:%d %B, %H:%M}. Recover it?"
            answer = ask(self._shell, question, "Recover", "Discard", refusal="Later", safe=True)
            if answer == "Recover":
                self.leave(partial(self._load, f"Recovering {recovery.title}", partial(_recover, recovery), _nothing))
                return
            if answer:
                self.saving.queue.submit(recovery.discard)
        if otherwise:
            otherwise()
        elif not recoveries:
            self._shell.notice.tell("There is no unsaved work to recover.")

    def _show_title(self) -> None:
        self._shell.setWindowTitle(self._title.replace("[*]", "[*][*]") + "[*]")
        self._shell.setWindowModified(self._document.modified)


def _open(path: Path, progress: Progress) -> OpenedProject:
    store = ProjectStore()
    saved = store.open(path)
    return OpenedProject(store, up_to_date(saved, path, progress), saved, store.held_elsewhere)


def _recover(recovery: Recovery, progress: Progress) -> OpenedProject:
    store = ProjectStore()
    return OpenedProject(store, store.recover(recovery), None, store.held_elsewhere, recovery.origin.line_id)
