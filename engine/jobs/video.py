"""From a command's files and options to a job that can drive a face."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from ..errors import LipwrightError
from ..video.writer import check_output
from .job import Job
from .projects import single_job
from .runner import JobRunner


def prepared(job: Job, others: list[Path], runner: JobRunner) -> Job:
    """The job as one for a whole line's video. What is bound to fail is refused. `others` are its other inputs."""
    for path in (*others, job.source):
        if not path.exists():
            raise LipwrightError(f"{path} does not exist.")
    runner.check_model(job.options)
    job = single_job(job)
    check_output(job.output, [*job.inputs, *others], job.force)
    export = replace(job.options.export, format="mp4", start=Fraction(0), end=None)
    return replace(job, options=replace(job.options, export=export))
