"""Blinks and eyelids.

A variant stores many blink candidates, each with its "room": the seconds to the nearest stronger candidate. A blink
rate selects those with enough room, so raising the rate adds blinks and moves none. Each also has a "length": the
seconds from when the lids start to fall until they start to rise. A length under `CLOSING` makes a partial blink.
"""

import numpy as np

from ..direction import Direction
from ..direction.curve import smoothstep
from ..direction.direction import SAME_BLINK
from .emotion_mix import EmotionMix
from .filters import RATE, delayed, frames_in, peaks, pulses
from .frames import Frames, setting
from .habits import Habits
from .noise import IdleNoise
from .prosody import Prosody
from .variant_curves import VariantCurves

CLOSING, SHUT, OPENING = 0.09, 0.024, 0.2
"""Seconds. The lids stay shut for `SHUT` each side of a blink's time, so that a frame at 24 fps catches it.

`OPENING` is for a blink with no length: one that the animator added, or one in an older take.
"""
LENGTH, LENGTH_SPREAD, LONGEST = 0.116, 0.42, 0.22
"""The median length, the deviation of its logarithm, and the limit. Like the next two, set on filmed speakers."""
HALF_OPEN, FULLY_OPEN = 0.052, 0.26
"""The seconds that rising lids take to be half open, and fully open."""
REACH = LONGEST - CLOSING - SHUT + FULLY_OPEN
"""The most seconds from a blink's time at which it moves the lids."""
NEIGHBOURS = np.arange(-32, 33)
"""The candidates around each that are searched for a stronger one."""
SPEECH_BLINKS = 0.45
"""The share by which speaking raises the rate."""
MOST_ROOM = 30.0
"""Seconds. This is enough for one blink a minute."""


def blink_cues(
    prosody: Prosody, noise: IdleNoise, habits: Habits, glances: np.ndarray, head: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Compute the (T,) room and length of each candidate, and 0 elsewhere.

    People blink at phrase ends, as their eyes jump to one of the (2, T) `glances`, and as the (3, T) `head` moves fast.
    """
    jumps = np.abs(glances[0] - delayed(glances[0], 1 / RATE))
    speed = np.abs(head - delayed(head, 1 / RATE)).sum(axis=0)
    score = noise.timing("blink", 0.24)[0] - 1.5 * np.minimum(prosody.edges, 0)
    score += np.tanh(pulses(jumps, 0.1, 0.2) / 8) + 0.7 * prosody.engaged * np.log(speed + 0.05)
    # The eyes are open on the first and last frames, so that lines can be cut together.
    first, stop = frames_in(2 * CLOSING), len(score) - frames_in(REACH) - 1
    room = np.zeros(len(score), np.float32)
    if first < stop:
        score[first:stop] -= 1.5 * np.exp(-np.arange(stop - first) / frames_in(0.3))  # A line seldom starts so.
        candidates = first + peaks(score[first:stop], 0.3)
        nearby = candidates.take(np.arange(len(candidates))[:, None] + NEIGHBOURS, mode="clip")
        distances, stronger = np.abs(nearby - candidates[:, None]), score[nearby] > score[candidates, None]
        default_room = np.maximum(candidates, len(score) - candidates) + frames_in(0.7)
        room[candidates] = np.where(stronger, distances, default_room[:, None]).min(axis=1) / RATE
    # Blinks come in bursts. This factor has a mean of 1, so it keeps the rate.
    bursts = 1 + 0.6 * np.tanh(1.5 * noise.timing("blink bursts", 1.2)[0])
    room = habits.blinks * (1 + SPEECH_BLINKS * prosody.engaged) * bursts * np.minimum(room, MOST_ROOM)
    spread = LENGTH_SPREAD * np.maximum(noise.drift("blink length", 0.3)[0], -2)
    return room, np.minimum(LENGTH * np.exp(spread), LONGEST) * (room > 0)


def idle_lids(prosody: Prosody, noise: IdleNoise, eye_pitch: np.ndarray) -> np.ndarray:
    """Generate (T,) `lidDroop`, which is negative where the lids rise. They drift, and follow the eyes' pitch."""
    drift = 0.05 * noise.drift("lids", 0.5)[0] * (0.6 + 0.4 * prosody.engaged)
    return drift - 0.03 * np.tanh(eye_pitch / 5)


def blink_times(
    generated: VariantCurves, direction: Direction, start: float, end: float, delay: float = 0
) -> np.ndarray:
    """List the blink times from `start` to `end`, in seconds and in order. The curves begin at `delay`."""
    times, room = generated.blink_candidates
    span = slice(*np.searchsorted(times, (start - delay, end - delay)))
    times = times[span] + delay
    rate = setting(direction, "blink_rate", times)
    if direction.has_emotions:
        rate = rate * EmotionMix(direction, times).factor("blink_rate")
    # A candidate that is the strongest within t seconds each way occurs about once in 2t seconds.
    times = times[2 * room[span] * rate >= 60]
    for taken in (direction.blinks, direction.removed_blinks):
        if taken:
            times = times[np.minimum(*_distances(times, np.array(taken))) >= SAME_BLINK]
    return np.sort(np.append(times, [time for time in direction.blinks if start <= time < end]))


def direct_lids(frames: Frames) -> None:
    droop = frames["lidDroop"] * np.minimum(frames.setting("blink_rate"), 1)
    narrowed, raised = np.maximum(droop, 0), np.maximum(-droop, 0)
    lids = narrowed + (1 - narrowed) * _closure(frames)
    offset = frames.setting("eyelid_offset")
    parted = ((1 - lids) * (1 + np.minimum(offset, 0))).astype(np.float32)
    for side in ("Left", "Right"):
        frames[f"eyeBlink{side}"] += (1 - parted) * (1 - frames[f"eyeBlink{side}"])
        frames[f"eyeWide{side}"] = parted * (frames[f"eyeWide{side}"] + 2 * raised + np.maximum(offset, 0))
        frames[f"eyeSquint{side}"] *= parted


def _closure(frames: Frames) -> np.ndarray:
    """Compute how far the blinks close the lids, in 0..1."""
    generated, times, closure = frames.generated, frames.times, np.zeros(len(frames.times), np.float32)
    blinks = blink_times(generated, frames.direction, times[0] - REACH, times[-1] + REACH, frames.delay)
    if not len(blinks):
        return closure
    numbers = np.rint((blinks - frames.delay) * float(generated.rate)).astype(np.intp)
    length = generated["blinkLength"][np.minimum(np.maximum(numbers, 0), len(generated) - 1), None]
    if added := frames.direction.blinks:
        length[np.isin(blinks, added)] = 0
    # A row of frames for each blink.
    steps = np.arange(1 + int((CLOSING + SHUT + REACH) * float(generated.rate)))
    near = np.minimum(np.searchsorted(times, blinks - CLOSING - SHUT)[:, None] + steps, len(times) - 1)
    since = times[near] - blinks[:, None]
    # Lids fall fast, and slow down as they rise.
    plain = smoothstep(1 - (since - SHUT) / OPENING) ** 1.5
    rise = np.clip(since + SHUT + CLOSING - length, 0, FULLY_OPEN) ** 2
    varied = np.minimum(length / CLOSING, 1) * (1 - rise / FULLY_OPEN**2) / (1 + rise / HALF_OPEN**2)
    lids = smoothstep(1 + (since + SHUT) / CLOSING) * np.where(length, varied, plain)
    np.maximum.at(closure, near.ravel(), lids.astype(np.float32).ravel())
    return closure


def _distances(times: np.ndarray, marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the seconds from each time back to the previous of the sorted `marks`, and forward to the next."""
    padded = np.concatenate([[-np.inf], marks, [np.inf]])
    following = np.searchsorted(padded, times)
    return times - padded[following - 1], padded[following] - times
