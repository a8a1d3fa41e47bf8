"""Opens characters and mappings, and sees to it that the document's rig has its puppet."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from ...assets import DEFAULT_HEAD
from ...engine.errors import LipwrightError, explain
from ...engine.face.mapping import Mapping
from ...engine.progress import Progress
from .document import Document, Rig
from .worker import Worker

if TYPE_CHECKING:
    from ...engine.face.character import Character
    from ...engine.face.puppet import Puppet


class Rigger(QObject):
    failed = Signal(str)
    mute = Signal()
    """A character was opened whose mouth has to be mapped by hand."""

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.opening, self.fitting = Worker(self), Worker(self)
        self._document = document
        self._path = DEFAULT_HEAD
        self.opening.failed.connect(self.failed)
        self.opening.failed.connect(self._fall_back)
        self.opening.cancelled.connect(self._fall_back)
        self.fitting.failed.connect(self.failed)
        document.events.rig.connect(self._follow_rig)

    def open(self, path: Path, mapping: Path | None = None) -> None:
        self._path = path
        self.opening.start(f"Opening {path.name}", partial(_open_puppet, path), partial(self._opened, mapping))

    def load_mapping(self, path: Path) -> None:
        if self.opening.busy or not (rig := self._document.rig):
            self.open(self._path, path)  # It is meant for the character that is on its way.
            return
        try:
            mapping = Mapping.load(path)
        except LipwrightError as error:
            self.failed.emit(str(error))
            return
        fitted, missing = mapping.limited_to(rig.character), mapping.missing_from(rig.character)
        if missing and not fitted.shapes:
            self.failed.emit(f"{path.name} is for another character: this one has no '{missing[0]}'.")
            return
        self._document.keep_mapping(path.resolve(), fitted)
        self._document.remap("load mapping", fitted)
        if missing:
            others = f" and {len(missing) - 1} more" if missing[1:] else ""
            self.failed.emit(f"{path.name} is loaded without '{missing[0]}'{others}, which this character lacks.")

    def save_mapping(self, path: Path) -> bool:
        document = self._document
        if not document.rig:
            return False
        try:
            if path.exists() and any(source.exists() and path.samefile(source) for source in document.sources):
                raise LipwrightError(f"{path.name} is open in this window: give the mapping another name.")
            document.rig.mapping.save(path)
        except (LipwrightError, OSError) as error:
            self.failed.emit(explain(error))
            return False
        document.keep_mapping(path.resolve(), document.rig.mapping)
        return True

    def reset_mapping(self) -> None:
        if rig := self._document.rig:
            self._document.remap("reset mapping", self._document.kept_mappings[rig.character])

    def _opened(self, mapping: Path | None, puppet: Puppet) -> None:
        document = self._document
        document.preview = None
        document.keep_mapping(puppet.character, puppet.mapping)
        document.puppet = puppet
        document.history.do("open character", "rig", Rig(puppet.character, puppet.mapping))
        if mapping:
            self.load_mapping(mapping)
        elif not puppet.speaks:
            self.mute.emit()

    def _fall_back(self) -> None:
        if self._document.rig is None and self._path != DEFAULT_HEAD:
            self.open(DEFAULT_HEAD)

    def _follow_rig(self, rig: Rig) -> None:
        if self._document.puppet_ready:
            self.fitting.drop()
        else:
            work = partial(_fit_puppet, rig.character, rig.mapping)
            self.fitting.start("Fitting the lips", work, partial(setattr, self._document, "puppet"))


def _open_puppet(path: Path, progress: Progress) -> Puppet:
    from ...engine.characters import load_character

    character = load_character(path)
    progress(f"Mapping {path.name}", 0)
    return _fit_puppet(character, None, progress)


def _fit_puppet(character: Character, mapping: Mapping | None, progress: Progress) -> Puppet:
    from ...engine.face.puppet import Puppet
    from ...engine.renderer.camera import Camera

    puppet = Puppet(character, mapping)
    # These are slow the first time, which should not be on the UI thread.
    Camera.framing(puppet.face_bounds)
    puppet.account()
    return puppet
