"""A frozen encoder's features of all the speech in a store, cached on disk and memory-mapped."""

import numpy as np
import torch
from numpy.lib.format import open_memmap
from torch import Tensor
from torch.nn import functional

from ...models.encoders.loudness import levelled
from ...models.frames import HOP
from ...models.onnx import Function
from ...models.parallel import parallel_map
from ...models.speech import MARGIN
from ...progress import Progress
from ...system.files import replacing
from ..corpus.store import Entry, Store
from .encoders import ENCODERS, encode_clip

BATCH = 100
"""The clips between two saves."""


def cached_features(store: Store, name: str, device: torch.device, progress: Progress) -> np.ndarray:
    """Return (T, C) float16 features aligned with the store, and 0 in its music. An interrupted run resumes."""
    path, tally = store.folder / f"{name}.npy", store.folder / f"{name}.count"
    entries = [entry for entry in store.entries if entry.group != "music"]
    done = int(tally.read_text()) if tally.exists() else 0
    if done < len(entries):
        encoder = ENCODERS[name](device, progress)

        def encode(entry: Entry) -> np.ndarray:
            return features_of(encoder, torch.tensor(store.sound[entry.span].ravel(), device=device)).cpu().numpy()

        shape = len(store.sound), encode(entries[0]).shape[1]
        for start in range(done, len(entries), BATCH):
            progress(f"Encoding with {name}", start / len(entries))
            features, batch = open_memmap(path, "r+" if start else "w+", np.float16, shape), entries[start:][:BATCH]
            for entry, encoded in zip(batch, parallel_map(encode, batch, device), strict=True):
                features[entry.span] = encoded
            features.flush()
            with replacing(tally) as draft:
                draft.write_text(str(start + len(batch)))
    return np.load(path, "r")


def features_of(encoder: Function, samples: Tensor) -> Tensor:
    """Encode a clip's samples into (T, C), with the margin of silence that a model gives a line."""
    samples = samples.float()
    padded = functional.pad(samples - samples.mean(), (MARGIN * HOP, MARGIN * HOP + -len(samples) % HOP))
    return encode_clip(encoder, levelled(padded[None])[0][0])[MARGIN:-MARGIN]
