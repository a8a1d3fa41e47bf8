"""Cubic Hermite curves: evaluating them, and fitting them with few keys."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

EXACT = 1e-4
"""A difference that counts as none."""
LONGEST_SEARCHED, BATCH = 16, 4096
"""The longest span that the search for the fewest keys tries, and how many curves' spans it tries at a time."""
MARGIN = 0.999
"""The share of the tolerance that the search uses. The rest is for rounding in the file."""


class HermiteCurve(NamedTuple):
    """Keys for the C values of one property. Times may be in any unit, which is then that of the slopes too."""

    times: np.ndarray
    values: np.ndarray
    """(K, C)."""
    slopes: np.ndarray | None = None
    """(K, 2, C): the slopes into and out of each key. A linear curve has none."""

    def scaled(self, factor: float) -> "HermiteCurve":
        return HermiteCurve(self.times, factor * self.values, None if self.slopes is None else factor * self.slopes)

    def components(self) -> list["HermiteCurve"]:
        """Split it into curves of one value each."""
        times, values, slopes = self
        return [
            HermiteCurve(times, values[:, [n]], None if slopes is None else slopes[..., [n]])
            for n in range(values.shape[1])
        ]

    def tangents(self) -> np.ndarray:
        """Return `slopes`, or the slopes at which a cubic curve is this linear one."""
        if self.slopes is not None:
            return self.slopes
        secants = np.pad(np.diff(self.values, axis=0) / np.diff(self.times)[:, None], ((1, 1), (0, 0)))
        return np.stack([secants[:-1], secants[1:]], axis=1)

    def at(self, times: np.ndarray, held: np.ndarray | bool = False) -> np.ndarray:
        """Evaluate (T, C) values. The ends are held, and so is each key that `held` marks, until the next one."""
        last = len(self.times) - 1
        # A time that was rounded to just before a key counts as that key's.
        before = (np.searchsorted(self.times, times + EXACT) - 1).clip(0, last)
        after, slopes = np.minimum(before + 1, last), self.tangents()
        length = (self.times[after] - self.times[before])[:, None]
        share = ((times - self.times[before])[:, None] / np.where(length, length, 1)).clip(0, 1)
        share[np.broadcast_to(held, last + 1)[before]] = 0
        return _hermite(share, length, self.values[before], self.values[after], slopes[before, 1], slopes[after, 0])


def fit(values: np.ndarray, tolerance: float, exact: np.ndarray, most: float) -> HermiteCurve:
    """Fit (T, C) values within `tolerance`, and with no error on the frames `exact`. Times are in frames.

    Keys are at the extremes of the widest column, unless there would then be more than `most`. Tangents are smooth, and
    flat at extremes, wherever that fits.
    """
    ranges = np.ptp(values, axis=0)
    moving = np.union1d(np.flatnonzero(ranges), ranges.argmax())
    spans = _Spans(values[:, moving].astype(np.float64), tolerance, exact)
    steps = np.pad(np.abs(np.diff(values, axis=0)).max(axis=1) > EXACT, 1)
    keyed = np.zeros(len(values), bool)
    keyed[exact] = steps[exact] | steps[exact + 1]
    keyed[[0, -1]] = True
    required = np.flatnonzero(keyed)
    extremes = _extremes(values[:, ranges.argmax()], 3 * tolerance)
    beside = np.convolve(keyed, np.ones(3))[1:-1] > 0
    keys = _completed(spans, np.union1d(required, extremes[~beside[extremes]]))
    if len(keys) > most:
        keys = _fewest(spans, keys)
    slopes = np.zeros((len(keys), 2, values.shape[1]))
    slopes[..., moving] = spans.slopes(keys)
    return HermiteCurve(keys, values[keys], slopes)


def _extremes(values: np.ndarray, swing: float) -> np.ndarray:
    """List the peaks and troughs between moves of at least `swing`. One that is held gives both ends of the hold."""
    moves = np.flatnonzero(np.abs(np.diff(values)) > EXACT)
    firsts, lasts = np.r_[0, moves + 1], np.r_[moves, len(values) - 1]
    levels = values[firsts].tolist()
    found, low, high, direction = [], 0, 0, 0
    for index, level in enumerate(levels):
        low, high = index if level < levels[low] else low, index if level > levels[high] else high
        if direction <= 0 and level - levels[low] >= swing:
            found.append(low)
            direction, high = 1, index
        elif direction >= 0 and levels[high] - level >= swing:
            found.append(high)
            direction, low = -1, index
    if direction:
        found.append(high if direction > 0 else low)
    return np.r_[firsts[found], lasts[found]]


class _Spans:
    """Fits the slopes between any number of pairs of frames at once."""

    def __init__(self, values: np.ndarray, tolerance: float, exact: np.ndarray) -> None:
        self._values, self._tolerance = values, tolerance
        self._allowed = np.full((len(values), 1), tolerance)
        self._allowed[exact] = min(EXACT, tolerance)
        steps = np.pad(np.diff(values, axis=0), ((1, 1), (0, 0)), "edge")
        product = steps[:-1] * steps[1:]
        self.smooth = np.divide(2 * product, steps[:-1] + steps[1:], out=np.zeros(values.shape), where=product > 0)
        """Each frame's slope in a monotone interpolation."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self._values.shape

    def slopes(self, keys: np.ndarray) -> np.ndarray:
        """Return the (K, 2, C) slopes into and out of some keys, between which a fit is possible."""
        starts, lengths = keys[:-1], np.diff(keys)
        leaving, arriving, fits = self.fit(starts, keys[1:])
        for length in np.unique(lengths[~fits & (lengths > 1)]).tolist():
            unfit = ~fits & (lengths == length)
            share, low, high = self._corridor(starts[unfit], length)
            tilt = np.clip(-leaving[unfit] - arriving[unfit], *_tilts(share, low, high))
            leaving[unfit] = leaving[unfit].clip((low - tilt * share).max(axis=0), (high - tilt * share).min(axis=0))
            arriving[unfit] = -tilt - leaving[unfit]
        return np.stack([np.r_[self.smooth[:1], arriving], np.r_[leaving, self.smooth[-1:]]], axis=1)

    def are_possible(self, starts: np.ndarray, length: int) -> np.ndarray:
        """Tell for spans of one length whether any slopes fit. Least squares misses many that do."""
        least, most = _tilts(*self._corridor(starts, length))
        return np.logical_and.reduce(least <= most, axis=1)

    def _corridor(self, starts: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Turn the tolerance on each half frame inside some spans into (M, N, C) bounds on a straight line.

        At a share s of a span, the slopes add `length s (1 - s) (leaving + tilt s)`, where `tilt` is minus their sum.
        """
        halves = np.arange(1, 2 * length)[:, None]
        share, values = halves[..., None] / (2 * length), self._values
        before, after = values[starts + halves // 2], values[starts + (halves + 1) // 2]
        allowed = MARGIN * np.where(halves[..., None] % 2, self._tolerance, self._allowed[starts + halves // 2])
        flat = _hermite(share, 0, values[starts], values[starts + length], 0, 0)
        scale = length * share * (1 - share)
        low, high = np.minimum(before, after) - allowed, np.maximum(before, after) + allowed
        return share, (low - flat) / scale, (high - flat) / scale

    def fit(self, starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each span's (N, C) slopes at its start and at its stop, and whether it then fits."""
        lengths = stops - starts
        firsts, span = np.cumsum(lengths) - lengths, np.repeat(np.arange(len(starts)), lengths)
        steps = np.arange(len(span)) - firsts[span]
        frames, length = starts[span] + steps, lengths[span, None]
        share, ends = steps[:, None] / length, (self._values[starts[span]], self._values[stops[span]])
        wanted, following = self._values[frames], self._values[frames + 1]

        def errors(leaving: np.ndarray, arriving: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            slopes = leaving[span], arriving[span]
            error = wanted - _hermite(share, length, *ends, *slopes)
            # Motion blur and slow motion show the curve between frames, where it must not overshoot.
            halfway = _hermite(share + 0.5 / length, length, *ends, *slopes)
            overshoot = np.abs(halfway - (wanted + following) / 2) - np.abs(following - wanted) / 2
            fits = (np.abs(error) <= self._allowed[frames]) & (overshoot <= self._tolerance)
            return error, np.logical_and.reduceat(fits, firsts)

        leaving, arriving = self.smooth[starts], self.smooth[stops]
        error, is_smooth = errors(leaving, arriving)
        # Least squares for the change of the two slopes. The small ridge settles spans with under two inner frames.
        first, second = _hermite(share, length, 0, 0, 1, 0), _hermite(share, length, 0, 0, 0, 1)
        a, b, d, p, q = (
            np.add.reduceat(terms, firsts)
            for terms in (first**2 + 1e-6, first * second, second**2 + 1e-6, first * error, second * error)
        )
        factor = ~is_smooth / (a * d - b * b)
        leaving, arriving = leaving + factor * (d * p - b * q), arriving + factor * (a * q - b * p)
        return leaving, arriving, np.logical_and.reduce(errors(leaving, arriving)[1], axis=1)


def _tilts(share: np.ndarray, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the least and the most slope of a line between (M, ...) bounds at evenly spaced shares."""
    gaps = list(enumerate(share[:-1].ravel(), 1))
    least = np.max([(low[steps:] - high[:-steps]).max(axis=0) / gap for steps, gap in gaps], axis=0)
    most = np.min([(high[steps:] - low[:-steps]).min(axis=0) / gap for steps, gap in gaps], axis=0)
    return least, most


def _completed(spans: _Spans, keys: np.ndarray) -> np.ndarray:
    """Split the span between each two keys into the longest pieces that fit, found by doubling and then bisection."""
    added = [keys]
    start, stop = keys[:-1], keys[1:]
    unfit = ~spans.fit(start, stop)[2]
    start, stop = start[unfit], stop[unfit]
    good, bad = start + 1, stop + 1
    while len(start):
        tried = np.minimum(start + 2 * (good - start), (good + bad) // 2)
        fits = spans.fit(start, tried)[2] | (tried == good)
        good, bad = np.where(fits, tried, good), np.where(fits, bad, tried)
        found = bad - good <= 1
        added.append(good[found])
        start, good, bad = np.where(found, good, start), good + found, np.where(found, stop + 1, bad)
        start, stop, good, bad = np.stack([start, stop, good, bad])[:, start < stop]
    return np.unique(np.concatenate(added))


def _fewest(spans: _Spans, keys: np.ndarray) -> np.ndarray:
    """Find the shortest path along these keys' spans and all short spans that fit. These keys win a tie."""
    count, columns = spans.shape
    sources = [[frame - 1] for frame in range(count)]
    for start, stop in pairwise(keys.tolist()):
        sources[stop].append(start)
    for starts in np.array_split(np.arange(count), count * columns // BATCH + 1):
        for length in range(2, LONGEST_SEARCHED + 1):
            if not len(starts := starts[starts + length < count]):
                break
            starts = starts[spans.are_possible(starts, length)]  # A longer span from the others would hardly fit.
            for start in starts.tolist():
                sources[start + length].append(start)
    costs, previous = np.where(np.isin(np.arange(count), keys), 1, 1.01).tolist(), [0] * count
    for frame in range(1, count):
        previous[frame] = min(sources[frame], key=costs.__getitem__)
        costs[frame] += costs[previous[frame]]
    path = [count - 1]
    while path[-1]:
        path.append(previous[path[-1]])
    return np.array(path[::-1])


def _hermite(share: np.ndarray, length: np.ndarray | int, *terms: np.ndarray | float) -> np.ndarray:
    first, last, leaving, arriving = terms
    rest = 1 - share
    return (
        first
        + (last - first) * (share**2 * (3 - 2 * share))
        + length * share * rest * (leaving * rest - arriving * share)
    )
