"""Channel augmentation: giving one corpus another's recording conditions, or random ones.

Each corpus was recorded in its own way, which a classifier would learn more easily than emotion.
"""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import soundfile
from scipy import fft
from scipy.ndimage import gaussian_filter1d, uniform_filter
from scipy.signal import fftconvolve, istft, lfilter, stft

from ...audio import SAMPLE_RATE

SPAN = 512
BINS = SPAN // 2 + 1
ACTED_ROOM = 0.25, 0.55
"""The reverberation time in seconds, and its strength, that make read speech decay as CREMA-D does."""
CODECS = (("MP3", "MPEG_LAYER_III", 0.85), ("OGG", "VORBIS", 0.9), ("WAV", "GSM610", None), ("WAV", "IMA_ADPCM", None))

Random = np.random.Generator


@dataclass(frozen=True, eq=False)
class Acoustics:
    """How a corpus was recorded."""

    colour: np.ndarray
    """The mean spectrum of its voices, in nepers."""
    floors: np.ndarray
    """(clips, BINS) spectra of background noise, relative to a voice at unit level."""
    levels: np.ndarray
    room: tuple[float, float] | None
    """The reverberation time and strength, or None for a dry recording."""

    @classmethod
    def of(cls, clips: Sequence[np.ndarray], room: tuple[float, float] | None) -> Self:
        powers = [np.abs(_spectra(_at_level(clip, 1))) ** 2 for clip in clips]
        floors = np.array([_floor(power) for power in powers])
        voices = np.maximum([power.mean(1) for power in powers] - floors, floors / 10)
        colour = gaussian_filter1d(np.log(voices).mean(0) / 2, 2)
        return cls(colour, np.sqrt(floors), np.array([clip.std() for clip in clips]), room)

    def imitating(self, other: Self, clip: np.ndarray, random: Random) -> np.ndarray:
        """Give one of this corpus's clips the other's reverberation, spectrum, noise and level."""
        if other.room:
            decay, strength = other.room * random.uniform(0.75, 1.3, 2)
            clip = _in_room(clip, decay, strength, random)
        elif self.room:
            clip = _dried(clip)
        model = random.integers(len(other.levels))
        hiss = _filtered(random.standard_normal(len(clip), np.float32), other.floors[model] * (SPAN / 1.5) ** 0.5)
        voice = _at_level(_filtered(clip, np.exp(np.clip(other.colour - self.colour, -3, 1.5))), 1)
        return _at_level(voice + hiss, other.levels[model])


def anywhere(clip: np.ndarray, random: Random) -> np.ndarray:
    """Apply a random room, microphone, noise, level and codec."""
    if random.random() < 0.4:
        clip = _in_room(clip, random.uniform(0.15, 0.7), random.uniform(0.1, 0.8), random)
    hertz = np.linspace(1, SAMPLE_RATE / 2, BINS)
    response = np.exp(np.interp(np.log(hertz), np.log([100, 250, 600, 1500, 3500, 8000]), random.normal(0, 0.35, 6)))
    lowest, highest = random.choice([(30, 9000), (100, 7000), (300, 3400)], p=(0.6, 0.3, 0.1))
    clip = _at_level(_filtered(clip, response / np.sqrt(1 + (lowest / hertz) ** 4 + (hertz / highest) ** 24)), 1)
    hiss = _filtered(random.standard_normal(len(clip), np.float32), (hertz + 50) ** random.uniform(-1, 0))
    clip = clip + _at_level(hiss, 10 ** (-random.uniform(14, 50) / 20))
    clip = np.clip(_at_level(clip, 10 ** (-random.uniform(16, 40) / 20)), -1, 1)
    return _coded(clip, *CODECS[random.integers(len(CODECS))]) if random.random() < 0.3 else clip


def _in_room(clip: np.ndarray, decay: float, strength: float, random: Random) -> np.ndarray:
    seconds = np.arange(int(decay * SAMPLE_RATE)) / SAMPLE_RATE
    tail = random.standard_normal(len(seconds)) * np.exp(-6.9 * seconds / decay) * (seconds > 0.003)
    return clip + fftconvolve(clip, (tail * strength / np.linalg.norm(tail)).astype(np.float32))[: len(clip)]


def _dried(clip: np.ndarray) -> np.ndarray:
    """Remove noise and late reverberation by spectral subtraction (Lebart and others, 2001)."""
    spectra = _spectra(clip)
    power = uniform_filter(np.abs(spectra) ** 2, (1, 2))
    echo = lfilter([0, 0, 0.2], [1, -0.4], power)
    gain = np.clip(1 - (1.5 * _floor(power)[:, None] + echo) / (power + 1e-20), 0.08, 1)
    return istft(spectra * gain, nperseg=SPAN)[1][: len(clip)].astype(np.float32)


def _coded(clip: np.ndarray, form: str, codec: str, compression: float | None) -> np.ndarray:
    file = io.BytesIO()
    soundfile.write(file, clip, SAMPLE_RATE, codec, format=form, compression_level=compression)
    file.seek(0)
    return soundfile.read(file, len(clip), dtype="float32")[0]


def _spectra(clip: np.ndarray) -> np.ndarray:
    return stft(clip, nperseg=SPAN)[2]


def _floor(power: np.ndarray) -> np.ndarray:
    """Average the quiet frames, except the very quietest, which are the file's padding."""
    frames = power.shape[1]
    return power[:, np.argsort(power[4:].sum(0))[frames // 16 : frames // 5 + 1]].mean(1) + 1e-14


def _filtered(clip: np.ndarray, gains: np.ndarray) -> np.ndarray:
    length = fft.next_fast_len(len(clip) + SPAN, real=True)
    response = np.interp(np.linspace(0, 1, length // 2 + 1), np.linspace(0, 1, BINS), gains).astype(np.float32)
    return fft.irfft(fft.rfft(clip, length) * response, length)[: len(clip)]


def _at_level(clip: np.ndarray, level: float) -> np.ndarray:
    return clip * np.float32(level / (clip.std() + 1e-12))
