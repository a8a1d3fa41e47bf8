"""Giving a line a recording in another language, and keeping its direction phrase by phrase."""

from dataclasses import replace

import numpy as np

from ..direction.controls import HAND_EDITS
from ..direction.curve import Curve
from ..face.channels import MOUTH, VISEMES
from ..project import Line
from ..project.rerecord import retimed
from .conversation import spoken_spans


def translated(line: Line, new: Line) -> Line:
    """Return `line` with the recording, trim, takes and words of `new`. The speech starts at the same time.

    The edits of particular sounds are dropped: corrections, retimed visemes, pins and hand edits of the mouth.
    """
    before, after = (
        spoken_spans(each) if len(spoken_spans(each)) else np.array([each.trim], float) for each in (line, new)
    )
    old_times, new_times = (_joined(spans, min(len(before), len(after))).ravel() for spans in (before, after))

    def move(time: float) -> float:
        inside = min(max(time, old_times[0]), old_times[-1])
        return float(np.interp(inside, old_times, new_times) + time - inside)

    direction = replace(line.direction, corrections=(), time_keys=(), pins=())
    for layer in HAND_EDITS:
        for name in direction.curves.get(layer, {}).keys() & {*MOUTH, *VISEMES}:
            direction = direction.with_curve(name, Curve(), layer)
    moved = retimed(replace(line, direction=direction, doubts=()), new.audio, move).with_trim(*new.trim)
    lead = old_times[0] - float(line.trim_start) - new_times[0] + float(new.trim_start)
    moved = moved.with_start(None if line.start is None else float(line.start + lead))
    return replace(moved, variants=new.variants, chosen=new.chosen, transcript=new.transcript, words=new.words)


def _joined(spans: np.ndarray, count: int) -> np.ndarray:
    """Join (N, 2) phrases across their shortest pauses, until `count` are left."""
    pauses = np.sort(np.argsort(spans[:-1, 1] - spans[1:, 0], kind="stable")[: count - 1])
    return np.c_[spans[np.r_[0, pauses + 1], 0], spans[np.r_[pauses, len(spans) - 1], 1]]
