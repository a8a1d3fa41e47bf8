"""Decoding any file's sound to mono at a given sample rate."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import numpy as np
import soxr

from ..errors import LipwrightError
from ..progress import Progress, silently
from .demux import AudioTrack, tracks_of
from .mixdown import Survey, mixed


def read_mono(
    path: Path, rate: int, channel: int | None = None, progress: Progress = silently
) -> tuple[np.ndarray, Fraction]:
    """Return the samples and the exact duration of one channel (from 1), or by default of those with the voice."""
    track, gains = _chosen(path, channel, progress)
    if gains is None:
        # The voice is nearly always in every channel, and the survey's own pass can then do the mixing too.
        survey, even = Survey(track), np.full(len(track.speakers), 1 / len(track.speakers), np.float32)
        sound = _whole(track, mixed(map(survey.noted, track.blocks(progress)), even), rate)
        if np.array_equal(gains := survey.voice_gains(), even):
            return sound
        del sound
    return _whole(track, mixed(track.blocks(progress), gains), rate)


def mono_blocks(path: Path, channel: int | None, progress: Progress) -> tuple[int, Iterator[np.ndarray]]:
    """Return the file's own sample rate, and the sound that `read_mono` selects, in blocks."""
    track, gains = _chosen(path, channel, progress)
    if gains is None:
        gains = Survey.of(track, progress).voice_gains()
    return track.rate, mixed(track.blocks(progress), gains)


def channel_count(path: Path) -> int:
    """Count the channels of all a file's audio tracks."""
    return sum(len(track.speakers) for track in tracks_of(path))


def _chosen(path: Path, channel: int | None, progress: Progress) -> tuple[AudioTrack, np.ndarray | None]:
    """Return the track to decode, and its channels' gains if they are known without a `Survey`."""
    tracks = tracks_of(path)
    if channel is not None:
        channels = [(track, gains) for track in tracks for gains in np.eye(len(track.speakers), dtype=np.float32)]
        if not 1 <= channel <= len(channels):
            raise LipwrightError(f"{path} has no channel {channel}: its channels run from 1 to {len(channels)}.")
        return channels[channel - 1]
    # A camera writes a track for each of its inputs, whichever has the microphone.
    live = (track for track in tracks if len(tracks) == 1 or not Survey.of(track, progress).is_steady())
    track = next(live, tracks[0])
    return track, np.ones(1, np.float32) if len(track.speakers) == 1 else None


def _whole(track: AudioTrack, mono: Iterable[np.ndarray], rate: int) -> tuple[np.ndarray, Fraction]:
    resampler = soxr.ResampleStream(track.rate, rate, 1)
    samples, length = bytearray(), 0  # It grows in place, where joining pieces would hold an hour twice.
    for block in mono:
        samples += resampler.resample_chunk(block).data
        length += len(block)
    if not length:
        raise LipwrightError(f"{track.path} holds no sound.")
    samples += resampler.resample_chunk(np.zeros(0, np.float32), last=True).data
    return np.frombuffer(samples, np.float32), Fraction(length, track.rate)
