"""Eyelids.

A variant holds many chances to blink, each with its room: the seconds to the nearest stronger chance. A rate takes
those with enough room, so raising it adds blinks and moves none.
"""

import numpy as np

from ..direction import Direction
from ..direction.curve import smoothstep
from ..direction.direction import SAME_BLINK
from .emotion_mix import EmotionMix
from .filters import RATE, frames_in, peaks, pulses
from .frames import Frames, setting
from .noise import IdleNoise
from .prosody import Prosody
from .variant_curves import VariantCurves

CLOSING, SHUT, OPENING = 0.09, 0.024, 0.2
"""Seconds. The lids stay shut for `SHUT` each side of a blink's time, so that a frame at 24 fps catches it."""
RIVALS = 32
"""How many chances each way are searched for a stronger one."""


def blink_room(prosody: Prosody, noise: IdleNoise) -> np.ndarray:
    """People blink as a phrase ends, and seldom on a stress."""
    urge = noise.timing("blink", 0.24)[0] - 1.5 * np.minimum(prosody.edges, 0) - pulses(prosody.stresses, 0.2, 0.2)
    # The eyes are open on the first and last frames, so that lines can be cut together.
    first, stop = frames_in(2 * CLOSING), noise.frames - frames_in(SHUT + OPENING) - 2
    room = np.zeros(noise.frames, np.float32)
    if first < stop:
        urge[first:stop] -= 1.5 * np.exp(-np.arange(stop - first) / frames_in(0.3))  # A line seldom opens on one.
        chances = first + peaks(urge[first:stop], 0.3)
        nearby = np.clip(np.arange(len(chances))[:, None] + np.arange(-RIVALS, RIVALS + 1), 0, len(chances) - 1)
        distances = np.abs(chances[nearby] - chances[:, None])
        stronger = urge[chances][nearby] > urge[chances, None]
        unrivalled = np.maximum(chances, noise.frames - chances) + frames_in(0.7)
        room[chances] = np.where(stronger, distances, unrivalled[:, None]).min(axis=1) / RATE
    return room


def blink_times(generated: VariantCurves, direction: Direction, start: float, end: float) -> np.ndarray:
    """When the eyes shut from `start` to `end`, in order."""
    times, room = generated.blink_chances
    span = slice(*np.searchsorted(times, (start, end)))
    times = times[span]
    rate = setting(direction, "blink_rate", times) * EmotionMix(direction, times).factor("blink_rate")
    # Being the strongest within some seconds each way happens once in twice as many.
    times = times[2 * room[span] * rate >= 60]
    for taken in (direction.blinks, direction.removed_blinks):
        if taken:
            times = times[np.minimum(*_distances(times, np.array(taken))) >= SAME_BLINK]
    return np.sort(np.r_[times, [time for time in direction.blinks if start <= time < end]])


def direct_lids(frames: Frames) -> None:
    blinks = blink_times(frames.generated, frames.direction, frames.times[0] - 1, frames.times[-1] + 1)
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
    """From each time back to the last of some ordered marks, and on to the next."""
    fenced = np.concatenate([[-np.inf], marks, [np.inf]])
    following = np.searchsorted(fenced, times)
    return times - fenced[following - 1], fenced[following] - times
