"""`lipwright portrait`, as one function."""

from pathlib import Path

from ...errors import LipwrightError
from ...jobs.animate import keyword_options
from ...jobs.job import Job
from ...jobs.options import EXPORT, MODEL, PERFORMANCE
from ...jobs.studio import Studio
from ...progress import Progress, silently
from ..film import check_output, film
from ..job import drive_of
from .painter import SHIPPED
from .subject import LARGEST, RATE, Portrait


def portrait(
    image: Path | str,
    audio: Path | str,
    output: Path | str,
    *,
    face: int | None = None,
    weights: Path | str | None = None,
    progress: Progress = silently,
    **options: object,
) -> Path:
    """Make the face in a picture speak a recording, a take or a project's line, and return the MP4.

    The other options are the command's: `emotion={"joy": 0.6}`, `fps=30`, `size="1080x1080"`.
    """
    known = PERFORMANCE | MODEL | {name: EXPORT[name] for name in ("fps", "size")}
    job = Job(
        Path(audio), Path(output), keyword_options("portrait", {"size": "{}x{}".format(*LARGEST)} | options, known)
    )
    return run(Path(image), job, face, Path(weights) if weights else None, Studio(), progress)


def run(image: Path, job: Job, face: int | None, weights: Path | None, studio: Studio, progress: Progress) -> Path:
    weights, export = weights or SHIPPED, job.options.export
    for path in (image, job.source):
        if not path.exists():
            raise LipwrightError(f"{path} does not exist.")
    check_output(job.output, [*job.inputs, image, weights])
    rate, device = export.fps or RATE, job.options.device
    subject = Portrait(image, face, rate=rate, size=export.size, weights=weights, device=device, progress=progress)
    return film(subject, drive_of(job, [image, weights], studio, progress), job.output, progress)
