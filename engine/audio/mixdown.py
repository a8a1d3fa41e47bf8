"""Finding the channels of a recording that hold the voice, and mixing them to mono."""

from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np

from ..progress import Progress
from .demux import AudioTrack

SPEECH_RANGE = 30.0
"""The dynamic range, in decibels, from which a channel certainly counts as speech."""
STEADY_RANGE = 6.0
MOMENT = 0.04
"""The seconds over which a level is measured."""


def mixed(blocks: Iterable[np.ndarray], gains: np.ndarray) -> Iterator[np.ndarray]:
    # einsum and not @: waking BLAS's threads costs more than this product does.
    return (np.einsum("c,cs->s", gains, block) for block in blocks)


class Survey:
    """Statistics of each channel's level. Speech has a wide dynamic range, unlike hum, timecode and most music."""

    def __init__(self, track: AudioTrack) -> None:
        self._speakers, self._moment = track.speakers, max(round(MOMENT * track.rate), 1)
        self._covariance = np.zeros((len(track.speakers),) * 2)
        self._powers = [np.empty((0, len(track.speakers)))]

    @classmethod
    def of(cls, track: AudioTrack, progress: Progress) -> Self:
        survey = cls(track)
        for block in track.blocks(progress):
            survey.noted(block)
        return survey

    def noted(self, block: np.ndarray) -> np.ndarray:
        """Add a `(channels, samples)` block to the statistics, and return it unchanged."""
        channels, length = block.shape
        count = max(length // self._moment, 1)
        moments = block[:, : length - length % count].reshape(channels, count, -1)
        centred = moments - moments[..., :1]  # So that a constant leaves exactly nothing.
        centred -= centred.mean(axis=2, keepdims=True)
        products = np.einsum("cms,dms->mcd", centred, centred)
        self._covariance += products.sum(axis=0)
        powers = products.diagonal(axis1=1, axis2=2) / moments.shape[2]
        self._powers.append(powers[powers.any(axis=1)])
        return block

    def voice_gains(self) -> np.ndarray:
        """Return each channel's gain: 0 if its dynamic range is narrow, or else in phase with the loudest."""
        dynamic_range, speakers = self._dynamic_range(), self._speakers
        voiced = dynamic_range >= 0.6 * dynamic_range.max()
        # Surround sound keeps its dialogue in the centre.
        if "LFE" in speakers and "FC" in speakers and voiced[speakers.index("FC")]:
            voiced = np.array(speakers) == "FC"
        loudest = np.argmax(self._covariance.diagonal() * voiced)
        polarity = np.where(self._covariance[loudest] < 0, -1, 1)
        return (polarity * voiced / voiced.sum()).astype(np.float32)

    def is_steady(self) -> bool:
        """Tell whether every channel is silent, or holds only hiss, hum or timecode."""
        return bool(self._dynamic_range().max() < STEADY_RANGE)

    def _dynamic_range(self) -> np.ndarray:
        powers = np.concatenate(self._powers)
        if not len(powers):
            return np.zeros(len(self._speakers))
        quiet, loud = np.percentile(10 * np.log10(powers + 1e-20), [10, 99], axis=0)
        return np.minimum(loud - quiet, SPEECH_RANGE)
