"""`lipwright portrait`, as one function."""

from dataclasses import replace
from pathlib import Path

from ..progress import Progress, silently
from ..video.drive import DrivingSignal
from ..video.portrait.network import SHIPPED
from ..video.portrait.subject import LARGEST, RATE, Portrait
from ..video.writer import write_video
from .animate import keyword_options
from .job import Job
from .options import MODEL, PERFORMANCE
from .runner import JobRunner
from .video import prepared

IDLE_MOTION = 0.4
"""The default `head_motion` for a recording. All of a speaker's head motion would distort a photograph."""


def portrait(
    image: Path | str,
    audio: Path | str,
    output: Path | str,
    *,
    face: int | None = None,
    size: str = "{}x{}".format(*LARGEST),
    cartoon: bool = False,
    weights: Path | str | None = None,
    force: bool = False,
    progress: Progress = silently,
    **options: object,
) -> Path:
    """Make the face in a photograph speak. Needs the capture extra.

    Args:
        image: The photograph.
        audio: A recording, a take or a project.
        output: The MP4 file to write, which is marked as synthetic.
        face: One of several faces, counted from 1 at the left.
        size: "WIDTHxHEIGHT" in pixels. A larger picture is scaled down to fit.
        cartoon: Draw the eyelids, for a cartoon that is not recognised as one.
        weights: A network from `lipwright train --video portrait`, in place of the shipped one.
        force: Replace a file that Lipwright did not write, or that was edited.
        progress: Called with a task's name and the fraction that is done. It may raise `CancelledError`.
        **options: `fps` (default 25), and the performance, control and model options of `animate`.
            For a recording, `head_motion` is 0.4 by default.

    Returns:
        The path of the MP4 file.

    Raises:
        LipwrightError: An input or a value cannot be used, or no face is found.
        TypeError: An option is unknown.
    """
    known = [*PERFORMANCE, *MODEL, "fps", "size"]
    job = Job(Path(audio), Path(output), keyword_options("portrait", options | {"size": size}, known), force=force)
    return run(Path(image), job, face, cartoon, Path(weights) if weights else None, JobRunner(), progress)


def run(
    image: Path, job: Job, face: int | None, cartoon: bool, weights: Path | None, runner: JobRunner, progress: Progress
) -> Path:
    weights, asked = weights or SHIPPED, job.options  # A project's own rate and size are for its character.
    job = prepared(job, [image, weights], runner)
    if job.needs_model:
        job = replace(job, options=replace(job.options, controls={"head_motion": IDLE_MOTION} | asked.controls))
    rate, size = asked.export.fps or RATE, asked.export.size
    subject = Portrait(
        image, face, rate=rate, size=size, cartoon=cartoon, weights=weights, device=asked.device, progress=progress
    )
    return write_video(subject, DrivingSignal(*runner.perform(job, progress)), job.output, progress, job.force)
