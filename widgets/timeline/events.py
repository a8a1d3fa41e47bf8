"""Lanes of gestures, blinks and pins."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu

from ...engine.direction import GESTURES, Gesture
from ...engine.project import Line
from ..theme import COLORS
from .drawing import GREEN, VIOLET, draw_shape
from .items import Item, ItemLane
from .lane import Grip, Pointer, offer

STRENGTHS = (0.25, 0.5, 0.75, 1, 1.5, 2)
PIXELS_TO_FULL_STRENGTH = 80


class GestureLane(ItemLane):
    """The lane of gestures. An item's content is its gesture, whose own times are not used."""

    title = "Gestures"
    tip = "Drag a gesture to move it, or an end to stretch it. Shift+drag up or down changes its strength."
    noun = "gesture"
    color = VIOLET
    least_height = 22
    always = True

    @property
    def hint(self) -> str:
        return "Double-click to add a nod, a shake, a tilt, a turn or a look around"

    def sources(self) -> tuple[object, ...]:
        return (self.direction.gestures,)

    def listed(self) -> Iterable[Item]:
        for gesture in self.direction.gestures:
            strength = "" if gesture.amount == 1 else f" {gesture.amount:.0%}"
            yield Item(gesture.start, gesture.end, _title(gesture.kind) + strength, gesture)

    def added(self, line: Line, item: Item) -> Line:
        gesture = replace(item.content, start=item.start, end=item.end)
        return replace(line, direction=line.direction.with_event(gesture))

    def removed(self, line: Line, item: Item) -> Line:
        return replace(line, direction=line.direction.without_event(item.content))

    def add_gesture(self, kind: str, time: float) -> None:
        """Add a gesture over the selection if `time` is in it, or else from `time`, ending within the line."""
        start = self.state.snapped(min(time, self.state.span[1] - GESTURES[kind]))
        span = self.state.range_at(time) or (start, start + GESTURES[kind])
        self.add(Item(*span, content=Gesture(kind, *span)))

    def grip(self, pointer: Pointer) -> Grip | None:
        grip, item = super().grip(pointer), self.item_at(pointer.time)
        if not (grip and item and pointer.shift):
            return grip

        def scaled(to: Pointer) -> Item:
            amount = round(item.content.amount + (pointer.y - to.y) / PIXELS_TO_FULL_STRENGTH, 2)
            return replace(item, content=replace(item.content, amount=min(max(amount, -STRENGTHS[-1]), STRENGTHS[-1])))

        return replace(grip, cursor=Qt.CursorShape.SizeVerCursor, drag=self.dragging("scale", item, scaled))

    def offer_changes(self, menu: QMenu, item: Item) -> None:
        def choice(menu: QMenu, text: str, gesture: Gesture) -> None:
            offer(menu, text, partial(self.change, item, content=gesture), gesture == item.content)

        gesture, kinds, strengths = item.content, menu.addMenu("Change to"), menu.addMenu("Strength")
        for kind in GESTURES:
            choice(kinds, _title(kind), replace(gesture, kind=kind))
        for strength in STRENGTHS:
            choice(strengths, f"{strength:.0%}", replace(gesture, amount=-strength if gesture.amount < 0 else strength))
        offer(
            menu, "Reverse the direction", partial(self.change, item, content=replace(gesture, amount=-gesture.amount))
        )

    def offer_additions(self, menu: QMenu, time: float) -> None:
        for kind in GESTURES:
            offer(menu, _title(kind), partial(self.add_gesture, kind, time))


class BlinkLane(ItemLane):
    """The lane of blinks. An item's content is whether the animator added it."""

    title = "Blinks"
    tip = "Double-click to add a blink, or to remove one. Drag one to move it."
    noun = "blink"
    shape = "circle"
    least_height = 18
    always = True

    def sources(self) -> tuple[object, ...]:
        direction = self.direction
        return self.state.generated, direction.curves.get("control"), direction.blinks, direction.removed_blinks

    def listed(self) -> Iterable[Item]:
        performance, own = self.state.performance, set(self.direction.blinks)
        times = performance.blinks().tolist() if performance else own
        return (Item(time, time, content=time in own) for time in times)

    def moments(self) -> list[float]:
        return list(self.direction.blinks)

    def added(self, line: Line, item: Item) -> Line:
        return replace(line, direction=line.direction.with_blink(item.start))

    def removed(self, line: Line, item: Item) -> Line:
        return replace(line, direction=line.direction.without_blink(item.start))

    def paint_item(self, painter: QPainter, item: Item, area: QRectF) -> None:
        color = COLORS.accent if item.content else COLORS.faint
        draw_shape(painter, "circle", QPointF(area.left(), area.center().y()), color, item == self.chosen)

    def activate(self, pointer: Pointer) -> bool:
        self.toggle(pointer.time)
        return True

    def offer_additions(self, menu: QMenu, time: float) -> None:
        def restore() -> None:
            self.direct("restore blinks", replace(self.direction, blinks=(), removed_blinks=()))

        offer(menu, "Blink here", partial(self.toggle, time))
        edited = self.direction.blinks or self.direction.removed_blinks
        offer(menu, "Go back to the generated blinks", restore).setEnabled(bool(edited))


class PinLane(ItemLane):
    title = "Pins"
    tip = "Poses that every resample keeps. Double-click to add a pin, or to remove one."
    noun = "pin"
    shape = "pin"
    color = GREEN
    movable = False

    def sources(self) -> tuple[object, ...]:
        return (self.direction.pins,)

    def listed(self) -> Iterable[Item]:
        return (Item(pin.time, pin.time, content=pin) for pin in self.direction.pins)

    def added(self, line: Line, item: Item) -> Line:
        return replace(line, direction=line.direction.with_event(item.content))

    def removed(self, line: Line, item: Item) -> Line:
        return replace(line, direction=line.direction.without_event(item.content))

    def new_item(self, time: float) -> Item | None:
        pin = None if self.state.generated is None else self.state.generated.pin(time)
        return Item(pin.time, pin.time, content=pin) if pin else None

    def activate(self, pointer: Pointer) -> bool:
        self.toggle(pointer.time)
        return True

    def offer_additions(self, menu: QMenu, time: float) -> None:
        offer(menu, "Pin the pose here", partial(self.toggle, time))


def _title(kind: str) -> str:
    return kind.replace("_", " ").capitalize()
