"""The pitch of a voice."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from . import SAMPLE_RATE

FFT = 1024
TAPER = np.hanning(640).astype(np.float32)
HERTZ = fft.rfftfreq(FFT, 1 / SAMPLE_RATE).astype(np.float32)

LOW_HERTZ = HERTZ[: FFT // 4 + 1]
"""Only the lower half of a spectrum is read, so lags are counted at half the sample rate."""
EMPHASIS = np.clip(LOW_HERTZ / 50 - 1, 0, 1) / (1 + (LOW_HERTZ / 1500) ** 2)
LAGS = np.arange(11, 126)
"""From 730 Hz down to 64."""
OVERLAP = np.sqrt(np.correlate(TAPER, TAPER, "full")[len(TAPER) - 1 :: 2] / (TAPER @ TAPER))
"""The factor by which the window reduces a steady tone's autocorrelation at each lag."""
LEAP_COST = 0.25
"""The penalty for a candidate that is an octave from the phrase's median pitch."""
VOICED = 0.27
TRACK_RATE = 25
"""The frames a second at which `pitch_track` measures, which is enough for intonation."""
TRACK_BLOCK = 10 * TRACK_RATE
"""The frames that share one median pitch."""


class Pitch(NamedTuple):
    semitones: np.ndarray
    """Above 100 Hz."""
    clarity: np.ndarray
    voiced: np.ndarray


def pitch_of(spectra: np.ndarray, strength: np.ndarray, reach: int = 3) -> Pitch:
    """Track pitch in (T, bins) magnitudes. A frame is unvoiced if it is far from the median over `reach` each way.

    Correlating magnitudes, not powers, keeps formants from being taken for pitch.
    """
    similarity = fft.irfft(spectra[:, : len(LOW_HERTZ)] * EMPHASIS)[:, : LAGS[-1] + 2]
    similarity /= similarity[:, :1] + 1e-9
    before, here, after = (similarity[:, LAGS[0] + step : LAGS[-1] + step + 1] for step in (-1, 0, 1))
    peaks = np.where((here > before) & (here >= after), here, -1)
    confidence = np.maximum(peaks.max(1) - 0.15, 0) * strength + 1e-9
    usual = np.quantile(LAGS[peaks.argmax(1)], 0.5, weights=confidence, method="inverted_cdf")
    best = (peaks / OVERLAP[LAGS] - LEAP_COST * np.log2(LAGS / usual, dtype=np.float32) ** 2).argmax(1)
    before, here, after = (values[np.arange(len(best)), best] for values in (before, here, after))
    lag = LAGS[best] + np.clip((before - after) / (2 * (before - 2 * here + after) - 1e-6), -0.5, 0.5)
    semitones, clarity = 12 * np.log2(SAMPLE_RATE / 2 / lag / 100), here / OVERLAP[LAGS[best]]
    nearby = sliding_window_view(np.pad(semitones, reach, "symmetric"), 2 * reach + 1)
    steady = np.abs(semitones - np.sort(nearby)[:, reach]) < 2
    return Pitch(semitones, clarity, (clarity > VOICED) & (strength > 0) & steady)


def pitch_track(samples: np.ndarray, frames: int, rate: int) -> np.ndarray:
    """Track a recording's first `frames` frames at `rate`. Return semitones above 100 Hz, and NaN where unvoiced."""
    hop, count = SAMPLE_RATE // TRACK_RATE, (frames - 1) * TRACK_RATE // rate + 1
    parts = []
    for block in np.array_split(np.arange(count), max(count // TRACK_BLOCK, 1)):
        sound = samples[block[0] * hop : (block[-1] + 1) * hop]
        sound = np.concatenate([sound, np.zeros(len(block) * hop - len(sound), np.float32)]).reshape(-1, hop)
        # Halving the sample rate leaves the part of the spectrum that `pitch_of` reads.
        spectra = np.abs(fft.rfft((sound[:, ::2] + sound[:, 1::2]) * TAPER[::2], FFT // 2))
        pitch = pitch_of(spectra, np.einsum("fb,b->f", spectra, EMPHASIS), reach=1)
        parts.append(np.where(pitch.voiced, pitch.semitones, np.nan))
    return np.concatenate(parts, dtype=np.float32)[np.arange(frames) * TRACK_RATE // rate]
