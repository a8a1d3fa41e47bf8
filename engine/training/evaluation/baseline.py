"""The baseline that a model must beat: linear regressions to the gap from three frozen encoders, averaged."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import torch
from scipy.ndimage import uniform_filter1d
from torch import Tensor

from ...audio.recording import Recording, load_recording
from ...face.channels import SHAPES
from ...models.frames import FRAME_RATE
from ...progress import Progress
from ..corpus.labels import tracks_of
from ..corpus.phones import Phone
from ..corpus.sources import SUBJECTS, Source
from ..teacher.clips import encode_clips
from ..teacher.encoders import ENCODERS
from ..teacher.ridge import Ridge
from .measures import MouthCurves, spoken_span

NAMES = ("wav2vec2", "whisper-tiny", "whisper-base")
CLIPS = 25
"""The most clips of each subject: about eight minutes in all."""
PENALTY, SMOOTHING, WINDOW = 0.1, 5, 500


class RidgeBaseline:
    def __init__(self, sources: Sequence[Source], work: Path, progress: Progress) -> None:
        """Fit to GRID's training clips among the sources, with each subject's gap standardised."""
        self.encoders = [ENCODERS[name](torch.device("cpu"), progress) for name in NAMES]
        self.regressions, sizes = [Ridge() for _ in NAMES], []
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
                gap = torch.tensor(np.concatenate(gaps), dtype=torch.float32)[:, None]
                sizes.append((gap.mean().item(), gap.std().item()))
                for regression, x in zip(self.regressions, map(torch.cat, zip(*features, strict=True)), strict=True):
                    regression.add(x - x.mean(0), (gap - gap.mean()) / gap.std(), len(x) ** -0.5)
        for regression in self.regressions:
            regression.solve(PENALTY)
        self.gap_mean, self.gap_deviation = np.mean(sizes, 0)

    def features(self, recording: Recording) -> list[Tensor]:
        samples = torch.from_numpy(recording.samples - recording.samples.mean())[None]
        return [encode_clips(encoder, samples, WINDOW)[0][0] for encoder in self.encoders]

    def mouth(self, recording: Recording, phones: Sequence[Phone] = ()) -> MouthCurves:
        """Predict a mouth that has only a gap. A voice shifts the features, so each clip is centred on its speech."""
        pairs = zip(self.regressions, self.features(recording), strict=True)
        gap = np.mean([regression(x)[:, 0].numpy() for regression, x in pairs], 0)
        mouth = MouthCurves(np.zeros((len(gap), len(SHAPES))), uniform_filter1d(gap, SMOOTHING), FRAME_RATE, phones)
        centred = mouth.gap - mouth.gap[mouth.between(*spoken_span(recording.samples))].mean()
        return replace(mouth, gap=self.gap_mean + self.gap_deviation * centred)
