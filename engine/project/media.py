"""The files that a project refers to, identified by their content."""

from __future__ import annotations

import hashlib
import os
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from ...assets import ASSETS
from ..direction.curve import as_floats
from ..errors import LipwrightError
from ..progress import Progress, silently

if TYPE_CHECKING:
    from ..audio.recording import Recording

State = Literal["intact", "changed", "missing"]
FAULTS: dict[State, str] = {"changed": "has changed since it was animated", "missing": "is missing"}
"""What a message says after the name of a recording that is not intact."""


@dataclass(frozen=True)
class Media:
    """A file, or a character's folder, as it was when it was chosen. `of` and `state` read all of it."""

    path: Path
    size: int
    digest: str

    @classmethod
    def of(cls, path: Path) -> Self:
        return cls(absolute(path), _size(path), _digest(path))

    def is_at(self, path: Path) -> bool:
        """Tell whether a path has exactly this content."""
        try:
            return _size(path) == self.size and _digest(path) == self.digest
        except OSError:
            return False

    def state(self) -> State:
        if not os.access(self.path, os.R_OK) or not (self.path.is_file() or self.path.is_dir()):
            return "missing"
        # A built-in head counts as intact even if an update changed it.
        return "intact" if self.path.is_relative_to(ASSETS / "heads") or self.is_at(self.path) else "changed"


@dataclass(frozen=True)
class Audio:
    """A line's reference to its recording, which stays valid while the file is missing.

    Make one with `Audio.of(load_recording(path))`.

    Attributes:
        file: The file's path, size and checksum.
        duration: Its exact length in seconds.
        channel: The channel, counted from 1, or None for the channels with the voice.
        timecode: The seconds from midnight to its first sample, if it is a Broadcast Wave file.
    """

    file: Media
    duration: Fraction
    channel: int | None = None
    timecode: Fraction | None = None

    def __post_init__(self) -> None:
        if self.channel is not None and not 1 <= self.channel < 2**16:
            raise LipwrightError(f"{self.path.name} cannot have a channel {self.channel}.")

    @classmethod
    def of(cls, recording: Recording) -> Self:
        """Describe a recording from `load_recording`. This reads the whole file for its checksum."""
        from ..audio.media import recorded_at  # Loads FFmpeg, which opening a project does not need.

        return cls(Media.of(recording.path), recording.duration, recording.channel, recorded_at(recording.path))

    @property
    def path(self) -> Path:
        """The absolute path of the file."""
        return self.file.path

    @property
    def content(self) -> tuple[str, int | None]:
        """What two references to the same sound share, wherever its file is."""
        return self.file.digest, self.channel

    def recording(self, progress: Progress = silently) -> Recording:
        """Load the recording again. Raises `LipwrightError` if the file is missing or has changed."""
        from ..audio.recording import load_recording

        if fault := FAULTS.get(self.file.state()):
            raise LipwrightError(f"{self.path.name} {fault}: relink it.")
        return load_recording(self.path, self.channel, progress)


@dataclass(frozen=True)
class Reference:
    """A video to compare a line with."""

    file: Media
    start: float = 0.0
    """The seconds of the video at which the line's recording begins."""

    def __post_init__(self) -> None:
        as_floats(self, "start")


def absolute(path: Path) -> Path:
    """Make a path absolute without resolving links, which may point elsewhere on another machine."""
    return Path(os.path.normpath(path.absolute()))


def _files(path: Path) -> list[Path]:
    return sorted(file for file in path.glob("[!.]*.[oO][bB][jJ]") if file.is_file()) if path.is_dir() else [path]


def _size(path: Path) -> int:
    return sum(file.stat().st_size for file in _files(path))


def _digest(path: Path) -> str:
    hashed = hashlib.sha256()
    for name in _files(path):
        with name.open("rb") as file:
            hashlib.file_digest(file, lambda: hashed)
    return hashed.hexdigest()
