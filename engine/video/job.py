"""From a command's files and options to the take that drives a face."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from ..errors import LipwrightError
from ..jobs.job import Job
from ..jobs.projects import line_job, opened
from ..jobs.studio import Studio
from ..progress import Progress, silently
from ..project.file import is_project
from .drive import Drive
from .film import check_output


def drive_of(job: Job, others: Sequence[Path], studio: Studio, progress: Progress = silently) -> Drive:
    """The directed take of a recording, a take or a project's line. `others` are the job's other inputs.

    What is bound to fail is refused first.
    """
    for path in (*others, job.source):
        if not path.exists():
            raise LipwrightError(f"{path} does not exist.")
    if is_project(job.source):
        job = line_job(job, opened(job.source))
    check_output(job.output, [*job.inputs, *others])
    as_video = replace(job.options, export=replace(job.options.export, format="mp4", start=Fraction(0), end=None))
    return Drive(*studio.perform(replace(job, options=as_video), progress))
