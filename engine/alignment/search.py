"""The best way through a row of expected sounds, where either side may hold things that the other lacks."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_erosion

from ..progress import Progress

PIECE, KEPT = 1200, 800
"""Frames searched at a time, and those of them that are settled before the search moves on."""
REACH, FARTHEST_REACH = 2400, 19_200
"""How many of the expected sounds a piece is compared with: the more for as long as none of them is found."""
PAUSE_EDGE = 3
"""Frames. The rest of a pause is left out, so that its length counts for nothing."""
UNLIKE = 0.03
"""The least likeness of two sounds, which bounds what one misheard frame can cost."""
DRIFT = 0.004
"""The cost of each expected sound in a stretch that is left out, so that of two equal matches the nearer wins."""
UNMATCHED = -1


@dataclass(frozen=True, eq=False)
class Expected:
    """Costs are in the units of the score, which is the logarithm of a frame's likeness over that of `chance`."""

    sounds: np.ndarray
    """Each row's probabilities, over the same classes as what was heard, silence first."""
    skipping: np.ndarray
    """The cost of passing over each."""
    staying: float
    """The cost of a second frame on one."""
    leaving: float
    """The cost of breaking off, to leave out any stretch of either side."""
    chance: float


class Matches(NamedTuple):
    """An entry for each frame that was matched, in order."""

    frames: np.ndarray
    sounds: np.ndarray
    scores: np.ndarray


def outside_pauses(heard: np.ndarray) -> np.ndarray:
    """The frames of speech, and `PAUSE_EDGE` more each side."""
    return np.flatnonzero(~binary_erosion(heard[:, 0] > 0.5, iterations=PAUSE_EDGE, border_value=1))


def search(expected: Expected, heard: np.ndarray, progress: Progress) -> Matches:
    """Its time and memory grow only in proportion to the length."""
    frames = outside_pauses(heard)
    sounds, scores = np.full(len(frames), UNMATCHED), np.zeros(len(frames))
    first, reach = 0, REACH
    for start in range(0, len(frames), KEPT):
        progress("Aligning", start / len(frames))
        piece, ahead = slice(start, start + PIECE), slice(first, first + reach)
        likeness = np.sqrt(heard[frames[piece]]) @ np.sqrt(expected.sounds[ahead]).T
        table = np.log((likeness + UNLIKE) / expected.chance, dtype=np.float32)
        is_last = piece.stop >= len(frames)
        path = _best_path(table, expected, ahead, is_last and ahead.stop >= len(expected.sounds))
        sounds[piece] = np.where(path == UNMATCHED, UNMATCHED, path + first)
        scores[piece] = table[np.arange(len(path)), path]
        if is_last:
            break
        if np.mean(path[:KEPT] != UNMATCHED) > 0.2:
            first, reach = first + path[:KEPT].max(), REACH
        else:
            sounds[piece], reach = UNMATCHED, min(2 * reach, FARTHEST_REACH)
    matched = sounds != UNMATCHED
    return Matches(frames[matched], sounds[matched], scores[matched])


def _best_path(table: np.ndarray, expected: Expected, ahead: slice, to_the_end: bool) -> np.ndarray:
    """For frames by sounds of scores, each frame's sound. Viterbi's search, with a start before the first sound."""
    frames, width = len(table), table.shape[1] + 1
    skipped = np.cumsum([0, *expected.skipping[ahead]], dtype=np.float32)
    drift = DRIFT * np.arange(width, dtype=np.float32)
    # `on` holds the best total that ends on each sound. `off` holds, for each, the best that has broken off by then.
    on = np.full((frames + 1, width), -np.inf, np.float32)
    off = np.full((frames + 1, width), -np.inf, np.float32)
    on[0, 0] = 0
    for frame, scores in enumerate(table):
        stepping = np.maximum.accumulate(on[frame] + skipped) - skipped
        breaking = np.maximum.accumulate(on[frame] + drift) - drift - expected.leaving
        off[frame + 1] = np.maximum(off[frame], breaking)
        arriving = np.maximum(stepping, off[frame + 1])[:-1]
        on[frame + 1, 1:] = scores + np.maximum(on[frame, 1:] - expected.staying, arriving)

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
        stay = on[frame - 1, sound] - expected.staying
        if off[frame, sound - 1] > max(steps.max(), stay):
            frame, sound = way_off(frame, sound - 1)
        else:
            frame, sound = frame - 1, sound if stay >= steps.max() else int(steps.argmax())
    return path
