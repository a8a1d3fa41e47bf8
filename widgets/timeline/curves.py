"""The curve editor: channels before and after hand edits, and sliders' curves, with their keys and tangents."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QMenu

from ...engine.direction import Direction, Ease, Key, Layer, control
from ...engine.direction.keying import key_near
from ..theme import COLORS
from .axis import GUTTER, Span
from .drawing import GREEN, ROSE, VIOLET, draw_indexed, draw_shape, draw_text, draw_ticks, tint
from .items import LEAST_SPACING
from .keys import Address, value_label
from .lane import EASES, REACH, Grip, PlotLane, Pointer, Requests, offer
from .trace import ChannelSampler, Dot, Place, Trace, curve_title

SHAPE = {"add": "circle", "override": "square"}
HAND_EASES: dict[Ease, str] = {**EASES, "release": "No edit until the next key"}
HINT = "Drag the curve up or down to key it"
TRACE_COLORS = (COLORS.bright, "#6cc7d9", GREEN, VIOLET, ROSE, "#ecc94f")
"""One for each curve that can be shown at once."""
TANGENT_LENGTH = 34
MOST_TANGENTS = 12
"""With more keys selected, their tangents are hidden."""

Change = Callable[[Trace, Layer, list[Key]], Iterable[Key]]


class CurveLane(PlotLane):
    title = "Curves"
    tip = "Drag a curve, or double-click, to add a key. Drag across keys to select several."
    least_height = 114
    stretch = 3

    def __init__(self, requests: Requests) -> None:
        super().__init__(requests)
        self.shown = False
        self._sampler = ChannelSampler(self)
        self.active = Trace(self._sampler, "jawOpen", "add")
        """The curve that a double click keys, and whose scale is labelled."""
        self.traces = [self.active]
        self.chosen: frozenset[Place] = frozenset()
        self._box: tuple[Pointer, Pointer] | None = None
        self._generated = self.add_curve(COLORS.faint, True)
        self._finished = [self.add_curve(color, True) for color in TRACE_COLORS]

    def show_curves(self, addresses: Sequence[Address]) -> None:
        """Show these curves in place of all the others. The first is the active one."""
        self.traces = []
        for address in addresses:
            if len(self.traces) < len(TRACE_COLORS) and not self.trace(*address):
                self.traces.append(Trace(self._sampler, *address))
        self.active = self.traces[0]

    def show_curve(self, name: str, layer: Layer) -> None:
        """Make a curve the active one. If it is not shown yet, it takes the place of the active one."""
        self.active = self.trace(name, layer) or self.active
        if not self.active.shows(name, layer):
            self.deselect()
        self.active.name, self.active.layer = name, layer

    def toggle_curve(self, name: str, layer: Layer) -> None:
        """Show another curve too, in place of the first if there is no room, or hide one unless it is the only one."""
        self.deselect()
        if not (trace := self.trace(name, layer)):
            self.traces = [*self.traces, Trace(self._sampler, name, layer)][-len(TRACE_COLORS) :]
        elif len(self.traces) > 1:
            self.traces.remove(trace)
        self.active = self.traces[-1]

    def trace(self, name: str, layer: Layer) -> Trace | None:
        return next((trace for trace in self.traces if trace.shows(name, layer)), None)

    def paint_inputs(self) -> tuple[object, ...]:
        traces = [(trace.name, trace.layer, trace.held_limits, trace is self.active) for trace in self.traces]
        return traces, self.chosen, self._box, self.state.generated, self.direction

    def moments(self) -> list[float]:
        return [time for _, _, time in self._places()]

    def dots(self, start: float, end: float) -> list[Dot]:
        return [dot for trace in self.traces for dot in trace.dots(start, end)]

    def plot(self) -> Span:
        """Plot in pixels, since each curve has its own scale."""
        times, generated, _ = self.active.sampled()
        self._generated.setData(times[: len(generated)], -self.active.y(generated))
        for item, trace in zip(self._finished, self.traces, strict=False):
            item.setData(times, -trace.y(trace.sampled()[2]))
        for item in self._finished[len(self.traces) :]:
            item.setData([], [])
        return -self.height, 0

    def paint(self, painter: QPainter) -> None:
        axis, active = self.state.axis, self.active
        if active.by_hand:
            columns = axis.column_times(painter.device().devicePixelRatio())
            hold = np.max([curve.edit_at(columns)[1] for curve in active.curves.values()], axis=0)
            shades = [tint(COLORS.accent, shade / 100) for shade in range(8)]
            draw_indexed(painter, np.rint(7 * hold)[None], shades, 0, self.height)
        levels, unit = np.linspace(*active.limits(), 3), control(active.name, active.layer).unit
        for level, y in zip(levels, active.y(levels), strict=True):
            painter.fillRect(QRectF(GUTTER, round(y), axis.pixels, 1), tint(COLORS.text, 0.05))
            draw_text(painter, QRectF(GUTTER + 14, y - 8, 60, 16), f"{level:g}{unit}", COLORS.faint)
        self._paint_keys(painter)
        if len(self.traces) > 1:
            self._paint_legend(painter)
        elif not self.moments():
            draw_text(painter, QRectF(GUTTER + 60, 8, axis.pixels - 60, 20), HINT, COLORS.faint)
        if self._box:
            painter.setPen(QPen(QColor(COLORS.muted), 1))
            painter.setBrush(tint(COLORS.text, 0.06))
            painter.drawRect(QRectF(*(self._point(corner.time, corner.y) for corner in self._box)).normalized())

    def _paint_legend(self, painter: QPainter) -> None:
        left = GUTTER + 60
        for trace, color in zip(self.traces, TRACE_COLORS, strict=False):
            title = curve_title(trace.name, trace.layer)
            width = painter.fontMetrics().horizontalAdvance(title) + 14
            draw_text(painter, QRectF(left, 1, width, 16), title, tint(color, 1 if trace is self.active else 0.7))
            left += width

    def _paint_keys(self, painter: QPainter) -> None:
        axis = self.state.axis
        times = np.array([time for time in self.moments() if axis.start <= time <= axis.end])
        if len(times) > 2 * len(self.traces) * axis.pixels / LEAST_SPACING:
            draw_ticks(painter, axis.x(times), self.height - 5, self.height, COLORS.accent)
            return
        for dot, _, end in self.tangent_handles():
            painter.setPen(QPen(QColor(COLORS.text), 1))
            painter.setBrush(QColor(COLORS.field))
            painter.drawLine(self._point(dot.key.time, dot.y), end)
            painter.drawEllipse(end, 3, 3)
        for dot in self.dots(axis.start, axis.end):
            centre, color = self._point(dot.key.time, dot.y), TRACE_COLORS[self.traces.index(dot.trace)]
            draw_shape(painter, SHAPE.get(dot.layer, "diamond"), centre, color, dot.place in self.chosen)
            if {dot.place} == self.chosen:
                draw_text(painter, QRectF(centre.x() + 9, max(dot.y - 20, 0), 90, 16), _label(dot), COLORS.text)

    def tangent_handles(self) -> Iterator[tuple[Dot, int, QPointF]]:
        """Yield each tangent of the selected keys: its key, its side, and the point by which it is dragged."""
        for name, layer, time in self.chosen if len(self.chosen) <= MOST_TANGENTS else ():
            trace = self.trace(name, layer)
            for dot in (dot for dot in (trace.dots(time, time) if trace else ()) if dot.layer == layer):
                for side, slope in dot.tangents().items():
                    angle = math.atan(slope * self.state.axis.pixel / dot.trace.unit)
                    reach = QPointF(math.cos(angle), -math.sin(angle)) * side
                    room = (dot.y if reach.y() < 0 else self.height - dot.y) - 3  # So that it stays in the lane.
                    yield (
                        dot,
                        side,
                        self._point(time, dot.y) + reach * min(TANGENT_LENGTH, room / (abs(reach.y()) + 1e-6)),
                    )

    def dot_at(self, pointer: Pointer) -> Dot | None:
        pixel = self.state.axis.pixel
        dots = self.dots(pointer.time - REACH * pixel, pointer.time + REACH * pixel)
        dots.sort(key=lambda dot: dot.trace is not self.active)
        distances = [math.hypot((dot.key.time - pointer.time) / pixel, dot.y - pointer.y) for dot in dots]
        return dots[np.argmin(distances)] if dots and min(distances) <= REACH + 2 else None

    def grip(self, pointer: Pointer) -> Grip:
        direction, seek = self.direction, partial(self.requests.sought.emit, self.state.frame(pointer.time))
        for key_dot, side, end in self.tangent_handles():
            if (end - self._point(pointer.time, pointer.y)).manhattanLength() <= REACH + 1:
                return self._turning(key_dot, side)
        if dot := self.dot_at(pointer):
            chosen = self.chosen | {dot.place} if pointer.shift or dot.place in self.chosen else frozenset([dot.place])
            grip = self._moving("move keys", lambda: direction, chosen, pointer, dot.key.time)
            click = partial(self.requests.sought.emit, self.state.frame(dot.key.time))
            return replace(grip, tip=_label(dot), press=partial(self._choose, dot.trace, chosen), click=click)
        for trace in sorted(self.traces, key=lambda trace: trace is not self.active):
            (times, _, finished), time = trace.sampled(), self._snapped(trace, pointer.time)
            beside = trace.y(np.interp(pointer.time + np.arange(-3, 4) * self.state.axis.pixel, times, finished))
            if beside.min() - REACH <= pointer.y <= beside.max() + REACH:
                keyed = partial(trace.with_key, direction, time, float(np.interp(time, times, finished)))
                grip = self._moving("add key", keyed, frozenset([(trace.name, trace.layer, time)]), pointer, time)
                press = partial(self._choose, trace, self.chosen)
                return replace(grip, cursor=Qt.CursorShape.CrossCursor, press=press, click=seek)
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
            for ease, title in (HAND_EASES if dot.trace.by_hand else EASES).items():
                offer(menu, title, partial(self._set, "ease keys", ease=ease), ease == dot.key.ease)
            menu.addSeparator()
            for title, tangents in (("Automatic tangents", None), ("Flat tangents", (0, 0))):
                offer(menu, title, partial(self._set, "tangents", tangents=tangents), tangents == dot.key.tangents)
            menu.addSeparator()
            offer(menu, "Delete keys" if len(self.chosen) > 1 else "Delete key", partial(self._remove, self.chosen))
        else:
            offer(menu, "Add a key here", partial(self._add_key, pointer))
        every = [place for place in self._places() if (dot.trace if dot else self.active).shows(*place[:2])]
        offer(menu, "Delete all of this curve's keys", partial(self._remove, every)).setEnabled(bool(every))

    def delete(self, playhead: float) -> None:
        reach = self.state.step / 2
        self._remove(self.chosen or [dot.place for dot in self.active.dots(playhead - reach, playhead + reach)])

    def deselect(self) -> None:
        self.chosen = frozenset()

    def selected(self) -> Direction | None:
        selected = Direction()
        for trace in self.traces:
            for layer, curve in trace.curves.items():
                if keys := tuple(key for key in curve.keys if (trace.name, layer, key.time) in self.chosen):
                    selected = selected.with_curve(trace.name, replace(curve, keys=keys), layer)
        return selected if selected.curves else None

    def _point(self, time: float, y: float) -> QPointF:
        return QPointF(self.state.axis.x(time), y)

    def _places(self) -> list[Place]:
        return [
            (trace.name, layer, key.time)
            for trace in self.traces
            for layer, curve in trace.curves.items()
            for key in curve.keys
        ]

    def _choose(self, trace: Trace, chosen: frozenset[Place]) -> None:
        self.chosen = chosen
        self.requests.curve_picked.emit(trace.name, trace.layer)

    def _snapped(self, trace: Trace, time: float) -> float:
        """Return the time of the nearest frame, or of the key on that frame."""
        time = self.state.snapped(time)
        key = key_near(trace.curves[trace.layer], time, self.state.step / 2)
        return key.time if key else time

    def _add_key(self, pointer: Pointer) -> None:
        trace = self.active
        time, level = self._snapped(trace, pointer.time), float(np.clip(trace.value(pointer.y), *trace.limits()))
        self.chosen = frozenset([(trace.name, trace.layer, time)])
        self.direct("add key", trace.with_key(self.direction, time, level))

    def _changed(self, direction: Direction, places: Iterable[Place], change: Change) -> Direction:
        places = set(places)
        for trace in self.traces:
            for layer in trace.layers:
                curve = direction.curve(trace.name, layer)
                if taken := [key for key in curve.keys if (trace.name, layer, key.time) in places]:
                    kept = [key for key in curve.keys if (trace.name, layer, key.time) not in places]
                    curve = replace(curve, keys=(*kept, *change(trace, layer, taken)))
                    direction = direction.with_curve(trace.name, curve, layer)
        return direction

    def _remove(self, places: Iterable[Place]) -> None:
        self.chosen = frozenset()
        self.direct("delete keys", self._changed(self.direction, places, lambda *_: []))

    def _set(self, label: str, **fields: Any) -> None:
        changed = self._changed(
            self.direction, self.chosen, lambda _, __, keys: [replace(key, **fields) for key in keys]
        )
        self.direct(label, changed)

    def _holding(self, cursor: Qt.CursorShape, tip: str, drag: Callable[[Pointer], None]) -> Grip:
        """Return a grip that keeps every curve's scale for as long as it drags."""

        def hold(held: bool) -> None:
            for trace in self.traces:
                trace.held_limits = trace.limits() if held else None

        def held_drag(to: Pointer) -> None:
            hold(True)
            drag(to)

        return Grip(cursor, tip, drag=held_drag, release=partial(hold, False))

    def _moving(
        self, label: str, keyed: Callable[[], Direction], places: frozenset[Place], start: Pointer, anchor: float
    ) -> Grip:
        """Return a grip that drags keys, snapping the one at `anchor` to frames. Shift limits it to one axis."""
        state = self.state

        def drag(to: Pointer) -> None:
            later, higher = state.snapped(anchor + to.time - start.time) - anchor, start.y - to.y
            if to.shift:
                sideways = abs(to.time - start.time) / state.axis.pixel > abs(higher)
                later, higher = (later, 0) if sideways else (0, higher)

            def move(trace: Trace, layer: Layer, keys: list[Key]) -> list[Key]:
                old, new = np.split(trace.beneath(layer, [key.time + by for by in (0, later) for key in keys]), 2)
                levels, limits = old + [key.value + higher * trace.unit for key in keys], trace.limits()
                values = (levels if limits[0] < 0 else np.clip(levels, *limits)) - new
                return [
                    replace(key, time=key.time + later, value=value) for key, value in zip(keys, values, strict=True)
                ]

            self.chosen = frozenset((name, layer, time + later) for name, layer, time in places)
            self.requests.changing.emit(label, replace(state.line, direction=self._changed(keyed(), places, move)))
            self.requests.key_dragged.emit(state.frame(anchor + later))

        return self._holding(Qt.CursorShape.SizeAllCursor, "", drag)

    def _turning(self, dot: Dot, side: int) -> Grip:
        """Return a grip that points a key's tangents at the pointer. With Ctrl, only the one on that side turns."""
        state, (into, out) = self.state, dot.trace.curves[dot.layer].tangents_of(dot.key)

        def drag(to: Pointer) -> None:
            run = side * max(side * (to.time - dot.key.time), 2 * state.axis.pixel)
            slope = (dot.y - to.y) * dot.trace.unit / run
            tangents = ((into, slope) if side > 0 else (slope, out)) if to.control else (slope, slope)
            turned = self._changed(state.line.direction, [dot.place], lambda *_: [replace(dot.key, tangents=tangents)])
            self.requests.changing.emit("tangents", replace(state.line, direction=turned))

        return self._holding(Qt.CursorShape.PointingHandCursor, "Drag to turn. Ctrl+drag turns only this side.", drag)

    def _choose_boxed(self, kept: frozenset[Place], start: Pointer, to: Pointer) -> None:
        self._box = start, to
        dots, (top, bottom) = self.dots(*sorted((start.time, to.time))), sorted((start.y, to.y))
        self.chosen = kept | {dot.place for dot in dots if top <= dot.y <= bottom}


def _label(dot: Dot) -> str:
    return value_label(dot.trace.name, dot.layer, dot.key.value)
