"""A window's hold on its project's file: opening, saving without losing anyone's work, and autosaving."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from ..errors import LipwrightError
from .file import Edition, edition_at, read_project, save_project
from .media import absolute
from .project import Project
from .recovery import Autosave, Recovery, holders, recovery_folder

PATIENCE = 30
"""The seconds for which a save waits for another window's."""


class ConflictError(LipwrightError):
    """Saving would write over what someone else has saved."""


class Keeper:
    """One for each window. Its methods may be called from any thread, in the order of the edits."""

    def __init__(self) -> None:
        self.path: Path | None = None
        self.saved: Project | None = None
        """What the file holds, as far as this window knows."""
        self._edition: Edition | None = None
        self._autosave: Autosave | None = None
        self._busy = threading.RLock()

    @property
    def held_elsewhere(self) -> bool:
        """Whether another window on this machine has the same file open."""
        own = self._autosave and self._autosave.folder
        with suppress(OSError):
            return self.path is not None and any(folder != own for folder in holders(self.path))
        return False

    def new(self) -> None:
        """Start an untitled project, and let the earlier one's autosave go."""
        with self._busy:
            self.close()
            self.path = self.saved = self._edition = None

    def open(self, path: Path) -> Project:
        """If it fails, the earlier project is kept as it was."""
        with self._busy:
            project, edition = read_project(path)
            self.close()
            self._matches(project, absolute(path), edition)
            return project

    def recover(self, recovery: Recovery) -> Project:
        """Take over unsaved work. It stays unsaved, and its file is not touched."""
        with self._busy, recovery.claimed() as project:
            self.new()
            self.path, self._edition = recovery.path, recovery.edition
            self.autosave(project)
        return project

    def save(self, project: Project, path: Path | None = None, overwrite: bool = False) -> None:
        """To another `path` than its own, it replaces whatever is there: a Save As dialog has asked already."""
        with self._busy:
            if not (target := absolute(path) if path else self.path):
                raise LipwrightError("This project has no file yet: choose one with Save As.")
            guarded = not overwrite and self.path is not None and target.resolve() == self.path.resolve()

            def check() -> None:
                if guarded and edition_at(target) not in (self._edition, None):
                    raise ConflictError(f"{target} has been changed by another window or program since it was opened.")

            with _one_save_at_a_time():
                check()
                self._matches(project, target, save_project(project, target, check))

    def autosave(self, project: Project) -> None:
        """Keep a project where a later window will find it, should this one be killed."""
        with self._busy:
            try:
                if project == self.saved:
                    self._opened_autosave().clear()
                else:
                    self._opened_autosave().write(project)
            except OSError as error:
                raise LipwrightError(f"Autosave failed in {recovery_folder()}: {error.strerror or error}.") from error

    def close(self) -> None:
        """Let the autosave go, once the work is saved or the user has given it up."""
        with self._busy, suppress(OSError):
            autosave, self._autosave = self._autosave, None
            if autosave:
                autosave.close()

    def _matches(self, project: Project, path: Path, edition: Edition) -> None:
        self.saved, self.path, self._edition = project, path, edition
        # With nowhere to autosave, opening and saving must work all the same.
        with suppress(OSError):
            self._opened_autosave().clear()
            self._opened_autosave().belongs_to(path, edition)

    def _opened_autosave(self) -> Autosave:
        if not self._autosave:
            autosave = Autosave()
            autosave.belongs_to(self.path, self._edition)
            self._autosave = autosave
        return self._autosave


@contextmanager
def _one_save_at_a_time() -> Iterator[None]:
    """So that two windows cannot both find a file unchanged, and then both replace it."""
    with ExitStack() as stack:
        with suppress(OSError):
            recovery_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
            stack.enter_context(FileLock(recovery_folder() / "saving.lock", PATIENCE))
        yield
