"""`lipwright scene`, as one function."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ...assets import head_named
from ..errors import LipwrightError, explain
from ..face.mapping import Mapping as RigMapping
from ..models.draw import Draw
from ..progress import Progress, silently
from ..project import Line, Media, Project, Speaker
from ..project.cast import MOST_SPEAKERS
from ..project.line import LONGEST_SCENE
from ..project.project import PAUSE, SOLE_SPEAKER
from ..scene.translation import translated
from ..system.files import check_exist
from ..system.paths import folded
from ..timing.timecode import Timebase
from .animate import keyword_options
from .options import SCENE, Options
from .runner import load_performer
from .scene_lines import LineMaker
from .scene_sources import Dialogue, SourceLine, read_dialogue
from .scene_sources.timecodes import at_recorded_times

if TYPE_CHECKING:
    from ..models.performer import Performer

MOST_LINES = 20_000
LONGEST_DELAY = 600
"""An updated scene keeps its first frame if the new timecodes start at most this many seconds later."""

Item = TypeVar("Item")


class ImportedScene(NamedTuple):
    project: Project
    skipped: list[str]
    """A sentence for each line that could not be used."""


def import_scene(
    source: Path | str,
    project: Project | None = None,
    *,
    translation: bool = False,
    cast: Mapping[str, Path | str] | None = None,
    subtitles: Path | str | None = None,
    timecodes: bool = True,
    performer: Callable[[Progress], Performer] | None = None,
    progress: Progress = silently,
    **options: object,
) -> ImportedScene:
    """Make an animated scene from a production's files, or bring a scene up to date with them.

    Args:
        source: A sheet, a folder of recordings, one long recording, its .srt or .vtt file, or an .otio file.
        project: The scene to update. Its lines move and keep their takes and direction, and those that the source
            lacks stay in the project, with no start.
        translation: Whether the source is `project` in another language. The result is then a copy to save apart.
        cast: The character of each speaker, by name: a rig's file or a built-in head.
        subtitles: A long recording's subtitles, if they are not beside it under the same name.
        timecodes: Whether lines with no start begin at their Broadcast Wave timecodes, if all have one.
        performer: Returns the model, and is called only if a line needs it. By default, the options choose one.
        progress: Called with a task's name and the fraction that is done. It may raise `CancelledError`.
        **options: As for `animate`, wherever the source gives none: `style`, `seed`, `steps`, `variation`, `emotion`,
            the controls, `channel`, `character`, `mapping`, `fps`, `drop_frame`, `model`, `encoder` and `device`.

    Returns:
        The `project`, to give to `save_project`, and a sentence for each line that was `skipped`.

    Raises:
        LipwrightError: The source or an option cannot be used, or none of its lines can.
        TypeError: An option is unknown.
    """
    chosen, earlier = keyword_options("import_scene", options, SCENE), (project or Project()).as_scene()
    if translation and not earlier.lines:
        raise LipwrightError("A copy in another language needs the scene to copy.")
    if earlier.lines:
        chosen = replace(chosen, export=earlier.export_options(None, chosen.export))
    dialogue = read_dialogue(Path(source), chosen, Path(subtitles) if subtitles else None, progress)
    if len(dialogue.lines) > MOST_LINES or len({line.speaker for line in dialogue.lines}) > MOST_SPEAKERS:
        raise LipwrightError(
            f"A scene holds {MOST_LINES:,} lines and {MOST_SPEAKERS} speakers at most: divide {source}."
        )
    rate = chosen.export.fps or dialogue.rate or earlier.rate
    if timecodes and not translation and all(line.start is None for line in dialogue.lines):
        dialogue = at_recorded_times(dialogue, Timebase(rate, 0, chosen.export.drop_frame))

    # Sampling the takes is the slow step, so anything that can be refused is checked before it.
    characters = {folded(name): head_named(str(path)) for name, path in (cast or {}).items()}
    known = {folded(line.speaker or SOLE_SPEAKER) for line in dialogue.lines}
    known |= {folded(speaker.name) for speaker in earlier.speakers}
    if dialogue.lines and (unknown := [name for name in cast or () if folded(name) not in known]):
        raise LipwrightError(f"{source} has no speaker called '{unknown[0]}': it has {', '.join(sorted(known))}.")
    check_exist(*characters.values(), *chosen.files)

    maker = LineMaker(cache(partial(performer or partial(load_performer, chosen), progress)), progress)
    matches = _translations(dialogue, earlier) if translation else _same_lines(dialogue.lines, earlier)
    scene, speakers = _with_cast(earlier, dialogue, matches, characters, maker)
    lines = maker.lines(dialogue, speakers, {} if translation else matches)
    if not lines:
        raise LipwrightError(f"{source} has no line that can be used. {' '.join(dialogue.skipped[:1])}".strip())
    scene = _translated(scene, lines, matches, dialogue) if translation else _placed(scene, lines, dialogue, rate)
    scene = replace(scene, rate=rate, drop_frame=chosen.export.drop_frame or dialogue.drop_frame)
    return ImportedScene(scene, dialogue.skipped)


def _same_lines(sources: Sequence[SourceLine], project: Project) -> dict[SourceLine, Line]:
    """Match each source line to the project's line that shares most of the same recording, or else of the same path.

    If a line was cut in two, both halves match it.
    """
    by_content, by_path = defaultdict(list), defaultdict(list)
    for line in project.lines:
        by_content[line.audio.file.digest].append(line)
        by_path[line.audio.path].append(line)
    matches: dict[SourceLine, Line] = {}
    taken: set[str] = set()
    media_of = cache(Media.of)

    def overlap(source: SourceLine, line: Line) -> tuple[bool, bool, float, bool]:
        start, end = source.trim[0], source.trim[1] or line.audio.duration
        shared = float(min(end, line.trim[1]) - max(start, line.trim_start))
        return shared > 0, line.id not in taken, shared, line.start is not None

    for source in sources if project.lines else ():
        if source.audio.is_file():
            file = media_of(source.audio)
            candidates = by_content.get(file.digest) or by_path.get(file.path, [])
            candidates = [line for line in candidates if line.audio.channel == source.options.channel]
            if candidates and overlap(source, best := max(candidates, key=partial(overlap, source)))[0]:
                matches[source] = best
                taken.add(best.id)
    return matches


def _translations(dialogue: Dialogue, project: Project) -> dict[SourceLine, Line]:
    """Match lines by their names, and the rest in order: each speaker's, or else all together."""
    left = sorted((line for line in project.lines if line.start is not None), key=lambda line: line.span)
    names = {speaker.id: folded(speaker.name) for speaker in project.speakers}
    matches: dict[SourceLine, Line] = {}
    groupings: list[tuple[Callable[[SourceLine], str], Callable[[Line], str | None]]] = [
        (lambda source: folded(source.name), lambda line: folded(line.name)),
        (lambda source: folded(source.speaker), lambda line: names.get(line.speaker or "")),
        (lambda source: "", lambda line: ""),
    ]
    for key_of_source, key_of_line in groupings:
        sources = _grouped((source for source in dialogue.lines if source not in matches), key_of_source)
        for key, lines in _grouped(left, key_of_line).items():
            if len(sources[key]) == len(lines):
                matches.update(zip(sources[key], lines, strict=True))
        taken = {line.id for line in matches.values()}
        left = [line for line in left if line.id not in taken]
    unmatched = (source for source in dialogue.lines if source not in matches)
    dialogue.skipped += (
        f"'{source.name}' is left out. Name it as the line that it translates." for source in unmatched
    )
    dialogue.lines = [source for source in dialogue.lines if source in matches]
    return matches


def _grouped(items: Iterable[Item], key: Callable[[Item], str | None]) -> dict[str | None, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _with_cast(
    project: Project,
    dialogue: Dialogue,
    matches: Mapping[SourceLine, Line],
    characters: Mapping[str, Path],
    maker: LineMaker,
) -> tuple[Project, dict[SourceLine, Speaker]]:
    """Add the speakers that are new, give them their characters, and return each line's speaker too."""
    ids = {folded(speaker.name): speaker.id for speaker in project.speakers}
    for source, line in matches.items():
        if line.speaker and source.speaker:  # The user may have renamed them.
            ids.setdefault(folded(source.speaker), line.speaker)
    spoken_by: dict[SourceLine, str] = {}
    for source in dialogue.lines:
        name = source.speaker or SOLE_SPEAKER
        if not source.speaker and source in matches and (id := matches[source].speaker):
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

    options_of = _grouped(dialogue.lines, spoken_by.get)
    chosen = {ids[name]: Options(character=path) for name, path in characters.items() if name in ids}
    for speaker in project.speakers:
        given = (source.options for source in options_of[speaker.id] if source.options.character)
        if options := chosen.get(speaker.id) or next(given, None):
            project = project.with_speaker(_with_character(speaker, options, dialogue.skipped))
    speakers = {speaker.id: speaker for speaker in project.speakers}
    return project, {source: speakers[id] for source, id in spoken_by.items()}


def _with_character(speaker: Speaker, options: Options, skipped: list[str]) -> Speaker:
    assert options.character
    try:
        check_exist(options.character)
        character = Media.of(options.character)
        mapping = RigMapping.load(options.mapping) if isinstance(options.mapping, Path) else None
    except (LipwrightError, OSError) as error:
        skipped.append(f"{speaker.name}'s character is left out. {explain(error)}")
        return speaker
    is_same = speaker.character and speaker.character.path == character.path
    return replace(speaker, character=character, mapping=mapping or (speaker.mapping if is_same else None))


def _placed(project: Project, lines: Mapping[SourceLine, Line], dialogue: Dialogue, rate: Fraction) -> Project:
    """Give the lines their starts, and take the project's other lines out of the scene."""
    first = project.start_frame if dialogue.start_frame is None else dialogue.start_frame
    # Reactions and targets are in seconds of the scene, so its first frame stays unless a line comes before it.
    delay = (first - project.start_frame) / rate if project.lines and not dialogue.length else Fraction(0)
    if 0 < delay <= LONGEST_DELAY:
        first = project.start_frame
    else:
        delay = Fraction(0)
    placed: dict[str, Line] = {}
    following = Fraction(0)
    for source, line in lines.items():
        start = following if source.start is None else source.start + delay
        if start > LONGEST_SCENE:
            dialogue.skipped.append(f"'{source.name}' is left out. It starts after {LONGEST_SCENE // 3600} hours.")
            continue
        placed[line.id] = line.with_start(start)
        following = max(following, placed[line.id].span[1] + PAUSE)
    others = (line.with_start(None) for line in project.lines if line.id not in placed)
    length = min(dialogue.length, Fraction(LONGEST_SCENE))
    return replace(project, lines=(*placed.values(), *others), start_frame=first, length=length)


def _translated(
    project: Project, lines: Mapping[SourceLine, Line], matches: Mapping[SourceLine, Line], dialogue: Dialogue
) -> Project:
    copies = {}
    for source, new in lines.items():
        copy = translated(matches[source], new)
        copies[copy.id] = copy if source.start is None or dialogue.start_frame else copy.with_start(source.start)
    kept = (line for line in project.lines if line.start is not None and line.id not in copies)
    dialogue.skipped += (f"'{line.name}' has no translation, and keeps its recording." for line in kept)
    return replace(project, lines=tuple(copies.get(line.id, line) for line in project.lines))
