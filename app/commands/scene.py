"""Make an animated scene from a sheet, a folder of recordings, one long recording, subtitles or an editor's cut.

If the output exists, it is updated with what has changed in the source, and your edits stay.
"""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path
from typing import Any

from ...engine.errors import LipwrightError
from ...engine.jobs.options import SCENE
from ...engine.jobs.projects import opened
from ...engine.project import EXTENSION
from ...engine.project.file import is_project
from ...engine.project.relink import up_to_date
from ...engine.project.store import ProjectStore
from ...engine.scene import Scene
from ...engine.system.files import check_folder, is_one_of
from .common.arguments import add_output, add_setting
from .common.console import Console


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = f"lipwright scene SOURCE -o SCENE{EXTENSION} [options]"
    parser.add_argument(
        "source",
        metavar="SOURCE",
        type=Path,
        help="a sheet with the columns audio, speaker, character, start and text; a folder; a recording; .srt, .vtt"
        " or .otio",
    )
    add_output(parser, f"SCENE{EXTENSION}", "the project to write, or to update")
    parser.add_argument(
        "--cast", metavar="SPEAKER=CHARACTER", action="append", default=[], help="a speaker's rig; repeat it for more"
    )
    parser.add_argument("--subtitles", metavar="FILE", type=Path, help="a recording's (default: the one beside it)")
    parser.add_argument(
        "--translates", metavar="SCENE", type=Path, help="copy this scene and its direction, in SOURCE's language"
    )
    parser.add_argument("--no-timecodes", action="store_true", help="ignore the recordings' Broadcast Wave timecodes")
    parser.add_argument("--force", action="store_true", help="replace the output with a new scene, and lose its edits")
    for name in SCENE:
        add_setting(parser, name)


def run(arguments: Namespace) -> int:
    from ...engine.jobs.scene import import_scene  # Loads FFmpeg, which the help does not need.
    from ...engine.jobs.scene_import.placement import changes

    output, original = arguments.output, arguments.translates
    if not is_project(output):
        raise LipwrightError(f"A scene goes to a file whose name ends in {EXTENSION}, not to {output}.")
    if original and output.exists() and (is_one_of(output, [original]) or not arguments.force):
        raise LipwrightError(f"{output} already exists: give the copy in another language a name of its own.")
    if wrong := next((pair for pair in arguments.cast if not all(pair.partition("="))), None):
        raise LipwrightError(f"Cast a speaker as SPEAKER=CHARACTER, such as Ann=hero.glb, not as '{wrong}'.")
    check_folder(output.parent)
    typed = {name.replace("-", "_"): getattr(arguments, name) for name in SCENE}
    options: dict[str, Any] = {name: "+".join(text) if isinstance(text, list) else text for name, text in typed.items()}

    # The store refuses to overwrite what a window saves meanwhile.
    with Console() as console, closing(ProjectStore()) as store:
        earlier = opened(original) if original else None
        if output.exists() and not arguments.force:
            earlier = up_to_date(store.open(output), output)
        project, skipped = import_scene(
            arguments.source,
            earlier,
            translation=bool(original),
            cast=dict(pair.split("=", 1) for pair in arguments.cast),
            subtitles=arguments.subtitles,
            timecodes=not arguments.no_timecodes,
            progress=console,
            **options,
        )
        store.save(project, output, progress=console)
        scene = Scene(project)
        for sentence in (*skipped, *(problem.sentence for problem in scene.problems())):
            console.say(sentence)
        if earlier and not original:
            console.say(changes(earlier, project))
        cast, unused = ", ".join(each.name for each in project.speakers), len(project.lines) - len(scene.lines)
        console.say(f"Speakers: {cast}. Lines: {len(scene.lines):,}, in {float(scene.duration):.1f} s.")
        if unused:
            console.say(f"Lines that are kept in the project, but are not in the scene: {unused:,}.")
        console.wrote([output])
    return 1 if skipped else 0
