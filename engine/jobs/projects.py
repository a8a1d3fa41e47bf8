"""The lines of a project, as jobs that need no model."""

import itertools
import re
import unicodedata
from dataclasses import replace
from pathlib import Path

from .. import project as projects
from ..errors import LipwrightError
from ..formats import EXTENSIONS
from ..project import Project
from ..project.file import is_project, load_project
from ..project.relink import relinked
from .clashes import without_clashes
from .job import Job, Line, extension_of
from .options import Options

DRAWING = ("style", "seed", "steps", "variation", "channel")
"""The options that would need the model, and would give another take than the one that was approved."""
LONGEST_NAME = 120
"""Bytes, which leaves room for a frame's number and an extension."""
DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?= *(\.|$))", re.IGNORECASE)
"""The names that Windows keeps for itself."""


def opened(path: Path) -> Project:
    """With any files that have moved within its own folder found again."""
    return relinked(load_project(path), [path.parent])


def goes_to_folder(job: Job) -> bool:
    """It follows from the output's name, so that a script's result does not change shape when a line is added."""
    return job.output.is_dir() or not (job.output.suffix.lower() in EXTENSIONS or job.output.suffix[1:].isalpha())


def line_job(job: Job, project: Project) -> Job:
    """A job whose source is a project and whose output is one file, given its line."""
    first, *others = _chosen(project, job.source, job.options)
    if others:
        raise LipwrightError(f"{job.source} has {len(others) + 1} lines: export it to a folder, or choose one line.")
    return _filled(job, project, first, _files_in(job.output.parent, project))


def single_job(job: Job) -> Job:
    """For what has no use for several lines, such as a dub: a job from any source, given its line if it needs one."""
    if not is_project(job.source):
        return job
    project = opened(job.source)
    if len(project.lines) > 1 and job.options.line is None:
        raise LipwrightError(f"{job.source} has {len(project.lines)} lines: choose one with --line.")
    return line_job(job, project)


def project_lines(project: Project, source: Path, output: Path, options: Options) -> list[Line]:
    extension = extension_of(options)
    names, protected = file_names(project), _files_in(output, project)
    return without_clashes(
        [
            _filled(Job(source, output / (names[line.id] + extension), options, line.name), project, line, protected)
            for line in _chosen(project, source, options)
        ],
        protected,
    )


def file_names(project: Project) -> dict[str, str]:
    """For each line's id, its name made safe and distinct on every system."""
    safe = {line.id: _safe(line.name) for line in project.lines}
    owners = {name.casefold(): id for id, name in reversed(safe.items())}
    for id, name in safe.items():
        numbers = itertools.count(2)
        while owners.setdefault(safe[id].casefold(), id) != id:
            safe[id] = f"{name}_{next(numbers)}"
    return safe


def _safe(name: str) -> str:
    name = re.sub(r'[<>:"/\\|?*\x00-\x1f\x7f]', "_", unicodedata.normalize("NFC", name))
    name = name.encode(errors="ignore")[:LONGEST_NAME].decode(errors="ignore").strip(" .")
    return f"_{name}" if DEVICES.match(name) else name or "line"


def _files_in(folder: Path, project: Project) -> tuple[Path, ...]:
    """The only ones that an export there could write over. Every job would be slow to check them all."""
    real = folder.resolve()
    paths = (media.path for media in project.media)
    return tuple(path for path in paths if real in (path.parent.resolve(), path.resolve().parent, path.resolve()))


def _chosen(project: Project, source: Path, options: Options) -> list[projects.Line]:
    if name := next((name for name in DRAWING if getattr(options, name) != getattr(Options, name)), None):
        raise LipwrightError(f"{source} holds finished takes: change the {name} in the window, or animate the audio.")
    if not project.lines:
        raise LipwrightError(f"{source} has no lines.")
    if options.line is None:
        return list(project.lines)
    named = [line for line in project.lines if line.name == options.line]
    numbered = [line for number, line in enumerate(project.lines, 1) if str(number) == options.line]
    if len(named) > 1 or not (named or numbered):
        raise LipwrightError(
            f"{source} has {len(named) or 'no'} lines called '{options.line}':"
            f" give a line's name, or its number from 1 to {len(project.lines)}."
        )
    return named or numbered


def _filled(job: Job, project: Project, line: projects.Line, protected: tuple[Path, ...]) -> Job:
    """The job's own options win over the project's."""
    options = replace(job.options, export=project.export_options(line, job.options.export))
    if options.character is None:
        character = project.character.path if project.character else None
        options = replace(options, character=character, mapping=options.mapping or project.mapping)
    line = replace(line, direction=options.directed(line.direction))
    return replace(job, options=options, line=line, protected=protected)
