"""Writing the video of a real face, with its sound and the mark that it is synthetic."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Protocol

import numpy as np

from ..audio.soundtrack import Soundtrack
from ..errors import LipwrightError
from ..formats.common.movie import SOUND_RATE, Colours, write_movie
from ..formats.common.signature import check_replaceable, sign
from ..formats.common.staging import Staging
from ..progress import Progress, silently
from ..system.files import check_folder
from ..timing.rates import frame_count
from .drive import DrivingSignal

MARK = {
    "comment": "Synthetic video: this face was animated by Lipwright, and did not say these words.",
    "description": "http://cv.iptc.org/newscodes/digitalsourcetype/compositeWithTrainedAlgorithmicMedia",
}
"""For people, and in IPTC's vocabulary for programs."""


class Subject(Protocol):
    """A real face that a take can drive."""

    @property
    def path(self) -> Path:
        """The footage or the photograph."""

    @property
    def rate(self) -> Fraction: ...

    @property
    def colours(self) -> Colours: ...

    def frames(self, drive: DrivingSignal, numbers: range) -> Iterator[np.ndarray]:
        """Yield the pictures, drawing each when it is asked for."""


def check_output(output: Path, inputs: list[Path], force: bool = False) -> None:
    if output.suffix.lower() != ".mp4":
        raise LipwrightError(f"The video goes to a file whose name ends in .mp4, not to {output}.")
    Staging(output, inputs).check(output)
    check_folder(output.parent)
    if not force:
        check_replaceable([output])


def write_video(
    subject: Subject, drive: DrivingSignal, output: Path, progress: Progress = silently, force: bool = False
) -> Path:
    """Write the video. An earlier file of that name stays as it is until the new one is whole."""
    inputs = [subject.path, *([drive.sound.path] if isinstance(drive.sound, Soundtrack) else [])]
    check_output(output, inputs, force)
    numbers = range(frame_count(drive.duration, subject.rate))

    def pictures() -> Iterator[np.ndarray]:
        for number, picture in enumerate(subject.frames(drive, numbers)):
            progress(f"Writing {output.name}", number / len(numbers))
            yield picture

    sound = drive.sound.blocks(SOUND_RATE, 0, round(drive.duration * SOUND_RATE)) if drive.sound else None
    staging = Staging(output)
    with staging.opened():
        draft = staging.folder / output.name
        write_movie(draft, pictures(), subject.rate, sound, tags=MARK, colours=subject.colours)
        sign(draft)
        check_output(output, inputs, force)  # Someone may have saved there meanwhile.
        staging.commit()
    return output
