"""Viterbi alignment of frames with a sequence of expected sounds, allowing insertions and deletions."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_erosion, uniform_filter1d

from ..progress import Progress

LARGEST_TABLE = 16_000_000
"""The most frames times sounds that are compared at once. A search that fits is exact."""
WINDOW, KEPT = 1200, 800
"""For a longer search: the frames in each window, and how many of them are kept before the next window."""
NEAR = 2500
"""The number of sounds that a window is first compared with."""
CONFIRMING = 150
"""The number of frames that must match well before a window's position is accepted."""
PAUSE_EDGE = 3
"""The frames kept at each end of a pause. The rest are dropped, so that its length does not matter."""
LEAST_SIMILARITY = 0.03
"""The least similarity of two sounds, which bounds the cost of one misclassified frame."""
DRIFT, MOST_DRIFT = 0.004, 10
"""The cost of each skipped sound before the last window, and its limit, so that the nearer of two matches wins."""
UNMATCHED = -1


@dataclass(frozen=True, eq=False)
class Expected:
    """The sounds to align, and the costs. A frame's score is log(similarity / `chance`), and costs have that unit."""

    sounds: np.ndarray
    """`(sounds, classes)` probabilities, over the same classes as the frames' posteriors, silence first."""
    skipping: np.ndarray
    """`(sounds,)` costs of skipping each sound."""
    staying: float
    """The fraction of its score that each further frame on one sound loses, so that stretching gains little."""
    leaving: float
    """The cost of opening a gap of any length, in the frames or in the sounds."""
    chance: float
    settled: float
    """The mean score over `CONFIRMING` frames that other speech does not reach by accident."""


class Matches(NamedTuple):
    """An entry for each frame that was matched, in order."""

    frames: np.ndarray
    sounds: np.ndarray
    scores: np.ndarray


def outside_pauses(posteriors: np.ndarray) -> np.ndarray:
    """Return the indices of the frames of speech, and of `PAUSE_EDGE` more on each side."""
    return np.flatnonzero(~binary_erosion(posteriors[:, 0] > 0.5, iterations=PAUSE_EDGE, border_value=1))


def search(expected: Expected, posteriors: np.ndarray, progress: Progress) -> Matches:
    """Align `(T, classes)` posteriors with the expected sounds, in time and memory that are linear in T."""
    frames = outside_pauses(posteriors)
    sounds, scores = np.full(len(frames), UNMATCHED), np.zeros(len(frames))
    start = first = 0
    while start < len(frames):
        progress("Aligning", start / len(frames))
        rest = frames[start:]
        if len(rest) <= WINDOW or len(rest) * (len(expected.sounds) - first) <= LARGEST_TABLE:
            sounds[start:], scores[start:] = _aligned(
                expected, posteriors[rest], first, LARGEST_TABLE // len(rest), True
            )
            break
        path, its_scores = _confident_start(expected, posteriors[rest[:WINDOW]], first)
        sounds[start : start + len(path)], scores[start : start + len(path)] = path, its_scores
        start, first = start + (max(len(path), CONFIRMING) if len(path) else KEPT), path.max(initial=first)
    matched = sounds != UNMATCHED
    return Matches(frames[matched], sounds[matched], scores[matched])


def _confident_start(expected: Expected, window: np.ndarray, first: int) -> tuple[np.ndarray, np.ndarray]:
    """Align a window, and return only its confident start. The rest may match by chance, and use up later sounds."""
    for reach in (NEAR, LARGEST_TABLE // WINDOW):
        path, scores = _aligned(expected, window, first, reach, is_last=False)
        confirmed = np.flatnonzero(
            uniform_filter1d(scores * (1 - window[:, 0]), CONFIRMING, mode="constant") > expected.settled
        )
        if len(confirmed):
            break
    kept = min(confirmed.max(initial=0), KEPT)
    return path[:kept], scores[:kept]


def _aligned(
    expected: Expected, posteriors: np.ndarray, first: int, reach: int, is_last: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return each frame's sound, among `reach` sounds from `first` on, and each frame's score."""
    ahead = slice(first, first + reach)
    table = np.sqrt(posteriors) @ np.sqrt(expected.sounds[ahead]).T
    table += LEAST_SIMILARITY
    table /= expected.chance
    np.log(table, out=table)
    path = _best_path(table, expected, ahead, is_last and ahead.stop >= len(expected.sounds))
    matched = path != UNMATCHED
    return np.where(matched, path + first, UNMATCHED), matched * table[np.arange(len(path)), path]


def _best_path(table: np.ndarray, expected: Expected, ahead: slice, to_the_end: bool) -> np.ndarray:
    """Return each frame's sound for `(T, sounds)` scores, by Viterbi search with a start state before the sounds."""
    frames, width = len(table), table.shape[1] + 1
    skipped = np.cumsum([0, *expected.skipping[ahead]], dtype=np.float32)
    drift = (not to_the_end) * np.minimum(DRIFT * np.arange(width, dtype=np.float32), MOST_DRIFT)

    def staying(scores: np.ndarray) -> np.ndarray:
        return expected.staying * np.maximum(scores, 0)

    # For each frame and sound, `on` is the best total that ends on that sound, and `off` the best that ends in a gap.
    on = np.full((frames + 1, width), -np.inf, np.float32)
    off = np.full((frames + 1, width), -np.inf, np.float32)
    on[0, 0] = 0
    for frame, scores in enumerate(table):
        stepping = np.maximum.accumulate(on[frame] + skipped) - skipped
        breaking = np.maximum.accumulate(on[frame] + drift) - drift - expected.leaving
        off[frame + 1] = np.maximum(off[frame], breaking)
        arriving = np.maximum(stepping, off[frame + 1])[:-1]
        on[frame + 1, 1:] = scores + np.maximum(on[frame, 1:] - staying(scores), arriving)

    def gap_start(frame: int, sound: int) -> tuple[int, int]:
        """Return the frame and the sound at which the best path entered the gap that it is in."""
        frame = int(np.argmax(off[: frame + 1, sound] >= off[frame, sound])) - 1
        return frame, int(np.argmax((on[frame] + drift)[: sound + 1]))

    path = np.full(frames, UNMATCHED)
    ending = on[frames] - (np.minimum(skipped[-1] - skipped, expected.leaving) if to_the_end else 0)
    frame, sound = frames, int(ending.argmax())
    if off[frames].max() > ending.max():
        frame, sound = gap_start(frames, int(off[frames].argmax()))
    while frame:
        path[frame - 1] = sound - 1
        steps = on[frame - 1, :sound] + skipped[:sound] - skipped[sound - 1]
        stay = on[frame - 1, sound] - staying(table[frame - 1, sound - 1])
        if off[frame, sound - 1] > max(steps.max(), stay):
            frame, sound = gap_start(frame, sound - 1)
        else:
            frame, sound = frame - 1, sound if stay >= steps.max() else int(steps.argmax())
    return path
