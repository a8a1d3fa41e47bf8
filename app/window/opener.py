"""Takes the files that the user picks or drops to whatever opens them, and guards unsaved mapping edits."""

from enum import Enum, auto
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ...assets import DEFAULT_HEAD, SAMPLE_LINE
from ...engine.jobs.folder import RECORDING_EXTENSIONS
from ...engine.progress import Progress
from ...widgets.parts import ask
from ...widgets.path_field import documents, pick_destination, pick_file
from .director import Director
from .document import Document
from .rigger import Rigger
from .worker import Worker


class Kind(Enum):
    AUDIO = auto()
    CHARACTER = auto()
    MAPPING = auto()
    BATCH = auto()


class Opener(QObject):
    began = Signal()
    batch_wanted = Signal(Path)
    passed_over = Signal(Path)
    """Of several recordings, only this one was opened."""

    def __init__(self, document: Document, director: Director, rigger: Rigger, window: QWidget) -> None:
        super().__init__(window)
        self.sorting = Worker(self)
        self._document, self._director, self._rigger, self._window = document, director, rigger, window

    def open(self, paths: list[Path], or_sample: bool = False) -> None:
        """Open each path as what it is. With `or_sample`, the sample line stands in if none of them is audio."""
        self.sorting.start("", partial(_sort, paths), partial(self._open_sorted, or_sample=or_sample))

    def pick_audio(self) -> None:
        patterns = " ".join(f"*{extension}" for extension in sorted(RECORDING_EXTENSIONS))
        self._pick("Open audio", f"Sound and video ({patterns})")

    def pick_character(self) -> None:
        self._pick("Open a character", "Characters (*.glb *.gltf *.vrm *.fbx *.obj)")

    def pick_mapping(self) -> None:
        if path := pick_file(self._window, self._mapping_path().parent, "Load a mapping", "Mappings (*.json)"):
            self._open_sorted({Kind.MAPPING: [path]})

    def save_mapping(self) -> bool:
        path = pick_destination(self._window, self._mapping_path(), "Save the mapping")
        return path is not None and self._rigger.save_mapping(path)

    def may_leave_mapping(self) -> bool:
        """Whether it has no edits, or the user has now saved them or let them go."""
        if not self._document.mapping_unsaved:
            return True
        answer = ask(self._window, "The mapping has edits that are not saved.", "Save…", "Discard")
        return self.save_mapping() if answer == "Save…" else answer is not None

    def _pick(self, title: str, kinds: str) -> None:
        if path := pick_file(self._window, self._document.folder or documents(), title, kinds):
            self.open([path])

    def _open_sorted(self, kinds: dict[Kind, list[Path]], or_sample: bool = False) -> None:
        self.began.emit()
        usual = {Kind.AUDIO: SAMPLE_LINE} if or_sample else {}
        if not (self._document.rig or self._rigger.opening.busy):
            usual[Kind.CHARACTER] = DEFAULT_HEAD
        first = usual | {kind: paths[0] for kind, paths in kinds.items()}
        if Kind.CHARACTER in first:
            if self.may_leave_mapping():
                self._rigger.open(first[Kind.CHARACTER], first.get(Kind.MAPPING))
        elif Kind.MAPPING in first and self.may_leave_mapping():
            self._rigger.load_mapping(first[Kind.MAPPING])
        if Kind.AUDIO in first:
            self._director.open(first[Kind.AUDIO])
        if Kind.BATCH in first:
            self.batch_wanted.emit(first[Kind.BATCH])
        if len(kinds.get(Kind.AUDIO, ())) > 1:
            self.passed_over.emit(first[Kind.AUDIO])

    def _mapping_path(self) -> Path:
        source = rig.character.source if (rig := self._document.rig) else None
        if source is None or source == DEFAULT_HEAD:
            return documents() / "head.mapping.json"
        return source.with_name(f"{source.stem}.mapping.json")


def _sort(paths: list[Path], progress: Progress) -> dict[Kind, list[Path]]:
    kinds: dict[Kind, list[Path]] = {}
    for path in paths:
        kinds.setdefault(_kind(path), []).append(path.absolute())
    return kinds


def _kind(path: Path) -> Kind:
    """Whatever is not known is taken for audio, which has many extensions and is judged by its content."""
    from ...engine.characters import EXTENSIONS

    if path.is_dir():
        return Kind.CHARACTER if any(file.suffix.lower() == ".obj" for file in path.iterdir()) else Kind.BATCH
    known = dict.fromkeys(EXTENSIONS, Kind.CHARACTER) | {".json": Kind.MAPPING, ".csv": Kind.BATCH}
    return known.get(path.suffix.lower(), Kind.AUDIO)
