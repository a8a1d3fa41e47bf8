"""The curve editor: one channel before and after hand edits, or one control, with its keys."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QMenu

from ...engine.direction import Curve, Direction, Ease, Key, Layer, control
from ...engine.direction.controls import HAND_EDITS
from ...engine.direction.keying import key_near
from ...engine.face.channels import COLUMN, GAZE, HEAD
from ..theme import COLORS
from .axis import GUTTER, Span
from .drawing import draw_indexed, draw_shape, draw_text, draw_ticks, tint
from .items import LEAST_SPACING
from .keys import value_label
from .lane import EASES, REACH, Grip, PlotLane, Pointer, Requests, offer

PADDING = 9
SHAPE = {"add": "circle", "override": "square"}
HAND_EASES: dict[Ease, str] = {**EASES, "release": "No edit until the next key"}
LONGEST_JOIN = 1.0
"""Seconds. New keys on a shape that lie further apart are separate fixes, and the speech between them is left alone."""
LEAST_DEGREES = 15
HINT = "Drag the curve up or down to key it"


@dataclass(frozen=True)
class Dot:
    """A key as it is drawn, on the final curve: an additive key's level includes the generated value."""

    layer: Layer
    key: Key
    level: float

    @property
    def place(self) -> tuple[Layer, float]:
        return self.layer, self.key.time


def with_fix(curve: Curve, time: float, value: float) -> Curve:
    """Add a key to a hand edit, joined to its neighbours only where they are near, or were joined already."""
    index = bisect_left(curve.keys, time, key=lambda key: key.time)
    before, after = curve.keys[max(index - 1, 0) : index], curve.keys[index : index + 1]
    if before and after and before[0].ease != "release":
        return curve.with_key(time, value, before[0].ease)

    def ease(gap: float, near: Ease = "smooth") -> Ease:
        return "release" if gap > LONGEST_JOIN else "smooth" if near == "release" else near

    joined = [replace(key, ease=ease(time - key.time, key.ease)) for key in before]
    return curve.with_keys([*joined, Key(time, value, ease(after[0].time - time if after else 0))])


class CurveLane(PlotLane):
    title = "Curves"
    tip = "Drag the curve, or double-click, to add a key. Drag across keys to select several."
    least_height = 96
    stretch = 3

    def __init__(self, requests: Requests) -> None:
        super().__init__(requests)
        self.shown = False
        self.name = "jawOpen"
        self.layer: Layer = "add"
        """Where new keys go."""
        self.chosen: frozenset[tuple[Layer, float]] = frozenset()
        self._box: tuple[Pointer, Pointer] | None = None
        self._held_limits: Span | None = None
        self._generated, self._finished = (self.add_curve(color, True) for color in (COLORS.faint, COLORS.bright))
        self._sampled_from: object = None
        self._samples = np.empty(0), np.empty((0, 0))

    @property
    def by_hand(self) -> bool:
        return self.layer in HAND_EDITS

    @property
    def curves(self) -> dict[Layer, Curve]:
        layers = HAND_EDITS if self.by_hand else (self.layer,)
        return {layer: self.direction.curve(self.name, layer) for layer in layers}

    def paint_inputs(self) -> tuple[object, ...]:
        shown = self.name, self.layer, self.chosen, self._box, self._held_limits
        return shown, self.scene.generated, self.direction

    def moments(self) -> list[float]:
        return [key.time for curve in self.curves.values() for key in curve.keys]

    def generated(self, times: np.ndarray) -> np.ndarray:
        """Return the channel's values at `times`, before any hand edit."""
        performance = self.scene.performance
        if not (self.by_hand and performance and len(times)):
            return np.zeros(len(times))
        return performance.at(times, edited=False)[:, COLUMN[self.name]]

    def sampled(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return sample times across the view, and the generated and the final values at them."""
        axis, performance = self.scene.axis, self.scene.performance
        beneath = {layer: named for layer, named in self.direction.curves.items() if layer not in HAND_EDITS}
        sources = axis, self.scene.generated, replace(self.direction, curves=beneath)
        # On a grid that stays put as the view pans, or a long line's curve would shimmer.
        step = 0.02 * 2 ** math.ceil(math.log2(axis.pixel * 1.5 / 0.02))
        times = np.arange(axis.start // step, axis.end // step + 2) * step
        if not (self.by_hand and performance):
            return times, np.empty(0), self.curves[self.layer].at(times)
        if sources != self._sampled_from:
            self._sampled_from, self._samples = sources, (times, performance.at(times, edited=False))
        times, rows = self._samples
        finished = rows.copy()
        performance.retouch(finished, times)
        return times, rows[:, COLUMN[self.name]], finished[:, COLUMN[self.name]]

    def limits(self) -> Span:
        """Return the values at the bottom and the top. The range of an angle fits its curve, except during a drag."""
        if self._held_limits:
            return self._held_limits
        if self.name not in HEAD and self.name not in GAZE:
            limits = control(self.name, "override" if self.by_hand else self.layer)
            return limits.low, limits.high
        reach = LEAST_DEGREES * math.ceil(1.2 * np.abs(np.r_[self.sampled()[1:]]).max(initial=1) / LEAST_DEGREES)
        return -reach, reach

    def dots(self, start: float, end: float) -> list[Dot]:
        dots = []
        for layer, curve in self.curves.items():
            keys = [key for key in curve.keys if start <= key.time <= end]
            beneath = self._beneath(layer, [key.time for key in keys])
            dots += [Dot(layer, key, key.value + under) for key, under in zip(keys, beneath, strict=True)]
        return dots

    def y(self, values: np.ndarray) -> np.ndarray:
        return np.interp(values, self.limits(), (self.height - PADDING, PADDING))

    def value(self, y: float) -> float:
        low, high = self.limits()
        return high - (high - low) * (y - PADDING) / (self.height - 2 * PADDING)

    def plot(self) -> Span:
        times, generated, finished = self.sampled()
        self._generated.setData(times[: len(generated)], generated)
        self._finished.setData(times, finished)
        return self.value(self.height), self.value(0)

    def paint(self, painter: QPainter) -> None:
        axis, (low, high) = self.scene.axis, self.limits()
        if self.by_hand:
            columns = axis.column_times(painter.device().devicePixelRatio())
            hold = np.max([curve.edit_at(columns)[1] for curve in self.curves.values()], axis=0)
            shades = [tint(COLORS.accent, shade / 100) for shade in range(8)]
            draw_indexed(painter, np.rint(7 * hold)[None], shades, 0, self.height)
        levels = np.linspace(low, high, 3)
        for level, y in zip(levels, self.y(levels), strict=True):
            painter.fillRect(QRectF(GUTTER, round(y), axis.pixels, 1), tint(COLORS.text, 0.05))
            unit = control(self.name, self.layer).unit
            draw_text(painter, QRectF(GUTTER + 14, y - 8, 60, 16), f"{level:g}{unit}", COLORS.faint)
        self._paint_keys(painter)
        if not self.moments():
            draw_text(painter, QRectF(GUTTER + 60, 8, axis.pixels - 60, 20), HINT, COLORS.faint)
        if self._box:
            painter.setPen(QPen(QColor(COLORS.muted), 1))
            painter.setBrush(tint(COLORS.text, 0.06))
            painter.drawRect(QRectF(*(QPointF(axis.x(corner.time), corner.y) for corner in self._box)).normalized())

    def _paint_keys(self, painter: QPainter) -> None:
        axis = self.scene.axis
        times = np.array([time for time in self.moments() if axis.start <= time <= axis.end])
        if len(times) > 2 * axis.pixels / LEAST_SPACING:
            draw_ticks(painter, axis.x(times), self.height - 5, self.height, COLORS.accent)
            return
        dots = self.dots(axis.start, axis.end)
        for dot, y in zip(dots, self.y(np.array([dot.level for dot in dots])), strict=True):
            centre = QPointF(axis.x(dot.key.time), y)
            draw_shape(painter, SHAPE.get(dot.layer, "diamond"), centre, COLORS.accent, dot.place in self.chosen)
            if {dot.place} == self.chosen:
                area = QRectF(centre.x() + 9, max(y - 20, 0), 90, 16)
                draw_text(painter, area, self._value_label(dot), COLORS.text)

    def dot_at(self, pointer: Pointer) -> Dot | None:
        pixel = self.scene.axis.pixel
        dots = self.dots(pointer.time - REACH * pixel, pointer.time + REACH * pixel)
        heights = self.y(np.array([dot.level for dot in dots]))
        distances = np.hypot([(dot.key.time - pointer.time) / pixel for dot in dots], heights - pointer.y)
        return dots[distances.argmin()] if dots and distances.min() <= REACH + 2 else None

    def grip(self, pointer: Pointer) -> Grip:
        line, time = self.scene.line, self._snapped(pointer.time)
        seek = partial(self.requests.sought.emit, self.scene.frame(pointer.time))
        if dot := self.dot_at(pointer):
            chosen = self.chosen | {dot.place} if pointer.shift or dot.place in self.chosen else frozenset([dot.place])
            grip = self._moving("move keys", lambda: line.direction, chosen, pointer, dot.key.time)
            click = partial(self.requests.sought.emit, self.scene.frame(dot.key.time))
            return replace(
                grip, tip=self._value_label(dot), press=partial(setattr, self, "chosen", chosen), click=click
            )
        times, _, finished = self.sampled()
        level = float(np.interp(time, times, finished))
        beside = self.y(np.interp(pointer.time + np.arange(-3, 4) * self.scene.axis.pixel, times, finished))
        if beside.min() - REACH <= pointer.y <= beside.max() + REACH:
            keyed = partial(self._with_key, line.direction, time, level)
            grip = self._moving("add key", keyed, frozenset([(self.layer, time)]), pointer, time)
            return replace(grip, cursor=Qt.CursorShape.CrossCursor, click=seek)
        kept = self.chosen if pointer.shift else frozenset()
        return Grip(
            press=partial(setattr, self, "chosen", kept),
            drag=partial(self._choose_boxed, kept, pointer),
            click=seek,
            release=partial(setattr, self, "_box", None),
        )

    def activate(self, pointer: Pointer) -> bool:
        if dot := self.dot_at(pointer):
            self._remove([dot.place])
        else:
            self._add_key(pointer)
        return True

    def fill_menu(self, menu: QMenu, pointer: Pointer) -> None:
        if (dot := self.dot_at(pointer)) and dot.place not in self.chosen:
            self.chosen = frozenset([dot.place])
        if dot:
            for ease, title in (HAND_EASES if self.by_hand else EASES).items():
                offer(menu, title, partial(self._ease, ease), ease == dot.key.ease)
            menu.addSeparator()
            offer(menu, "Delete keys" if len(self.chosen) > 1 else "Delete key", partial(self._remove, self.chosen))
        else:
            offer(menu, "Add a key here", partial(self._add_key, pointer))
        everything = [(layer, key.time) for layer, curve in self.curves.items() for key in curve.keys]
        offer(menu, "Delete all of this curve's keys", partial(self._remove, everything)).setEnabled(bool(everything))

    def delete(self, playhead: float) -> None:
        reach = self.scene.step / 2
        self._remove(self.chosen or [dot.place for dot in self.dots(playhead - reach, playhead + reach)])

    def deselect(self) -> None:
        self.chosen = frozenset()

    def _beneath(self, layer: Layer, times: list[float]) -> np.ndarray:
        return self.generated(np.array(times)) if layer == "add" else np.zeros(len(times))

    def _value_label(self, dot: Dot) -> str:
        return value_label(self.name, dot.layer, dot.key.value)

    def _snapped(self, time: float) -> float:
        """Return the time of the nearest frame, or of the key on that frame."""
        time = self.scene.snapped(time)
        key = key_near(self.curves[self.layer], time, self.scene.step / 2)
        return key.time if key else time

    def _with_key(self, direction: Direction, time: float, level: float) -> Direction:
        curve, value = direction.curve(self.name, self.layer), level - self._beneath(self.layer, [time])[0]
        separate = self.by_hand and self.name not in HEAD and self.name not in GAZE
        curve = with_fix(curve, time, value) if separate else curve.with_key(time, value)
        return direction.with_curve(self.name, curve, self.layer)

    def _add_key(self, pointer: Pointer) -> None:
        time = self._snapped(pointer.time)
        self.chosen = frozenset([(self.layer, time)])
        self.direct(
            "add key", self._with_key(self.direction, time, float(np.clip(self.value(pointer.y), *self.limits())))
        )

    def _changed(
        self,
        direction: Direction,
        places: Iterable[tuple[Layer, float]],
        change: Callable[[Layer, list[Key]], Iterable[Key]],
    ) -> Direction:
        places = set(places)
        for layer in self.curves:
            curve = direction.curve(self.name, layer)
            taken = [key for key in curve.keys if (layer, key.time) in places]
            kept = [key for key in curve.keys if (layer, key.time) not in places]
            direction = direction.with_curve(self.name, replace(curve, keys=(*kept, *change(layer, taken))), layer)
        return direction

    def _remove(self, places: Iterable[tuple[Layer, float]]) -> None:
        self.chosen = frozenset()
        self.direct("delete keys", self._changed(self.direction, places, lambda layer, keys: []))

    def _ease(self, ease: Ease) -> None:
        eased = self._changed(self.direction, self.chosen, lambda _, keys: [replace(key, ease=ease) for key in keys])
        self.direct("ease keys", eased)

    def _moving(
        self,
        label: str,
        keyed: Callable[[], Direction],
        places: frozenset[tuple[Layer, float]],
        start: Pointer,
        anchor: float,
    ) -> Grip:
        """Return a grip that drags keys, snapping the one at `anchor` to frames. Shift limits it to one axis."""
        scene, limits = self.scene, self.limits()

        def drag(to: Pointer) -> None:
            self._held_limits = limits
            later = scene.snapped(anchor + to.time - start.time) - anchor
            higher = self.value(to.y) - self.value(start.y)
            if to.shift:
                sideways = abs(to.time - start.time) / scene.axis.pixel > abs(to.y - start.y)
                later, higher = (later, 0) if sideways else (0, higher)

            def move(layer: Layer, keys: list[Key]) -> list[Key]:
                old, new = np.split(self._beneath(layer, [key.time + by for by in (0, later) for key in keys]), 2)
                levels = old + [key.value + higher for key in keys]
                values = (levels if limits[0] < 0 else np.clip(levels, *limits)) - new
                return [Key(key.time + later, value, key.ease) for key, value in zip(keys, values, strict=True)]

            self.chosen = frozenset((layer, time + later) for layer, time in places)
            self.requests.changing.emit(label, replace(scene.line, direction=self._changed(keyed(), places, move)))
            self.requests.key_dragged.emit(scene.frame(anchor + later))

        return Grip(Qt.CursorShape.SizeAllCursor, drag=drag, release=partial(setattr, self, "_held_limits", None))

    def _choose_boxed(self, kept: frozenset[tuple[Layer, float]], start: Pointer, to: Pointer) -> None:
        self._box = start, to
        dots, (top, bottom) = self.dots(*sorted((start.time, to.time))), sorted((start.y, to.y))
        heights = self.y(np.array([dot.level for dot in dots]))
        self.chosen = kept | {dot.place for dot, y in zip(dots, heights, strict=True) if top <= y <= bottom}
