"""The models' frame rate, and filters over time."""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn import functional

from ..audio import SAMPLE_RATE
from .phones import SHUT_PHONES

FRAME_RATE = 50
HOP = SAMPLE_RATE // FRAME_RATE
WINDOW = 20 * FRAME_RATE
"""The frames that a network takes at a time."""
SHORT_PAUSE = 50
"""Frames. In a pause no longer than this, a speaker's lips do not return to rest."""


def widened(curves: Tensor, frames: int) -> Tensor:
    """Take the maximum of (B, T) curves over `frames` each way."""
    return functional.max_pool1d(curves, 2 * frames + 1, 1, frames)


def averaged(curves: Tensor, frames: int) -> Tensor:
    return functional.avg_pool1d(curves, 2 * frames + 1, 1, frames, count_include_pad=False)


def in_phrase(phones: Tensor) -> Tensor:
    """Turn (B, T, PHONES) probabilities into 1 on sounds that part the lips and in short pauses between them."""
    voice = 1 - phones[..., :SHUT_PHONES].sum(2)
    speech = torch.clamp((averaged(voice, 2) - 0.45) * 4, 0, 1)
    reach = SHORT_PAUSE // 2
    return -widened(-widened(functional.pad(speech, (reach, reach)), reach), reach)[:, reach:-reach]


def near_speech(phones: Tensor) -> Tensor:
    """Turn (B, T, PHONES) probabilities into 1 in and around phrases, and 0 a third of a second from any."""
    return averaged(averaged(widened(in_phrase(phones), 11), 3), 2)


def windows(frames: int, longest: int, context: int) -> Iterator[tuple[slice, slice]]:
    """Cut time into even pieces. Yield each piece with its context, and the piece's slice within that."""
    count = -(-frames // longest)
    for index in range(count):
        start, stop = frames * index // count, frames * (index + 1) // count
        # An encoder that pairs frames must pair them alike in every piece.
        first = max(start - context, 0) // 2 * 2
        yield slice(first, min(stop + context, frames)), slice(start - first, stop - first)
