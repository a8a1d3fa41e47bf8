"""The waveform, with the line's trim, handles and offset."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QPen
from PySide6.QtWidgets import QMenu

from ...engine.direction.curve import smoothstep
from ...engine.project import Line
from ..handle_modes import MODE_TITLES, with_handle_mode
from ..parts import counted
from ..theme import COLORS
from .axis import GUTTER, Span
from .drawing import polygon, tint
from .lane import REACH, Grip, PlotLane, Pointer, Requests, offer

TAB = 13
"""The height of the grips: the handles' at the top, and the trim's at the bottom."""


class SoundLane(PlotLane):
    title = "Sound"
    tip = "Drag to select. Ctrl+drag moves the sound earlier or later than the animation."
    least_height = 46
    stretch = 1

    def __init__(self, requests: Requests) -> None:
        super().__init__(requests)
        self._cut, self._kept = self.add_curve(tint(COLORS.wave, 0.35)), self.add_curve(COLORS.wave)

    @property
    def trim(self) -> Span:
        start, end = self.state.line.trim
        return float(start), float(end)

    @property
    def handle_ends(self) -> Span:
        return self.trim[0] - float(self.state.line.before), self.trim[1] + float(self.state.line.after)

    @property
    def note(self) -> str:
        frames = float(self.state.line.offset) / self.state.step
        return f"{round(abs(frames), 1):g} frames {'late' if frames > 0 else 'early'}" if frames else ""

    def paint_inputs(self) -> tuple[object, ...]:
        line = self.state.line
        return self.state.waveform, self.trim, self.handle_ends, line.offset, line.handle_modes, self.state.step

    def paint(self, painter: QPainter) -> None:
        axis = self.state.axis
        inners, outers = axis.x(np.array([self.trim, self.handle_ends]))
        for inner, outer, mode in zip(inners, outers, self.state.line.handle_modes, strict=True):
            left, right = max(min(inner, outer), GUTTER), min(max(inner, outer), axis.right)
            if left < right:
                xs = np.linspace(left, right, 32)
                ys = self.height - (self.height - 6) * smoothstep((xs - outer) / (inner - outer) + (mode == "hold"))
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(tint(COLORS.text, 0.1))
                painter.drawPolygon(polygon(np.r_[left, xs, right], np.r_[self.height, ys, self.height]))
            painter.fillRect(QRectF(round(inner), 0, 1, self.height), COLORS.hover)
            painter.setPen(QPen(QColor(COLORS.field), 1))
            painter.setBrush(QColor(COLORS.muted))
            painter.drawRoundedRect(QRectF(round(inner) - 3, self.height - TAB, 7, TAB - 1), 2, 2)
            painter.drawEllipse(QPointF(round(outer) + 0.5, 6), 4, 4)

    def plot(self) -> Span:
        axis, offset, waveform = self.state.axis, float(self.state.line.offset), self.state.waveform
        columns = round(1.5 * axis.pixels * QGuiApplication.primaryScreen().devicePixelRatio())
        outline = waveform.outline(axis.start - offset, axis.end - offset, columns) if waveform else np.empty((3, 0))
        # One stroke that goes up one column and down the next stays joined at every zoom.
        times, heights = np.repeat(outline[0], 2), np.column_stack([outline[1], outline[2]])
        heights[1::2] = heights[1::2, ::-1]
        kept = (self.trim[0] <= times) & (times <= self.trim[1])
        for curve, drawn in ((self._kept, kept), (self._cut, ~kept)):
            curve.setData(times + offset, heights.ravel(), connect=drawn)
        return -1.1, 1.1

    def grip(self, pointer: Pointer) -> Grip | None:
        state, line = self.state, self.state.line

        def sliding(label: str, tip: str, change: Callable[[Fraction], Line]) -> Grip:
            def drag(to: Pointer) -> None:
                frames = round((to.time - pointer.time) / state.step)
                self.requests.changing.emit(label, change(frames / state.timebase.rate))

            return Grip(Qt.CursorShape.SizeHorCursor, tip, drag=drag)

        def near(span: Span) -> list[bool]:
            return [abs(pointer.time - time) <= REACH * state.axis.pixel for time in span]

        (start, end), before, after = line.trim, line.before, line.after
        if pointer.control:
            return sliding("offset", "", lambda by: line.with_offset(line.offset + by))
        if pointer.y >= self.height - TAB:
            if near(self.trim)[0]:
                return sliding("trim", "Trim the start", lambda by: self.trimmed(line, start=start + by))
            if near(self.trim)[1]:
                return sliding("trim", "Trim the end", lambda by: line.with_trim(start, end + by))
        if pointer.y <= TAB:
            first, last = (counted(round(handle * state.timebase.rate), "frame") for handle in (before, after))
            if near(self.handle_ends)[0]:
                return sliding("handle", f"Handle before: {first}", lambda by: line.with_handles(before - by, after))
            if near(self.handle_ends)[1]:
                return sliding("handle", f"Handle after: {last}", lambda by: line.with_handles(before, after + by))
        return self._range_edge(near(state.selection)) if state.selection else None

    def _range_edge(self, near: list[bool]) -> Grip | None:
        if not (any(near) and self.state.selection):
            return None
        other = self.state.selection[near[0]]
        return Grip(
            Qt.CursorShape.SplitHCursor, drag=lambda to: self.requests.selected.emit(self.state.between(other, to.time))
        )

    def trimmed(self, line: Line, start: Fraction) -> Line:
        """Trim the start of a line, to at most one frame before its end."""
        return line.with_trim(min(start, line.trim[1] - 1 / self.state.timebase.rate), line.trim_end)

    def activate(self, pointer: Pointer) -> bool:
        self.requests.selected.emit(None)
        return True

    def fill_menu(self, menu: QMenu, pointer: Pointer) -> None:
        def edit(text: str, label: str, change: Callable[[Line], Line], enabled: object) -> None:
            offer(menu, text, lambda: self.requests.edit(label, change(self.state.line))).setEnabled(bool(enabled))

        line, span = self.state.line, self.state.selection
        side = int(pointer.time > sum(self.trim) / 2)
        for mode, title in MODE_TITLES[side].items():
            if mode != "fade" or mode == line.handle_modes[side]:
                choose = partial(self.requests.edit, "handle mode", with_handle_mode(side, mode, line))
                offer(menu, title, choose, mode == line.handle_modes[side] and bool((line.before, line.after)[side]))
        menu.addSeparator()
        edit("Trim to the selection", "trim", lambda line: line.with_trim(*span or line.trim), span)
        edit("Remove the trim", "trim", Line.with_trim, line.trim != (0, line.audio.duration))
        edit("Remove the handles", "handles", lambda line: line.with_handles(0, 0), line.before or line.after)
        edit("Remove the offset", "offset", lambda line: replace(line, offset=Fraction(0)), line.offset)
