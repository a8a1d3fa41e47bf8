"""`lipwright animate`, as one function."""

from collections.abc import Collection, Mapping
from pathlib import Path

from ..direction import CONTROLS
from ..errors import LipwrightError
from ..models.styling.choice import Blend, FittedStyle
from ..progress import Progress, silently
from ..project.file import is_project
from ..system.files import check_exist
from ..system.log import LOG
from .batch import Batch
from .folder import folder_lines
from .job import BatchEntry, Job
from .options import SETTINGS, Options
from .projects import goes_to_folder, line_job, opened, project_lines
from .runner import JobRunner
from .sheet import sheet_lines
from .sources import is_sheet

BETWEEN_PAIRS = {"range": ":", "handles": ":", "size": "x", "parts": ","}


def animate(
    source: Path | str, output: Path | str, *, force: bool = False, progress: Progress = silently, **options: object
) -> list[Path]:
    """Animate a recording, a folder or a sheet, or export a take or a project.

        animate("line.wav", "line.fbx", character="hero.glb", fps=24, emotion={"joy": 0.6}, jaw_strength=1.2)

    Each call for recordings loads the model. To make many takes, keep a `Performer` instead.

    Args:
        source: A sound or video file, a folder of them, a sheet, a take or a project.
        output: A file, whose extension chooses the format, or a folder for several lines.
        force: Replace files that Lipwright did not write or that were edited, and repeat a batch's finished lines.
        progress: Called with a task's name and the fraction that is done. It may raise `CancelledError`.
        **options: The options of `lipwright animate --help`, with underscores. None means the default.
            Performance: `style`, `seed`, `steps`, `variation`, `text`, `emotion`, `line`, `channel`,
            `handles=(head, tail)` in seconds, where a side such as "1=hold" keeps the pose.
            A scene: `by="speaker"`, `own_sound`, `view`.
            Controls: any key of `direction.CONTROLS`, or a dictionary such as `set={"gain.jawOpen": 1.5}`.
            Character: `character`, `mapping`.
            Model: `model`, `encoder`, `device`.
            Export: `format`, `fps`, `range=(start, end)` in seconds, `start_frame`, `drop_frame`, `preset`, `unit`,
            `up`, `animation_only`, `with_audio`, `tolerance`, `keys`, `parts`, `body_clip`, `hold`,
            `size=(width, height)`.

    Returns:
        The files that were written, and those of a batch that were already up to date.

    Raises:
        LipwrightError: An input or a value cannot be used. A batch does its other lines, then raises its first error.
        OSError: A file cannot be read or written.
        TypeError: An option is unknown.
    """
    work = plan(Job(Path(source), Path(output), keyword_options("animate", options), force=force))
    if isinstance(work, Job):
        return JobRunner().run(work, progress)
    outcomes = list(Batch(work, Path(output), JobRunner(), force=force).run(progress))
    for outcome in outcomes:
        if outcome.warning:
            LOG.warning(f"{outcome.label}: {outcome.warning}")
    if failed := next((outcome for outcome in outcomes if outcome.error), None):
        raise LipwrightError(f"{failed.label}: {failed.error}")
    return [file for outcome in outcomes for file in outcome.files]


def plan(job: Job) -> Job | list[BatchEntry]:
    """Turn a job with any kind of source into one job, or into the lines of a batch."""
    if job.source.is_dir():
        return folder_lines(job.source, job.output, job.options)
    check_exist(job.source)
    if is_sheet(job.source):
        return sheet_lines(job.source, job.output, job.options)
    if not is_project(job.source):
        return job
    project = opened(job.source)
    return (
        project_lines(project, job.source, job.output, job.options) if goes_to_folder(job) else line_job(job, project)
    )


def keyword_options(function: str, options: Mapping[str, object], known: Collection[str] = SETTINGS) -> Options:
    """Parse a function's keyword arguments: the command's options with underscores, and the controls."""
    names = {name.replace("-", "_"): name for name in known}
    accepted = [*names, *(CONTROLS if "set" in names else ())]
    if unknown := options.keys() - accepted:
        raise TypeError(f"{function}() has no option '{min(unknown)}': choose from {', '.join(accepted)}")
    given = {name: value for name, value in options.items() if value is not None}
    texts = {names[name]: _text(name, value) for name, value in given.items() if name in names}
    controls = [texts.pop("set", ""), *(f"{name}={given[name]}" for name in given if name not in names)]
    if any(controls):
        texts["set"] = "+".join(filter(None, controls))
    if isinstance(style := options.get("style"), FittedStyle | Blend):
        del texts["style"]
        return Options(style).updated(texts)
    return Options().updated(texts)


def _text(name: str, value: object) -> str:
    """Format a value as it would be typed, so that options have only one parser."""
    if isinstance(value, Mapping) and name == "set":
        return "+".join(f"{key}={amount}" for key, amount in value.items())
    if isinstance(value, Mapping):
        return "+".join(f"{key}={float(amount):.9f}" for key, amount in value.items())
    if name in BETWEEN_PAIRS and isinstance(value, tuple | list):
        return BETWEEN_PAIRS[name].join("" if side is None else str(side) for side in value)
    return str(value)
