"""Converting between frame numbers and SMPTE timecode."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from ..errors import LipwrightError

DAY = 24 * 3600
LAST_START_FRAME = 120 * DAY
PATTERN = re.compile(r"(\d{1,2})[:;](\d\d?)[:;](\d\d?)([:;])(\d{1,3}(?:[.,]\d+)?)", re.ASCII)
"""Hours, minutes, seconds, the separator that marks drop-frame, and frames, perhaps with a fraction."""


def can_drop(rate: Fraction) -> bool:
    """Tell whether a rate has a drop-frame timecode, as 29.97 and 59.94 do."""
    return (rate / Fraction(30_000, 1001)).denominator == 1


@dataclass(frozen=True)
class Timebase:
    """The frame rate and frame numbering of a line. Its methods take frames counted from 0 at the line's start."""

    rate: Fraction
    start_frame: int = 0
    """The number of the first frame."""
    drop_frame: bool = False
    """Ignored at rates that have no drop-frame timecode."""

    @property
    def drops(self) -> bool:
        return self.drop_frame and can_drop(self.rate)

    def number(self, frame: int) -> int:
        return self.start_frame + frame

    def reading(self, frame: int) -> tuple[int, int]:
        """Return a frame's timecode, as seconds since midnight and frames."""
        nominal, skipped = self._nominal, self._skipped
        minute = 60 * nominal - skipped
        tens, within = divmod(self.number(frame), 10 * minute + skipped)
        count = self.number(frame) + skipped * (9 * tens + max(within - skipped, 0) // minute)
        return divmod(count % (DAY * nominal), nominal)

    def timecode(self, frame: int) -> str:
        """Format a frame as HH:MM:SS:FF, with a semicolon before the frames if it is drop-frame."""
        seconds, frames = self.reading(frame)
        return f"{clock(seconds)}{';' if self.drops else ':'}{frames:02}"

    def frame(self, text: str) -> int:
        """Parse a frame number or a timecode. The result is negative if it is before the line's first frame."""
        text = text.strip()
        if re.fullmatch(r"[0-9]{1,9}", text):
            return int(text) - self.start_frame
        if not (match := PATTERN.fullmatch(text)) or not match[5].isdigit():
            raise LipwrightError(f"'{text}' is neither a frame number nor a timecode such as 01:00:00:00.")
        hours, minutes, seconds, frames = (int(match[group]) for group in (1, 2, 3, 5))
        base = Timebase(self.rate, 0, self.drop_frame or match[4] == ";")
        minutes_in_all = 60 * hours + minutes
        whole = 60 * minutes_in_all + seconds
        number = whole * base._nominal + frames - base._skipped * (minutes_in_all - minutes_in_all // 10)
        if max(minutes, seconds) > 59 or base.reading(number) != (whole, frames):
            raise LipwrightError(f"There is no timecode {text} at {float(self.rate):.5g} fps.")
        return number - self.start_frame

    def starting_at(self, text: str) -> Self:
        """Return a copy whose first frame has the typed number or timecode."""
        return type(self)(self.rate, checked_start(self.number(self.frame(text))), self.drop_frame)

    def at_rate(self, rate: Fraction) -> Self:
        """Return a copy at another rate, whose first frame has the same timecode."""
        # Every tenth minute has a frame 0, in drop-frame too.
        mark, other = f"{clock(self.reading(0)[0] // 600 * 600)}:00", type(self)(rate, 0, self.drop_frame)
        past = round(-self.frame(mark) * other._nominal / self._nominal)
        return type(self)(rate, min(other.frame(mark) + past, LAST_START_FRAME), self.drop_frame)

    @property
    def _nominal(self) -> int:
        return round(self.rate)

    @property
    def _skipped(self) -> int:
        """The frame numbers left out at the start of each minute but every tenth."""
        return self._nominal // 15 if self.drops else 0


def clock(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def checked_start(frame: int) -> int:
    if not 0 <= frame <= LAST_START_FRAME:
        raise LipwrightError(f"A start frame is from 0 to {LAST_START_FRAME:,}, not {frame:,}.")
    return frame
