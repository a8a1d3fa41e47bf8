"""Finding who speaks when in a long recording, by the level of each channel."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from scipy.ndimage import uniform_filter1d

from ..progress import Progress
from . import SAMPLE_RATE
from .decode import channel_count, read_mono

RATE = 50
"""Levels a second."""
BELOW_PEAK, ABOVE_FLOOR = 32, 8
"""Decibels. Speech is at most `BELOW_PEAK` below a channel's peak, and at least `ABOVE_FLOOR` above its noise."""
SEPARATION = 6
"""The decibels by which a voice is louder in its own channel than in the others."""
PAUSE, SHORTEST, MARGIN = 0.6, 0.2, 0.2
"""Seconds: the pause that ends a line, the shortest line, and the silence that is kept at each end."""


class Segment(NamedTuple):
    start: float
    end: float
    channel: int | None


@dataclass(frozen=True, eq=False)
class VoiceLevels:
    """The level of each voice in a recording. Channels are separate voices if each is at times the loudest."""

    channels: tuple[int | None, ...]
    levels: np.ndarray
    """(channels, T) decibels, relative to each channel's peak, and -inf where there is no speech."""

    @classmethod
    def of(cls, path: Path, channel: int | None, progress: Progress) -> Self:
        if channel is None and (count := channel_count(path)) > 1:
            each = [_levels(path, number, progress) for number in range(1, count + 1)]
            levels = np.stack([level[: min(map(len, each))] for level in each])
            second, first = np.sort(levels, axis=0)[-2:]
            alone = ((levels == first) & (first > second + SEPARATION) & (first > -BELOW_PEAK / 2)).sum(axis=1)
            if len(own := np.flatnonzero(alone > max(2 * SHORTEST * RATE, alone.sum() / 200))) > 1:
                return cls(tuple((own + 1).tolist()), levels[own])
        return cls((channel,), _levels(path, channel, progress)[None])

    def loudest(self, start: float, end: float) -> int | None:
        """Return the channel that is loudest in a range."""
        power = 10 ** (self.levels[:, round(start * RATE) : round(end * RATE)] / 10)
        return self.channels[power.sum(axis=1).argmax()]

    def segments(self) -> list[Segment]:
        """Split each voice at its pauses, leaving out what its microphone picked up of the others."""
        found = []
        for channel, level in zip(self.channels, self.levels, strict=True):
            times = np.flatnonzero(level > self.levels.max(axis=0) - SEPARATION) / RATE
            for run in np.split(times, np.flatnonzero(np.diff(times) > PAUSE) + 1):
                is_own = len(run) >= SHORTEST * RATE and self.loudest(run[0], run[-1]) == channel
                if is_own or (len(run) and self._is_loud(level, run)):
                    found.append(Segment(max(float(run[0]) - MARGIN, 0), float(run[-1]) + MARGIN, channel))
        return sorted(found, key=lambda segment: segment.start)

    @staticmethod
    def _is_loud(level: np.ndarray, times: np.ndarray) -> bool:
        """Tell whether a voice is near its own peak for long enough to be a line, though another talks over it."""
        return (level[np.rint(times * RATE).astype(np.intp)] > -2 * SEPARATION).sum() >= SHORTEST * RATE


def _levels(path: Path, channel: int | None, progress: Progress) -> np.ndarray:
    samples, step = read_mono(path, SAMPLE_RATE, channel, progress)[0], SAMPLE_RATE // RATE
    blocks = samples[: len(samples) // step * step].reshape(-1, step) if len(samples) >= step else samples[None]
    power = np.einsum("ts,ts->t", blocks, blocks) / step - blocks.mean(axis=1) ** 2
    level = 10 * np.log10(np.maximum(uniform_filter1d(power.astype(float), 5), 1e-12))
    floor, peak = np.percentile(level, [3, 99.5])
    return np.where(level > max(peak - BELOW_PEAK, floor + ABOVE_FLOOR), level - peak, -np.inf)
