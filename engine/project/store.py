"""A window's hold on its project's file: opening, saving without losing anyone's work, and autosaving."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from ..errors import LipwrightError
from ..progress import Progress, silently
from .file import edition_at, read_project, save_project
from .media import absolute
from .project import Project
from .recovery import Autosave, Origin, Recovery, holders, is_same_path, recovery_folder

PATIENCE = 30
"""The seconds for which a save waits for another window's."""


class ConflictError(LipwrightError):
    """Saving would write over what someone else has saved."""


class ProjectStore:
    """One for each project that a window has. It is untitled until it is opened, recovered or saved.

    Its methods may be called from any thread, one at a time and in the order of the edits.
    """

    def __init__(self) -> None:
        self._origin = Origin()
        self._autosave: Autosave | None = None

    @property
    def path(self) -> Path | None:
        return self._origin.path

    @property
    def held_elsewhere(self) -> bool:
        """Whether another window on this machine has the same file open."""
        own = self._autosave and self._autosave.folder
        with suppress(OSError):
            return self.path is not None and any(folder != own for folder in holders(self.path))
        return False

    def open(self, path: Path) -> Project:
        project, edition = read_project(path)
        self._matches(Origin(absolute(path), edition))
        return project

    def recover(self, recovery: Recovery) -> Project:
        """Take over unsaved work. It stays unsaved, and its file is not touched."""
        self._autosave, project = recovery.resume()
        self._origin = recovery.origin
        return project

    def save(
        self, project: Project, path: Path | None = None, overwrite: bool = False, progress: Progress = silently
    ) -> None:
        """To another `path` than its own, it replaces whatever is there: a Save As dialog has asked already."""
        if not (target := absolute(path) if path else self.path):
            raise LipwrightError("This project has no file yet: choose one with Save As.")
        # Made again, the folder would hide the work from a user who goes on to open the one that was moved.
        if not path and not (folder := Path(os.path.realpath(target)).parent).is_dir():
            raise LipwrightError(f"{target.name} could not be saved: {folder} has been moved, removed or unplugged.")

        def check() -> None:
            guarded = not overwrite and is_same_path(self.path, target)
            if guarded and edition_at(target) not in (self._origin.edition, None):
                raise ConflictError(f"{target} has been changed by another window or program since it was opened.")

        with _one_save_at_a_time():
            check()
            self._matches(Origin(target, save_project(project, target, progress, check)))

    def autosave(self, unsaved: Project | None, line_id: str | None = None) -> None:
        """Keep a project where a later window will find it, should this one be killed. None if all is saved."""
        try:
            if unsaved:
                self._autosave = self._autosave or Autosave()
                self._autosave.write(unsaved, self._origin._replace(line_id=line_id))
            elif self._autosave:
                self._autosave.clear(self._origin)
        except OSError as error:
            raise LipwrightError(f"Autosave failed in {recovery_folder()}: {error.strerror or error}.") from error

    def close(self) -> None:
        """Let the autosave go, once the work is saved or the user has given it up."""
        autosave, self._autosave = self._autosave, None
        if autosave:
            with suppress(OSError):
                autosave.remove()

    def _matches(self, origin: Origin) -> None:
        """The file holds all the work. Other windows learn from the autosave's folder that this one has it open."""
        self._origin = origin
        with suppress(OSError):  # With nowhere to autosave, opening and saving must work all the same.
            self._autosave = self._autosave or Autosave()
            self._autosave.clear(origin)


@contextmanager
def _one_save_at_a_time() -> Iterator[None]:
    """So that two windows cannot both find a file unchanged, and then both replace it."""
    with ExitStack() as stack:
        with suppress(OSError):
            recovery_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
            stack.enter_context(FileLock(recovery_folder() / "saving.lock", PATIENCE))
        yield
