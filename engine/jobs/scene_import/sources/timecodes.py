"""Turning times of day into seconds of a scene."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from ....audio.media import recorded_at
from ....errors import LipwrightError
from ....project.line import LONGEST_SCENE
from ....timing.timecode import DAY, Timebase
from .dialogue import Dialogue

NEAR_THE_HOUR = 120
"""Seconds. A scene whose first line comes this soon after a whole hour starts on that hour."""


def first_frame(times: Sequence[Fraction], base: Timebase) -> int:
    """Choose the number of the first frame of a scene whose lines start at some times of day."""
    earliest = int(min(times) * base.rate)
    hours, past = divmod(base.reading(earliest)[0], 3600)
    return base.frame(f"{hours:02}:00:00:00") if past < NEAR_THE_HOUR else earliest


def at_recorded_times(dialogue: Dialogue, base: Timebase) -> Dialogue:
    """Start each line at its Broadcast Wave timecode, if all have one, and they are not all the same."""
    times: dict[int, Fraction] = {}
    for index, line in enumerate(dialogue.lines):
        try:
            time = recorded_at(line.audio)
        except LipwrightError:
            continue  # It is reported when it is read.
        if time is None:
            return dialogue
        times[index] = time + line.trim[0]
    if len(set(times.values())) < min(len(times), 2) or not times:
        return dialogue
    if max(times.values()) - min(times.values()) > DAY - LONGEST_SCENE:  # The scene runs past midnight.
        times = {index: time + DAY * (time < DAY / 2) for index, time in times.items()}
    first = first_frame(list(times.values()), base)
    if max(times.values()) - first / base.rate > LONGEST_SCENE:
        return dialogue
    starts = {index: time - first / base.rate for index, time in times.items()}
    lines = [replace(line, start=starts.get(index)) for index, line in enumerate(dialogue.lines)]
    return replace(dialogue, lines=lines, start_frame=first)
