"""The best way through a row of expected sounds, where either side may hold things that the other lacks."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_erosion, uniform_filter1d

from ..progress import Progress

LARGEST_TABLE = 16_000_000
"""The most frames times sounds that are compared at once. A search that fits is exact."""
PIECE, KEPT = 1200, 800
"""In a longer one, the frames searched at a time, and those of them that are settled before it moves on."""
NEAR = 2500
"""How many sounds a piece is compared with first."""
PROOF = 150
"""The frames that must match well before a piece's place is taken for found."""
PAUSE_EDGE = 3
"""Frames. The rest of a pause is left out, so that its length counts for nothing."""
UNLIKE = 0.03
"""The least likeness of two sounds, which bounds what one misheard frame can cost."""
DRIFT, MOST_DRIFT = 0.004, 10
"""While the end is open, the cost of each sound that is left out, so that of two equal matches the nearer wins."""
UNMATCHED = -1


@dataclass(frozen=True, eq=False)
class Expected:
    """Costs are in the units of the score, which is the logarithm of a frame's likeness over that of `chance`."""

    sounds: np.ndarray
    """Each row's probabilities, over the same classes as what was heard, silence first."""
    skipping: np.ndarray
    """The cost of passing over each."""
    staying: float
    """The share of its score that a further frame on the same one forgoes, so that stretching gains little."""
    leaving: float
    """The cost of breaking off, to leave out any stretch of either side."""
    chance: float
    settled: float
    """The mean score over `PROOF` frames that other speech does not reach by accident."""


class Matches(NamedTuple):
    """An entry for each frame that was matched, in order."""

    frames: np.ndarray
    sounds: np.ndarray
    scores: np.ndarray


def outside_pauses(posteriors: np.ndarray) -> np.ndarray:
    """The frames of speech, and `PAUSE_EDGE` more each side."""
    return np.flatnonzero(~binary_erosion(posteriors[:, 0] > 0.5, iterations=PAUSE_EDGE, border_value=1))


def search(expected: Expected, posteriors: np.ndarray, progress: Progress) -> Matches:
    """Its time and memory grow only in proportion to the length."""
    frames = outside_pauses(posteriors)
    sounds, scores = np.full(len(frames), UNMATCHED), np.zeros(len(frames))
    start = first = 0
    while start < len(frames):
        progress("Aligning", start / len(frames))
        rest = frames[start:]
        if len(rest) <= PIECE or len(rest) * (len(expected.sounds) - first) <= LARGEST_TABLE:
            sounds[start:], scores[start:] = _aligned(
                expected, posteriors[rest], first, LARGEST_TABLE // len(rest), True
            )
            break
        path, its_scores = _proven(expected, posteriors[rest[:PIECE]], first)
        sounds[start : start + len(path)], scores[start : start + len(path)] = path, its_scores
        start, first = start + (max(len(path), PROOF) if len(path) else KEPT), path.max(initial=first)
    matched = sounds != UNMATCHED
    return Matches(frames[matched], sounds[matched], scores[matched])


def _proven(expected: Expected, piece: np.ndarray, first: int) -> tuple[np.ndarray, np.ndarray]:
    """A piece's start, as far as it is proven. What follows may be an accident, and must not use up later sounds."""
    for reach in (NEAR, LARGEST_TABLE // PIECE):
        path, scores = _aligned(expected, piece, first, reach, is_last=False)
        proofs = np.flatnonzero(uniform_filter1d(scores * (1 - piece[:, 0]), PROOF, mode="constant") > expected.settled)
        if len(proofs):
            break
    kept = min(proofs.max(initial=0), KEPT)
    return path[:kept], scores[:kept]


def _aligned(
    expected: Expected, posteriors: np.ndarray, first: int, reach: int, is_last: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's sound among `reach` of them from `first` on, and its score."""
    ahead = slice(first, first + reach)
    table = np.sqrt(posteriors) @ np.sqrt(expected.sounds[ahead]).T
    table += UNLIKE
    table /= expected.chance
    np.log(table, out=table)
    path = _best_path(table, expected, ahead, is_last and ahead.stop >= len(expected.sounds))
    matched = path != UNMATCHED
    return np.where(matched, path + first, UNMATCHED), matched * table[np.arange(len(path)), path]


def _best_path(table: np.ndarray, expected: Expected, ahead: slice, to_the_end: bool) -> np.ndarray:
    """For frames by sounds of scores, each frame's sound. Viterbi's search, with a start before the first sound."""
    frames, width = len(table), table.shape[1] + 1
    skipped = np.cumsum([0, *expected.skipping[ahead]], dtype=np.float32)
    drift = (not to_the_end) * np.minimum(DRIFT * np.arange(width, dtype=np.float32), MOST_DRIFT)

    def staying(scores: np.ndarray) -> np.ndarray:
        return expected.staying * np.maximum(scores, 0)

    # `on` holds the best total that ends on each sound. `off` holds, for each, the best that has broken off by then.
    on = np.full((frames + 1, width), -np.inf, np.float32)
    off = np.full((frames + 1, width), -np.inf, np.float32)
    on[0, 0] = 0
    for frame, scores in enumerate(table):
        stepping = np.maximum.accumulate(on[frame] + skipped) - skipped
        breaking = np.maximum.accumulate(on[frame] + drift) - drift - expected.leaving
        off[frame + 1] = np.maximum(off[frame], breaking)
        arriving = np.maximum(stepping, off[frame + 1])[:-1]
        on[frame + 1, 1:] = scores + np.maximum(on[frame, 1:] - staying(scores), arriving)

    def way_off(frame: int, sound: int) -> tuple[int, int]:
        """Where the best path that is off at a frame was last on."""
        frame = int(np.argmax(off[: frame + 1, sound] >= off[frame, sound])) - 1
        return frame, int(np.argmax((on[frame] + drift)[: sound + 1]))

    path = np.full(frames, UNMATCHED)
    ending = on[frames] - (np.minimum(skipped[-1] - skipped, expected.leaving) if to_the_end else 0)
    frame, sound = frames, int(ending.argmax())
    if off[frames].max() > ending.max():
        frame, sound = way_off(frames, int(off[frames].argmax()))
    while frame:
        path[frame - 1] = sound - 1
        steps = on[frame - 1, :sound] + skipped[:sound] - skipped[sound - 1]
        stay = on[frame - 1, sound] - staying(table[frame - 1, sound - 1])
        if off[frame, sound - 1] > max(steps.max(), stay):
            frame, sound = way_off(frame, sound - 1)
        else:
            frame, sound = frame - 1, sound if stay >= steps.max() else int(steps.argmax())
    return path
