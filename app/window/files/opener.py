"""Passes files that are dropped, picked or named on the command line to the controller that opens them."""

from enum import Enum, auto
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ....assets import SAMPLE_LINE
from ....engine.models.styling import file as styling
from ....engine.progress import Progress
from ....engine.project import EXTENSION
from ..character.loader import CharacterLoader
from ..lines.audio_files import AudioFiles
from ..shell import Shell
from ..worker import Worker
from .project_controller import ProjectController


class FileType(Enum):
    PROJECT = auto()
    AUDIO = auto()
    CHARACTER = auto()
    MAPPING = auto()
    BATCH = auto()
    STYLE = auto()
    SCENE = auto()


class Opener(QObject):
    batch_wanted = Signal(Path)
    scene_wanted = Signal(Path)
    styles_wanted = Signal(list)

    def __init__(
        self, shell: Shell, controller: ProjectController, audio_files: AudioFiles, character_loader: CharacterLoader
    ) -> None:
        super().__init__(shell)
        self.classifying = shell.watch(Worker(self))
        self._notice, self._controller = shell.notice, controller
        self._audio_files, self._character_loader = audio_files, character_loader
        controller.picked.connect(self.open)

    def start(self, paths: list[Path]) -> None:
        """Offer to recover unsaved work, or else open `paths`. Add the sample line if they hold no line."""
        self._controller.offer_recovery(partial(self._classify, paths, True))

    def open(self, paths: list[Path]) -> None:
        """Open each path according to its file type."""
        self._notice.hide()
        self._classify(paths, False)

    def _classify(self, paths: list[Path], starting: bool) -> None:
        self.classifying.enqueue(tuple(paths), "", partial(_classify, paths), partial(self._open_classified, starting))

    def _open_classified(self, starting: bool, kinds: dict[FileType, list[Path]]) -> None:
        if projects := kinds.pop(FileType.PROJECT, None):
            self._controller.open(projects[0], then=partial(self._open_classified, False, kinds))
            return
        if scenes := kinds.get(FileType.SCENE):  # What is dropped with it is its recordings and its rigs.
            self.scene_wanted.emit(scenes[0])
            return
        first = {kind: paths[0] for kind, paths in kinds.items()}
        if FileType.CHARACTER in first:
            self._character_loader.open(first[FileType.CHARACTER], first.get(FileType.MAPPING))
        elif FileType.MAPPING in first:
            self._character_loader.load_mapping(first[FileType.MAPPING])
        if FileType.AUDIO in first or starting:
            self._audio_files.add(kinds.get(FileType.AUDIO, [SAMPLE_LINE]), undoable=not starting)
        if FileType.STYLE in first:
            self.styles_wanted.emit(kinds[FileType.STYLE])
        if FileType.BATCH in first:
            self.batch_wanted.emit(first[FileType.BATCH])


def _classify(paths: list[Path], progress: Progress) -> dict[FileType, list[Path]]:
    kinds: dict[FileType, list[Path]] = {}
    for path in paths:
        kinds.setdefault(_kind(path), []).append(path.absolute())
    return kinds


def _kind(path: Path) -> FileType:
    """Return a path's file type. Unknown files count as audio, which has many extensions and is checked by decoding."""
    from ....engine.characters import EXTENSIONS
    from ....engine.formats.common import spreadsheet
    from ....engine.jobs.scene_import.sources import is_scene_source
    from ....engine.jobs.sources import holds_take

    if path.is_dir():
        return FileType.CHARACTER if any(file.suffix.lower() == ".obj" for file in path.iterdir()) else FileType.BATCH
    if is_scene_source(path):
        return FileType.SCENE
    if path.suffix.lower() in spreadsheet.EXTENSIONS or (path.is_file() and holds_take(path)):
        return FileType.BATCH
    others = {".json": FileType.MAPPING, EXTENSION: FileType.PROJECT, styling.EXTENSION: FileType.STYLE}
    return (dict.fromkeys(EXTENSIONS, FileType.CHARACTER) | others).get(path.suffix.lower(), FileType.AUDIO)
