"""Lanes that show the keys of several curves. Keys at the same time move together."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu

from ...engine.direction import CONTROLS, EMOTIONS, Curve, Key, Layer, control
from ...engine.direction.controls import HAND_EDITS
from ...engine.direction.curve import SAME_TIME
from ...engine.direction.keying import emotion_keys, with_emotions_keyed
from ...engine.project import Line
from ..theme import COLORS
from .axis import GUTTER
from .drawing import polygon, tint
from .items import Item, ItemLane
from .lane import EASES, Pointer, Requests, offer

Address = tuple[str, Layer]
"""A curve's name and layer."""

EMOTION_COLORS = dict(zip(EMOTIONS, (
    "#6cc7d9", "#e0655a", "#e58fc8", "#8fb35a", "#9c86d9", "#66709e", "#ecc94f", "#7fc4a8", "#c9627f", "#5f95d6",
    "#e59a52", "#b3a08a",
), strict=True))  # fmt: skip
LEAD_IN = 0.5
"""The seconds over which the first keyed emotion fades in."""


def value_label(name: str, layer: Layer, value: float) -> str:
    """Format a key's value for its label."""
    unit = control(name, layer).unit
    return f"{round(value, 1 if unit else 2):{'+' if layer == 'add' else ''}g}{unit}"


class KeyLane(ItemLane):
    """A lane of keys. An item's content is its keys, by address."""

    noun = "key"
    shape = "diamond"
    color = COLORS.accent
    tip = "Drag a key to move it. Double-click a key to see its curves, or an empty place to add a key there."

    def __init__(self, requests: Requests, title: str, *groups: str) -> None:
        """Create a lane for the curves whose `control(name, layer).group` is in `groups`."""
        super().__init__(requests)
        self.title, self._groups = title, groups

    @property
    def curves(self) -> dict[Address, Curve]:
        return {
            (name, layer): curve
            for layer, named in self.direction.curves.items()
            for name, curve in named.items()
            if curve.keys and control(name, layer).group in self._groups
        }

    def sources(self) -> tuple[object, ...]:
        return (self.curves,)

    @property
    def empty(self) -> bool:
        return not (self.always or self.curves)

    def listed(self) -> Iterable[Item]:
        gathered: dict[int, dict[Address, Key]] = defaultdict(dict)
        for address, curve in self.curves.items():
            for key in curve.keys:
                gathered[round(key.time / SAME_TIME)][address] = key
        for keys in gathered.values():
            time = next(iter(keys.values())).time
            yield Item(time, time, self.describe(keys), keys)

    def describe(self, keys: Mapping[Address, Key]) -> str:
        if len(keys) > 3:
            return f"{len(keys)} keys"
        return ", ".join(f"{control(*at).title} {value_label(*at, key.value)}" for at, key in keys.items())

    def added(self, line: Line, item: Item) -> Line:
        direction = line.direction
        for (name, layer), key in item.content.items():
            direction = direction.with_key(name, item.start, key.value, layer, key.ease, key.tangents)
        return replace(line, direction=direction)

    def removed(self, line: Line, item: Item) -> Line:
        return self._without(line, item.start, item.start, item.content)

    def remove(self, *items: Item) -> None:
        """Remove consecutive items as one time range, since there may be thousands."""
        self.chosen = None
        self.requests.edit("delete keys", self._without(self.state.line, items[0].start, items[-1].start, self.curves))

    def hold(self, time: float) -> None:
        """Key every curve here at the value that it has."""
        time = self.state.snapped(time)
        keys = {at: Key(time, curve.at(np.array([time]))[0]) for at, curve in self.curves.items()}
        self.add(Item(time, time, content=keys))

    def activate(self, pointer: Pointer) -> bool:
        if item := self.item_at(pointer.time):
            self.requests.curves_wanted.emit(sorted(item.content, key=lambda at: -abs(item.content[at].value)))
        elif self._holds:
            self.hold(pointer.time)
        return bool(item) or self._holds

    def offer_changes(self, menu: QMenu, item: Item) -> None:
        for ease, title in EASES.items():
            eased = {at: replace(key, ease=ease) for at, key in item.content.items()}
            offer(menu, title, partial(self.change, item, content=eased), eased == item.content)

    def offer_additions(self, menu: QMenu, time: float) -> None:
        if self._holds:
            offer(menu, "Hold the values here", partial(self.hold, time))

    @property
    def _holds(self) -> bool:
        """Whether values can be held. Not in hand edits, where a new key would override generated motion."""
        return bool(self.curves) and self._groups != HAND_EDITS

    def _without(self, line: Line, start: float, end: float, addresses: Iterable[Address]) -> Line:
        direction = line.direction
        for name, layer in addresses:
            direction = direction.without_keys(name, start - SAME_TIME / 2, end + SAME_TIME / 2, layer)
        return replace(line, direction=direction)


class EmotionLane(KeyLane):
    """The lane of emotion keys, with the mix drawn behind them as stacked colours."""

    tip = "Double-click to key an emotion. Drag a key to move it."
    least_height = 24
    always = True
    color = COLORS.bright

    def __init__(self, requests: Requests) -> None:
        super().__init__(requests, "Emotions", "emotion")

    @property
    def mix(self) -> dict[str, Curve]:
        return {name: curve for name, curve in self.direction.curves.get("control", {}).items() if name in EMOTIONS}

    @property
    def hint(self) -> str:
        return "" if self.mix else "Double-click to key an emotion"

    def paint_inputs(self) -> tuple[object, ...]:
        return self.mix, *super().paint_inputs()

    def describe(self, keys: Mapping[Address, Key]) -> str:
        emotional = sorted(((key.value, name) for (name, _), key in keys.items() if name in EMOTIONS), reverse=True)
        if not emotional or (len(emotional) < len(self.mix) and emotional[0][0] < 0.005):
            return super().describe(keys)
        return (
            ", ".join(f"{CONTROLS[name].title} {value:.0%}" for value, name in emotional if value >= 0.005) or "Neutral"
        )

    def paint(self, painter: QPainter) -> None:
        if mix := self.mix:
            xs = np.arange(GUTTER, self.state.axis.right + 4, 4.0)
            stack = np.cumsum([0 * xs, *(curve.at(self.state.axis.time(xs)) for curve in mix.values())], axis=0)
            ys = self.height - 1 - (self.height - 3) * stack / np.maximum(stack[-1], 1)
            painter.setPen(Qt.PenStyle.NoPen)
            for name, below, above in zip(mix, ys, ys[1:], strict=False):
                if (above < below).any():
                    painter.setBrush(tint(EMOTION_COLORS[name], 0.35))
                    painter.drawPolygon(polygon(np.r_[xs, xs[::-1]], np.r_[above, below[::-1]]))
        super().paint(painter)

    def key_emotion(self, emotion: str | None, time: float) -> None:
        """Key one emotion alone, or none, and leave the mix at the other keys as it is."""
        time, direction, reach = self.state.snapped(time), self.direction, self.state.step / 2
        mix = {name: float(name == emotion) for name in (*self.mix, emotion) if name}
        if not emotion_keys(direction).keys:
            lead_in, held = max(time - LEAD_IN, self.state.origin), {name: direction.value(name) for name in mix}
            direction = with_emotions_keyed(direction, held, lead_in, reach)
        direction = with_emotions_keyed(direction, mix, time, reach)
        self.chosen = Item(time, time)
        self.direct("key emotion", direction)

    def activate(self, pointer: Pointer) -> bool:
        return bool(self.item_at(pointer.time)) and super().activate(pointer)

    def offer_changes(self, menu: QMenu, item: Item) -> None:
        self._offer_emotions(menu.addMenu("Change to"), item.start)
        menu.addSeparator()
        super().offer_changes(menu, item)

    def offer_additions(self, menu: QMenu, time: float) -> None:
        self._offer_emotions(menu, time)
        menu.addSeparator()
        super().offer_additions(menu, time)

    def _offer_emotions(self, menu: QMenu, time: float) -> None:
        offer(menu, "Neutral", partial(self.key_emotion, None, time)).setEnabled(bool(self.mix))
        for name in EMOTIONS:
            offer(menu, CONTROLS[name].title, partial(self.key_emotion, name, time))
