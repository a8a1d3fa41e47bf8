"""The teacher's motion: the mean of linear regressions to tracked motion, from each encoder's features and phones."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d, maximum_filter1d
from torch import Tensor
from torch.nn import functional

from ...models.diffusion.motion import MOTION, lip_effects
from ...models.encoders.loudness import levelled
from ...models.frames import widened
from ...models.onnx import Function
from ...models.phones import PHONES_TO_VISEMES
from ...progress import Progress
from ..augmentation.batches import batch_frames
from ..corpus.dataset import TICKS, Dataset, on_device
from ..corpus.sources import SUBJECTS
from ..fit import mixed_precision
from .ridge import Ridge

FEATURE_PENALTY, PHONE_PENALTY = 0.25, 0.1
PHONE_SHARE = 0.15
GAP_GAIN, WIDTH_GAIN = 1.3, 1.65
"""Gains on the prediction. A regression moves less than its targets, and less still on other speakers and words."""
SMOOTHING = 1.2
"""Frames."""
CONTEXT = 3
"""The frames each way whose visemes a frame's motion is regressed on."""
EXCERPT_FRAMES = 200
AROUND_SPEECH = 3
"""The frames of silence, on each side of speech, that are fitted to."""
WIDTH_CHANNELS = np.isin(list(MOTION), ("mouthPucker", "mouthStretch", "mouthSmile"))


def standardise_film(dataset: Dataset) -> None:
    """Set each filmed subject's `motion` to its `tracked`, with the first one's mean and size in gap and width."""
    like = None
    for subject in SUBJECTS:
        records = dataset.records_of(subject)
        track = records["tracked"].astype(np.float32)
        own = track[maximum_filter1d(records["phone"] > 0, 2 * TICKS * AROUND_SPEECH + 1)]
        like = own if like is None else like
        gap, width = (like @ lip_effects()).std(0) / ((own @ lip_effects()).std(0) + 1e-6)
        records["motion"] = (track - own.mean(0)) * np.where(WIDTH_CHANNELS, width, gap) + like.mean(0)


class MotionTeacher:
    def __init__(self, phones: Function, encoders: Sequence[Function]) -> None:
        """`phones` turns sound into the probability of each."""
        self.phones, self.encoders = phones, encoders
        self.regressions = [Ridge() for _ in range(1 + len(encoders))]

    def regressors(self, sound: Tensor) -> list[Tensor]:
        """Return (B, T, C) for each regression: the visemes around a frame, and then each encoder's features."""
        visemes = self.phones(sound) @ on_device(PHONES_TO_VISEMES)
        visemes = functional.pad(visemes.mT, (CONTEXT, CONTEXT), "replicate")
        with mixed_precision():
            frozen = [encode(sound) for encode in self.encoders]
        return [visemes.mT.unfold(1, 2 * CONTEXT + 1, 1).flatten(2), *frozen]

    @torch.no_grad()
    def fit(self, dataset: Dataset, passes: float, progress: Progress) -> None:
        """Fit to the film, played at other speeds, so that the fit holds for other voices."""
        ticks = {subject: dataset.groups[subject][1] for subject in SUBJECTS}
        shares = {subject: length**0.5 for subject, length in ticks.items()}
        count = batch_frames() // EXCERPT_FRAMES
        steps = int(passes * sum(ticks.values()) / (count * TICKS * EXCERPT_FRAMES)) + 1
        for step in range(steps):
            progress("Fitting to the film", step / steps)
            film = dataset.excerpts(shares, count, TICKS * EXCERPT_FRAMES)
            sound, labels = film.sound(), film.labels().by_frame()
            speaking = widened((labels.phone > 0).float(), AROUND_SPEECH).bool()
            for regression, x in zip(self.regressions, self.regressors(levelled(sound)[0]), strict=True):
                regression.add(x[speaking], labels.motion[speaking])
        for index, regression in enumerate(self.regressions):
            regression.solve(FEATURE_PENALTY if index else PHONE_PENALTY)
        self.mean = (regression.product[-1] / regression.covariance[-1, -1]).cpu().numpy()

    def __call__(self, sound: Tensor) -> Tensor:
        """Predict (B, T, 2 * MOTION) for `blended`: from the phones, and from the features."""
        pairs = zip(self.regressions, self.regressors(sound), strict=True)
        by_phones, *others = (regression(x) for regression, x in pairs)
        return torch.cat([by_phones, torch.stack(others).mean(0)], 2)

    def blended(self, predictions: np.ndarray, silence: np.ndarray) -> np.ndarray:
        """Return a clip's (T, MOTION) motion, given the (T,) probability of silence."""
        by_phones, by_features = np.split(predictions, 2, 1)
        # A voice and a microphone shift the features, but not the phones, so those set the clip's mean.
        change = by_features - by_phones
        motion = by_phones + (1 - PHONE_SHARE) * (change - np.average(change, 0, 1.001 - silence))
        motion = self.mean + (motion - self.mean) * np.where(WIDTH_CHANNELS, WIDTH_GAIN, GAP_GAIN)
        return gaussian_filter1d(motion, SMOOTHING, axis=0)
