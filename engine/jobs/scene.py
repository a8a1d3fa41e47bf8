"""`lipwright scene`, as one function."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...assets import head_named
from ..errors import LipwrightError
from ..progress import Progress, silently
from ..project import Project
from ..project.cast import MOST_SPEAKERS
from ..project.project import SOLE_SPEAKER
from ..system.files import check_exist
from ..system.paths import folded
from ..timing.timecode import Timebase
from .animate import keyword_options
from .options import SCENE
from .runner import load_performer
from .scene_import.cast import with_cast
from .scene_import.lines import LineMaker
from .scene_import.matching import same_lines, translations
from .scene_import.placement import with_placed, with_removed_lines, with_translated
from .scene_import.sources import read_dialogue
from .scene_import.sources.timecodes import at_recorded_times

if TYPE_CHECKING:
    from ..models.performer import Performer

MOST_LINES = 20_000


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
        project: The scene to update. Only what has changed in the source is applied, so the animator's edits stay.
            Lines that the source lacks stay in the project, with no start.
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

    earlier = earlier.with_rate(rate)
    maker = LineMaker(cache(partial(performer or partial(load_performer, chosen), progress)), progress)
    earlier, removed = with_removed_lines(earlier)
    matches = translations(dialogue, earlier) if translation else same_lines(dialogue, earlier, removed, maker.visemes)
    scene, speakers = with_cast(earlier, dialogue, matches, characters, maker)
    lines = maker.lines(dialogue, speakers, {} if translation else matches)
    if not lines:
        raise LipwrightError(f"{source} has no line that can be used. {' '.join(dialogue.skipped[:1])}".strip())
    if translation:
        scene = with_translated(scene, lines, matches, dialogue)
    else:
        # The second half of a removed line has an id of its own.
        removed |= {line.id for source, line in lines.items() if source in matches and matches[source].id in removed}
        scene = with_placed(scene, lines, matches, dialogue, removed)
    scene = replace(scene, drop_frame=chosen.export.drop_frame or dialogue.drop_frame)
    return ImportedScene(scene.without_lines(removed), dialogue.skipped)
