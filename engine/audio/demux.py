"""Decoding one audio track, in sync with the file's video."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, groupby, pairwise
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.audio.frame import format_dtypes
from av.audio.stream import AudioStream
from av.container import InputContainer

from ..errors import LipwrightError
from ..progress import Progress
from ..system.log import LOG
from .media import decode, open_media, picture_start

LONGEST_HOURS = 6
RATES = range(2000, 768_001)
MOST_CHANNELS = 256
SMALLEST_GAP = 0.018
"""Seconds. Timestamps in sound files jitter by less than this, and a lost packet is longer."""
BLOCK = 2**16
"""Samples. A codec's frames are so short that handling each would cost more than decoding it."""
MOST_PLANES = 7
"""PyAV reads past the end of a frame that has a plane each for more channels."""
LONGEST_PADDING = 4096
"""Samples that an encoder may add to fill its last packets."""
LOUDEST = 2.0**32
"""Some programs save floats on the scale of integers. A sample beyond that is damage."""
NOTICEABLE_LOSS = 0.1
"""Seconds."""


@dataclass(frozen=True)
class AudioTrack:
    path: Path
    index: int
    rate: int
    speakers: tuple[str, ...]
    """The name of each channel's loudspeaker."""

    def blocks(self, progress: Progress) -> Iterator[np.ndarray]:
        """Yield `(channels, samples)` blocks from time 0, with silence wherever the file has no sound."""
        with open_media(self.path) as container:
            stream, rate = container.streams.audio[self.index], self.rate
            origin = picture_start(container)
            if origin is None:
                origin = float((stream.start_time or 0) * (stream.time_base or 0))
            stated, end = (container.duration or 0) / av.time_base, _indexed_end(container, stream, origin)
            position, losses = 0, []
            for time, samples in _timed_samples(container, stream):
                # A time past the file's end is damage, and would otherwise put hours of silence into a short line.
                start = position if time is None or 0 < stated < time - origin - 1 else round((time - origin) * rate)
                if max(stated, start / rate, position / rate) > LONGEST_HOURS * 3600:
                    raise LipwrightError(f"{self.path} is longer than {LONGEST_HOURS} hours: cut it into parts.")
                if position == 0 and start < 0:
                    samples = samples[:, -start:]
                elif start - position > (SMALLEST_GAP * rate if position else 0):
                    for begin in range(position, start, BLOCK):
                        yield np.zeros((len(self.speakers), min(BLOCK, start - begin)), np.float32)
                    losses += [range(position, start)] if position else []
                    position = start
                if end is not None and 0 < position + samples.shape[1] - end <= LONGEST_PADDING:
                    samples = samples[:, : max(end - position, 0)]
                position += samples.shape[1]
                progress(f"Reading {self.path.name}", min(position / rate / stated, 1) if stated > 0 else 0)
                if samples.size:
                    yield samples
        losses.append(range(position, end or 0))
        if position and (lost := sum(map(len, losses)) / rate) > NOTICEABLE_LOSS:
            first = losses[0].start / rate
            _warn_once(f"{self.path} may be damaged: {lost:.1f} s of its sound is missing, from {first:.1f} s.")


def tracks_of(path: Path) -> list[AudioTrack]:
    with open_media(path) as container:
        tracks = [
            AudioTrack(path, index, stream.rate, tuple(speaker.name for speaker in stream.layout.channels))
            for index, stream in enumerate(container.streams.audio)
            if stream.codec_context and stream.rate and stream.channels
        ]
    if not tracks:
        raise LipwrightError(f"{path} has no audio track.")
    for track in tracks:
        if track.rate not in RATES:
            raise LipwrightError(f"{path} is damaged, or is not sound: it has {track.rate:,} samples a second.")
        if len(track.speakers) > MOST_CHANNELS:
            raise LipwrightError(f"{path} has {len(track.speakers):,} channels, and {MOST_CHANNELS} is the most.")
    return tracks


@lru_cache
def _warn_once(sentence: str) -> None:
    """Log a warning only once, since a file is read several times for one export."""
    LOG.warning(sentence)


def _indexed_end(container: InputContainer, stream: AudioStream, origin: float) -> int | None:
    """Return the sample at which an MP4's sound ends. AAC pads its last packet, so only the index says."""
    if "mp4" not in container.format.name or not stream.duration or not stream.time_base:
        return None
    return round((((stream.start_time or 0) + stream.duration) * stream.time_base - origin) * stream.rate)


def _timed_samples(container: InputContainer, stream: AudioStream) -> Iterator[tuple[float | None, np.ndarray]]:
    """Yield times and `(channels, samples)` blocks, in the stream's first rate and layout even if they change."""
    rate, layout = stream.rate, stream.layout
    for form, frames in groupby(decode(container, stream), lambda f: (f.rate, f.layout.name, f.format.name)):
        # A converter starts threads of its own, so it is only used where it must be.
        is_plain = form in {(rate, layout.name, name) for name in format_dtypes} and layout.nb_channels <= MOST_PLANES
        converter = av.AudioResampler("flt", layout, rate)
        with suppress(av.FFmpegError):  # A damaged packet can claim a layout that nothing converts.
            for time, block in _joined(frames):
                yield from ((time, _floats(part)) for part in ([block] if is_plain else converter.resample(block)))
            yield from ((None, _floats(part)) for part in ([] if is_plain else converter.resample(None)))


def _floats(frame: av.AudioFrame) -> np.ndarray:
    """Convert a frame to finite `(channels, samples)` floats, with full scale at 1."""
    stored = frame.to_ndarray()
    stored = stored if frame.format.is_planar else stored.reshape(frame.samples, -1).T
    if stored.dtype.kind == "f":
        return np.where(np.abs(stored) <= LOUDEST, stored, 0).astype(np.float32, "C", copy=False)
    samples = stored.astype(np.float32, "C")
    samples *= 2.0 ** (1 - 8 * stored.itemsize)
    return samples - 1 if stored.dtype.kind == "u" else samples


def _joined(frames: Iterable[av.AudioFrame]) -> Iterator[tuple[float | None, Any]]:
    """Join consecutive frames into blocks, and yield each with its time."""
    waiting, start = av.AudioFifo(), None
    for time, frame in _with_times(frames):
        count = waiting.samples
        late = time is not None and start is not None and time - start - count / frame.rate > SMALLEST_GAP / 8
        if count >= BLOCK or (count and late):
            yield start, waiting.read()
        if not waiting.samples:
            start = time
        frame.pts = None  # The queue would refuse any gap.
        waiting.write(frame)
    if waiting.samples:
        yield start, waiting.read()


def _with_times(frames: Iterable[Any]) -> Iterator[tuple[float | None, Any]]:
    """Yield each frame with its time, or with None if that is later than the next frame's and so is damaged."""
    timed = ((frame.time, frame) for frame in frames)
    for (time, frame), (later, _) in pairwise(chain(timed, [(None, None)])):
        yield None if time is not None and later is not None and time > later else time, frame
