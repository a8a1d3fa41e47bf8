"""One audio track's samples, in step with the file's picture."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.audio.frame import format_dtypes
from av.audio.stream import AudioStream
from av.container import InputContainer

from ..errors import LipwrightError
from ..media import decode, open_media, picture_start
from ..progress import Progress

LONGEST_HOURS = 6
SMALLEST_GAP = 0.018
"""Seconds. Timestamps stray by less than this in sound files, and a lost packet is longer."""
BLOCK = 2**16
"""Samples. A codec's frames are so short that handling each would cost more than decoding it."""
MOST_PLANES = 7
"""PyAV reads past the end of a frame that has a plane each for more channels."""
LONGEST_PADDING = 4096
"""Samples that an encoder may add to fill its last packets."""


@dataclass(frozen=True)
class Track:
    path: Path
    index: int
    rate: int
    speakers: tuple[str, ...]
    """The name of each channel's loudspeaker."""

    def blocks(self, progress: Progress) -> Iterator[np.ndarray]:
        """Channels by samples, from time 0, with silence wherever the file has no sound."""
        with open_media(self.path) as container:
            stream, rate = container.streams.audio[self.index], self.rate
            origin = picture_start(container)
            if origin is None:
                origin = float((stream.start_time or 0) * (stream.time_base or 0))
            expected = (container.duration or 0) / av.time_base
            # AAC fills its last packet, and only MP4's index says where the sound really ends.
            end = None
            if "mp4" in container.format.name and stream.duration and stream.time_base:
                end = round((((stream.start_time or 0) + stream.duration) * stream.time_base - origin) * rate)
            position = 0
            for time, samples in _timed_samples(container, stream):
                start = position if time is None else round((time - origin) * rate)
                if max(expected, start / rate) > LONGEST_HOURS * 3600:
                    raise LipwrightError(f"{self.path} is longer than {LONGEST_HOURS} hours: cut it into parts.")
                if position == 0 and start < 0:
                    samples = samples[:, -start:]
                elif start - position > (SMALLEST_GAP * rate if position else 0):
                    for begin in range(position, start, BLOCK):
                        yield np.zeros((len(self.speakers), min(BLOCK, start - begin)), np.float32)
                    position = start
                if end is not None and 0 < position + samples.shape[1] - end <= LONGEST_PADDING:
                    samples = samples[:, : max(end - position, 0)]
                position += samples.shape[1]
                progress(f"Reading {self.path.name}", min(position / rate / expected, 1) if expected else 0)
                if samples.size:
                    yield samples


def tracks_of(path: Path) -> list[Track]:
    with open_media(path) as container:
        tracks = [
            Track(path, index, stream.rate, tuple(speaker.name for speaker in stream.layout.channels))
            for index, stream in enumerate(container.streams.audio)
            if stream.codec_context and stream.rate and stream.channels
        ]
    if not tracks:
        raise LipwrightError(f"{path} has no audio track.")
    return tracks


def _timed_samples(container: InputContainer, stream: AudioStream) -> Iterator[tuple[float | None, np.ndarray]]:
    """Times, and channels by samples, in the stream's first rate and layout even if they change."""
    rate, layout = stream.rate, stream.layout
    for form, frames in groupby(decode(container, stream), lambda f: (f.rate, f.layout.name, f.format.name)):
        # A converter starts threads of its own, so it is only used where it must be.
        is_plain = form in {(rate, layout.name, name) for name in format_dtypes} and layout.nb_channels <= MOST_PLANES
        converter = av.AudioResampler("flt", layout, rate)
        for time, block in _joined(frames):
            yield from ((time, _floats(part)) for part in ([block] if is_plain else converter.resample(block)))


def _floats(frame: av.AudioFrame) -> np.ndarray:
    """Channels by finite samples, with full scale at 1."""
    stored = frame.to_ndarray()
    samples = (stored if frame.format.is_planar else stored.reshape(frame.samples, -1).T).astype(np.float32, "C")
    if stored.dtype.kind == "f":
        samples[~np.isfinite(samples)] = 0
        return samples
    samples *= 2.0 ** (1 - 8 * stored.itemsize)
    return samples - 1 if stored.dtype.kind == "u" else samples


def _joined(frames: Iterable[av.AudioFrame]) -> Iterator[tuple[float | None, Any]]:
    """Frames that follow one another as blocks, each with its time."""
    waiting, start = av.AudioFifo(), None
    for frame in frames:
        time, count = frame.time, waiting.samples
        late = time is not None and start is not None and time - start - count / frame.rate > SMALLEST_GAP / 8
        if count >= BLOCK or (count and late):
            yield start, waiting.read()
        if not waiting.samples:
            start = time
        frame.pts = None  # The queue would refuse any gap.
        waiting.write(frame)
    if waiting.samples:
        yield start, waiting.read()
