"""`lipwright animate`, as one function."""

from collections.abc import Collection, Mapping
from pathlib import Path

from ..errors import LipwrightError
from ..models.styling.choice import Blend, OwnStyle
from ..progress import Progress, silently
from ..project.file import is_project
from .batch import run_batch
from .job import Job
from .options import SETTINGS, Options
from .projects import goes_to_folder, line_job, opened, project_lines
from .studio import Studio


def animate(source: Path | str, output: Path | str, *, progress: Progress = silently, **options: object) -> list[Path]:
    """Animate a recording, or export a take or a project, and return the files that were written.

    The options are the command's: `fps=29.97`, `range="1:4"`, `emotion={"joy": 0.6}`, `with_audio=True`.
    Each call for a recording loads the model.
    """
    job = Job(Path(source), Path(output), keyword_options("animate", options))
    if not is_project(job.source):
        return Studio().run(job, progress)
    project = opened(job.source)
    if not goes_to_folder(job):
        return Studio().run(line_job(job, project), progress)
    lines = project_lines(project, job.source, job.output, job.options)
    outcomes = list(run_batch(lines, job.output, Studio(), progress))
    if failed := next((outcome for outcome in outcomes if outcome.error), None):
        raise LipwrightError(f"{failed.label}: {failed.error}")
    return [file for outcome in outcomes for file in outcome.files]


def keyword_options(function: str, options: Mapping[str, object], known: Collection[str] = SETTINGS) -> Options:
    """From a function's keyword arguments, which are spelled as the command's options are."""
    texts = {name.replace("_", "-"): _text(value) for name, value in options.items() if value is not None}
    if unknown := texts.keys() - set(known):
        raise TypeError(f"{function}() has no option '{min(unknown)}': choose from {', '.join(known)}")
    if isinstance(style := options.get("style"), OwnStyle | Blend):
        del texts["style"]
        return Options(style).updated(texts)
    return Options().updated(texts)


def _text(value: object) -> str:
    if isinstance(value, Mapping):
        return "+".join(f"{name}={float(amount):.9f}" for name, amount in value.items())
    return str(value)
