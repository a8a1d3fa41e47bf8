"""The speakers of a scene, as jobs that each export one whole performance."""

from dataclasses import replace
from pathlib import Path

from ..errors import LipwrightError
from ..project import Project, records
from ..project.cast import Speaker
from ..project.media import absolute
from ..project.parts import Part
from ..scene import Scene
from ..system.paths import folded
from .digest import digest
from .job import SpeakerTrack
from .options import Options


def speaker_tracks(project: Project, source: Path, options: Options) -> tuple[Project, list[SpeakerTrack]]:
    """Return a project as a scene with `options` applied, and the track of each of its speakers."""
    if options.line is not None or any(options.handles) or options.auto_emotion:
        raise LipwrightError("An export by speaker is the whole scene: it takes no line, handles or detected emotions.")
    project = project.as_scene()
    cast = (replace(each, direction=options.directed(each.direction)) for each in project.speakers)
    lines = (replace(line, direction=options.directed(line.direction)) for line in project.lines)
    scene = Scene(project := replace(project, speakers=tuple(cast), lines=tuple(lines)))
    if not scene.lines:
        raise LipwrightError(f"{source} has no line with both a speaker and a start.")
    states = {media: media.state() for media in project.media}
    silent = {media for media, state in states.items() if state != "intact"}
    problems = scene.problems(states)
    inputs = digest([_content(project, source), sorted(each.digest for each in silent)])
    return project, [
        SpeakerTrack(
            speaker.id,
            scene.animation(speaker.id),
            scene.sound(speaker.id if options.own_sound else None, without=silent),
            digest([inputs, speaker.id]),
            tuple(problem.sentence for problem in problems if problem.speaker == speaker.id),
        )
        for speaker in project.speakers
    ]


def speaker_named(project: Project, source: Path, name: str) -> Speaker:
    """Find a speaker by their name, in any letter case, or by their id."""
    if not project.speakers:
        raise LipwrightError(f"{source.name} is not a scene: open it in Lipwright, and add a speaker.")
    for speaker in project.speakers:
        if folded(name) in (folded(speaker.name), folded(speaker.id)):
            return speaker
    names = ", ".join(speaker.name for speaker in project.speakers)
    raise LipwrightError(f"{source.name} has no speaker called '{name}': choose from {names}.")


def with_character(options: Options, project: Project, speaker: str | None) -> Options:
    """Return options with a speaker's character and mapping, unless they name a character."""
    if options.character is not None:
        return options
    character, mapping = project.character_of(speaker)
    return replace(options, character=character, mapping=options.mapping or mapping)


def _content(project: Project, source: Path) -> list[object]:
    """Serialise a project for a digest. Curves that several lines share are listed once."""
    parts: dict[Part, str] = {}
    manifest = records.to_json(project, absolute(source).parent, lambda part: parts.setdefault(part, str(len(parts))))
    return [manifest, list(parts)]
