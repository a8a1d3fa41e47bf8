"""The sound of a scene: many parts of recordings, mixed."""

import tempfile
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import ClassVar, Self

import numpy as np

from ..progress import Progress, silently
from .soundtrack import Soundtrack

SAMPLE_BYTES = 4


class SoundCache:
    """Recordings that are decoded once, at one sample rate, into a temporary file. Any thread may use it."""

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._stored: dict[tuple[Path, int | None], range] = {}
        self._end = 0
        self._seeking, self._loading = Lock(), Lock()

    def load(self, track: Soundtrack, progress: Progress = silently) -> None:
        """Decode a track's recording, unless that has been done."""
        with self._loading:
            if (track.path, track.channel) in self._stored:
                return
            end = self._end
            for block in track.decoded(self.rate, progress):
                with self._seeking:
                    self._file.seek(SAMPLE_BYTES * end)
                    self._file.write(block.tobytes())
                end += len(block)
            self._stored[track.path, track.channel], self._end = range(self._end, end), end

    def read(self, track: Soundtrack, first: int, count: int) -> np.ndarray:
        """Return the samples of `Soundtrack.window`, or silence if the recording has not been loaded."""
        first -= round(track.origin * self.rate)
        wanted = self._stored.get((track.path, track.channel), range(0))[max(first, 0) : max(first + count, 0)]
        with self._seeking:
            self._file.seek(SAMPLE_BYTES * wanted.start)
            block = np.frombuffer(self._file.read(SAMPLE_BYTES * len(wanted)), np.float32)
        return track.excerpt(block, max(first, 0), self.rate, first, count)


@dataclass(frozen=True)
class Mix:
    """The sum of soundtracks. Samples are counted from the scene's time 0, and any range may be read."""

    tracks: tuple[Soundtrack, ...]
    name: ClassVar = ""
    """A mix is not one file, so exports record no name."""

    @classmethod
    def of(cls, tracks: Iterable[Soundtrack]) -> Self:
        """Mix tracks. Overlapping parts of one recording are joined, so that nothing is heard twice."""
        by_placement: dict[object, list[Soundtrack]] = {}
        for track in sorted(tracks, key=lambda track: track.start):
            joined = by_placement.setdefault((track.path, track.channel, track.origin), [])
            if joined and (joined[-1].end is None or joined[-1].end >= track.start):
                joined[-1] = replace(joined[-1], end=joined[-1].end and track.end and max(joined[-1].end, track.end))
            else:
                joined.append(track)
        return cls(tuple(track for joined in by_placement.values() for track in joined))

    def load(self, cache: SoundCache, progress: Progress = silently) -> None:
        """Decode every recording that the cache lacks. Raises `LipwrightError` if one cannot be read."""
        for done, track in enumerate(self.tracks):
            progress("Reading the voices", done / len(self.tracks))
            cache.load(track, progress)

    def window(self, cache: SoundCache, first: int, count: int) -> np.ndarray:
        """Return `count` samples from `first` on, at the cache's rate. It never waits for a recording to load."""
        sound = np.zeros(count, np.float32)
        for track in self._during(cache.rate, first, count):
            sound += cache.read(track, first, count)
        return sound

    def blocks(self, rate: int, first: int, count: int, progress: Progress = silently) -> Iterator[np.ndarray]:
        """Yield the same samples as `window`, and load each recording when it is reached."""
        cache, stop = SoundCache(rate), first + count
        for start in range(first, stop, rate):
            progress("Mixing the voices", (start - first) / count)
            for track in self._during(rate, start, rate):
                cache.load(track, progress)
            yield self.window(cache, start, min(rate, stop - start))

    def _during(self, rate: int, first: int, count: int) -> list[Soundtrack]:
        starts, ends = self._spans * rate
        return [self.tracks[index] for index in np.flatnonzero((starts <= first + count) & (ends >= first))]

    @cached_property
    def _spans(self) -> np.ndarray:
        spans = [(track.origin + track.start, track.origin + (track.end or np.inf)) for track in self.tracks]
        return np.array(spans, float).reshape(-1, 2).T


Sound = Soundtrack | Mix
