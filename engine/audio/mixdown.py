"""Choosing which of a recording's channels to listen to."""

from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np

from ..progress import Progress
from .demux import AudioTrack

WIDEST_SWING = 30.0
"""Decibels from loud to quiet that mark a channel as speech beyond doubt."""
STEADY_SWING = 6.0
MOMENT = 0.04
"""The seconds over which a level is measured."""


def mixed(blocks: Iterable[np.ndarray], gains: np.ndarray) -> Iterator[np.ndarray]:
    # einsum and not @: waking BLAS's threads costs more than this product does.
    return (np.einsum("c,cs->s", gains, block) for block in blocks)


class Survey:
    """Speech swings between loud and quiet. Dead channels, hum, timecode and most music do not."""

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
        """Take some channels by samples into account, and hand them on."""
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
        """A gain for each channel. Those that swing are put in phase with the loudest, and the rest are left out."""
        swing, speakers = self._swing(), self._speakers
        voiced = swing >= 0.6 * swing.max()
        # Surround sound keeps its dialogue in the centre.
        if "LFE" in speakers and "FC" in speakers and voiced[speakers.index("FC")]:
            voiced = np.array(speakers) == "FC"
        loudest = np.argmax(self._covariance.diagonal() * voiced)
        polarity = np.where(self._covariance[loudest] < 0, -1, 1)
        return (polarity * voiced / voiced.sum()).astype(np.float32)

    def is_steady(self) -> bool:
        """Whether every channel is dead, or holds only hiss, hum or timecode."""
        return bool(self._swing().max() < STEADY_SWING)

    def _swing(self) -> np.ndarray:
        powers = np.concatenate(self._powers)
        if not len(powers):
            return np.zeros(len(self._speakers))
        quiet, loud = np.percentile(10 * np.log10(powers + 1e-20), [10, 99], axis=0)
        return np.minimum(loud - quiet, WIDEST_SWING)
