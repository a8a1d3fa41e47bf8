"""A speaker's listening behaviour: nods, looks away, and a breath before answering.

Saved scenes do not store this motion, so a change to it changes scenes that users have approved.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from random import Random

import numpy as np

from ..direction.curve import smoothstep
from ..layers.filters import RATE
from ..layers.habits import Habits
from ..layers.head import gesture_angles
from ..layers.idle import silent_motion
from ..layers.variant_curves import ROW
from ..project import Speaker
from .aim import target_at
from .conversation import Conversation, Phrase

NOD_CHANCE, THINKING_CHANCE, PLANNING_CHANCE = 0.7, 0.15, 0.75
"""The chances of a nod after another's phrase, of looking away during it, and of looking away before speaking."""
LISTENING_GAZE = 0.6
"""The factor on a listener's idle glances."""
REACH = 2.5
"""The seconds before and after a phrase within which others respond to it."""
REROLL_FADE = 0.6
IDLE_BLOCK, IDLE_MARGIN = 1000, 25
"""The frames of idle motion that are made at a time, and those added at each end."""

HEAD, SIGHT, BREATH = slice(0, 3), slice(3, 5), 5
"""The columns of `responses`: degrees of the head and of the line of sight, and the breath in 0..1."""


def responses(speaker: Speaker, conversation: Conversation, times: np.ndarray) -> np.ndarray:
    """Compute a speaker's (T, 6) responses to the phrases around some times."""
    phrases = conversation.during(times[0] - REACH, times[-1] + REACH) if speaker.listens else []
    head_motion, gaze_motion = (speaker.direction.value(name) for name in ("head_motion", "gaze_motion"))

    def seeded(seed: int) -> np.ndarray:
        values = np.zeros((len(times), 6))
        for phrase in phrases:
            random = Random(f"{seed} {phrase.key}")
            if phrase.speaker == speaker.id:
                away = _planning(phrase, random)
                values[:, BREATH] += phrase.opens_turn * _envelope(times, phrase.start - 0.6, phrase.start, 0.3)
            else:
                away = _thinking(phrase, random)
                answers = conversation.during(phrase.end - 0.2, phrase.end + 0.4)
                if all(answer.speaker != speaker.id for answer in answers):
                    values[:, HEAD] += head_motion * _nod(phrase, random, times)
            if away and target_at(speaker, away[0]).kind == target_at(speaker, away[1]).kind == "auto":
                way = np.array([(-1) ** (random.random() < 0.5) * random.uniform(7, 12), random.uniform(-7, 4)])
                values[:, SIGHT] += gaze_motion * np.outer(_envelope(times, *away, 0.36, 0.16), way)
                if phrase.speaker != speaker.id:  # In speech, the take moves the head.
                    values[:, :2] += (
                        0.3 * gaze_motion * head_motion * np.outer(_envelope(times - 0.05, *away, 0.6), way)
                    )
        values[:, BREATH] = np.minimum(values[:, BREATH], 1)
        values[:, 1] += 1.2 * head_motion * values[:, BREATH]
        return values

    return _rerolled(speaker, times, seeded)


def idle(speaker: Speaker, frames: range) -> np.ndarray:
    """Return the (T, len(CURVES)) idle motion of frames that lie within one `IDLE_BLOCK` and its margins."""
    habits = replace(speaker.habits, gaze=LISTENING_GAZE * speaker.habits.gaze) if speaker.listens else speaker.habits
    block, first = divmod(frames.start + IDLE_MARGIN, IDLE_BLOCK)
    times = np.array(frames) / RATE
    return _rerolled(speaker, times, lambda seed: _idle_block(block, seed, habits)[first:][: len(frames)].copy())


@lru_cache(32)
def _idle_block(block: int, seed: int, habits: Habits) -> np.ndarray:
    frames = range(block * IDLE_BLOCK - IDLE_MARGIN, (block + 1) * IDLE_BLOCK + IDLE_MARGIN)
    return silent_motion(frames, seed, habits=habits).values.copy()


def _rerolled(speaker: Speaker, times: np.ndarray, seeded: Callable[[int], np.ndarray]) -> np.ndarray:
    """Crossfade the (T, N) curves of each re-rolled range's seed into those of the speaker's own."""
    values = seeded(speaker.seed)
    for reroll in speaker.rerolls:
        if (share := _envelope(times, reroll.start, reroll.end - REROLL_FADE, REROLL_FADE)).any():
            shares = np.repeat(share[:, None], values.shape[1], axis=1)
            shares[:, ROW["blinkRoom"] :] = shares[:, ROW["blinkRoom"] :] > 0.5  # A blink happens or does not.
            values += shares * (seeded(reroll.seed) - values)
    return values


def _envelope(times: np.ndarray, start: float, end: float, rise: float, fall: float | None = None) -> np.ndarray:
    """Compute a (T,) curve that rises to 1 from `start` and falls from `end`, in `rise` and `fall` seconds."""
    return smoothstep((times - start) / rise) * smoothstep(1 - (times - end) / (fall or rise))


def _nod(phrase: Phrase, random: Random, times: np.ndarray) -> np.ndarray:
    start, length = phrase.end + random.uniform(-0.2, 0.1), random.uniform(0.9, 1.3)
    amount = random.uniform(0.3, 0.55) * (random.random() < NOD_CHANCE and phrase.end - phrase.start > 0.6)
    return amount * gesture_angles("nod", np.clip((times - start) / length, 0, 1)).T


def _thinking(phrase: Phrase, random: Random) -> tuple[float, float] | None:
    """Choose when to look away from another's phrase, if at all."""
    length = random.uniform(0.7, 1.4)
    start = random.uniform(phrase.start + 0.6, phrase.end - length)
    return (
        (start, start + length)
        if random.random() < THINKING_CHANCE and phrase.end - phrase.start > length + 0.6
        else None
    )


def _planning(phrase: Phrase, random: Random) -> tuple[float, float] | None:
    """Choose when to look away as one starts to speak, if at all. The eyes are back before the phrase ends."""
    away = phrase.start - random.uniform(0.25, 0.6), min(phrase.start + random.uniform(0.4, 1.1), phrase.end - 0.4)
    return away if phrase.opens_turn and random.random() < PLANNING_CHANCE and away[1] - away[0] > 0.5 else None
