"""Noise determined by a seed and by the speech, for sampling and for idle motion."""

import zlib
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Self

import numpy as np

from ..direction.curve import smoothstep
from ..errors import LipwrightError
from ..face.channels import VOWELS
from ..face.take import Take
from .filters import frames_in, spline

SIGNATURE_SIZE = 12
BLOCK = 1024
"""Frames of noise drawn at a time."""
TABLE_BITS = 12
GAMMA, FOLD, MIXER, SHIFT = np.array([0x9E3779B97F4A7C15, 30, 0xBF58476D1CE4E5B9, 64 - TABLE_BITS], np.uint64)
"""The constants of SplitMix64, and the shift that makes its hash an index."""
SPLINE_SPREAD = 0.69
"""The standard deviation of a cubic B-spline whose knots have 1."""


@dataclass(frozen=True, eq=False)
class SeededNoise:
    """A blend of seeded noises, weighted by a signature of the line's rhythm.

    A hash of the audio would also make lines differ, but a line's MP3 would then get another performance than its WAV.
    """

    seed: int
    signature: np.ndarray

    def __post_init__(self) -> None:
        if self.seed < 0:
            raise LipwrightError(f"A seed is a whole number from 0 up, not {self.seed}.")

    @classmethod
    def of(cls, take: Take, seed: int) -> Self:
        return cls(seed, signature(take[VOWELS].sum(1) - 0.4 * (1 - take["sil"]), take.times))

    @classmethod
    def of_stream(cls, seed: int) -> Self:
        """Make noise that depends only on the seed, for motion whose whole length is not known."""
        return cls(seed, signature(np.zeros(0), np.zeros(0)))

    def normal(self, purpose: str, frames: int, width: int = 1) -> np.ndarray:
        """Generate (frames, width) standard normal noise. Each purpose has its own, and more frames only extend it."""
        if frames <= BLOCK:
            return self._blended(_short_noise(self.seed, purpose, frames + -frames % 32, width)[:frames])
        generator = _generator(self.seed, purpose)
        counts = (min(BLOCK, frames - start) for start in range(0, frames, BLOCK))
        return np.concatenate([self._blended(_noise(generator, count, width)) for count in counts])

    def knots(self, purpose: str, numbers: range, width: int) -> np.ndarray:
        """Generate (len(numbers), width) standard normal noise, in which a row depends only on its number."""
        # Hashing a counter into one table is far quicker than seeding a generator.
        offset = zlib.crc32(f"{self.seed} {purpose}".encode()) << 30
        counter = np.arange(offset + numbers.start * width, offset + numbers.stop * width, dtype=np.int64)
        mixed = counter.view(np.uint64) * GAMMA
        mixed = (mixed ^ (mixed >> FOLD)) * MIXER
        return self._table.take((mixed >> SHIFT).view(np.int64)).reshape(-1, width)

    @cached_property
    def _table(self) -> np.ndarray:
        return np.einsum("s,sf->f", self.signature, _noise_tables())

    def _blended(self, noises: np.ndarray) -> np.ndarray:
        return np.einsum("fws,s->fw", noises, self.signature)


def _generator(seed: int, purpose: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


def _noise(generator: np.random.Generator, frames: int, width: int) -> np.ndarray:
    return generator.standard_normal((frames, width, SIGNATURE_SIZE), np.float32)


@cache
def _noise_tables() -> np.ndarray:
    return np.ascontiguousarray(_noise(_generator(0, "table"), 2**TABLE_BITS, 1)[:, 0].T)


@lru_cache(64)
def _short_noise(seed: int, purpose: str, frames: int, width: int) -> np.ndarray:
    """Cache short noise, which is shared by the styles of a line and by a batch's lines of similar length."""
    return _noise(_generator(seed, purpose), frames, width)


def signature(rhythm: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Compute a unit vector from a curve's spectrum at word rates. It changes little when the curve changes little."""
    hertz = np.linspace(0.7, 2.9, SIGNATURE_SIZE // 2)
    phases = np.outer(2 * np.pi * hertz, times).astype(np.float32)  # NumPy's sines are far quicker in float32.
    waves = np.concatenate([np.cos(phases), np.sin(phases)])
    vector = np.einsum("wf,f->w", waves, rhythm) + 0.1  # The offset keeps it nonzero in silence.
    return (vector / np.linalg.norm(vector)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class IdleNoise:
    """Smooth noise on some frames. A frame's noise does not depend on the range that it is in."""

    seeded_noise: SeededNoise
    frames: range
    variation: float
    key: str = ""

    def drift(self, purpose: str, seconds: float, rows: int = 1) -> np.ndarray:
        """Generate (rows, T) smooth noise that changes over `seconds`, with a standard deviation of `variation`."""
        return self.variation * self.timing(purpose, seconds, rows)

    def timing(self, purpose: str, seconds: float, rows: int = 1) -> np.ndarray:
        """Generate the same noise with a standard deviation of 1, for deciding when something happens."""
        step = frames_in(seconds)
        first, skipped = divmod(self.frames.start, step)
        knots = self.seeded_noise.knots(self.key + purpose, range(first, self.frames.stop // step + 4), rows).T
        return spline(knots / SPLINE_SPREAD, step)[:, skipped : skipped + len(self.frames)]

    def level(self, purpose: str, rows: int = 1) -> np.ndarray:
        """Generate (rows, T) noise within 2 each way that changes over about a line, to vary a motion's size."""
        return 2 * np.tanh(0.6 * min(self.variation, 1) * self.timing(purpose, 8, rows))

    def impulses(self, purpose: str, seconds: float) -> np.ndarray:
        """Generate (T,) impulses in 0..1 at uneven times, about one in every 7 times `seconds`."""
        noise = self.timing(purpose, seconds)[0]
        impulses = np.zeros_like(noise)
        impulses[1:-1] = (noise[1:-1] > noise[:-2]) & (noise[1:-1] >= noise[2:])
        return impulses * smoothstep(2 * noise - 1)
