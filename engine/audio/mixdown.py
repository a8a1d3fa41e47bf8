"""Choosing which of a recording's channels to listen to."""

from collections.abc import Iterable, Sequence

import numpy as np

WIDEST_SWING = 30.0
"""Decibels from loud to quiet that mark a channel as speech beyond doubt."""
STEADY_SWING = 6.0


def voice_gains(blocks: Iterable[np.ndarray], speakers: Sequence[str]) -> np.ndarray:
    """A gain for each channel, given the samples in short blocks and the names of the channels' loudspeakers.

    Speech swings between loud and quiet. Dead channels, hum, timecode and most music do not, and are left out.
    The rest are put in phase with the loudest of them. Surround sound keeps its dialogue in the centre.
    """
    covariance, swing = _survey(blocks, len(speakers))
    voiced = swing >= 0.6 * swing.max()
    if "LFE" in speakers and "FC" in speakers and voiced[speakers.index("FC")]:
        voiced = np.array(speakers) == "FC"
    loudest = np.argmax(covariance.diagonal() * voiced)
    polarity = np.where(covariance[loudest] < 0, -1, 1)
    return (polarity * voiced / voiced.sum()).astype(np.float32)


def is_steady(blocks: Iterable[np.ndarray], count: int) -> bool:
    """Whether every one of a track's channels is dead, or holds only hiss, hum or timecode."""
    return bool(_survey(blocks, count)[1].max() < STEADY_SWING)


def _survey(blocks: Iterable[np.ndarray], count: int) -> tuple[np.ndarray, np.ndarray]:
    """The channels' covariance, and each one's swing."""
    covariance, powers = np.zeros((count, count)), [np.zeros(count)]
    for block in blocks:
        centred = block - block.mean(0, dtype=np.float64)
        products = centred.T @ centred
        covariance += products
        if products.any():
            powers.append(products.diagonal() / len(block))
    quiet, loud = np.percentile(10 * np.log10(np.array(powers[1:] or powers) + 1e-20), [10, 99], axis=0)
    return covariance, np.minimum(loud - quiet, WIDEST_SWING)
