"""Lanes that do not affect the animation: markers, and the places to check after re-recording."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu

from ...engine.project import Line
from ...engine.project.marks import Doubt, Marker
from ..theme import COLORS
from .items import Item, ItemLane
from .lane import Pointer, offer


class MarkerLane(ItemLane):
    title = "Markers"
    tip = "Double-click to add a marker, or to name one. Drag one to move it."
    noun = "marker"
    shape = "flag"

    def sources(self) -> tuple[object, ...]:
        return (self.state.line.markers,)

    def listed(self) -> Iterable[Item]:
        return (Item(marker.time, marker.time, marker.name) for marker in self.state.line.markers)

    def added(self, line: Line, item: Item) -> Line:
        return line.with_marker(Marker(item.start, item.label))

    def removed(self, line: Line, item: Item) -> Line:
        return line.without_marker(Marker(item.start))

    def mark(self, time: float, reach: float | None = None) -> None:
        """Add a marker, or name the one that is there."""
        if item := self.item_at(time, reach):
            self._ask_name(item)
        else:
            self.add(Item(self.state.snapped(time), self.state.snapped(time)))

    def activate(self, pointer: Pointer) -> bool:
        self.mark(pointer.time)
        return True

    def offer_changes(self, menu: QMenu, item: Item) -> None:
        offer(menu, "Name…", partial(self._ask_name, item))

    def offer_additions(self, menu: QMenu, time: float) -> None:
        offer(menu, "Add a marker here", partial(self.mark, time))

    def _ask_name(self, item: Item) -> None:
        self.requests.text_wanted.emit(self, item.start, item.label, lambda name: self.change(item, label=name))


class DoubtLane(ItemLane):
    title = "To check"
    tip = "Edits that may be at the wrong time in the new recording. Click to go to one, double-click to dismiss it."
    noun = "flag"
    shape = "warning"
    color = COLORS.problem
    movable = False

    def sources(self) -> tuple[object, ...]:
        return (self.state.line.doubts,)

    def listed(self) -> Iterable[Item]:
        return (Item(doubt.time, doubt.time, doubt.reason) for doubt in self.state.line.doubts)

    def removed(self, line: Line, item: Item) -> Line:
        return line.without_doubt(Doubt(item.start, item.label))

    def activate(self, pointer: Pointer) -> bool:
        if item := self.item_at(pointer.time):
            self.remove(item)
        return bool(item)

    def fill_menu(self, menu: QMenu, pointer: Pointer) -> None:
        if item := self.item_at(pointer.time):
            offer(menu, "Dismiss", partial(self.remove, item))
        offer(menu, "Dismiss all", lambda: self.requests.edit("dismiss flags", replace(self.state.line, doubts=())))
