"""Acoustic features of a phrase: its pitch, voice quality, stress and spectrum.

None depends on the recording's level. Sound far below the voice is left out, since it comes from the room.
"""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from scipy.ndimage import gaussian_filter1d

from ..audio.pitch import FFT, HERTZ, TAPER, Pitch, pitch_of
from .phrases import TICK, TICKS

DEPTH = 18
"""The decibels below a phrase's peak that are read."""
LOUD = -8
LEAST_VOICE = 10
"""The fewest voiced 10 ms ticks in a usable phrase."""
RHYTHMS = np.array([0, 1.5, 5, 8, 14, 25])
"""Hertz: the edges of the bands in which the spectrum's changes are measured."""
HARMONIC_BANDS = (slice(6, 50), slice(50, 110), slice(110, 200))


def _mel_bands(count: int = 20) -> np.ndarray:
    centres, spacing = np.linspace(np.log1p(150 / 700), np.log1p(6500 / 700), count, retstep=True)
    return np.maximum(1 - np.abs(np.log1p(HERTZ / 700)[:, None] - centres) / spacing, 0).astype(np.float32)


BANDS = _mel_bands()


def features_of(samples: np.ndarray, phrase: range) -> np.ndarray | None:
    """Return the feature vector of a phrase, given in ticks, or None if it is not voiced."""
    spectra = _spectra(samples, phrase)
    power = spectra * spectra
    bands = power @ BANDS
    bands = _decibels(bands + 1e-5 * bands.mean())
    level = _decibels(power[:, 10 : FFT // 4].sum(1))
    level = np.maximum(level - np.percentile(level, 95), -DEPTH)
    pitch = pitch_of(spectra, level + DEPTH)
    if (pitch.voiced & (level > LOUD)).sum() < LEAST_VOICE:
        return None
    voiced = pitch.voiced
    return np.array(
        [*_melody(pitch), *_voice(pitch, spectra, level), *_stress(level, voiced), *_colour(bands, level, voiced)],
        np.float32,
    )


def _spectra(samples: np.ndarray, phrase: range) -> np.ndarray:
    margin = (len(TAPER) - TICK) // 2
    start, stop = phrase.start * TICK - margin, phrase.stop * TICK + margin
    sound = samples[max(start, 0) : stop]
    sound = np.pad((sound - sound.mean()) / (sound.std() + 1e-12), (max(-start, 0), max(stop - len(samples), 0)))
    return np.abs(fft.rfft(sliding_window_view(sound, len(TAPER))[::TICK] * TAPER, FFT))


def _melody(pitch: Pitch) -> Iterator[float]:
    """Yield the pitch's height, range, speed, jitter and trend."""
    ticks, notes = np.flatnonzero(pitch.voiced), pitch.semitones[pitch.voiced]
    lowest, low, middle, high, highest = np.percentile(notes, [10, 25, 50, 75, 90])
    yield from (lowest, middle, highest, np.log(highest - lowest + 0.5), np.log(high - low + 0.3))
    line = np.interp(np.arange(len(pitch.voiced)), ticks, notes)
    tune, steps = gaussian_filter1d(line, 5), np.diff(notes) / np.diff(ticks)
    for change, most in ((steps, 1.5), (np.diff(steps), 1), ((line - tune)[ticks], 2), (np.diff(tune), 1)):
        yield np.log(np.minimum(np.abs(change), most).mean() + 0.02)
    quarter = len(notes) // 4
    yield from (np.median(notes[:quarter]) - middle, np.median(notes[-quarter:]) - middle)
    yield from (np.mean(steps > 0.05), tune.argmax() / len(tune), _correlation(notes, ticks))


def _voice(pitch: Pitch, spectra: np.ndarray, level: np.ndarray) -> Iterator[float]:
    """Yield measures of voice quality: clear or rough, and breathy or pressed."""
    voiced, loud = pitch.voiced, level > LOUD
    yield from (pitch.clarity[loud].mean(), pitch.clarity[loud].std(), np.percentile(pitch.clarity, 90))
    yield from (voiced.mean(), voiced[loud].mean(), np.log(voiced.sum() / (np.sum(voiced[1:] > voiced[:-1]) + 1)))
    spectra, hertz = spectra[voiced], 100 * 2 ** (pitch.semitones[voiced, None].astype(np.float32) / 12)
    for band in HARMONIC_BANDS:
        comb = np.cos(2 * np.pi * HERTZ[band] / hertz)
        yield np.mean((spectra[:, band] * comb).sum(1) / (spectra[:, band].sum(1) + 1e-6))
    harmonics = np.take_along_axis(spectra, np.rint(hertz * [1, 2, 3] / HERTZ[1]).astype(int), 1)
    first, second, third = _decibels(harmonics**2).mean(0)
    yield from (first - _decibels((spectra**2).sum(1)).mean(), first - second, second - third)


def _stress(level: np.ndarray, voiced: np.ndarray) -> Iterator[float]:
    """Yield the level's variation, its steepest rise and fall, and the syllable rate."""
    yield from (level.mean(), level.std(), level[voiced].mean(), level[voiced].std())
    yield _correlation(level, np.arange(len(level)))
    yield from np.log(np.abs(np.percentile(np.diff(gaussian_filter1d(level, 1)), [5, 95])) + 0.1)
    rising = np.diff(gaussian_filter1d(level, 3)) > 0
    yield np.mean(rising[:-1] > rising[1:]) * TICKS


def _colour(bands: np.ndarray, level: np.ndarray, voiced: np.ndarray) -> Iterator[float]:
    """Yield the spectral envelope, which follows vocal effort, and how much and how fast it changes."""
    shapes, weights = fft.dct(bands, norm="ortho")[:, 1:9], voiced * 10 ** (level / 20)
    mean = np.average(shapes, 0, weights)
    yield from mean[:4]
    yield from np.log(np.average((shapes - mean) ** 2, 0, weights).reshape(-1, 2).sum(1) + 0.1)
    yield _correlation(shapes[voiced, 0], level[voiced])
    held = (level[3:] > LOUD) & (level[:-3] > LOUD)
    yield float(np.log(np.average(np.abs(shapes[3:] - shapes[:-3]).mean(1), 0, held + 1e-6) + 0.1))
    peaks = np.percentile(bands, 92, axis=0)
    yield from fft.dct(peaks, norm="ortho")[1:5]
    tops = np.maximum(bands, peaks - DEPTH)
    swings = np.abs(fft.rfft((tops - tops.mean(0)).T * np.hanning(len(tops)) ** 0.5, 512)) ** 2
    shares = np.add.reduceat(swings.mean(0), (RHYTHMS * 512 / TICKS).astype(int))[:-1] + 1e-9
    yield from np.log(shares / shares.sum())


def _decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power + 1e-9)


def _correlation(one: np.ndarray, other: np.ndarray) -> float:
    one, other = one - one.mean(), other - other.mean()
    return one @ other / np.sqrt((one @ one) * (other @ other) + 1e-9)
