"""Running a network over whole clips, in batches of similar length."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ...models.encoders.loudness import levelled
from ...models.frames import HOP, windows
from ...models.onnx import Function
from ...models.speech import MARGIN
from ...progress import Progress
from ..augmentation.batches import batch_frames
from ..corpus.dataset import on_device
from ..corpus.store import Entry, Store

WINDOW, CONTEXT = 250, 24
"""The frames that are encoded at a time, and those added each side."""


@torch.no_grad()
def encode_clips(network: Function, samples: Tensor, window: int = WINDOW) -> tuple[Tensor, Tensor]:
    """Turn (B, samples) into (B, T, C) and the (B, T) loudness, with the margin that a model gives a line."""
    sound, loudness = levelled(functional.pad(samples, (MARGIN * HOP, MARGIN * HOP + -samples.shape[1] % HOP)))
    pieces = windows(sound.shape[1] // HOP, window, CONTEXT)
    encoded = torch.cat([network(sound[:, span.start * HOP : span.stop * HOP])[:, kept] for span, kept in pieces], 1)
    return encoded[:, MARGIN:-MARGIN], loudness[:, MARGIN:-MARGIN]


def encoded_batches(
    network: Function, store: Store, entries: Sequence[Entry], task: str, progress: Progress
) -> Iterator[tuple[Sequence[Entry], Tensor, Tensor]]:
    """Yield some clips at a time, with what `encode_clips` makes of them. The shorter ones are padded with silence."""
    waiting = sorted(entries, key=lambda entry: -entry.frames)
    while waiting:
        progress(task, 1 - len(waiting) / len(entries))
        count = max(batch_frames() // waiting[0].frames, 1)
        batch, waiting = waiting[:count], waiting[count:]
        samples = np.zeros((len(batch), batch[0].frames, HOP), np.float16)
        for row, entry in zip(samples, batch, strict=True):
            row[: entry.frames] = store.sound[entry.span]
        yield batch, *encode_clips(network, on_device(samples).flatten(1).float())
