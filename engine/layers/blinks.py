"""Blinks and eyelids.

A variant stores many blink candidates, each with its "room": the seconds to the nearest stronger candidate. A blink
rate selects those with enough room, so raising the rate adds blinks and moves none.
"""

import numpy as np

from ..direction import Direction
from ..direction.curve import smoothstep
from ..direction.direction import SAME_BLINK
from .emotion_mix import EmotionMix
from .filters import RATE, frames_in, peaks, pulses
from .frames import Frames, setting
from .habits import Habits
from .noise import IdleNoise
from .prosody import Prosody
from .variant_curves import VariantCurves

CLOSING, SHUT, OPENING = 0.09, 0.024, 0.2
"""Seconds. The lids stay shut for `SHUT` each side of a blink's time, so that a frame at 24 fps catches it."""
NEIGHBOURS = 32
"""How many candidates each way are searched for a stronger one."""
MOST_ROOM = 30.0
"""Seconds. This is enough for one blink a minute."""


def blink_room(prosody: Prosody, noise: IdleNoise, habits: Habits, glances: np.ndarray) -> np.ndarray:
    """Compute the (T,) room of each candidate, and 0 elsewhere.

    People blink at phrase ends and as their eyes jump to one of the (2, T) `glances`, and seldom on a stress.
    """
    jumps = np.abs(np.diff(glances[0], prepend=glances[0, 0]))
    score = noise.timing("blink", 0.24)[0] - 1.5 * np.minimum(prosody.edges, 0) - pulses(prosody.stresses, 0.2, 0.2)
    score += np.tanh(pulses(jumps, 0.1, 0.2) / 8)
    # The eyes are open on the first and last frames, so that lines can be cut together.
    first, stop = frames_in(2 * CLOSING), len(score) - frames_in(SHUT + OPENING) - 2
    room = np.zeros(len(score), np.float32)
    if first < stop:
        score[first:stop] -= 1.5 * np.exp(-np.arange(stop - first) / frames_in(0.3))  # A line seldom starts so.
        candidates = first + peaks(score[first:stop], 0.3)
        nearby = np.clip(
            np.arange(len(candidates))[:, None] + np.arange(-NEIGHBOURS, NEIGHBOURS + 1), 0, len(candidates) - 1
        )
        distances = np.abs(candidates[nearby] - candidates[:, None])
        stronger = score[candidates][nearby] > score[candidates, None]
        default_room = np.maximum(candidates, len(score) - candidates) + frames_in(0.7)
        room[candidates] = np.where(stronger, distances, default_room[:, None]).min(axis=1) / RATE
    # Blinks come in bursts. This factor has a mean of 1, so it keeps the rate.
    bursts = 1 + 0.6 * np.tanh(1.5 * noise.timing("blink bursts", 1.2)[0])
    return habits.blinks * bursts * np.minimum(room, MOST_ROOM)


def blink_times(
    generated: VariantCurves, direction: Direction, start: float, end: float, delay: float = 0
) -> np.ndarray:
    """List the blink times from `start` to `end`, in seconds and in order. The curves begin at `delay`."""
    times, room = generated.blink_candidates
    span = slice(*np.searchsorted(times, (start - delay, end - delay)))
    times = times[span] + delay
    rate = setting(direction, "blink_rate", times) * EmotionMix(direction, times).factor("blink_rate")
    # A candidate that is the strongest within t seconds each way occurs about once in 2t seconds.
    times = times[2 * room[span] * rate >= 60]
    for taken in (direction.blinks, direction.removed_blinks):
        if taken:
            times = times[np.minimum(*_distances(times, np.array(taken))) >= SAME_BLINK]
    return np.sort(np.r_[times, [time for time in direction.blinks if start <= time < end]])


def direct_lids(frames: Frames) -> None:
    blinks = blink_times(frames.generated, frames.direction, frames.times[0] - 1, frames.times[-1] + 1, frames.delay)
    since, until = _distances(frames.times, blinks)
    # Lids fall fast, and slow down as they rise.
    rising = smoothstep(1 - (since - SHUT) / OPENING)
    lids = np.maximum(smoothstep(1 - (until - SHUT) / CLOSING), rising * np.sqrt(rising))
    offset = frames.setting("eyelid_offset")
    parted = ((1 - lids) * (1 + np.minimum(offset, 0))).astype(np.float32)
    for side in ("Left", "Right"):
        frames[f"eyeBlink{side}"] += (1 - parted) * (1 - frames[f"eyeBlink{side}"])
        frames[f"eyeWide{side}"] = parted * (frames[f"eyeWide{side}"] + np.maximum(offset, 0))
        frames[f"eyeSquint{side}"] *= parted


def _distances(times: np.ndarray, marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the seconds from each time back to the previous of the sorted `marks`, and forward to the next."""
    padded = np.concatenate([[-np.inf], marks, [np.inf]])
    following = np.searchsorted(padded, times)
    return times - padded[following - 1], padded[following] - times
