"""Finding a project's files again, by their content, after they have been moved or renamed."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ..progress import Progress, silently
from .mappings import without_stale_mappings
from .media import absolute
from .project import Project

MOST_ENTRIES = 200_000
"""The most files that are examined below a folder, nearest first, so that a search of a whole disk ends."""


def up_to_date(project: Project, path: Path, progress: Progress = silently) -> Project:
    """Relink the moved files of a project that was read from `path`, and drop its stale automatic mappings."""
    return without_stale_mappings(relinked(project, [path.parent], progress))


def relinked(project: Project, folders: Iterable[Path], progress: Progress = silently) -> Project:
    """Return the project with each missing file relinked, if it is found in or below one of the folders.

    Changed files are not searched for: finding an old copy would hide that the line was recorded again.
    """
    missing = [media for media in project.media if not os.access(media.path, os.R_OK)]
    wanted = len(missing)
    for folder in folders:
        for entry in islice(_entries(absolute(folder)), MOST_ENTRIES):
            if not missing:
                return project
            progress("Looking for files", 1 - len(missing) / wanted)
            with suppress(OSError):
                size = entry.stat().st_size if entry.is_file() else None
                for media in list(missing):
                    # Only a character is a folder, and adding up every folder's files would be slow.
                    is_likely = media.size == size or (entry.is_dir() and media.path.name == entry.name)
                    if is_likely and media.is_at(Path(entry)):
                        project = project.with_moved(media, Path(entry))
                        missing.remove(media)
    return project


def _entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    waiting = deque([str(folder)])
    while waiting:
        with suppress(OSError), os.scandir(waiting.popleft()) as listing:
            for entry in sorted(listing, key=lambda entry: entry.name):
                if not entry.name.startswith("."):
                    yield entry
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
