"""Giving a scene the speakers and the characters that its source names."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ...errors import LipwrightError, explain
from ...face.mapping import Mapping as RigMapping
from ...models.draw import Draw
from ...project import Line, Media, Project, Speaker
from ...project.project import SOLE_SPEAKER
from ...system.files import check_exist
from ...system.paths import folded
from ..digest import digest
from ..options import Options
from .lines import LineMaker
from .matching import grouped
from .sources import Dialogue, SourceLine


def with_cast(
    project: Project,
    dialogue: Dialogue,
    matches: Mapping[SourceLine, Line],
    characters: Mapping[str, Path],
    maker: LineMaker,
) -> tuple[Project, dict[SourceLine, Speaker]]:
    """Add the speakers that are new, give them their characters, and return each line's speaker too."""
    ids = {folded(speaker.name): speaker.id for speaker in project.speakers}
    named = {folded(source.speaker) for source in dialogue.lines}
    recast = {source for source, line in matches.items() if _is_recast(source, line)}
    for source, line in matches.items():
        # The user may have renamed them, in the project or all through the source.
        is_renamed = source not in recast or (line.imported and folded(line.imported.speaker) not in named)
        if line.speaker and source.speaker and is_renamed:
            if folded(source.speaker) not in ids and source in recast:
                project = _renamed(project, line, source.speaker)
            ids.setdefault(folded(source.speaker), line.speaker)
    spoken_by: dict[SourceLine, str] = {}
    for source in dialogue.lines:
        name = source.speaker or SOLE_SPEAKER
        earlier = matches.get(source)
        if earlier and (id := earlier.speaker) and (not source.speaker or (earlier.imported and source not in recast)):
            spoken_by[source] = id
            continue
        if folded(name) not in ids:
            project = project.with_new_speaker(name)
            speaker, style = project.speakers[-1], source.options.style
            habits = maker.performer().habits(Draw(style).within(maker.performer().styles))
            project = project.with_speaker(
                replace(speaker, style=style, habits=habits, seed=speaker.seed + source.options.seed)
            )
            ids[folded(name)] = speaker.id
        spoken_by[source] = ids[folded(name)]

    options_of = grouped(dialogue.lines, lambda source: ids.get(folded(source.speaker)) or spoken_by[source])
    chosen = {ids[name]: Options(character=path) for name, path in characters.items() if name in ids}
    for speaker in project.speakers:
        given = (source.options for source in options_of[speaker.id] if source.options.character)
        options, imported = chosen.get(speaker.id), speaker.imported
        if own := next(given, None):
            imported = digest((own.character, own.mapping))
            options = options or (own if imported != speaker.imported else None)
        if options:
            project = project.with_speaker(_with_character(speaker, options, imported, dialogue.skipped))
    speakers = {speaker.id: speaker for speaker in project.speakers}
    return project, {source: speakers[id] for source, id in spoken_by.items()}


def _renamed(project: Project, line: Line, name: str) -> Project:
    """Give a line's speaker the source's new name, unless the user has named them."""
    speaker = project.speaker(line.speaker)
    if speaker and line.imported and folded(speaker.name) == folded(line.imported.speaker):
        return project.with_speaker(replace(speaker, name=name))
    return project


def _is_recast(source: SourceLine, line: Line) -> bool:
    """Tell whether the source now gives a line to another speaker."""
    return bool(line.imported and folded(line.imported.speaker) != folded(source.speaker))


def _with_character(speaker: Speaker, options: Options, imported: str, skipped: list[str]) -> Speaker:
    assert options.character
    try:
        check_exist(options.character)
        character = Media.of(options.character)
        mapping = RigMapping.load(options.mapping) if isinstance(options.mapping, Path) else None
    except (LipwrightError, OSError) as error:
        skipped.append(f"{speaker.name}'s character is left out. {explain(error)}")
        return speaker
    is_same = speaker.character and speaker.character.path == character.path
    mapping = mapping or (speaker.mapping if is_same else None)
    return replace(speaker, character=character, mapping=mapping, imported=imported)
