"""Exact frame rates. Frame 0 is at time 0, and positions are seconds."""

import math
from fractions import Fraction

import numpy as np

from ..errors import LipwrightError

FASTEST_RATE = 1000
NTSC_RATES = tuple(Fraction(1000 * nominal, 1001) for nominal in (24, 30, 48, 60, 120))


def exact(text: str) -> Fraction:
    """Parse a decimal or a ratio. Refuse an exponent, since Python would compute every digit of 1e999999999."""
    if "e" in text.lower():
        raise ValueError(text)
    return Fraction(text)


def parse_rate(value: str | float | Fraction) -> Fraction:
    """Read "24", "29.97" or "30000/1001". The usual roundings of NTSC rates mean the exact rates."""
    try:
        rate = exact(str(value))
    except (ValueError, ZeroDivisionError):
        rate = Fraction(0)
    if not 1 <= rate <= FASTEST_RATE:
        raise LipwrightError(f"A frame rate is a number from 1 to {FASTEST_RATE}, such as 24 or 29.97, not '{value}'.")
    rate = rate.limit_denominator(10_000)  # A video file holds its rate in 32 bits.
    return next((ntsc for ntsc in NTSC_RATES if abs(ntsc - rate) < Fraction(1, 200)), rate)


def parse_range(text: str) -> tuple[Fraction, Fraction | None]:
    """Read "FROM:TO" in seconds. Either side may be left out."""
    try:
        first, last = (side.strip() for side in text.split(":"))
        start, end = exact(first or "0"), exact(last) if last else None
    except (ValueError, ZeroDivisionError):
        raise LipwrightError(f"A range is FROM:TO in seconds, such as 1.5:4, not '{text}'.") from None
    if start < 0 or (end is not None and end <= start):
        raise LipwrightError(f"The range '{text}' must start at 0 or later, and end after it starts.")
    return start, end


def frame_count(duration: Fraction, rate: Fraction) -> int:
    """Count the frames that begin before `duration` seconds."""
    return math.ceil(duration * rate)


def frames_within(start: Fraction, end: Fraction, rate: Fraction, count: int) -> range:
    """Return those of `count` frames that show from `start` to `end` seconds. There is always at least one."""
    stop = min(frame_count(end, rate), count)
    return range(min(math.floor(start * rate), stop - 1), stop)


def frame_times(frames: range, rate: Fraction) -> np.ndarray:
    return np.arange(frames.start, frames.stop, dtype=np.float64) * rate.denominator / rate.numerator
