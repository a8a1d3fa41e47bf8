"""The independent metrics by which training chooses its checkpoint."""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ...audio.recording import Recording
from ...models.draw import Draw
from ...models.inference import Inference
from ...models.speech import encode_recording
from ...models.speech_model import SpeechModel
from ...progress import silently
from . import measures, references
from .measures import MouthCurves


class Validation:
    """Measures checkpoints. Their frozen features take most of the time, so they are kept."""

    def __init__(self, data: Path) -> None:
        self.film, self.words = references.film(data, "validation"), references.audited(data, "validation")
        self._features: dict[tuple[str, bytes], Tensor] = {}

    def __call__(self, model: SpeechModel) -> dict[str, float]:
        """Measure the default style's likeliest motion. The `score` is the sum of the two that need no threshold."""
        device = model.subjects.weight.device
        inference = Inference(lambda: model, "", device.type)
        front_end = cache(lambda: model.front_end(None, silently)(device))  # Only the first checkpoint needs it.

        def features(sound: Tensor) -> Tensor:
            key = model.description.kind, hashlib.sha256(sound.cpu().numpy().tobytes()).digest()
            if key not in self._features:
                self._features[key] = front_end()(sound)
            return self._features[key]

        def mouth(recording: Recording, phones: list[measures.Phone]) -> MouthCurves:
            samples = torch.from_numpy(recording.samples)
            speech = encode_recording(model, features, samples, recording.duration, silently)
            return MouthCurves.of(inference.sample(speech, Draw(steps=1)), phones)

        with torch.device("cpu"):
            film = np.mean([measures.film(mouth(clip.recording, []), *clip) for clip in self.film])
            mouths = [mouth(*word) for word in self.words]
        return {
            "film": float(film),
            "audited closed": measures.closed_after_vowels(mouths),
            "audited wrongly closed": measures.wrongly_closed(mouths),
            "audited rounding": measures.rounding(mouths),
            "score": float(film) + measures.separation(mouths),
        }
