"""Preparing the job of `dub` or `portrait`."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from ..system.files import check_exist
from ..video.writer import check_output
from .job import Job
from .projects import single_job
from .runner import JobRunner


def prepared(job: Job, others: list[Path], runner: JobRunner) -> Job:
    """Check a job and its `others` inputs, and return it set to export one whole line as MP4."""
    check_exist(*others, job.source)
    runner.check_model(job.options)
    job = single_job(job)
    check_output(job.output, [*job.inputs, *others], job.force)
    export = replace(job.options.export, format="mp4", start=Fraction(0), end=None)
    return replace(job, options=replace(job.options, export=export))
