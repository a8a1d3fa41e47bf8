"""The lane that has a track of clips for each speaker."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu

from ...engine.project import Line, Speaker
from ..theme import COLORS
from .axis import GUTTER
from .drawing import GREEN, NARROW, ROSE, VIOLET, draw_block, draw_text, tint
from .lane import REACH, Grip, Lane, Pointer, Requests, offer
from .scene_state import SceneState

ROW = 26
MOST_ROWS = 8
"""A larger cast is shown in pages, and the page is the current speaker's."""
TRACK_COLORS = (COLORS.wave, GREEN, VIOLET, ROSE)


class TrackLane(Lane):
    tip = "Drag a clip to move it or to give it to another speaker, or an end to trim it. Double-click to open it."
    stretch = 1
    state: SceneState

    def __init__(self, requests: Requests) -> None:
        super().__init__(requests)
        self.chosen: str | None = None

    def make_room(self, speakers: int) -> None:
        self.least_height = ROW * min(speakers, MOST_ROWS)

    @property
    def speakers(self) -> tuple[Speaker, ...]:
        cast = self.state.project.speakers
        page = [each.id for each in cast].index(self.state.speaker.id) // MOST_ROWS
        return cast[page * MOST_ROWS :][:MOST_ROWS]

    @property
    def row_height(self) -> float:
        return self.height / len(self.speakers)

    def paint_inputs(self) -> tuple[object, ...]:
        return self.state.scene, self.state.speaker.id, self.state.problems, self.chosen

    def paint(self, painter: QPainter) -> None:
        axis, height = self.state.axis, self.row_height
        for row, speaker in enumerate(self.speakers):
            top, color = row * height, TRACK_COLORS[row % len(TRACK_COLORS)]
            if speaker.id == self.state.speaker.id:
                painter.fillRect(QRectF(GUTTER, top, axis.pixels, height), tint(COLORS.accent, 0.06))
            painter.fillRect(QRectF(GUTTER, top + height, axis.pixels, 1), COLORS.line)
            for reroll in speaker.rerolls:
                painter.fillRect(self._area(reroll.start, reroll.end, top + height - 2, 2), COLORS.accent)
            self._paint_clips(painter, speaker, top, color)

    def _paint_clips(self, painter: QPainter, speaker: Speaker, top: float, color: str) -> None:
        """Paint a track. Clips that are too narrow for corners and words may be hundreds, so one call draws them."""
        axis, height, narrow = self.state.axis, self.row_height - 5, []
        for line in self._between(speaker, axis.start, axis.end):
            area = self._area(float(line.span[0]), float(line.span[1]), top + 2.5, height)
            has_problem, is_chosen = line.id in self.state.problems, line.id == self.chosen
            if area.width() > NARROW or has_problem or is_chosen:
                fill = tint(COLORS.problem, 0.6) if has_problem else tint(color, 0.45)
                draw_block(painter, area, _words(line), fill, COLORS.text, is_chosen)
            else:
                narrow.append(area)
        if narrow:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tint(color, 0.45))
            painter.drawRects(narrow)

    def paint_title(self, painter: QPainter, focused: bool) -> None:
        for row, speaker in enumerate(self.speakers):
            color = COLORS.accent if speaker.id == self.state.speaker.id else COLORS.muted
            draw_text(painter, QRectF(12, row * self.row_height, GUTTER - 14, self.row_height), speaker.name, color)

    def grip(self, pointer: Pointer) -> Grip | None:
        state, speaker, line = self.state, self._speaker_at(pointer), self._line_at(pointer)
        held = Grip(
            press=partial(self._choose, speaker, line),
            click=lambda: self.requests.sought.emit(state.frame(pointer.time)),
        )
        if not line or pointer.shift:
            return held
        (start, end), (first, last) = line.span, line.trim

        def shift(edge: Fraction, to: Pointer) -> Fraction:
            """Return how far the pointer has moved an edge, which snaps to a frame."""
            return max(state.frame(float(edge) + to.time - pointer.time), 0) / state.timebase.rate - edge

        def change(label: str, changed: Line) -> None:
            self.requests.changing.emit(label, state.project.with_line(changed))

        def move(to: Pointer) -> None:
            change("move line", replace(line, speaker=self._speaker_at(to).id).with_start(start + shift(start, to)))

        def trim_start(to: Pointer) -> None:
            latest = max(last - 1 / state.timebase.rate, first)
            change("trim", line.with_trim(min(first + shift(start, to), latest), last))

        def trim_end(to: Pointer) -> None:
            change("trim", line.with_trim(first, last + shift(end, to)))

        edge = min(REACH * state.axis.pixel, float(end - start) / 4)
        held = replace(held, tip=state.problems.get(line.id) or f"{line.name}: {line.transcript}".removesuffix(": "))
        if start + edge < pointer.time < end - edge:
            return replace(held, cursor=Qt.CursorShape.OpenHandCursor, drag=move)
        trim = trim_start if pointer.time <= start + edge else trim_end
        return replace(held, cursor=Qt.CursorShape.SizeHorCursor, drag=trim)

    def activate(self, pointer: Pointer) -> bool:
        if line := self._line_at(pointer):
            self.requests.line_wanted.emit(line.id)
        return line is not None

    def fill_menu(self, menu: QMenu, pointer: Pointer) -> None:
        project, speaker, line = self.state.project, self._speaker_at(pointer), self._line_at(pointer)
        self._choose(speaker, line)
        if line:
            offer(menu, "Open the line", partial(self.requests.line_wanted.emit, line.id))
            others = menu.addMenu("Give to")
            for other in project.speakers:
                give = partial(self._edit, "change speaker", replace(line, speaker=other.id))
                offer(others, other.name, give, other.id == speaker.id)
            offer(menu, "Take out of the scene", partial(self.delete, pointer.time))
            return
        unused, start = menu.addMenu("Put a line here"), max(self.state.frame(pointer.time), 0) / project.rate
        for line in project.lines:
            if line.start is None or not line.speaker:
                placed = replace(line, speaker=speaker.id).with_start(start)
                offer(unused, line.name, partial(self._edit, "place line", placed))
        unused.setEnabled(not unused.isEmpty())

    def delete(self, playhead: float) -> None:
        if line := self.state.project.line(self.chosen):
            self._edit("take line out", line.with_start(None))

    def deselect(self) -> None:
        self.chosen = None

    def moments(self) -> list[float]:
        return [float(line.span[0]) for line in self.state.scene.lines]

    def _choose(self, speaker: Speaker, line: Line | None) -> None:
        self.chosen = line.id if line else None
        self.requests.speaker_wanted.emit(speaker.id)

    def _edit(self, label: str, line: Line) -> None:
        self.requests.edit(label, self.state.project.with_line(line))

    def _area(self, start: float, end: float, top: float, height: float) -> QRectF:
        axis = self.state.axis
        left, right = max(axis.x(start), GUTTER - 4), min(axis.x(end), axis.right + 4)
        return QRectF(left + 0.5, top, max(right - left - 1, 2), height)

    def _between(self, speaker: Speaker, start: float, end: float) -> list[Line]:
        lines = self.state.scene.lines_of(speaker.id)
        return [line for line in lines if float(line.span[0]) <= end and float(line.span[1]) >= start]

    def _speaker_at(self, pointer: Pointer) -> Speaker:
        return self.speakers[min(max(int(pointer.y / self.row_height), 0), len(self.speakers) - 1)]

    def _line_at(self, pointer: Pointer) -> Line | None:
        """Return the clip under the pointer. Of several, the shortest, which a longer one would cover."""
        reach = self.state.axis.pixel * 2
        near = self._between(self._speaker_at(pointer), pointer.time - reach, pointer.time + reach)
        return min(reversed(near), key=lambda line: line.span[1] - line.span[0], default=None)


def _words(line: Line) -> str:
    """Return the words within a line's trim, or else its name."""
    start, end = map(float, line.trim)
    return " ".join(word.text for word in line.words if start <= (word.start + word.end) / 2 <= end) or line.name
