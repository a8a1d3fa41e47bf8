"""A window's project file: opening it, saving without overwriting anyone's work, and autosaving."""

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

LOCK_TIMEOUT = 30
"""The seconds for which a save waits for another window's save."""


class ConflictError(LipwrightError):
    """The error for a save that would overwrite what someone else has saved."""


class ProjectStore:
    """The file and the autosave of a window's project. It is untitled until it is opened, recovered or saved.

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
        self._mark_saved(Origin(absolute(path), edition))
        return project

    def recover(self, recovery: Recovery) -> Project:
        """Take over unsaved work. It stays unsaved, and its file is not touched."""
        self._autosave, project = recovery.resume()
        self._origin = recovery.origin
        return project

    def save(
        self, project: Project, path: Path | None = None, overwrite: bool = False, progress: Progress = silently
    ) -> None:
        """Save the project. A file at a new `path` is replaced, since the Save As dialog has already asked."""
        if not (target := absolute(path) if path else self.path):
            raise LipwrightError("This project has no file yet: choose one with Save As.")
        # If the folder were created again, a user who opens the moved project would not find this work.
        if not path and not (folder := Path(os.path.realpath(target)).parent).is_dir():
            raise LipwrightError(f"{target.name} could not be saved: {folder} has been moved, removed or unplugged.")

        def check() -> None:
            guarded = not overwrite and is_same_path(self.path, target)
            if guarded and edition_at(target) not in (self._origin.edition, None):
                raise ConflictError(f"{target} has been changed by another window or program since it was opened.")

        with _one_save_at_a_time():
            check()
            self._mark_saved(Origin(target, save_project(project, target, progress, check)))

    def autosave(self, unsaved: Project | None, line_id: str | None = None) -> None:
        """Save unsaved work for recovery after a crash. Pass None if everything is saved."""
        try:
            if unsaved:
                self._autosave = self._autosave or Autosave()
                self._autosave.write(unsaved, self._origin._replace(line_id=line_id))
            elif self._autosave:
                self._autosave.clear(self._origin)
        except OSError as error:
            raise LipwrightError(f"Autosave failed in {recovery_folder()}: {error.strerror or error}.") from error

    def close(self) -> None:
        """Delete the autosave, after the work was saved or the user discarded it."""
        autosave, self._autosave = self._autosave, None
        if autosave:
            with suppress(OSError):
                autosave.remove()

    def _mark_saved(self, origin: Origin) -> None:
        """Record that the file holds all the work. The autosave folder tells other windows that it is open."""
        self._origin = origin
        with suppress(OSError):  # With nowhere to autosave, opening and saving must still work.
            self._autosave = self._autosave or Autosave()
            self._autosave.clear(origin)


@contextmanager
def _one_save_at_a_time() -> Iterator[None]:
    """Lock out other saves, so that two windows cannot both find a file unchanged and then both replace it."""
    with ExitStack() as stack:
        with suppress(OSError):
            recovery_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
            stack.enter_context(FileLock(recovery_folder() / "saving.lock", LOCK_TIMEOUT))
        yield
