"""Lanes of things that can be chosen, moved, stretched and deleted."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu

from ...engine.direction import Direction
from ..theme import COLORS
from .axis import GUTTER
from .drawing import draw_block, draw_shape, draw_text, draw_ticks, tint
from .lane import REACH, Grip, Lane, Pointer, Requests, offer

if TYPE_CHECKING:
    from ...engine.project import Line

LEAST_SPACING = 9
"""Pixels. A lane with more items than fit at this spacing shows only ticks."""


@dataclass(frozen=True)
class Item:
    start: float
    end: float
    label: str = field(default="", compare=False)
    content: Any = field(default=None, compare=False)
    """The data that its lane needs to remove it from a line and add it again."""


class ItemLane(Lane):
    noun = ""
    color = COLORS.wave
    shape: str | None = None
    """The marker for items with no duration. With None, items are blocks that can be stretched."""
    movable = True
    always = False
    """Whether it shows while it is empty, with its `hint`."""

    def __init__(self, requests: Requests) -> None:
        super().__init__(requests)
        self.chosen: Item | None = None
        self._listed_from: object = ()
        self._items: list[Item] = []
        self._spans = np.empty((2, 0))

    def sources(self) -> tuple[object, ...]:
        """Return the values that `listed` depends on."""
        raise NotImplementedError

    def listed(self) -> Iterable[Item]:
        raise NotImplementedError

    def added(self, line: Line, item: Item) -> Line:
        raise NotImplementedError

    def removed(self, line: Line, item: Item) -> Line:
        raise NotImplementedError

    @property
    def items(self) -> list[Item]:
        if (sources := self.sources()) != self._listed_from:
            self._items = sorted(self.listed(), key=lambda item: item.start)
            self._spans = np.array([[item.start for item in self._items], [item.end for item in self._items]])
        self._listed_from = sources
        return self._items

    @property
    def hint(self) -> str:
        return ""

    @property
    def empty(self) -> bool:
        return not (self.always or self.items)

    def paint_inputs(self) -> tuple[object, ...]:
        return self.sources(), self.chosen

    def moments(self) -> list[float]:
        return [item.start for item in self.items]

    def between(self, start: float, end: float) -> list[Item]:
        items, (starts, ends) = self.items, self._spans
        return [items[index] for index in np.flatnonzero((ends >= start) & (starts <= end))]

    def item_at(self, time: float, reach: float | None = None) -> Item | None:
        """Return the nearest item within `reach` seconds. Prefer the shortest, which a longer one would cover."""
        reach = self.state.axis.pixel * (REACH if self.shape else REACH / 2) if reach is None else reach
        near = self.between(time - reach, time + reach)
        return min(near, key=lambda it: (max(it.start - time, time - it.end, 0), it.end - it.start), default=None)

    def paint(self, painter: QPainter) -> None:
        axis = self.state.axis
        items = self.between(axis.time(GUTTER - REACH), axis.time(axis.right + REACH))
        if self.hint and not self.items:
            draw_text(painter, QRectF(GUTTER + 14, 0, axis.pixels - 14, self.height), self.hint, COLORS.faint)
        if len(items) > axis.pixels / LEAST_SPACING:
            starts = axis.x(np.array([item.start for item in items]))
            draw_ticks(painter, starts, 5, self.height - 5, tint(self.color, 0.6))
            return
        for item, following in zip(items, [*(item.start for item in items), axis.end][1:], strict=True):
            left, right = axis.x(item.start), axis.x(following if self.shape else item.end)
            if not self.shape:
                left, right = max(left, GUTTER - 4), min(right, axis.right + 4)
            self.paint_item(painter, item, QRectF(left + 0.5, 2.5, max(right - left - 1, 2), self.height - 5))

    def paint_item(self, painter: QPainter, item: Item, area: QRectF) -> None:
        """Draw one item. For an item with no duration, `area` extends to the next item."""
        if self.shape:
            draw_shape(painter, self.shape, QPointF(area.left(), area.center().y()), self.color, item == self.chosen)
            draw_text(painter, area.adjusted(10, 0, -8, 0), item.label, COLORS.text)
        else:
            draw_block(painter, area, item.label, tint(self.color, 0.45), COLORS.text, item == self.chosen)

    def grip(self, pointer: Pointer) -> Grip | None:
        if not (item := self.item_at(pointer.time)):
            return None
        state = self.state
        held = Grip(
            Qt.CursorShape.PointingHandCursor,
            item.label,
            press=partial(setattr, self, "chosen", item),
            click=partial(self.click, item),
        )
        if not self.movable:
            return held

        def moved(to: Pointer) -> Item:
            start = state.snapped(item.start + to.time - pointer.time)
            return replace(item, start=start, end=start + (item.end - item.start))

        def started(to: Pointer) -> Item:
            return replace(item, start=min(state.snapped(to.time), item.end - max(state.step, 0.025)))

        def ended(to: Pointer) -> Item:
            return replace(item, end=max(state.snapped(to.time), item.start + max(state.step, 0.025)))

        edge = min(REACH * state.axis.pixel, (item.end - item.start) / 4)
        if self.shape or item.start + edge < pointer.time < item.end - edge:
            return replace(held, cursor=Qt.CursorShape.OpenHandCursor, drag=self.dragging("move", item, moved))
        stretched = started if pointer.time <= item.start + edge else ended
        return replace(held, cursor=Qt.CursorShape.SizeHorCursor, drag=self.dragging("stretch", item, stretched))

    def dragging(self, verb: str, item: Item, change: Callable[[Pointer], Item]) -> Callable[[Pointer], None]:
        line = self.state.line

        def drag(to: Pointer) -> None:
            self.chosen = change(to)
            self.requests.changing.emit(f"{verb} {self.noun}", self.added(self.removed(line, item), self.chosen))

        return drag

    def toggle(self, time: float) -> None:
        """Remove the item that is there, or else add one."""
        if item := self.item_at(time):
            self.remove(item)
        elif item := self.new_item(self.state.snapped(time)):
            self.add(item)

    def new_item(self, time: float) -> Item | None:
        return Item(time, time)

    def click(self, item: Item) -> None:
        self.requests.sought.emit(self.state.frame(item.start))

    def add(self, item: Item) -> None:
        self.chosen = item
        self.requests.edit(f"add {self.noun}", self.added(self.state.line, item))

    def change(self, item: Item, **changes: Any) -> None:
        self.chosen = replace(item, **changes)
        self.requests.edit(f"change {self.noun}", self.added(self.removed(self.state.line, item), self.chosen))

    def remove(self, *items: Item) -> None:
        line, self.chosen = self.state.line, None
        for item in items:
            line = self.removed(line, item)
        self.requests.edit(f"delete {self.noun}{'s' if len(items) > 1 else ''}", line)

    def delete(self, playhead: float) -> None:
        chosen = next((item for item in self.items if item == self.chosen), None)
        if item := chosen or self.item_at(playhead, self.state.step / 2):
            self.remove(item)

    def deselect(self) -> None:
        self.chosen = None

    def selected(self) -> Direction | None:
        if not (self.movable and (chosen := next((item for item in self.items if item == self.chosen), None))):
            return None
        selected = self.added(replace(self.state.line, direction=Direction()), chosen).direction
        return None if selected == Direction() else selected

    def fill_menu(self, menu: QMenu, pointer: Pointer) -> None:
        self.chosen = item = self.item_at(pointer.time)
        if item:
            self.offer_changes(menu, item)
            menu.addSeparator()
            offer(menu, f"Delete {self.noun}", partial(self.remove, item))
        else:
            self.offer_additions(menu, pointer.time)
        if (span := self.state.range_at(pointer.time)) and (inside := self.between(*span)):
            menu.addSeparator()
            offer(menu, f"Delete the {self.noun}s in the selection", partial(self.remove, *inside))

    def offer_changes(self, menu: QMenu, item: Item) -> None:
        pass

    def offer_additions(self, menu: QMenu, time: float) -> None:
        pass
