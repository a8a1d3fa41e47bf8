"""A job, which turns one source into one output, and its outcome."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from ..audio.mix import Mix
from ..errors import LipwrightError
from ..face.take import Animation
from ..formats import EXTENSIONS, FORMATS, is_take
from ..project import Line
from .options import Options

if TYPE_CHECKING:
    from ..scene import Scene

Status = Literal["done", "skipped", "failed"]

DEFAULT_FORMAT = "fbx"
"""The format of a batch's line, if neither its name nor an option chooses one."""


class SpeakerTrack(NamedTuple):
    """One speaker's whole performance in a scene."""

    id: str
    animation: Animation
    sound: Mix
    inputs: str
    """A digest of all that it is made from."""
    problems: tuple[str, ...]


@dataclass(frozen=True)
class Job:
    source: Path
    output: Path
    options: Options
    label: str = ""
    """Its name in a batch's messages."""
    line: Line | None = None
    """What to export, if the source is a project."""
    protected: tuple[Path, ...] = ()
    """The project's other files in the output's folder, which must not be overwritten."""
    force: bool = False
    """Whether to replace a 3D file or a video that Lipwright did not write, or that has been changed since."""
    track: SpeakerTrack | None = None
    """What to export in place of a line, for an export by speaker."""
    scene: "Scene | None" = None
    """The scene to film, from `options.view`."""

    @property
    def inputs(self) -> list[Path]:
        return [self.source, *self.options.files, *self.protected]

    @property
    def is_from_take(self) -> bool:
        return is_take(self.source)

    @property
    def needs_model(self) -> bool:
        return not (self.line or self.track or self.is_from_take)

    def outcome(
        self, status: Status, files: tuple[Path, ...] = (), error: str | None = None, warning: str | None = None
    ) -> "Outcome":
        return Outcome(self.label, status, self.source, self.output, files, error, warning)


@dataclass(frozen=True)
class Outcome:
    label: str
    status: Status
    source: Path | None = None
    output: Path | None = None
    files: tuple[Path, ...] = ()
    error: str | None = None
    warning: str | None = None
    """What to check in a line that did not fail, such as words that do not match its sound."""


BatchEntry = Job | Outcome
"""An entry in a batch: a job, or the failure of a line that was refused while the list was made."""


def extension_of(options: Options) -> str:
    """Return the extension for a batch's line that has no output name of its own."""
    return FORMATS[options.export.format or DEFAULT_FORMAT].extension


def check_is_folder_name(output: Path) -> None:
    """Refuse a file's name, or `-o anim.glb` would make a folder of that name and fill it with FBX files."""
    if output.suffix.lower() in EXTENSIONS and not output.is_dir():
        raise LipwrightError(f"Many lines go to a folder, not to a file such as {output}: --format picks their format.")
