"""`lipwright dub`, as one function."""

from pathlib import Path

from ..capture.footage import Footage
from ..progress import Progress, silently
from ..video.drive import Drive
from ..video.dub.network import SHIPPED
from ..video.dub.subject import Dubbing
from ..video.writer import write_video
from .animate import keyword_options
from .job import Job
from .options import MODEL, PERFORMANCE
from .runner import JobRunner
from .video import prepared


def dub(
    video: Path | str,
    audio: Path | str,
    output: Path | str,
    *,
    face: int | None = None,
    adapt: bool = False,
    weights: Path | str | None = None,
    force: bool = False,
    progress: Progress = silently,
    **options: object,
) -> Path:
    """Make the face in a video speak a recording, a take or a project's line, and return the MP4.

    The other options are the command's: `style="lively"`, `emotion={"joy": 0.6}`, `line=2`.
    """
    job = Job(Path(audio), Path(output), keyword_options("dub", options, PERFORMANCE | MODEL), force=force)
    return run(Path(video), job, face, adapt, Path(weights) if weights else None, JobRunner(), progress)


def run(
    video: Path, job: Job, face: int | None, adapt: bool, weights: Path | None, runner: JobRunner, progress: Progress
) -> Path:
    weights = weights or SHIPPED
    job = prepared(job, [video, weights], runner)
    Footage(video)  # Refuses what is no video before the speech is listened to.
    drive = Drive(*runner.perform(job, progress))
    dubbing = Dubbing(
        video, face, seconds=drive.duration, weights=weights, device=job.options.device, progress=progress
    )
    if adapt:
        from ..training.video.dub.adapt import adapted

        dubbing = adapted(dubbing, progress=progress)
    return write_video(dubbing, drive, job.output, progress, job.force)
