"""Any file's sound as one channel at one rate, in step with its picture."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby
from pathlib import Path

import av
import numpy as np
import soxr
from av.audio.stream import AudioStream
from av.container import InputContainer

from ..errors import LipwrightError
from ..media import decode, open_media, picture_start
from ..progress import Progress, silently
from .mixdown import is_steady, voice_gains

LONGEST_HOURS = 6
SMALLEST_GAP = 0.018
"""Seconds. Timestamps stray by less than this in sound files, and a lost packet is longer."""


def read_mono(
    path: Path, rate: int, channel: int | None = None, progress: Progress = silently
) -> tuple[np.ndarray, Fraction]:
    """The samples and exact duration of one channel (counted from 1), or by default of those that hold the voice."""
    source_rate, mono = mono_blocks(path, channel, progress)
    resampler = soxr.ResampleStream(source_rate, rate, 1)
    pieces, length = [], 0
    for block in mono:
        pieces.append(resampler.resample_chunk(block))
        length += len(block)
    if not length:
        raise LipwrightError(f"{path} holds no sound.")
    pieces.append(resampler.resample_chunk(np.zeros(0, np.float32), last=True))
    return np.concatenate(pieces), Fraction(length, source_rate)


def mono_blocks(path: Path, channel: int | None, progress: Progress) -> tuple[int, Iterator[np.ndarray]]:
    """The file's own rate, and the sound that `read_mono` takes from it, a block at a time."""
    with open_media(path) as container:
        streams = audio_streams(container, path)
        counts = [stream.channels for stream in streams]
        if channel is not None and not 1 <= channel <= sum(counts):
            raise LipwrightError(f"{path} has no channel {channel}: its channels run from 1 to {sum(counts)}.")
        track = int(np.searchsorted(np.cumsum(counts), channel)) if channel else live_track(path, counts, progress)
        stream = streams[track]
        source_rate = stream.rate
        if channel is not None or counts[track] == 1:
            gains = np.eye(counts[track], dtype=np.float32)[channel - 1 - sum(counts[:track]) if channel else 0]
        else:
            speakers = [speaker.name for speaker in stream.layout.channels]
            gains = voice_gains(blocks(path, track, progress), speakers)
    return source_rate, (block @ gains for block in blocks(path, track, progress))


def live_track(path: Path, counts: list[int], progress: Progress) -> int:
    """The first that is in use. A camera writes a track for each of its inputs, whichever has the microphone."""
    live = (track for track, count in enumerate(counts) if not is_steady(blocks(path, track, progress), count))
    return next(live, 0) if len(counts) > 1 else 0


def channel_count(path: Path) -> int:
    """How many channels there are to choose from, through all of a file's audio tracks."""
    with open_media(path) as container:
        return sum(stream.channels for stream in audio_streams(container, path))


def audio_streams(container: InputContainer, path: Path) -> list[AudioStream]:
    streams = [stream for stream in container.streams.audio if stream.codec_context and stream.rate and stream.channels]
    if not streams:
        raise LipwrightError(f"{path} has no audio track.")
    return streams


def blocks(path: Path, track: int, progress: Progress) -> Iterator[np.ndarray]:
    """Samples by channels, from time 0, with silence wherever the file has no sound."""
    with open_media(path) as container:
        stream = audio_streams(container, path)[track]
        rate, channels = stream.rate, stream.channels
        origin = picture_start(container)
        if origin is None:
            origin = float((stream.start_time or 0) * (stream.time_base or 0))
        expected = (container.duration or 0) / av.time_base
        # AAC fills its last packet, and only MP4's index says where the sound really ends.
        end = None
        if "mp4" in container.format.name and stream.duration and stream.time_base:
            end = round((((stream.start_time or 0) + stream.duration) * stream.time_base - origin) * rate)
        position = 0
        for time, samples in timed_samples(container, stream):
            start = position if time is None else round((time - origin) * rate)
            if max(expected, start / rate) > LONGEST_HOURS * 3600:
                raise LipwrightError(f"{path} is longer than {LONGEST_HOURS} hours: cut it into parts.")
            if position == 0 and start < 0:
                samples = samples[-start:]
            elif start - position > (SMALLEST_GAP * rate if position else 0):
                for begin in range(position, start, rate):
                    yield np.zeros((min(rate, start - begin), channels), np.float32)
                position = start
            if end is not None and position < end:
                samples = samples[: end - position]
            position += len(samples)
            progress(f"Reading {path.name}", min(position / rate / expected, 1) if expected else 0)
            if len(samples):
                yield samples


def timed_samples(container: InputContainer, stream: AudioStream) -> Iterator[tuple[float | None, np.ndarray]]:
    """Each decoded frame's time and finite samples, in the stream's first rate and layout even if they change."""
    rate, layout = stream.rate, stream.layout
    for _, frames in groupby(decode(container, stream), lambda f: (f.rate, f.format.name, f.layout.name)):
        to_float = av.AudioResampler("flt", layout, rate)
        for frame in frames:
            for converted in to_float.resample(frame):
                samples = converted.to_ndarray().reshape(converted.samples, -1)
                yield frame.time, np.where(np.isfinite(samples), samples, 0)
