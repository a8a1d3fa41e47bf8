"""Opens characters and mappings, and keeps the document's puppet up to date with the project."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from ....assets import DEFAULT_HEAD
from ....engine.errors import LipwrightError, NoRigError, explain
from ....engine.face.mapping import Mapping
from ....engine.progress import Progress
from ....engine.project import Media, Project
from ....engine.system.files import is_one_of
from ..shell import Shell
from ..worker import Worker

if TYPE_CHECKING:
    from ....engine.face.character import Character
    from ....engine.face.puppet import Puppet

KEPT_CHARACTERS = 4
CharacterChoice = tuple[Media | None, Mapping | None]
"""A character, or None for the default head, and its mapping."""
DEFAULT: CharacterChoice = (None, None)


class CharacterLoader(QObject):
    found_no_mouth = Signal()
    """A character was opened whose mouth has to be mapped by hand."""
    found_no_rig = Signal(Path)
    """A file was chosen that holds only a mesh."""

    def __init__(self, shell: Shell, locate: Callable[[Media], None]) -> None:
        super().__init__(shell)
        self.opening, self.loading = shell.watch(Worker(self)), shell.watch(Worker(self), warn=False)
        self.mapping_files: list[Path] = []
        """The mapping files that were loaded or saved, which no export may replace."""
        self._document, self._notice, self._locate = shell.document, shell.notice, locate
        self._hint = shell.hint
        self._automatic: dict[Media | None, Puppet] = {}
        """Each character with its automatic mapping."""
        self._modified: dict[Media | None, float | None] = {}
        """When each of those characters' files had last been changed, as it was read."""
        self._wanted: CharacterChoice | None = None
        self._shown: CharacterChoice | None = None
        """The character and the mapping that the project asks for, and those that the puppet has."""
        self._requested: dict[str | None, Path] = {}
        """The character that was last chosen for each speaker's id."""
        self.loading_cast = shell.watch(Worker(self))
        self._cast: list[tuple[CharacterChoice, Puppet | None]] = []
        """The puppets of a scene's speakers, and None for each that could not be opened."""
        self._loading_rig = DEFAULT
        self.loading_cast.failed.connect(lambda: self._add_to_cast(None))
        self.loading_cast.cancelled.connect(lambda: self._add_to_cast(None))
        self.loading.failed.connect(self._show_default_head)
        self.loading.cancelled.connect(partial(self._show_default_head, "The character was not opened."))
        shell.follow(self._follow_project, self._document.events.project, self._document.events.speaker)
        self._document.replaced.connect(self._forget)

    @property
    def puppet(self) -> Puppet | None:
        """The puppet of the current character and mapping, or None while another is shown."""
        return self._document.puppet if self._shown == self._current else None

    def puppet_of(self, speaker: str | None) -> Puppet | None:
        """Return the puppet of a speaker's id or of a line's `speaker`, or None if it is not open."""
        rig = _rig_of(self._document.project, speaker)
        return self._document.puppet if rig == self._shown else self._cast_puppet(rig)

    @property
    def _current(self) -> CharacterChoice:
        return _rig_of(self._document.project, self._document.speaker_id)

    @property
    def has_mapping(self) -> bool:
        return self._current[0] in self._automatic

    @property
    def mapping(self) -> Mapping | None:
        """The current mapping, whose puppet may not be built yet."""
        from ....engine.face.automap import mapping_for

        character, mapping = self._current
        automatic = self._automatic.get(character)
        return mapping_for(automatic.source_character, mapping or automatic.mapping) if automatic else None

    def open(self, path: Path, mapping: Path | None = None) -> None:
        """Open a character for the current speaker, or for the project if there is none."""
        id = self._document.speaker_id
        self._requested[id], done = path, partial(self._opened, id, path, mapping)
        self.opening.enqueue(id, f"Opening {path.name}", partial(_open_if_rigged, path), done)

    def remap(self, label: str, mapping: Mapping | None) -> None:
        document = self._document
        if document.speaker:
            document.edit_speaker(label, replace(document.speaker, mapping=mapping))
        else:
            document.edit(label, replace(document.project, mapping=mapping))

    def load_mapping(self, path: Path) -> None:
        chosen, id = self._current[0], self._document.speaker_id
        if self.opening.has(id) or not (automatic := self._automatic.get(chosen)):
            # The mapping is for the character that is being opened.
            self.open(self._requested[id] if self.opening.has(id) else _path_of(chosen), path)
            return
        try:
            mapping = Mapping.load(path)
        except LipwrightError as error:
            self._notice.warn(str(error))
            return
        limited, missing = mapping.limited_to(automatic.character), mapping.missing_from(automatic.character)
        if missing and not limited.channels:
            self._notice.warn(f"{path.name} is for another character: this one has no '{missing[0]}'.")
            return
        self.mapping_files.append(path)
        self.remap("load mapping", limited)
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

    def _forget(self) -> None:
        self.opening.drop()
        self._wanted = None  # A character that failed to open is tried again, even if the next project has it too.
        changed = [media for media in self._automatic if self._modified[media] != _mtime_of(media)]
        self._automatic = {media: kept for media, kept in self._automatic.items() if media not in changed}
        self._cast = [kept for kept in self._cast if kept[0][0] not in changed]
        self._shown = None if self._shown and self._shown[0] in changed else self._shown

    def _opened(
        self, id: str | None, path: Path, mapping: Path | None, opened: tuple[Media | None, Puppet] | None
    ) -> None:
        if not opened:
            self.found_no_rig.emit(path)
            return
        (media, puppet), project = opened, self._document.project
        if id and not project.speaker(id):
            return
        self._keep(media, puppet)
        self._cast = [kept for kept in self._cast if kept[0][0] != media]
        self._document.preview = None
        # A character that is opened again, as it is after each change to it, keeps its mapping.
        before, kept = _rig_of(project, id)
        if _path_of(media) != _path_of(before) or (kept and kept.is_automatic and media != before):
            kept = None  # An automatic mapping would miss the shapes that a changed file has gained.
        if speaker := project.speaker(id):
            speaker = replace(speaker, character=media or _built_in(DEFAULT_HEAD), mapping=kept)
            self._document.edit_speaker("open character", speaker)
            if self._document.speaker_id != id:  # The user has moved on meanwhile.
                self._document.show_scene(id)
        else:
            self._document.edit("open character", replace(project, character=media, mapping=kept))
        self._reload()
        is_automatic = puppet.speaks and not mapping and not kept
        problems = [finding for finding in puppet.findings if finding.result != "works" and is_automatic]
        if notes := [*(finding.sentence for finding in problems), *puppet.character.notes]:
            role = "problem" if any(finding.result == "fails" for finding in problems) else ""
            self._notice.tell(" ".join(notes), role=role, topic="character")
        if mapping:
            self.load_mapping(mapping)
        elif not puppet.speaks and not kept:
            self.found_no_mouth.emit()
        else:
            self._hint(f"{puppet.account()[0]} Click Mapping for details.")

    def _keep(self, media: Media | None, automatic: Puppet) -> None:
        if self._automatic.get(media) is not automatic:
            self._modified[media] = _mtime_of(media)
        others = [(other, kept) for other, kept in self._automatic.items() if other != media]
        cast = {character for character, _ in self._cast_rigs()}
        old = [pair for pair in others[: 1 - KEPT_CHARACTERS] if pair[0] in cast]
        self._automatic = dict([*old, *others[1 - KEPT_CHARACTERS :], (media, automatic)])

    def _cast_rigs(self) -> list[CharacterChoice]:
        """List what a scene needs: its speakers' characters, and the project's own if a line has no speaker."""
        project = self._document.project
        ids: list[str | None] = [speaker.id for speaker in project.speakers]
        if ids and any(line.speaker is None for line in project.lines):
            ids.append(None)
        return [_rig_of(project, id) for id in ids]

    def _cast_puppet(self, rig: CharacterChoice) -> Puppet | None:
        return next((puppet for kept, puppet in self._cast if kept == rig), None)

    def _follow_cast(self) -> None:
        """Open the cast's characters one after another. The default head is shown for any that fails."""
        rigs = self._cast_rigs()
        if failed := [kept for kept, puppet in self._cast if not puppet and kept in rigs]:
            rigs.append(DEFAULT)
        self._cast = [kept for kept in self._cast if kept[0] in rigs]
        shown = (self._cast_puppet(DEFAULT if rig in failed else rig) for rig in rigs)
        speakers = zip(self._document.project.speakers, shown, strict=False)
        self._document.puppets = {speaker.id: puppet for speaker, puppet in speakers if puppet}
        tried = [kept for kept, _ in self._cast]
        waiting = [rig for rig in rigs if rig not in tried]
        if waiting and not (self.loading.busy or self.loading_cast.busy):
            self._loading_rig = media, mapping = waiting[0]
            work = partial(_puppets, media, mapping, self._automatic.get(media))
            self.loading_cast.start(f"Opening {_path_of(media).name}", work, self._add_to_cast, deferred=True)

    def _add_to_cast(self, puppets: tuple[Puppet, Puppet] | None) -> None:
        if puppets:
            self._keep(self._loading_rig[0], puppets[0])
        if not self._cast_puppet(self._loading_rig):
            self._cast.append((self._loading_rig, puppets[1] if puppets else None))
        self._follow_cast()

    def _reload(self) -> None:
        self._wanted = None
        self._follow_project()

    def _follow_project(self) -> None:
        if (wanted := self._current) != self._wanted:
            self._load(wanted)
        self._follow_cast()

    def _load(self, wanted: CharacterChoice) -> None:
        self._wanted, (media, mapping) = wanted, wanted
        self._notice.withdraw("character")
        automatic = self._automatic.get(media)
        if automatic and (puppet := self._cast_puppet(wanted) if mapping else automatic):
            self.loading.drop()
            self._show(wanted, (automatic, puppet))
        else:
            task = "Applying the mapping" if automatic else f"Opening {_path_of(media).name}"
            self.loading.start(task, partial(_puppets, media, mapping, automatic), partial(self._show, wanted))

    def _show(self, rig: CharacterChoice, puppets: tuple[Puppet, Puppet]) -> None:
        self._keep(rig[0], puppets[0])
        self._shown, self._document.puppet = rig, puppets[1]
        self._cast = [*(kept for kept in self._cast if kept[0] != rig), (rig, puppets[1])]
        own, character = rig[1], puppets[0].character
        if own and not own.is_automatic and (missing := own.missing_from(character)):
            from ....engine.face.mapping_summary import listed

            sentence = f"{character.name} does not have these parts of your mapping: {listed(missing)}."
            self._notice.tell(f"{sentence} Click Mapping to choose others.", role="problem", topic="character")
        self._follow_cast()

    def _show_default_head(self, reason: str) -> None:
        """Report why the character failed to open, and show the default head, which is never exported in its place."""
        if not (media := self._current[0]):
            self._notice.tell(reason, "Try again", self._reload, "problem", topic="character")
            return
        there = os.access(media.path, os.F_OK)  # Path.exists raises in a folder that may not be read.
        offer = ("Try again", self._reload) if there else ("Locate…", partial(self._locate, media))
        self._notice.tell(f"{reason} The default head is shown instead.", *offer, "problem", topic="character")
        work = partial(_puppets, None, None, self._automatic.get(None))
        self.loading.start("Opening the default head", work, partial(self._show, DEFAULT))


_built_in = cache(Media.of)


def _rig_of(project: Project, speaker: str | None) -> CharacterChoice:
    owner = project.speaker(speaker) or project
    path = project.character_of(speaker)[0]
    return None if path in (None, DEFAULT_HEAD) else owner.character or _built_in(path), owner.mapping


def _path_of(character: Media | None) -> Path:
    return character.path if character else DEFAULT_HEAD


def _mtime_of(character: Media | None) -> float | None:
    try:
        return _path_of(character).stat().st_mtime
    except OSError:
        return None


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
    from ....engine.layers import performance  # noqa: F401 (Posing needs it, and the UI thread would stall.)

    puppet = Puppet(character, mapping)
    # These are slow the first time, which should not be on the UI thread.
    _ = puppet.face_bounds, puppet.mouth_bounds
    puppet.account()
    return puppet
