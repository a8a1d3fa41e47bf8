"""The arithmetic that layers are made of. Each function looks a bounded time around every frame."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ..chance import Chance
from ..face.take import Take


def blurred(curve: np.ndarray, seconds: float, take: Take) -> np.ndarray:
    return gaussian_filter1d(curve, seconds * float(take.rate), axis=0, mode="nearest")


def widened(curve: np.ndarray, seconds: float, take: Take) -> np.ndarray:
    """The largest value within `seconds` each way."""
    return maximum_filter1d(curve, 2 * round(seconds * take.rate) + 1, mode="nearest")


def peaks(curve: np.ndarray, seconds: float, take: Take) -> np.ndarray:
    """Whether each frame is the highest within `seconds` each way."""
    return curve == widened(curve, seconds, take)


def drift(chance: Chance, purpose: str, seconds: float, take: Take) -> np.ndarray:
    """Noise of unit variance that takes some `seconds` to change."""
    spread = seconds * float(take.rate)
    margin = round(4 * spread)
    noise = chance.normal(purpose, len(take) + 2 * margin)[:, 0]
    return blurred(noise, seconds, take)[margin:-margin] * np.sqrt(2 * np.sqrt(np.pi) * spread)


def pulses(heights: np.ndarray, rise: float, fall: float, take: Take) -> np.ndarray:
    """Around every frame with a height, a bump that eases up to it in `rise` seconds and away in `fall`."""
    before, after = round(rise * take.rate), round(fall * take.rate)
    phase = np.concatenate([np.linspace(-1, 0, before, endpoint=False), np.linspace(0, 1, after + 1)])
    return np.convolve(heights, np.cos(phase * np.pi / 2) ** 2)[before : before + len(heights)]


def held(values: np.ndarray, changes: np.ndarray) -> np.ndarray:
    """At each frame, the value at the latest change. Zero before the first."""
    latest = np.maximum.accumulate(np.where(changes, np.arange(len(values)), -1))
    return np.where(latest < 0, 0, values[latest])
