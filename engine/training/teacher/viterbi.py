"""Forced alignment of lines' phones with a classifier's output."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from ...models.phones import PHONES

SHORTEST = 3
"""The fewest ticks in a phone."""
PAUSE = 5
"""The fewest ticks in a pause."""

Words = Sequence[Sequence[str]]


def states_of(words: Words) -> Tensor:
    """Return (S, 3): each state's phone, that phone's place in the line, and the state that skips a pause to it."""
    names = ["SIL", *(name for word in words for name in (*word, "SIL"))]
    lengths = [1, *(PAUSE if name == "SIL" else SHORTEST for name in names[1:-1]), 1]
    place = np.repeat(np.arange(len(names)), lengths)
    phone, states = np.array([PHONES.index(name) for name in names])[place], np.arange(len(place))
    after_pause = (states > 1) & (phone != 0) & (np.roll(phone, 1) == 0)
    return torch.from_numpy(np.stack([phone, place, np.where(after_pause, states - PAUSE - 1, states)], 1))


def force_align(scores: Tensor, ticks: Tensor, lines: Sequence[Words]) -> tuple[Tensor, Tensor, Tensor]:
    """Find each line's best path through (B, T, PHONES) log-likelihoods, with an optional pause around each word.

    A line has only its first (B,) `ticks`. Returns (B, T) phones and where each starts, and (B,) whether the sound was
    long enough for the words.
    """
    graphs = list(map(states_of, lines))
    phone, place, skip = pad_sequence(graphs, batch_first=True).to(scores.device).unbind(2)
    states = torch.arange(phone.shape[1]).expand_as(phone)
    origins = torch.stack([states, (states - 1).relu(), skip], 2)
    # After its end, a line can only be in the silence that follows its last word.
    ended = (torch.arange(scores.shape[1] + 1) >= ticks[:, None])[..., None]
    scores = torch.where(ended, (torch.arange(len(PHONES)) == 0).log(), functional.pad(scores, (0, 0, 0, 1)))

    total, choices = (states < 2).log(), []
    for emitted in scores.unbind(1):
        best, choice = total.gather(1, origins.flatten(1)).view(origins.shape).max(2)
        total = best + emitted.gather(1, phone)
        choices.append(choice.byte())
    path = [last := torch.tensor([[len(graph) - 1] for graph in graphs])]
    for choice in choices[:0:-1]:
        path.append(origins.flatten(1).gather(1, 3 * path[-1] + choice.gather(1, path[-1])))
    visited = torch.cat(path[:0:-1], 1)
    onset = functional.pad(place.gather(1, visited).diff() > 0, (1, 0), value=True)
    return phone.gather(1, visited), onset, total.gather(1, last)[:, 0].isfinite()
