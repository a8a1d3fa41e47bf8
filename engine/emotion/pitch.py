"""The pitch of a phrase, from its spectra."""

from typing import NamedTuple

import numpy as np
from scipy import fft
from scipy.ndimage import median_filter

from ..audio import SAMPLE_RATE

FFT = 1024
TAPER = np.hanning(640).astype(np.float32)
HERTZ = fft.rfftfreq(FFT, 1 / SAMPLE_RATE).astype(np.float32)

LOW_HERTZ = HERTZ[: FFT // 4 + 1]
"""Only the lower half of a spectrum is read, so lags are counted at half the sample rate."""
EMPHASIS = np.clip(LOW_HERTZ / 50 - 1, 0, 1) / (1 + (LOW_HERTZ / 1500) ** 2)
LAGS = np.arange(11, 126)
"""From 730 Hz down to 64."""
OVERLAP = np.sqrt(np.correlate(TAPER, TAPER, "full")[len(TAPER) - 1 :: 2] / (TAPER @ TAPER))
"""How much of its correlation at each lag the taper leaves to a steady tone."""
LEAP_COST = 0.25
"""The penalty for a candidate that is an octave from the phrase's median pitch."""
VOICED = 0.27


class Pitch(NamedTuple):
    semitones: np.ndarray
    """Above 100 Hz."""
    clarity: np.ndarray
    voiced: np.ndarray


def pitch_of(spectra: np.ndarray, strength: np.ndarray) -> Pitch:
    """Track pitch in (T, bins) magnitudes.

    Correlating magnitudes, not powers, keeps formants from being taken for pitch.
    """
    similarity = fft.irfft(spectra[:, : len(LOW_HERTZ)] * EMPHASIS)[:, : LAGS[-1] + 2]
    similarity /= similarity[:, :1] + 1e-9
    before, here, after = (similarity[:, LAGS + step] for step in (-1, 0, 1))
    peaks = np.where((here > before) & (here >= after), here, -1)
    confidence = np.maximum(peaks.max(1) - 0.15, 0) * strength + 1e-9
    usual = np.quantile(LAGS[peaks.argmax(1)], 0.5, weights=confidence, method="inverted_cdf")
    best = (peaks / OVERLAP[LAGS] - LEAP_COST * np.log2(LAGS / usual) ** 2).argmax(1)
    before, here, after = (values[np.arange(len(best)), best] for values in (before, here, after))
    lag = LAGS[best] + np.clip((before - after) / (2 * (before - 2 * here + after) - 1e-6), -0.5, 0.5)
    semitones, clarity = 12 * np.log2(SAMPLE_RATE / 2 / lag / 100), here / OVERLAP[LAGS[best]]
    steady = np.abs(semitones - median_filter(semitones, 7)) < 2
    return Pitch(semitones, clarity, (clarity > VOICED) & (strength > 0) & steady)
