"""Forced alignment of a line's phones with a classifier's output."""

from collections.abc import Sequence

import numpy as np

from ...models.phones import PHONES

SHORTEST = 3
"""The fewest ticks in a phone."""
PAUSE = 5
"""The fewest ticks in a pause."""


def force_align(scores: np.ndarray, words: Sequence[Sequence[str]]) -> tuple[np.ndarray, np.ndarray] | None:
    """Find the best path through (T, PHONES) log-likelihoods, with an optional pause around each word.

    Returns each tick's phone and whether one starts there, or None if the sound is too short for the words.
    """
    names = ["SIL", *(name for word in words for name in (*word, "SIL"))]
    lengths = [1, *(PAUSE if name == "SIL" else SHORTEST for name in names[1:-1]), 1]
    item = np.repeat(np.arange(len(names)), lengths)
    phone = np.array([PHONES.index(name) for name in names])[item]
    states = np.arange(len(item))
    after_pause = (states > 1) & (phone != 0) & (np.roll(phone, 1) == 0)
    origins = np.stack([states, np.maximum(states - 1, 0), np.where(after_pause, states - PAUSE - 1, states)])

    total, came_from = np.where(states < 2, 0, -np.inf), np.empty((len(scores), len(states)), np.intp)
    for tick, emitted in enumerate(scores[:, phone]):
        came_from[tick] = origins[total[origins].argmax(0), states]
        total = total[came_from[tick]] + emitted
    if not np.isfinite(total[-2:].max()):
        return None
    path = np.full(len(scores), len(states) - 2 + total[-2:].argmax())
    for tick in range(len(scores) - 1, 0, -1):
        path[tick - 1] = came_from[tick, path[tick]]
    return phone[path], np.diff(item[path], prepend=-1) > 0
