"""Opening sound and video files, and decoding them even if they are damaged."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Stream

from ..errors import LipwrightError
from ..timing.timecode import DAY


@contextmanager
def open_media(path: Path) -> Iterator[InputContainer]:
    if not path.is_file():
        raise LipwrightError(f"{path} is a folder, not a file." if path.is_dir() else f"{path} does not exist.")
    if path.stat().st_size == 0:
        raise LipwrightError(f"{path} is empty.")
    with path.open("rb", buffering=0) as file:
        # With no protocol allowed, a playlist cannot make FFmpeg open other files or the network.
        options = {"protocol_whitelist": "none"}
        if path.suffix.lower() == ".wav":
            options["max_probe_packets"] = "2"  # Its search for DTS among the samples takes longer than reading them.
            options["max_size"] = "16384"  # Larger packets make decoding three times as fast.
        try:
            container = av.open(file, "r", container_options=options, metadata_errors="replace")
        except (av.FFmpegError, OSError):
            raise LipwrightError(f"{path} is damaged, or is not a sound or video file.") from None
        with container:
            yield container


def stated_seconds(path: Path) -> float:
    """Return the duration in a file's header, or 0. Nothing is decoded, so a long file can be refused quickly."""
    with open_media(path) as container:
        return (container.duration or 0) / av.time_base


def decode(container: InputContainer, stream: Stream) -> Iterator[Any]:
    """Yield a stream's frames, skipping damaged packets, until the file ends or is cut off."""
    with suppress(av.FFmpegError):
        for packet in container.demux(stream):
            with suppress(av.FFmpegError):
                yield from packet.decode()


def picture_start(container: InputContainer) -> float | None:
    """Return the time of the first video frame, which is time 0 for everything that is read from a video."""
    for stream in container.streams.video:
        if not stream.disposition & av.stream.Disposition.attached_pic and stream.time_base:
            return float((stream.start_time or 0) * stream.time_base)
    return None


def recorded_at(path: Path) -> Fraction | None:
    """Return the seconds from midnight to a Broadcast Wave file's first sample. Programs write 0 for unknown."""
    with open_media(path) as container:
        samples = container.metadata.get("time_reference", "")
        rate = container.streams.audio[0].rate if container.streams.audio else 0
    if not rate or not re.fullmatch(r"[0-9]{1,20}", samples):
        return None
    return Fraction(int(samples), rate) % DAY or None
