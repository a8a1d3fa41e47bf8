"""A sound's outline at any zoom, in time that depends on the pixels and not on the length."""

import numpy as np

SHRINK = 16


class Waveform:
    """A pyramid of minimum and maximum samples. It is slow to build, so build it off the UI thread."""

    def __init__(self, samples: np.ndarray, rate: int) -> None:
        self.duration = len(samples) / rate
        self._rate = rate
        self._levels = [(samples, samples)]
        while len(self._levels[-1][0]) > 1:
            lows, highs = self._levels[-1]
            starts = np.arange(0, len(lows), SHRINK)
            self._levels.append((np.minimum.reduceat(lows, starts), np.maximum.reduceat(highs, starts)))
        lows, highs = self._levels[-1]
        self._peak = max(-float(lows.min(initial=0)), float(highs.max(initial=0))) or 1.0

    def outline(self, start: float, end: float, columns: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the times, minima and maxima of at most `columns` columns, scaled so that the sound's peak is 1."""
        per_column = (end - start) * self._rate / columns
        level = int(np.clip(np.log(max(per_column, 1)) // np.log(SHRINK), 0, len(self._levels) - 1))
        lows, highs = self._levels[level]
        rate = self._rate / SHRINK**level
        first, last = max(int(start * rate), 0), min(int(np.ceil(end * rate)), len(lows))
        edges = np.linspace(first, last, columns if first < last else 0, endpoint=False)
        starts, kept = np.unique(edges.astype(np.intp), return_index=True)
        return (
            edges[kept] / rate,
            np.minimum.reduceat(lows[:last], starts) / self._peak,
            np.maximum.reduceat(highs[:last], starts) / self._peak,
        )
