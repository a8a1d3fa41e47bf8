"""The baseline that a model must beat: linear regressions to the gap from three frozen encoders, averaged."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import torch
from scipy.ndimage import uniform_filter1d

from ...audio.recording import Recording, load_recording
from ...face.channels import SHAPES
from ...models.frames import FRAME_RATE
from ...progress import Progress
from ..corpus.labels import tracks_of
from ..corpus.phones import Phone
from ..corpus.sources import SUBJECTS, Source
from ..teacher.encoders import ENCODERS
from ..teacher.features import features_of
from ..teacher.ridge import ridge
from .measures import MouthCurves, spoken_span

NAMES = ("wav2vec2", "whisper-tiny", "whisper-base")
CLIPS = 25
"""The most clips of each subject: about eight minutes in all."""
PENALTY, SMOOTHING = 0.1, 5


class RidgeBaseline:
    def __init__(self, sources: Sequence[Source], work: Path, progress: Progress) -> None:
        """Fit to GRID's training clips among the sources, with each subject's gap standardised."""
        self.encoders = [ENCODERS[name](torch.device("cpu"), progress) for name in NAMES]
        subjects = []
        for index, subject in enumerate(SUBJECTS):
            progress("Fitting the baseline", index / len(SUBJECTS))
            clips = [each for each in sources if (each.corpus, each.speaker, each.split) == ("grid", subject, "train")]
            spread = clips[:: max(len(clips) // CLIPS, 1)][:CLIPS]  # Neighbouring names are nearly the same sentence.
            features, gaps = [], []
            for source, take in tracks_of(spread, work, Fraction(FRAME_RATE), progress).items():
                recording, real = load_recording(source.path), MouthCurves.of(take)
                found = self.features(recording)
                frames = np.arange(min(len(found[0]), len(take)))[real.between(*spoken_span(recording.samples))]
                features.append([each[frames] for each in found])
                gaps.append(real.gap[frames])
            if gaps:
                subjects.append((list(map(np.concatenate, zip(*features, strict=True))), np.concatenate(gaps)))
        groups = [[(x[index], gap / gap.std()) for x, gap in subjects] for index in range(len(NAMES))]
        self.weights = [ridge(group, PENALTY) for group in groups]
        self.gap_mean, self.gap_deviation = np.mean([(gap.mean(), gap.std()) for _, gap in subjects], 0)

    def features(self, recording: Recording) -> list[np.ndarray]:
        return [features_of(encoder, torch.from_numpy(recording.samples)).numpy() for encoder in self.encoders]

    def mouth(self, recording: Recording, phones: Sequence[Phone] = ()) -> MouthCurves:
        """Predict a mouth that has only a gap. A voice shifts the features, so each clip is centred on its speech."""
        gap = np.mean([x @ weights for x, weights in zip(self.features(recording), self.weights, strict=True)], 0)
        mouth = MouthCurves(np.zeros((len(gap), len(SHAPES))), uniform_filter1d(gap, SMOOTHING), FRAME_RATE, phones)
        centred = mouth.gap - mouth.gap[mouth.between(*spoken_span(recording.samples))].mean()
        return replace(mouth, gap=self.gap_mean + self.gap_deviation * centred)
