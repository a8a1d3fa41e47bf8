"""Mapping times in one recording of a line to times in another."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from ..progress import Progress, silently
from .search import Expected, outside_pauses, search

SKIPPING, STAYING, LEAVING, CHANCE, SETTLED = 0.4, 0.8, 5.0, 0.5, 0.42
"""See `Expected`."""
QUICKEST = 0.25
BREAK = 6
"""Frames. A longer step on either side is a pause, a cut or an insertion, and not a change of pace."""
SYLLABLE, PHRASE = 11, 51
"""The frames over which a match is scored. A similar syllable occurs anywhere, so its phrase must match too."""
SURE = 0.3
"""The least mean score of a confident match."""


@dataclass(frozen=True, eq=False)
class TimeWarp:
    """An increasing map from old times to new times, so it keeps their order. All times are in frames."""

    old: np.ndarray
    new: np.ndarray
    sure: np.ndarray
    """For each old frame, whether its syllable was found. A pause is as sure as the speech nearest to it."""

    @classmethod
    def between(cls, before: np.ndarray, after: np.ndarray, progress: Progress = silently) -> Self:
        """Align two recordings, each given as `(T, classes)` probabilities with silence first."""
        kept = outside_pauses(before)
        ends = np.array([[-1, -1], [len(before), len(after)]], float)
        if not len(kept):
            return cls(ends[:, 0], ends[:, 1], np.zeros(len(before), bool))
        # A faster recording must skip more frames. A much shorter one is an excerpt.
        share = (1 - after[:, 0]).sum() / (1 - before[:, 0]).sum()
        skipping = SKIPPING * (np.clip(share, 0.5, 1) if share > QUICKEST else 1)
        expected = Expected(before[kept], np.full(len(kept), skipping), STAYING, LEAVING, CHANCE, SETTLED)
        matches = search(expected, after, progress)
        pairs = np.stack([kept[matches.sounds], matches.frames], axis=1).astype(float)
        breaks = np.flatnonzero(np.diff(pairs, axis=0).max(axis=1, initial=0) > BREAK) + 1
        runs = [_smoothed(run) for run in np.split(pairs, breaks) if len(run)]
        anchors = _bridged([ends[:1], *runs, ends[1:]])

        scores = np.full(len(kept), -SURE)
        for run in np.split(np.arange(len(pairs)), breaks) if len(pairs) else ():
            covered = np.arange(matches.sounds[run[0]], matches.sounds[run[-1]] + 1)
            scores[covered] = np.interp(covered, matches.sounds[run], matches.scores[run])
        # Any two silences match, so only speech counts.
        voice = 1 - before[kept, 0] + 1e-3
        sure = np.all([uniform_filter1d((scores - SURE) * voice, span) > 0 for span in (SYLLABLE, PHRASE)], axis=0)
        return cls(anchors[:, 0].copy(), anchors[:, 1].copy(), np.interp(np.arange(len(before)), kept, sure) > 0.5)

    def moved(self, frame: float) -> float:
        """Map an old time to a new one. A time beyond either end keeps its distance from that end."""
        within = min(max(frame, self.old[0]), self.old[-1])
        return float(np.interp(within, self.old, self.new) + frame - within)

    def is_sure(self, frame: float) -> bool:
        return bool(self.sure[min(max(round(frame), 0), len(self.sure) - 1)])


def _smoothed(run: np.ndarray) -> np.ndarray:
    """Return one (old, new) pair for each old frame, smoothed to remove the steps between whole frames."""
    old, index = np.unique(run[:, 0], return_inverse=True)
    new = np.bincount(index, run[:, 1]) / np.bincount(index)
    smooth = old + gaussian_filter1d(new - old, 1, mode="nearest")
    # Smoothing could reverse time where the speed jumps, so no frame may move over half way to the next.
    halves = np.concatenate([new[:1], (new[1:] + new[:-1]) / 2, new[-1:]])
    return np.stack([old, np.clip(smooth, 0.9 * halves[:-1] + 0.1 * new, 0.9 * halves[1:] + 0.1 * new)], axis=1)


def _bridged(runs: list[np.ndarray]) -> np.ndarray:
    """Join matched runs. Times near speech keep their distance from it, and the middle of each gap is stretched."""
    anchors = [runs[0]]
    for run in runs[1:]:
        last, first = anchors[-1][-1], run[0]
        is_start, is_end = run is runs[1], run is runs[-1]
        margin = (first - last).min() * (0.8 if is_start != is_end else 0.4)
        anchors += [(last + margin)[None]] * (not is_start) + [(first - margin)[None]] * (not is_end) + [run]
    return np.concatenate(anchors)
