"""Moving the speakers' reactions, targets and re-rolled ranges with the lines that an update has moved."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ...project import Line, Speaker

Anchor = tuple[Fraction, Fraction]
"""A second of the scene, before and after."""
JUST_BEFORE = Fraction(1, 200)
"""Seconds. Where a line was cut in two, the first half's end must come before the second half's start."""


def time_map(pairs: Iterable[tuple[Line, Line]]) -> Callable[[float], float] | None:
    """Return an increasing function that moves a time with the lines around it, or None if those have not moved."""
    placed = ((old, new) for old, new in pairs if old.start is not None and new.start is not None)
    anchors = _longest_increasing([anchor for old, new in placed for anchor in _anchors(old, new)])
    if all(old == new for old, new in anchors):
        return None
    before, after = np.array(anchors, float).T
    return lambda time: time + float(np.interp(time, before, after - before))


def _anchors(old: Line, new: Line) -> Iterator[Anchor]:
    """Yield the start and the end of a line. With the same recording, they are of the sound that both trims hold."""
    if old.audio.content != new.audio.content:
        yield from zip(old.span, new.span, strict=True)
        return
    for time in max(old.trim_start, new.trim_start), min(old.trim[1], new.trim[1]) - JUST_BEFORE:
        yield old.span[0] + time - old.trim_start, new.span[0] + time - new.trim_start


def _longest_increasing(anchors: list[Anchor]) -> list[Anchor]:
    """Keep the most anchors that are in the same order before and after. A line that has passed others is left out."""
    anchors = sorted(anchors, key=lambda anchor: (anchor[0], -anchor[1]))
    tails: list[int] = []  # For each length, the anchor that ends a run earliest.
    previous: list[int | None] = []
    for index, (_, after) in enumerate(anchors):
        length = bisect_left(tails, after, key=lambda tail: anchors[tail][1])
        previous.append(tails[length - 1] if length else None)
        tails[length : length + 1] = [index]
    kept, last = [], tails[-1] if tails else None
    while last is not None:
        kept.append(anchors[last])
        last = previous[last]
    return kept[::-1]


def retimed(speaker: Speaker, move: Callable[[float], float]) -> Speaker:
    return replace(
        speaker,
        reactions=speaker.reactions.retimed(move),
        targets=tuple(replace(target, time=move(target.time)) for target in speaker.targets),
        rerolls=tuple(replace(each, start=move(each.start), end=move(each.end)) for each in speaker.rerolls),
    )
