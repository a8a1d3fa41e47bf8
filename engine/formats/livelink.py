"""The CSV of Epic's Live Link Face app: ARKit's weights whatever the character, then head and eyes in radians.

The CSV of the Audio2Face-3D microservice has the same columns, with a prefix and with times in seconds.
"""

import math
import re
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import numpy as np

from ..errors import LipwrightError
from ..face.channels import COLUMN, SHAPES
from ..face.puppet import Puppet
from ..face.reference import lip_gap
from ..face.sampling import CLOSURE, SEALED
from ..face.take import Animation, Take
from ..timing.rates import FASTEST_RATE, NTSC_RATES
from ..timing.timecode import DAY, PATTERN, clock
from .common.clip import Clip
from .common.foreign import LARGEST_FILE, check_length, foreign_take, report_dropped
from .common.spreadsheet import Row, heading, read_table

TIMECODE_RATE = 60
"""The file states no rate, and Unreal counts timecode frames at this one. Other rates use fractions of these frames."""

PADDING_FRAME = 31.001
"""The frame of an extra last row, which holds the last pose. Its odd fraction marks it as padding.

Unreal assumes 30 frames a second unless a timecode has a later frame, so a clip with none gets this row.
"""

LONGEST_GAP = 60
"""Seconds between two rows. A longer one is a mistyped timecode, or two takes in one file."""

SWAPPED = {"jawLeft": "jawRight", "jawRight": "jawLeft", "mouthLeft": "mouthRight", "mouthRight": "mouthLeft"}
RADIAN = math.radians(1)
COLUMNS: dict[str, tuple[str | None, float]] = {
    **{name[0].upper() + name[1:]: (name, 1) for name in (SWAPPED.get(name, name) for name in SHAPES)},
    "HeadYaw": ("headYaw", -RADIAN),
    "HeadPitch": ("headPitch", RADIAN),
    "HeadRoll": ("headRoll", RADIAN),
    "LeftEyeYaw": ("eyeYawLeft", -RADIAN),
    "LeftEyePitch": ("eyePitchLeft", -RADIAN),
    "LeftEyeRoll": (None, 0),
    "RightEyeYaw": ("eyeYawRight", -RADIAN),
    "RightEyePitch": ("eyePitchRight", -RADIAN),
    "RightEyeRoll": (None, 0),
}
"""In the app's order: each column's channel, and what that is multiplied by."""
WRITTEN = [COLUMN[channel] if channel else 0 for channel, _ in COLUMNS.values()]
FACTORS = np.array([factor for _, factor in COLUMNS.values()])

CROSSED = SWAPPED | {
    "eyeYawLeft": "eyeYawRight",
    "eyeYawRight": "eyeYawLeft",
    "eyePitchLeft": "eyePitchRight",
    "eyePitchRight": "eyePitchLeft",
}
"""The app saves these under each other's headings. Unreal goes by the headings, so Lipwright writes them uncrossed."""
BOOKKEEPING = re.compile(r"(blendshape)?count|unnamed\d+|index|frame|")
"""The headings of columns that hold no curve."""
EYE_ROLLS = ("lefteyeroll", "righteyeroll")
"""Only a phone measures these, so they tell its files from ours, also after a spreadsheet has saved them."""


def write(clip: Clip, path: Path) -> None:
    line = f"%s,{len(COLUMNS)}{',%.6f' * len(COLUMNS)}\n"
    seconds, frames_over = clip.timebase.reading(0)
    start = seconds + Fraction(frames_over, round(clip.rate))
    latest = Fraction(0)
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(["Timecode", "BlendshapeCount", *COLUMNS]) + "\n")
        for frames in clip.batches():
            # Adding 0 turns -0 into 0.
            rows = np.round(curves(clip.puppet, clip.take, frames, clip.rate)[:, WRITTEN] * FACTORS, 6) + 0
            for frame, row in zip(frames, rows.tolist(), strict=True):
                time = start + (frame - clip.frames.start) / clip.rate
                file.write(line % (timecode(time), *row))
                latest = max(latest, time % 1)
        if 0 < latest * TIMECODE_RATE < int(PADDING_FRAME):
            file.write(line % (timecode(int(time) + Fraction(PADDING_FRAME) / TIMECODE_RATE), *row))


def curves(puppet: Puppet, take: Animation, frames: range, rate: Fraction) -> np.ndarray:
    """Sample (T, C) values in which closed lips are also closed on a MetaHuman.

    It closes them by mouthClose / jawOpen alone, whereas a take also counts on a smile or on rolled lips.
    """
    values = puppet.curves(take, frames, rate)
    sealed = np.interp(lip_gap(values), (SEALED, CLOSURE), (1, 0)) * (1 - values[:, COLUMN["FF"]])
    values[:, COLUMN["mouthClose"]] += sealed * (values[:, COLUMN["jawOpen"]] - values[:, COLUMN["mouthClose"]]).clip(0)
    return values


def timecode(time: Fraction) -> str:
    """Format seconds as HH:MM:SS:FF.fff, where the last part is a fraction of a frame."""
    seconds, thousandths = divmod(round(time * TIMECODE_RATE * 1000), TIMECODE_RATE * 1000)
    return f"{clock(seconds % DAY)}:{thousandths / 1000:06.3f}"


def read(path: Path) -> Take:
    header, rows = read_table(path, ["timecode"], [heading(name) for name in COLUMNS], LARGEST_FILE)
    headings = [heading(cell).removeprefix("blendshapes") for cell in header]
    if twice := next((name for name in ("Timecode", *COLUMNS) if headings.count(heading(name)) > 1), None):
        raise LipwrightError(f"{path} has more than one column named '{twice}'.")
    wanted = {name: column for name, column in COLUMNS.items() if column[0] and heading(name) in headings}
    places = [headings.index(heading(name)) for name in ("timecode", *wanted)]
    spare = {place for place, name in enumerate(headings) if place not in places and not BOOKKEEPING.fullmatch(name)}
    dropped: set[int] = set()
    numbers = _numbers(_noting_values(rows, spare, dropped), header, places, path)
    table = _without_padding(np.fromiter(numbers, np.dtype((np.float64, 3 + len(wanted)))))
    tracked = ~np.isnan(table[:, 3:]).any(axis=1)
    if not tracked.any():
        raise LipwrightError(f"{path} has no rows of weights below its header.")

    times = _times(seconds=table[:, 1], frames=table[:, 2])
    steps = np.diff(times, prepend=0)
    for fault, is_faulty in (("goes backwards", steps < 0), (f"jumps by over {LONGEST_GAP} s", steps > LONGEST_GAP)):
        if is_faulty.any():
            raise LipwrightError(f"In {path}, the timecode {fault} at row {table[is_faulty.argmax(), 0]:.0f}.")
    rate = _rate(times)
    check_length(count := round(times[-1] * rate) + 1, rate, path)
    even = np.arange(count) / float(rate)
    curves = {
        str(channel): np.interp(even, times[tracked], column[tracked] / factor)
        for (channel, factor), column in zip(wanted.values(), table[:, 3:].T, strict=True)
    }
    if any(headings[place] in EYE_ROLLS for place in dropped):
        curves = {CROSSED.get(channel, channel): curve for channel, curve in curves.items()}
    take = foreign_take(curves, rate, path)
    report_dropped([header[place] for place in sorted(dropped)], path)
    return take


def _noting_values(rows: Iterator[Row], places: set[int], found: set[int]) -> Iterator[Row]:
    """Pass the rows on, and add to `found` each of the `places` that holds something other than 0."""
    for row in rows:
        found.update(place for place in places - found if any(map(_is_value, row.cells[place : place + 1])))
        yield row


def _is_value(cell: str) -> bool:
    return cell != "" and _number(cell) != 0


def _numbers(rows: Iterator[Row], header: list[str], places: list[int], path: Path) -> Iterator[list[float]]:
    """Yield for each row its number, its timecode's seconds and frames, and the rest of the cells at `places`."""
    in_seconds = any(heading(cell).startswith("blendshapes") for cell in header)
    for number, cells in rows:
        has_no_face = places[0] == 0 and cells[1:] == ["0"]  # A timecode, and a count of no shapes.
        if not (has_no_face or max(places) < len(cells) <= len(header)):
            raise LipwrightError(f"In {path}, row {number} has {len(cells)} cells under {len(header)} headings.")
        if not (time := _seconds(cells[places[0]]) if in_seconds else _seconds_and_frames(cells[places[0]])):
            form = "seconds" if in_seconds else "HH:MM:SS:FF"
            raise LipwrightError(f"In {path}, row {number} has '{cells[places[0]]}' for a timecode, not {form}.")
        values = [math.nan if has_no_face else _number(cells[place]) for place in places[1:]]
        if not (has_no_face or sum(map(abs, values)) < 1e30):
            place = places[1 + int(np.argmax(np.abs(values)))]
            raise LipwrightError(f"In {path}, row {number} has '{cells[place]}' for {header[place]}, not a number.")
        yield [number, *time, *values]


def _seconds(text: str) -> tuple[float, float] | None:
    return (seconds, 0) if 0 <= (seconds := _number(text)) <= DAY else None


def _seconds_and_frames(text: str) -> tuple[float, float] | None:
    if not (match := PATTERN.fullmatch(text)):
        return None
    hours, minutes, seconds, frames = map(_number, match.group(1, 2, 3, 5))
    return 3600 * hours + 60 * minutes + seconds, frames


def _without_padding(table: np.ndarray) -> np.ndarray:
    is_padded = len(table) > 1 and table[-1, 2] == PADDING_FRAME and (table[-1, 3:] == table[-2, 3:]).all()
    return table[:-1] if is_padded else table


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def _times(seconds: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Convert timecodes to seconds from the first row. Their rate is inferred from where the frame count wraps."""
    seconds = np.unwrap(seconds, period=DAY)
    passed, steps = np.diff(seconds), np.diff(frames)
    within, across = steps[passed == 0], steps[passed == 1]
    rate = TIMECODE_RATE
    if len(within) and len(across):
        rate = max(round(np.median(within) - np.median(across)), int(frames.max()) + 1)
    return seconds - seconds[0] + (frames - frames[0]) / rate


def _rate(times: np.ndarray) -> Fraction:
    """Estimate the rows' frame rate, ignoring gaps where rows were dropped."""
    steps = np.diff(np.unique(times))
    if not len(steps):
        return Fraction(TIMECODE_RATE)
    measured = min(1 / steps[steps < 1.5 * np.median(steps)].mean(), FASTEST_RATE)
    usual = min((Fraction(max(round(measured), 1)), *NTSC_RATES), key=lambda rate: abs(rate - measured))
    return usual if abs(usual / measured - 1) < 0.002 else Fraction(max(measured, 1)).limit_denominator(100)
