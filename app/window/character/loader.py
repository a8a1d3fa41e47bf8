"""Opens characters and mappings, and keeps the document's puppet up to date with the project."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from ....assets import DEFAULT_HEAD
from ....engine.errors import LipwrightError, NoRigError, explain
from ....engine.face.mapping import Mapping
from ....engine.progress import Progress
from ....engine.project import Media
from ....engine.system.files import is_one_of
from ..shell import Shell
from ..worker import Worker

if TYPE_CHECKING:
    from ....engine.face.character import Character
    from ....engine.face.puppet import Puppet

KEPT_CHARACTERS = 4


class CharacterLoader(QObject):
    found_no_mouth = Signal()
    """A character was opened whose mouth has to be mapped by hand."""
    found_no_rig = Signal(Path)
    """A file was chosen that holds only a mesh."""

    def __init__(self, shell: Shell, locate: Callable[[Media], None]) -> None:
        super().__init__(shell)
        self.opening, self.fitting = shell.watch(Worker(self)), shell.watch(Worker(self), warn=False)
        self.mapping_files: list[Path] = []
        """The mapping files that were loaded or saved, which no export may replace."""
        self._document, self._notice, self._locate = shell.document, shell.notice, locate
        self._hint = shell.hint
        self._automatic: dict[Media | None, Puppet] = {}
        """Each character with its automatic mapping."""
        self._wanted: tuple[Media | None, Mapping | None] | None = None
        self._fitted: tuple[Media | None, Mapping | None] | None = None
        """The character and the mapping that the project asks for, and those that the puppet has."""
        self._last_opened = DEFAULT_HEAD
        self.fitting.failed.connect(self._show_default_head)
        self.fitting.cancelled.connect(partial(self._show_default_head, "The character was not opened."))
        shell.follow(self._follow_project, self._document.events.project)
        self._document.replaced.connect(self.opening.drop)

    @property
    def puppet(self) -> Puppet | None:
        """The puppet of the project's character and mapping, or None while another is shown."""
        project = self._document.project
        return self._document.puppet if self._fitted == (project.character, project.mapping) else None

    @property
    def has_mapping(self) -> bool:
        return self._document.project.character in self._automatic

    @property
    def mapping(self) -> Mapping | None:
        """The current mapping, whose puppet may not be built yet."""
        project = self._document.project
        automatic = self._automatic.get(project.character)
        from ....engine.face.automap import mapping_for

        return mapping_for(automatic.source_character, project.mapping or automatic.mapping) if automatic else None

    def open(self, path: Path, mapping: Path | None = None) -> None:
        self._last_opened = path
        self.opening.start(f"Opening {path.name}", partial(_open_if_rigged, path), partial(self._opened, mapping))

    def remap(self, label: str, mapping: Mapping | None) -> None:
        self._document.edit(label, replace(self._document.project, mapping=mapping))

    def load_mapping(self, path: Path) -> None:
        chosen = self._document.project.character
        if self.opening.busy or not (automatic := self._automatic.get(chosen)):
            # The mapping is for the character that is being opened.
            self.open(self._last_opened if self.opening.busy else chosen.path if chosen else DEFAULT_HEAD, path)
            return
        try:
            mapping = Mapping.load(path)
        except LipwrightError as error:
            self._notice.warn(str(error))
            return
        fitted, missing = mapping.limited_to(automatic.character), mapping.missing_from(automatic.character)
        if missing and not fitted.channels:
            self._notice.warn(f"{path.name} is for another character: this one has no '{missing[0]}'.")
            return
        self.mapping_files.append(path)
        self.remap("load mapping", fitted)
        if missing:
            others = f" and {len(missing) - 1} more" if missing[1:] else ""
            self._notice.warn(f"{path.name} is loaded without '{missing[0]}'{others}, which this character lacks.")

    def save_mapping(self, path: Path) -> None:
        document = self._document
        try:
            if is_one_of(path, [document.path, *(media.path for media in document.project.media)]):
                raise LipwrightError(f"{path.name} is open in this window: give the mapping another name.")
            if self.mapping:
                self.mapping.save(path)
                self.mapping_files.append(path)
        except (LipwrightError, OSError) as error:
            self._notice.warn(explain(error))

    def _opened(self, mapping: Path | None, opened: tuple[Media | None, Puppet] | None) -> None:
        if not opened:
            self.found_no_rig.emit(self._last_opened)
            return
        (media, puppet), project = opened, self._document.project
        self._keep(media, puppet)
        self._document.preview = None
        # A character that is opened again, as it is after each change to it, keeps its mapping.
        again = _path_of(media) == _path_of(project.character)
        if project.mapping and project.mapping.is_automatic:
            again = media == project.character  # The changed file may have new shapes.
        self._document.edit(
            "open character", replace(project, character=media, mapping=project.mapping if again else None)
        )
        self._reload()
        is_automatic = puppet.speaks and not mapping and not self._document.project.mapping
        problems = [finding for finding in puppet.findings if finding.result != "works" and is_automatic]
        if notes := [*(finding.sentence for finding in problems), *puppet.character.notes]:
            role = "problem" if any(finding.result == "fails" for finding in problems) else ""
            self._notice.tell(" ".join(notes), role=role, topic="character")
        if mapping:
            self.load_mapping(mapping)
        elif not puppet.speaks and not self._document.project.mapping:
            self.found_no_mouth.emit()
        else:
            self._hint(f"{puppet.account()[0]} Click Mapping for details.")

    def _keep(self, media: Media | None, automatic: Puppet) -> None:
        others = [(other, kept) for other, kept in self._automatic.items() if other != media]
        self._automatic = dict([*others[1 - KEPT_CHARACTERS :], (media, automatic)])

    def _reload(self) -> None:
        self._wanted = None
        self._follow_project()

    def _follow_project(self) -> None:
        wanted = (self._document.project.character, self._document.project.mapping)
        if wanted == self._wanted:
            return
        self._wanted, (media, mapping) = wanted, wanted
        self._notice.withdraw("character")
        if (automatic := self._automatic.get(media)) and mapping is None:
            self.fitting.drop()
            self._fit(wanted, (automatic, automatic))
        else:
            task = "Applying the mapping" if automatic else f"Opening {_path_of(media).name}"
            self.fitting.start(task, partial(_puppets, media, mapping, automatic), partial(self._fit, wanted))

    def _fit(self, fitted: tuple[Media | None, Mapping | None], puppets: tuple[Puppet, Puppet]) -> None:
        self._keep(fitted[0], puppets[0])
        self._fitted, self._document.puppet = fitted, puppets[1]

    def _show_default_head(self, reason: str) -> None:
        """Report why the character failed to open, and show the default head, which is never exported in its place."""
        if not (media := self._document.project.character):
            self._notice.tell(reason, "Try again", self._reload, "problem", topic="character")
            return
        there = os.access(media.path, os.F_OK)  # Path.exists raises in a folder that may not be read.
        offer = ("Try again", self._reload) if there else ("Locate…", partial(self._locate, media))
        self._notice.tell(f"{reason} The default head is shown instead.", *offer, "problem", topic="character")
        work = partial(_puppets, None, None, self._automatic.get(None))
        self.fitting.start("Opening the default head", work, partial(self._fit, (None, None)))


def _path_of(character: Media | None) -> Path:
    return character.path if character else DEFAULT_HEAD


def _open_character(path: Path, progress: Progress) -> tuple[Media | None, Puppet]:
    from ....engine.characters import load_character

    character = load_character(path)
    progress(f"Mapping {path.name}", 0)
    return None if path == DEFAULT_HEAD else Media.of(character.source or path), _puppet(character, None)


def _open_if_rigged(path: Path, progress: Progress) -> tuple[Media | None, Puppet] | None:
    try:
        return _open_character(path, progress)
    except NoRigError:
        return None


def _puppets(
    media: Media | None, mapping: Mapping | None, automatic: Puppet | None, progress: Progress
) -> tuple[Puppet, Puppet]:
    """Return the character's puppet with the automatic mapping, and its puppet with `mapping`."""
    automatic = automatic or _open_character(_path_of(media), progress)[1]
    return automatic, _puppet(automatic.source_character, mapping) if mapping else automatic


def _puppet(character: Character, mapping: Mapping | None) -> Puppet:
    from ....engine.face.puppet import Puppet
    from ....engine.layers import performance  # noqa: F401

    puppet = Puppet(character, mapping)
    # These, and that import, are slow the first time, which should not be on the UI thread.
    _ = puppet.face_bounds, puppet.mouth_bounds
    puppet.account()
    return puppet
