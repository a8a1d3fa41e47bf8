"""Frame numbers or timecode along the top. Dragging there scrubs."""

import math
from bisect import bisect_left
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from ...engine.timing.timecode import DAY, Timebase
from ..theme import COLORS
from .axis import GUTTER
from .drawing import draw_text, draw_ticks
from .lane import Grip, Lane, Pointer

ROUND_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600)


def numbered_ticks(timebase: Timebase, frames: range, apart: float) -> list[int]:
    """Return the frames with round numbers, at least `apart` frames apart."""
    step = next(step for power in range(9) for digit in (1, 2, 5) if (step := digit * 10**power) >= apart)
    return list(frames[-timebase.number(frames.start) % step :: step])


def timecode_ticks(timebase: Timebase, frames: range, apart: float) -> list[int]:
    """Return the frames with round timecodes. Where drop-frame skips one, use the frame after it."""
    nominal = round(timebase.rate)
    steps = [*(step for step in range(1, nominal) if not nominal % step), *(nominal * s for s in ROUND_SECONDS)]
    step = next((step for step in steps if step >= apart), steps[-1])

    def count(frame: int) -> int:
        seconds, within = timebase.reading(frame)
        return seconds * nominal + within

    def since_first(frame: int) -> int:
        return (count(frame) - first) % (DAY * nominal)

    first = count(frames.start)
    wanted = range(-first % step, since_first(frames[-1]) + 1, step)
    return sorted({frames[bisect_left(frames, since, key=since_first)] for since in wanted})


class Ruler(Lane):
    least_height = 24

    def paint_inputs(self) -> tuple[object, ...]:
        return self.state.timebase, self.state.in_timecode, self.state.span

    def paint(self, painter: QPainter) -> None:
        state, axis = self.state, self.state.axis
        painter.fillRect(QRectF(GUTTER, 0, axis.pixels, self.height), COLORS.panel)
        per_pixel = axis.pixel / state.step
        room = painter.fontMetrics().horizontalAdvance(state.label(state.frames)) + 36
        beyond = math.ceil(3 * room * per_pixel)
        frames = range(max(state.frame(axis.start) - beyond, 0), min(state.frame(axis.end) + beyond, state.frames))
        if not frames:
            return
        major = (timecode_ticks if state.in_timecode else numbered_ticks)(state.timebase, frames, room * per_pixel)
        minor = frames if per_pixel < 1 / 5 else [(one + other) // 2 for one, other in pairwise(major)]
        for ticks, top in ((minor, self.height - 4), (major, 6)):
            draw_ticks(painter, axis.x(state.origin + np.array(ticks) * state.step), top, self.height, COLORS.hover)
        for frame in major:
            area = QRectF(axis.x(state.time(frame)) + 5, 3, room, self.height - 7)
            if area.left() + painter.fontMetrics().horizontalAdvance(state.label(frame)) <= axis.right:
                draw_text(painter, area, state.label(frame), COLORS.muted)

    def grip(self, pointer: Pointer) -> Grip | None:
        if pointer.shift:
            return None

        def scrub(to: Pointer) -> None:
            self.requests.scrubbed.emit(self.state.frame(to.time))

        return Grip(
            Qt.CursorShape.SplitHCursor,
            press=lambda: scrub(pointer),
            drag=scrub,
            release=self.requests.scrub_finished.emit,
        )
