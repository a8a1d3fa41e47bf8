"""The lines or the speakers of a project, as jobs that need no model."""

from dataclasses import replace
from pathlib import Path

from ..errors import LipwrightError
from ..formats import EXTENSIONS, format_of
from ..project import Line, Project
from ..project.file import is_project, load_project
from ..project.relink import up_to_date
from ..scene import CUTS, TWO_SHOT, Scene
from ..system.paths import folded
from .clashes import without_clashes
from .file_names import file_names, unique_names
from .job import BatchEntry, Job, extension_of
from .options import Options
from .speakers import speaker_named, speaker_tracks, with_character

SAMPLING_OPTIONS = ("style", "seed", "steps", "variation", "text", "channel")
"""The options that need the model, and would give a different take from the approved one."""


def opened(path: Path) -> Project:
    """Load a project, and bring it up to date with its files."""
    return up_to_date(load_project(path), path)


def goes_to_folder(job: Job) -> bool:
    """Tell by its name whether the output is a folder, so that adding a line does not change a script's result."""
    return job.output.is_dir() or not (job.output.suffix.lower() in EXTENSIONS or job.output.suffix[1:].isalpha())


def line_job(job: Job, project: Project) -> Job:
    """Add the chosen line to a job that exports a project to one file."""
    options = job.options
    is_whole_scene = project.speakers and options.line is None and options.by == "line"
    if options.view or (is_whole_scene and format_of(job.output, options.export.format).name == "mp4"):
        return _film_job(job, project)
    if options.by == "speaker":
        (_, only), *rest = _speaker_jobs(job, project, _files_in(job.output.parent, project))
        if rest:
            raise LipwrightError(f"{job.source} has {len(rest) + 1} speakers: export it to a folder.")
        return only
    first, *others = _chosen(project, job.source, job.options)
    if others:
        raise LipwrightError(f"{job.source} has {len(others) + 1} lines: export it to a folder, or choose one line.")
    return _filled(job, project, first, _files_in(job.output.parent, project))


def single_job(job: Job) -> Job:
    """Return a job for exactly one line, as `dub` needs. If the source is a project, add its chosen line."""
    if not is_project(job.source):
        return job
    project = opened(job.source)
    if len(project.lines) > 1 and job.options.line is None:
        raise LipwrightError(f"{job.source} has {len(project.lines)} lines: choose one with --line.")
    return line_job(job, project)


def speaker_job(job: Job, name: str) -> Job:
    """Return a job for the whole performance of one speaker of a scene."""
    project = opened(job.source)
    chosen = project.speakers.index(speaker_named(project, job.source, name))
    return _speaker_jobs(job, project, ())[chosen][1]


def project_lines(project: Project, source: Path, output: Path, options: Options) -> list[BatchEntry]:
    if options.view:
        raise LipwrightError(f"A view makes one video: export to a file such as scene.mp4, not to {output}.")
    extension = extension_of(options)
    names, protected = file_names(project), _files_in(output, project)
    if options.by == "speaker":
        if options.own_sound and extension != ".mp4":
            options = replace(options, export=replace(options.export, audio=True))
        jobs = _speaker_jobs(Job(source, output, options), project, protected)
        return without_clashes([replace(job, output=output / (name + extension)) for name, job in jobs], protected)
    return without_clashes(
        [
            _filled(Job(source, output / (names[line.id] + extension), options, line.name), project, line, protected)
            for line in _chosen(project, source, options)
        ],
        protected,
    )


def _files_in(folder: Path, project: Project) -> tuple[Path, ...]:
    """List the project's files that an export to a folder could overwrite. Checking all for every job is slow."""
    real = folder.resolve()
    paths = (media.path for media in project.media)
    return tuple(path for path in paths if real in (path.parent.resolve(), path.resolve().parent, path.resolve()))


def _check(project: Project, source: Path, options: Options) -> None:
    if name := next((name for name in SAMPLING_OPTIONS if getattr(options, name) != getattr(Options, name)), None):
        raise LipwrightError(f"{source} holds finished takes: change the {name} in the window, or animate the audio.")
    if not project.lines:
        raise LipwrightError(f"{source} has no lines.")


def _chosen(project: Project, source: Path, options: Options) -> list[Line]:
    _check(project, source, options)
    if options.line is None:
        if not project.used_lines:
            raise LipwrightError(f"{source} has only lines that its source no longer has: choose one with --line.")
        return project.used_lines
    named = [line for line in project.lines if line.name == options.line]
    numbered = [line for number, line in enumerate(project.lines, 1) if str(number) == options.line]
    if len(named) > 1 or not (named or numbered):
        raise LipwrightError(
            f"{source} has {len(named) or 'no'} lines called '{options.line}':"
            f" give a line's name, or its number from 1 to {len(project.lines)}."
        )
    return named or numbered


def _filled(job: Job, project: Project, line: Line, protected: tuple[Path, ...]) -> Job:
    """Complete a job with a line and the project's settings. The job's own options take priority."""
    line = job.options.with_handles(project.directed(line))
    options = _options(job.options, project, line.speaker, line)
    line = replace(line, direction=options.with_emotions(line.direction))
    return replace(job, options=options, line=line, protected=protected)


def _speaker_jobs(job: Job, project: Project, protected: tuple[Path, ...]) -> list[tuple[str, Job]]:
    """Complete a job for each speaker, and return each with a name for its file."""
    _check(project, job.source, job.options)
    project, tracks = speaker_tracks(project, job.source, job.options)
    names, jobs = unique_names(project.speakers), []
    for speaker, track in zip(project.speakers, tracks, strict=True):
        options = _options(job.options, project, speaker.id, None)
        jobs.append(
            (names[speaker.id], replace(job, options=options, label=speaker.name, track=track, protected=protected))
        )
    return jobs


def _film_job(job: Job, project: Project) -> Job:
    """Complete a job that draws a whole scene as one video."""
    if format_of(job.output, job.options.export.format).name != "mp4":
        raise LipwrightError(f"A view makes a video: export to a file such as scene.mp4, not to {job.output}.")
    _check(project, job.source, job.options)
    project, tracks = speaker_tracks(project, job.source, job.options)
    views = {folded(speaker.name): speaker.id for speaker in project.speakers} | {CUTS: CUTS, TWO_SHOT: TWO_SHOT}
    if not (view := views.get(folded(job.options.view or CUTS))):
        names = ", ".join(speaker.name for speaker in project.speakers)
        raise LipwrightError(f"There is no view '{job.options.view}': choose from {CUTS}, {TWO_SHOT}, {names}.")
    if job.options.own_sound and not project.speaker(view):
        raise LipwrightError("Only the view of one speaker can have their own sound.")
    track = next((track for track in tracks if track.id == view), tracks[0])
    track = track._replace(problems=tuple(sentence for each in tracks for sentence in each.problems))
    options = replace(job.options, view=view, export=project.export_options(None, job.options.export))
    return replace(
        job, options=options, track=track, scene=Scene(project), protected=_files_in(job.output.parent, project)
    )


def _options(options: Options, project: Project, speaker: str | None, line: Line | None) -> Options:
    return with_character(replace(options, export=project.export_options(line, options.export)), project, speaker)
