"""The lanes of the transcript's words and the predicted visemes."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QMenu

from ...engine.direction import Correction
from ...engine.direction.curve import SAME_TIME
from ...engine.direction.retiming import LONGEST_SHIFT
from ...engine.face.channels import VISEMES, VOWELS
from ...engine.project import Line
from ..theme import COLORS
from .axis import GUTTER, Span
from .drawing import GREEN, ROSE, draw_block, draw_indexed, draw_text, tint
from .items import Item, ItemLane
from .lane import REACH, Grip, Pointer, offer

SOUNDS = {
    "sil": "at rest", "PP": "p, b, m", "FF": "f, v", "TH": "th", "DD": "t, d", "kk": "k, g", "CH": "ch, j, sh",
    "SS": "s, z", "nn": "n, l", "RR": "r", "aa": "as in car", "E": "as in bed", "ih": "as in tip", "oh": "as in toe",
    "ou": "as in boot",
}  # fmt: skip
EMPHASES = {"Emphasise strongly": 1, "Emphasise": 0.6, "Normal": 0, "Soften": -0.6}
PIXELS_TO_FULL_EMPHASIS = 50
CLOSURE = 0.06
"""The seconds for which "close here" shuts the lips."""
SHORTEST_VISEME = 0.02
LONGEST_SOUND = 0.5
"""Seconds each way. A click in a longer stretch of one viseme, such as a pause, means only the moment clicked."""


class WordLane(ItemLane):
    title = "Words"
    tip = "Click a word to select it. Drag it up to emphasise it, or down to soften. Dim words do not match the sound."
    movable = False
    always = True

    def sources(self) -> tuple[object, ...]:
        return self.state.line.words, self.state.line.transcript

    @property
    def hint(self) -> str:
        return "" if self.state.line.transcript else "Double-click to type what is said"

    def listed(self) -> Iterable[Item]:
        return (Item(word.start, word.end, word.text, word.sure) for word in self.state.line.words)

    def paint_inputs(self) -> tuple[object, ...]:
        return self.direction.emphases, *super().paint_inputs()

    def moments(self) -> list[float]:
        return [emphasis.start for emphasis in self.direction.emphases]

    def paint(self, painter: QPainter) -> None:
        """Draw each emphasis over the words as a bar that rises with its amount, or hangs down if it softens."""
        super().paint(painter)
        axis = self.state.axis
        for each in self.direction.emphases:
            left, right = max(axis.x(each.start), GUTTER), min(axis.x(each.end), axis.right)
            if left < right:
                height = max(abs(each.amount) * (self.height - 4), 2)
                top, color = (self.height - 2 - height, COLORS.accent) if each.amount > 0 else (2, COLORS.wave)
                painter.fillRect(QRectF(left, top, right - left, height), tint(color, 0.45))

    def paint_item(self, painter: QPainter, item: Item, area: QRectF) -> None:
        fill, ink = (tint(COLORS.hover, 1), COLORS.text) if item.content else (tint(COLORS.hover, 0.35), COLORS.faint)
        draw_block(painter, area, item.label, fill, ink)

    def grip(self, pointer: Pointer) -> Grip | None:
        if not (word := self._word_at(pointer.time)):
            return None
        state, amount, is_vertical = self.state, self._amount(word), None

        def drag(to: Pointer) -> None:
            nonlocal is_vertical
            if is_vertical is None:
                is_vertical = abs(to.y - pointer.y) > abs(to.time - pointer.time) / state.axis.pixel
            if is_vertical:
                wanted = round(10 * (amount + (pointer.y - to.y) / PIXELS_TO_FULL_EMPHASIS)) / 10
                self.requests.changing.emit("emphasis", _emphasised(state.line, word, wanted))
            else:
                self.requests.selected.emit(state.between(pointer.time, to.time))

        start, end = (pointer.shift and state.selection) or (word.start, word.end)
        click = partial(self._select, (min(start, word.start), max(end, word.end)))
        tip = f"{word.label} {amount:+.0%}" if amount else word.label
        return Grip(Qt.CursorShape.SizeVerCursor, tip, drag=drag, click=click)

    def activate(self, pointer: Pointer) -> bool:
        if word := self.item_at(pointer.time):
            self._select((word.start, word.end))
        else:
            self.requests.transcript_wanted.emit()
        return True

    def fill_menu(self, menu: QMenu, pointer: Pointer) -> None:
        if word := self._word_at(pointer.time):
            for title, amount in EMPHASES.items():
                edit = partial(self.requests.edit, "emphasis", _emphasised(self.state.line, word, amount))
                offer(menu, title, edit, amount == self._amount(word))
            menu.addSeparator()
        offer(menu, "Edit the transcript", self.requests.transcript_wanted.emit)

    def delete(self, playhead: float) -> None:
        """Do nothing: words are edited in the transcript."""

    def _word_at(self, time: float) -> Item | None:
        """Return what can be emphasised here: a word, or else an emphasised range, or else the selection."""
        spans = ((each.start, each.end) for each in self.direction.emphases if each.start <= time <= each.end)
        span = next(spans, self.state.range_at(time))
        return self.item_at(time) or (Item(*span) if span else None)

    def _amount(self, word: Item) -> float:
        return next((each.amount for each in self.direction.emphases if each.covers(word.start, word.end)), 0)

    def _select(self, span: Span) -> None:
        self.requests.selected.emit(span)
        self.requests.sought.emit(self.state.frame(span[0]))


class VisemeLane(ItemLane):
    """The lane of predicted visemes. Its items are the corrections, drawn over them."""

    title = "Visemes"
    tip = "The mouth shapes that the model found in the audio. Drag one to retime it, or double-click to correct it."
    noun = "correction"
    color = COLORS.accent
    always = True

    def sources(self) -> tuple[object, ...]:
        return self.direction.corrections, self.direction.time_keys, self.state.generated

    def listed(self) -> Iterable[Item]:
        return (Item(fix.start, fix.end, fix.kind) for fix in self.direction.corrections)

    def added(self, line: Line, item: Item) -> Line:
        return replace(line, direction=line.direction.with_event(Correction(item.label, item.start, item.end)))

    def removed(self, line: Line, item: Item) -> Line:
        return replace(line, direction=line.direction.without_event(Correction(item.label, item.start, item.end)))

    def predicted(self, times: np.ndarray) -> np.ndarray:
        """Return the index of the likeliest of `VISEMES` at each time. Outside the recording it is silence."""
        performance = self.state.performance
        return performance.visemes(times) if performance else np.zeros(len(times), np.intp)

    def sound_at(self, time: float) -> Span:
        """Return the span around `time` that has the same predicted viseme."""
        performance = self.state.performance
        start, end = performance.viseme_at(time).span if performance else self._moment(time)
        return (start, end) if max(time - start, end - time) < LONGEST_SOUND else self._moment(time)

    def grip(self, pointer: Pointer) -> Grip | None:
        return super().grip(pointer) or self._retiming(pointer)

    def _retiming(self, pointer: Pointer) -> Grip | None:
        """Return a grip that moves a predicted viseme, or one of its edges, by whole frames."""
        state, performance = self.state, self.state.performance
        if not performance or pointer.shift or (viseme := performance.viseme_at(pointer.time)).name == "sil":
            return None
        (start, end), line = viseme.span, state.line
        edge = min(REACH * state.axis.pixel, (end - start) / 4)
        moves_start, moves_end = pointer.time < end - edge, pointer.time > start + edge
        slack = max(end - start - SHORTEST_VISEME, 0)

        def drag(to: Pointer) -> None:
            by = round((to.time - pointer.time) / state.step) * state.step
            by = min(max(by, -LONGEST_SHIFT if moves_start else -slack), LONGEST_SHIFT if moves_end else slack)
            span = start + by * moves_start, end + by * moves_end
            direction = line.direction.with_retiming(viseme.span, span) if by else line.direction
            self.requests.changing.emit("retime viseme", replace(line, direction=direction))

        cursor = Qt.CursorShape.OpenHandCursor if moves_start and moves_end else Qt.CursorShape.SizeHorCursor
        seek = partial(self.requests.sought.emit, state.frame(pointer.time))
        return Grip(cursor, f"{viseme.name}: {SOUNDS[viseme.name]}", drag=drag, click=seek)

    def close(self, time: float) -> None:
        self.correct("PP", self._moment(time))

    def correct(self, viseme: str, span: Span) -> None:
        self.add(Item(span[0], max(span[1], span[0] + CLOSURE / 2), viseme))

    def paint(self, painter: QPainter) -> None:
        ratio = painter.device().devicePixelRatio()
        predicted = self.predicted(self.state.axis.column_times(ratio))
        edges = np.r_[0, np.flatnonzero(np.diff(predicted)) + 1, len(predicted)]
        widths, runs = np.diff(edges) / ratio, predicted[edges[:-1]]
        predicted[edges[:-1][widths > 3]] = 0
        draw_indexed(painter, predicted[None], [_color(viseme) for viseme in VISEMES], 3, self.height - 6)
        for run in np.flatnonzero((widths > 13) & (runs > 0)):
            area = QRectF(GUTTER + edges[run] / ratio, 0, widths[run], self.height)
            draw_text(painter, area, VISEMES[runs[run]], COLORS.muted, centred=True)
        for key in self.direction.time_keys:  # From where each edge was to where it is.
            left, right = sorted(
                np.clip(self.state.axis.x(np.array([key.source, key.time])), GUTTER, self.state.axis.right)
            )
            painter.fillRect(QRectF(left, self.height - 3, right - left, 2), COLORS.accent)
        super().paint(painter)

    def paint_item(self, painter: QPainter, item: Item, area: QRectF) -> None:
        draw_block(painter, area, item.label, QColor(self.color), COLORS.ink, item == self.chosen)

    def offer_changes(self, menu: QMenu, item: Item) -> None:
        for viseme, sounds in SOUNDS.items():
            offer(menu, f"{viseme}\t{sounds}", partial(self.change, item, label=viseme), viseme == item.label)

    def offer_additions(self, menu: QMenu, time: float) -> None:
        offer(menu, "Close the lips here", partial(self.close, time))
        span = self.state.range_at(time)
        predicted = VISEMES[self.predicted(np.array([time]))[0]]
        choices = menu.addMenu("Change the selection to" if span else f"Change {predicted} to")
        for viseme, sounds in SOUNDS.items():
            offer(choices, f"{viseme}\t{sounds}", partial(self.correct, viseme, span or self.sound_at(time)))
        start, end = span or self.sound_at(time)
        kept = tuple(key for key in self.direction.time_keys if not start - SAME_TIME <= key.time <= end + SAME_TIME)
        for text, keys in (("Restore the timing here", kept), ("Restore the timing of the whole line", ())):
            restore = partial(self.direct, "restore timing", replace(self.direction, time_keys=keys))
            offer(menu, text, restore).setEnabled(keys != self.direction.time_keys)

    def _moment(self, time: float) -> Span:
        middle = self.state.snapped(time)
        return middle - CLOSURE / 2, middle + CLOSURE / 2


def _emphasised(line: Line, word: Item, amount: float) -> Line:
    return replace(line, direction=line.direction.with_emphasis(word.start, word.end, amount, word.label))


def _color(viseme: str) -> QColor:
    """Return a viseme's colour. Lip closures stand out, since an audience notices them most."""
    if viseme == "PP":
        return tint(ROSE, 0.4)
    return tint(GREEN if viseme in VOWELS else COLORS.wave, 0 if viseme == "sil" else 0.2)
