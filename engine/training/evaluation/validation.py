"""The independent metrics by which training chooses its checkpoint."""

from pathlib import Path

import numpy as np
import torch

from ...audio.recording import Recording
from ...models.draw import Draw
from ...models.inference import Inference
from ...models.speech_model import SpeechModel
from . import measures, references
from .measures import MouthCurves


class Validation:
    def __init__(self, data: Path) -> None:
        self.film, self.words = references.film(data, "validation"), references.audited(data, "validation")

    def __call__(self, model: SpeechModel) -> dict[str, float]:
        """Measure the default style's likeliest motion. The `score` is the sum of the two that need no threshold."""
        inference = Inference(lambda: model, "", model.subjects.weight.device.type)

        def mouth(recording: Recording, phones: list[measures.Phone]) -> MouthCurves:
            return MouthCurves.of(inference.sample(inference.listen(recording), Draw(steps=1)), phones)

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
