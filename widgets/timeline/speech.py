"""The lanes of the transcript's words and the predicted visemes."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QMenu

from ...engine.direction import Correction
from ...engine.face.channels import COLUMN, VISEMES, VOWELS
from ...engine.project import Line
from ..theme import COLORS
from .axis import GUTTER, Span
from .drawing import GREEN, ROSE, draw_block, draw_indexed, draw_text, tint
from .items import Item, ItemLane
from .lane import Grip, Pointer, offer

SOUNDS = {
    "sil": "at rest", "PP": "p, b, m", "FF": "f, v", "TH": "th", "DD": "t, d", "kk": "k, g", "CH": "ch, j, sh",
    "SS": "s, z", "nn": "n, l", "RR": "r", "aa": "as in car", "E": "as in bed", "ih": "as in tip", "oh": "as in toe",
    "ou": "as in boot",
}  # fmt: skip
PREDICTED = slice(COLUMN[VISEMES[0]], COLUMN[VISEMES[-1]] + 1)
CLOSURE = 0.06
"""The seconds for which "close here" shuts the lips."""
LONGEST_SOUND = 0.5
"""Seconds each way. A click in a longer stretch of one viseme, such as a pause, means only the moment clicked."""


class WordLane(ItemLane):
    title = "Words"
    tip = "Click a word to select it, and Shift+click to extend the selection. Dim words may be wrongly timed."
    movable = False
    always = True

    def sources(self) -> tuple[object, ...]:
        return self.scene.line.words, self.scene.line.transcript

    @property
    def hint(self) -> str:
        return "" if self.scene.line.transcript else "Double-click to type what is said"

    def listed(self) -> Iterable[Item]:
        return (Item(word.start, word.end, word.text, word.sure) for word in self.scene.line.words)

    def moments(self) -> list[float]:
        return []

    def paint_item(self, painter: QPainter, item: Item, area: QRectF) -> None:
        fill, ink = (tint(COLORS.hover, 1), COLORS.text) if item.content else (tint(COLORS.hover, 0.35), COLORS.faint)
        draw_block(painter, area, item.label, fill, ink)

    def grip(self, pointer: Pointer) -> Grip | None:
        if not ((grip := super().grip(pointer)) and (word := self.item_at(pointer.time))):
            return None
        start, end = (pointer.shift and self.scene.selection) or (word.start, word.end)
        span = min(start, word.start), max(end, word.end)
        return replace(grip, press=lambda: None, click=partial(self._select, span))

    def activate(self, pointer: Pointer) -> bool:
        if word := self.item_at(pointer.time):
            self._select((word.start, word.end))
        else:
            self.requests.transcript_wanted.emit()
        return True

    def fill_menu(self, menu: QMenu, pointer: Pointer) -> None:
        offer(menu, "Edit the transcript", self.requests.transcript_wanted.emit)

    def delete(self, playhead: float) -> None:
        """Do nothing: words are edited in the transcript."""

    def _select(self, span: Span) -> None:
        self.requests.selected.emit(span)
        self.requests.sought.emit(self.scene.frame(span[0]))


class VisemeLane(ItemLane):
    """The lane of predicted visemes. Its items are the corrections, drawn over them."""

    title = "Visemes"
    tip = "The mouth shapes that the model found in the audio. Double-click one to correct it."
    noun = "correction"
    color = COLORS.accent
    always = True

    def sources(self) -> tuple[object, ...]:
        return self.direction.corrections, self.scene.generated

    def listed(self) -> Iterable[Item]:
        return (Item(fix.start, fix.end, fix.kind) for fix in self.direction.corrections)

    def added(self, line: Line, item: Item) -> Line:
        return replace(line, direction=line.direction.with_event(Correction(item.label, item.start, item.end)))

    def removed(self, line: Line, item: Item) -> Line:
        return replace(line, direction=line.direction.without_event(Correction(item.label, item.start, item.end)))

    def predicted(self, times: np.ndarray) -> np.ndarray:
        """Return the index of the likeliest of `VISEMES` at each time. Outside the recording it is silence."""
        if (generated := self.scene.generated) is None:
            return np.zeros(len(times), np.intp)
        rows = np.rint(times * float(generated.rate)).astype(np.intp)
        inside = (rows >= 0) & (rows < len(generated))
        return generated.values[rows * inside, PREDICTED].argmax(axis=1) * inside

    def sound_at(self, time: float) -> Span:
        """Return the span around `time` that has the same predicted viseme."""
        times = time + np.linspace(-LONGEST_SOUND, LONGEST_SOUND, 201)
        predicted = self.predicted(times)
        others = times[predicted != predicted[100]]
        before, after = others[others < time], others[others > time]
        return (float(before[-1]), float(after[0])) if len(before) and len(after) else self._moment(time)

    def close(self, time: float) -> None:
        self.correct("PP", self._moment(time))

    def correct(self, viseme: str, span: Span) -> None:
        self.add(Item(span[0], max(span[1], span[0] + CLOSURE / 2), viseme))

    def paint(self, painter: QPainter) -> None:
        ratio = painter.device().devicePixelRatio()
        predicted = self.predicted(self.scene.axis.column_times(ratio))
        edges = np.r_[0, np.flatnonzero(np.diff(predicted)) + 1, len(predicted)]
        widths, runs = np.diff(edges) / ratio, predicted[edges[:-1]]
        predicted[edges[:-1][widths > 3]] = 0
        draw_indexed(painter, predicted[None], [_color(viseme) for viseme in VISEMES], 3, self.height - 6)
        for run in np.flatnonzero((widths > 13) & (runs > 0)):
            area = QRectF(GUTTER + edges[run] / ratio, 0, widths[run], self.height)
            draw_text(painter, area, VISEMES[runs[run]], COLORS.muted, centred=True)
        super().paint(painter)

    def paint_item(self, painter: QPainter, item: Item, area: QRectF) -> None:
        draw_block(painter, area, item.label, QColor(self.color), COLORS.ink, item == self.chosen)

    def offer_changes(self, menu: QMenu, item: Item) -> None:
        for viseme, sounds in SOUNDS.items():
            offer(menu, f"{viseme}\t{sounds}", partial(self.change, item, label=viseme), viseme == item.label)

    def offer_additions(self, menu: QMenu, time: float) -> None:
        offer(menu, "Close the lips here", partial(self.close, time))
        span = self.scene.range_at(time)
        predicted = VISEMES[self.predicted(np.array([time]))[0]]
        choices = menu.addMenu("Change the selection to" if span else f"Change {predicted} to")
        for viseme, sounds in SOUNDS.items():
            offer(choices, f"{viseme}\t{sounds}", partial(self.correct, viseme, span or self.sound_at(time)))

    def _moment(self, time: float) -> Span:
        middle = self.scene.snapped(time)
        return middle - CLOSURE / 2, middle + CLOSURE / 2


def _color(viseme: str) -> QColor:
    """Return a viseme's colour. Lip closures stand out, since an audience notices them most."""
    if viseme == "PP":
        return tint(ROSE, 0.4)
    return tint(GREEN if viseme in VOWELS else COLORS.wave, 0 if viseme == "sil" else 0.2)
