"""`lipwright dub`, as one function."""

from pathlib import Path

from ..capture.footage import Footage
from ..progress import Progress, silently
from ..video.drive import DrivingSignal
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
    """Make the face in a video speak other audio. Needs the capture extra.

    Args:
        video: The footage. If it is too short, it is played forwards and backwards.
        audio: A recording, a take or a project.
        output: The MP4 file to write, which is marked as synthetic.
        face: One of several faces, counted from 1 at the left.
        adapt: First fine-tune the network on this footage, which takes minutes.
        weights: A network from `lipwright train --video dub`, in place of the shipped one.
        force: Replace a file that Lipwright did not write, or that was edited.
        progress: Called with a task's name and the fraction that is done. It may raise `CancelledError`.
        **options: The performance, control and model options of `animate`, such as `emotion={"joy": 0.6}`.

    Returns:
        The path of the MP4 file.

    Raises:
        LipwrightError: An input or a value cannot be used, or no face is found.
        TypeError: An option is unknown.
    """
    job = Job(Path(audio), Path(output), keyword_options("dub", options, PERFORMANCE | MODEL), force=force)
    return run(Path(video), job, face, adapt, Path(weights) if weights else None, JobRunner(), progress)


def run(
    video: Path, job: Job, face: int | None, adapt: bool, weights: Path | None, runner: JobRunner, progress: Progress
) -> Path:
    weights = weights or SHIPPED
    job = prepared(job, [video, weights], runner)
    Footage(video)  # Refuses a file that is not a video before the audio is encoded.
    drive = DrivingSignal(*runner.perform(job, progress))
    dubbing = Dubbing(
        video, face, seconds=drive.duration, weights=weights, device=job.options.device, progress=progress
    )
    if adapt:
        from ..training.video.dub.adapt import adapted

        dubbing = adapted(dubbing, progress=progress)
    return write_video(dubbing, drive, job.output, progress, job.force)
