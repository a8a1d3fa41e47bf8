"""Giving a scene the speakers and the characters that its source names."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ...errors import LipwrightError, explain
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
    project = _with_source_names(project, dialogue, matches)
    ids = {folded(speaker.name): speaker.id for speaker in project.speakers}
    ids |= {folded(speaker.source_name): speaker.id for speaker in project.speakers if speaker.source_name}
    recast = {source for source, line in matches.items() if _is_recast(source, line)}
    spoken_by: dict[SourceLine, str] = {}
    for source in dialogue.lines:
        name = source.speaker or SOLE_SPEAKER
        earlier = matches.get(source)
        if earlier and earlier.imported and not earlier.speaker and source not in recast:
            continue  # The user has removed their speaker.
        if earlier and (id := earlier.speaker) and (not source.speaker or (earlier.imported and source not in recast)):
            spoken_by[source] = id
            continue
        if folded(name) not in ids:
            project = project.with_new_speaker(name)
            speaker, style = project.speakers[-1], source.options.style
            habits = maker.performer().habits(Draw(style).within(maker.performer().styles))
            project = project.with_speaker(
                replace(
                    speaker,
                    source_name=source.speaker,
                    style=style,
                    habits=habits,
                    seed=speaker.seed + source.options.seed,
                )
            )
            ids[folded(name)] = speaker.id
        spoken_by[source] = ids[folded(name)]

    options_of = grouped(dialogue.lines, lambda source: ids.get(folded(source.speaker)) or spoken_by.get(source))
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


def _with_source_names(project: Project, dialogue: Dialogue, matches: Mapping[SourceLine, Line]) -> Project:
    """Record what the source calls each speaker. A new name for most of a speaker's lines renames them."""
    named = {folded(source.speaker) for source in dialogue.lines}
    for name, sources in grouped(dialogue.lines, lambda source: folded(source.speaker)).items():
        if not name or any(folded(speaker.source_name) == name for speaker in project.speakers):
            continue
        free = [each for each in project.speakers if not named & {folded(each.source_name or each.name)} - {name}]
        lines = Counter(matches[source].speaker for source in sources if source in matches)
        found = [each for each in free if folded(each.name) == name] or [each for each in free if lines[each.id]]
        if found:
            speaker, given = max(found, key=lambda each: lines[each.id]), sources[0].speaker
            own = given if speaker.name == speaker.source_name else speaker.name  # Unless the user has named them.
            project = project.with_speaker(replace(speaker, name=own, source_name=given))
    return project


def _is_recast(source: SourceLine, line: Line) -> bool:
    """Tell whether the source now gives a line to another speaker."""
    return bool(source.speaker and line.imported and folded(line.imported.speaker) != folded(source.speaker))


def _with_character(speaker: Speaker, options: Options, imported: str, skipped: list[str]) -> Speaker:
    assert options.character
    try:
        check_exist(options.character)
        character = Media.of(options.character)
        mapping = options.loaded_mapping()
    except (LipwrightError, OSError) as error:
        skipped.append(f"{speaker.name}'s character is left out. {explain(error)}")
        return speaker
    is_same = speaker.character and speaker.character.path == character.path
    mapping = mapping or (speaker.mapping if is_same else None)
    return replace(speaker, character=character, mapping=mapping, imported=imported)
