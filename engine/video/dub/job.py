"""`lipwright dub`, as one function."""

from pathlib import Path

from ...jobs.animate import keyword_options
from ...jobs.job import Job
from ...jobs.options import MODEL, PERFORMANCE
from ...jobs.studio import Studio
from ...progress import Progress, silently
from ..film import film
from ..footage import Footage
from ..job import drive_of
from .subject import Dubbing
from .weights import SHIPPED


def dub(
    video: Path | str,
    audio: Path | str,
    output: Path | str,
    *,
    face: int | None = None,
    adapt: bool = False,
    weights: Path | str | None = None,
    progress: Progress = silently,
    **options: object,
) -> Path:
    """Make the face in a video speak a recording, a take or a project's line, and return the MP4.

    The other options are the command's: `style="lively"`, `emotion={"joy": 0.6}`, `line=2`.
    """
    job = Job(Path(audio), Path(output), keyword_options("dub", options, PERFORMANCE | MODEL))
    return run(Path(video), job, face, adapt, Path(weights) if weights else None, Studio(), progress)


def run(
    video: Path, job: Job, face: int | None, adapt: bool, weights: Path | None, studio: Studio, progress: Progress
) -> Path:
    Footage(video)  # Refuses what is no video before the speech is listened to.
    weights = weights or SHIPPED
    drive = drive_of(job, [video, weights], studio, progress)
    dubbing = Dubbing(
        video, face, seconds=drive.duration, weights=weights, device=job.options.device, progress=progress
    )
    return film(dubbing.adapted(progress=progress) if adapt else dubbing, drive, job.output, progress)
