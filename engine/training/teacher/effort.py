"""The teacher's vocal effort: a linear regression from levelled speech's features, fitted to acted emotion."""

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d
from torch import Tensor

from ...models.onnx import Function
from ...progress import Progress
from ..corpus.dataset import at_ticks, ticks_of
from ..corpus.store import Store
from ..fit import mixed_precision
from .clips import encoded_batches
from .ridge import Ridge

EFFORT_OF = {
    "anger": 1.0, "joy": 0.65, "fear": 0.45, "disgust": 0.2, "neutral": 0.0, "boredom": -0.2, "sadness": -0.4, None: 0.0
}  # fmt: skip
"""The target effort for each acted emotion. None is read speech."""
CALM_LINES = 600
"""How many read lines serve as examples of zero effort, beside the acted ones."""
PENALTY = 1.0
CALM, STRETCH = 0.15, 1.45
"""Predictions this near 0 count as calm. The rest are stretched, since a regression falls short of the extremes."""
SMOOTHING, LINE_SHARE = 18, 0.35
"""The frames over which effort is averaged, and the share of the whole line's mean in it."""


def label_effort(store: Store, encoder: Function, records: np.ndarray, progress: Progress) -> None:
    """Fit to the mean features of whole lines, and fill in the `effort` of the records."""
    encode, regression = mixed_precision()(encoder), Ridge()
    read = [entry for entry in store.spoken if not entry.emotion]
    fitted = [entry for entry in store.spoken if entry.emotion] + read[:: len(read) // CALM_LINES + 1]
    for entries, features, loudness in encoded_batches(encode, store, fitted, "Fitting effort", progress):
        means = (weights(loudness)[..., None] * features).sum(1)
        regression.add(means, torch.tensor([[EFFORT_OF[entry.emotion]] for entry in entries]))
    regression.solve(PENALTY)

    def predict(sound: Tensor) -> Tensor:
        return regression(encode(sound))

    for entries, efforts, loudness in encoded_batches(predict, store, store.spoken, "Labelling effort", progress):
        for entry, effort, weight in zip(entries, efforts[..., 0].cpu(), weights(loudness).cpu(), strict=True):
            records[ticks_of(entry)]["effort"] = at_ticks(smoothed(effort.numpy(), weight.numpy())[: entry.frames])


def smoothed(frames: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Turn a line's (T,) predictions into effort: 0 in calm reading, and 1 in a shout."""
    local = gaussian_filter1d(frames * weight, SMOOTHING) / gaussian_filter1d(weight, SMOOTHING)
    effort = local + LINE_SHARE * (weight @ frames - local)
    return (STRETCH * (effort - effort.clip(-CALM, CALM))).clip(-1, 1.3)


def weights(loudness: Tensor) -> Tensor:
    """Return (B, T) frame weights that favour loud frames, where voice quality is clearest."""
    weight = loudness**3 + 1e-3
    return weight / weight.sum(1, keepdim=True)
