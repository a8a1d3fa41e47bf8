"""All of an animator's edits to a line, as one value."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Self, TypeVar

import msgspec
import numpy as np

from ..errors import LipwrightError
from .controls import EMOTIONS, HAND_EDITS, Layer, check_mix, control
from .curve import SAME_TIME, Curve, Ease, checked
from .events import Correction, Emphasis, Gesture, Pin, Span
from .retiming import TimeKey, source_times

Event = TypeVar("Event", bound=Span)

SAME_BLINK = 0.2
"""Seconds. Blinks nearer than this are one blink."""


@dataclass(frozen=True)
class Direction:
    """An animator's edits to a line: controls, keys, gestures, corrections, emphasis, retiming, pins and blinks.

    It is immutable: start with `Direction()`, and chain methods, which each return a new direction.

        Direction().with_value("head_yaw", 15).with_key("joy", 0.5, 0).with_key("joy", 2, 1)

    Times are seconds of the recording, so a direction applies to any variant at any frame rate.
    A curve is chosen by `name` and `layer`:

        "control" (the default)          a key of `direction.CONTROLS`, such as "joy" or "jaw_strength"
        "expression", "gain", "offset"   an ARKit shape, such as "browInnerUp"
        "add", "override"                any channel, as a hand edit that is applied last
        "rig"                            any shape of the character, by the rig's name: it is added to that weight

    Values are clamped to the curve's range. An unknown name, a number that is not finite, or a key on a smoothing
    control raises `LipwrightError`.
    """

    curves: dict[Layer, dict[str, Curve]] = field(default_factory=dict)
    """The curves that differ from their defaults, by layer and name."""
    gestures: tuple[Gesture, ...] = ()
    corrections: tuple[Correction, ...] = ()
    pins: tuple[Pin, ...] = ()
    blinks: tuple[float, ...] = ()
    """The times at which the eyes close in added blinks."""
    removed_blinks: tuple[float, ...] = ()
    """No generated blink falls within `SAME_BLINK` of these times."""
    emphases: tuple[Emphasis, ...] = ()
    time_keys: tuple[TimeKey, ...] = ()
    """The keys of the mouth's time warp, in order. See `with_retiming`."""

    def __post_init__(self) -> None:
        for name in ("blinks", "removed_blinks"):
            object.__setattr__(self, name, tuple(sorted(checked(time, "time") for time in getattr(self, name))))
        ordered: list[TimeKey] = []
        for key in sorted(self.time_keys):
            if not ordered or ordered[-1].precedes(key):
                ordered.append(key)
        object.__setattr__(self, "time_keys", tuple(ordered))

    def curve(self, name: str, layer: Layer = "control") -> Curve:
        """Return the `Curve` of that name, or its default if it was not edited."""
        return self.curves.get(layer, {}).get(name) or _default(name, layer)

    def value(self, name: str, time: float = 0, layer: Layer = "control") -> float:
        """Return a curve's value at `time` seconds."""
        return control(name, layer).limited(float(self.curve(name, layer).at(np.array([float(time)]))[0]))

    def emotions(self, time: float = 0) -> dict[str, float]:
        """Return the strength of each emotion that is not 0 at `time` seconds."""
        return {name: value for name in EMOTIONS if (value := self.value(name, time))}

    @property
    def has_emotions(self) -> bool:
        """Whether any emotion has a value or keys."""
        return not self.curves.get("control", {}).keys().isdisjoint(EMOTIONS)

    def with_curve(self, name: str, curve: Curve, layer: Layer = "control") -> Self:
        """Replace a whole curve, with its values clamped to the range of `control(name, layer)`."""
        limits = control(name, layer)
        keys = (
            key if limits.low <= key.value <= limits.high else replace(key, value=limits.limited(key.value))
            for key in curve.keys
        )
        curve = Curve(tuple(keys), limits.default if layer in HAND_EDITS else limits.limited(curve.value))
        return self._with_limited(name, curve, layer)

    def _with_limited(self, name: str, curve: Curve, layer: Layer) -> Self:
        """Replace a curve with one whose values are already within range."""
        if curve.keys and not (limits := control(name, layer)).keyable:
            raise LipwrightError(f"{limits.title} cannot be keyed.")
        named = {**self.curves.get(layer, {}), name: curve}
        if curve == _default(name, layer):
            del named[name]
        return replace(self, curves={kind: kept for kind, kept in {**self.curves, layer: named}.items() if kept})

    def with_value(self, name: str, value: float, time: float | None = None, layer: Layer = "control") -> Self:
        """Set a value for the whole line. If `time` is given and the curve has keys, add a key there instead."""
        if time is not None and self.curve(name, layer).keys:
            return self.with_key(name, time, value, layer)
        return self.with_curve(name, Curve(value=value), layer)

    def with_key(
        self,
        name: str,
        time: float,
        value: float,
        layer: Layer = "control",
        ease: Ease = "smooth",
        tangents: tuple[float, float] | None = None,
    ) -> Self:
        """Add or replace the key at `time` seconds.

        `ease` is the interpolation to the next key: "smooth", "linear", "step", or "release" to pause a hand edit.
        `tangents` are the slopes into and out of the key, in units a second. By default they are automatic.
        """
        limited = control(name, layer).limited(checked(value, "value"))
        return self._with_limited(name, self.curve(name, layer).with_key(time, limited, ease, tangents), layer)

    def without_keys(self, name: str, start: float, end: float | None = None, layer: Layer = "control") -> Self:
        """Remove a curve's key at `start` seconds, or all its keys from `start` to `end`."""
        return self.with_curve(name, self.curve(name, layer).without_keys(start, end), layer)

    def without_layer(self, layer: Layer) -> Self:
        """Reset every curve of a layer."""
        return replace(self, curves={kind: named for kind, named in self.curves.items() if kind != layer})

    def with_emotions(self, mix: Mapping[str, float], time: float | None = None) -> Self:
        """Set all emotions as `with_value` does, from a mix such as `{"joy": 0.6}`. The others become 0.

        Raises `LipwrightError` for an unknown emotion, or a strength outside 0 to 1.
        """
        check_mix(mix)
        direction = self
        for name in EMOTIONS:
            direction = direction.with_value(name, mix.get(name, 0), time)
        return direction

    def with_emphasis(self, start: float, end: float, amount: float = 1, label: str = "") -> Self:
        """Emphasise a word or a range, up to an `amount` of 1, or soften it, down to -1. At 0 it is normal again."""
        return self.with_event(Emphasis(label, start, end, amount))

    def with_retiming(self, span: tuple[float, float], to: tuple[float, float]) -> Self:
        """Move and stretch the mouth's motion, so that what now shows during `span` shows during `to`.

        Both are a start and an end in seconds, as from `Performance.viseme_at`. The motion on each side is compressed
        or stretched to make room, so nothing is lost or repeated. No motion moves by more than a second.
        """
        if not (span[1] - span[0] > SAME_TIME and to[1] - to[0] > SAME_TIME):
            raise LipwrightError("A retimed range must end after it starts.")
        first, last = map(TimeKey, to, source_times(self.time_keys, np.array(span, float)))
        kept = tuple(key for key in self.time_keys if key.precedes(first) or last.precedes(key))
        is_moved = any(abs(key.time - key.source) > SAME_TIME for key in (first, last))
        return replace(self, time_keys=(*kept, first, last) if is_moved else kept)

    def with_event(self, event: Gesture | Correction | Emphasis | Pin) -> Self:
        """Add a `Gesture`, a `Correction`, an `Emphasis` or a `Pin`. The last two replace any other at their time."""
        if isinstance(event, Emphasis):
            kept = tuple(other for other in self.emphases if not other.covers(event.start, event.end))
            return replace(self, emphases=(*kept, event) if event.amount else kept)
        if isinstance(event, Gesture):
            return replace(self, gestures=(*self.gestures, event))
        if isinstance(event, Correction):
            return replace(self, corrections=(*self.corrections, event))
        return replace(self, pins=(*(pin for pin in self.pins if pin.time != event.time), event))

    def without_event(self, event: Gesture | Correction | Emphasis | Pin) -> Self:
        """Remove a gesture, a correction, an emphasis or a pin, if it is there."""
        return replace(
            self,
            gestures=tuple(kept for kept in self.gestures if kept != event),
            corrections=tuple(kept for kept in self.corrections if kept != event),
            emphases=tuple(kept for kept in self.emphases if kept != event),
            pins=tuple(kept for kept in self.pins if kept != event),
        )

    def with_blink(self, time: float) -> Self:
        """Add a blink at `time` seconds. It replaces any other within 0.2 s."""
        return replace(self, blinks=_placed(time, self.blinks), removed_blinks=_apart(time, self.removed_blinks))

    def without_blink(self, time: float) -> Self:
        """Remove added and generated blinks within 0.2 s of `time`, in every variant."""
        return replace(self, blinks=_apart(time, self.blinks), removed_blinks=_placed(time, self.removed_blinks))

    def held_at(self, time: float) -> "Direction":
        """Return a direction with only the sliders, each constant at its value at `time` seconds."""
        held = Direction()
        for layer in self.curves.keys() - HAND_EDITS:
            for name in self.curves[layer]:
                held = held.with_value(name, self.value(name, time, layer), layer=layer)
        return held

    def over(self, defaults: "Direction") -> Self:
        """Fill in the sliders that this direction leaves alone from `defaults`. The emotions count as one slider."""
        direction = self
        for layer, named in defaults.held_at(0).curves.items():
            for name, curve in named.items():
                if name not in self.curves.get(layer, ()) and not (name in EMOTIONS and self.has_emotions):
                    direction = direction._with_limited(name, curve, layer)
        return direction

    def edited_over(self, defaults: "Direction", edit: Callable[[Self], Self]) -> Self:
        """Make an edit that starts from the `defaults`, as the line shows them. Those that it leaves stay defaults."""
        edited = edit(shown := self.over(defaults))
        has_new_mix = any(edited.curve(name) != shown.curve(name) for name in EMOTIONS)
        for layer, named in shown.curves.items():
            for name in named.keys() - self.curves.get(layer, {}).keys():
                if edited.curve(name, layer) == named[name] and not (name in EMOTIONS and has_new_mix):
                    edited = edited._with_limited(name, _default(name, layer), layer)
        return edited

    def during(self, start: float, end: float) -> "Direction":
        """Return only the keys, gestures, corrections, emphasis and blinks from `start` to `end` seconds.

        An event belongs to the range if its middle does.
        """

        def events(spans: tuple[Event, ...]) -> tuple[Event, ...]:
            return tuple(span for span in spans if start <= (span.start + span.end) / 2 <= end)

        direction = Direction(
            gestures=events(self.gestures),
            corrections=events(self.corrections),
            emphases=events(self.emphases),
            blinks=tuple(time for time in self.blinks if start <= time <= end),
            removed_blinks=tuple(time for time in self.removed_blinks if start <= time <= end),
        )
        for layer, named in self.curves.items():
            for name, curve in named.items():
                if keys := curve.keys_within(start, end):
                    direction = direction._with_limited(name, replace(curve, keys=keys), layer)
        return direction

    def retimed(self, move: Callable[[float], float]) -> Self:
        """Move every key and event from its time `t` to `move(t)`."""
        return replace(
            self,
            curves={
                layer: {name: curve.retimed(move) for name, curve in named.items()}
                for layer, named in self.curves.items()
            },
            gestures=tuple(gesture.retimed(move) for gesture in self.gestures),
            corrections=tuple(correction.retimed(move) for correction in self.corrections),
            emphases=tuple(emphasis.retimed(move) for emphasis in self.emphases),
            time_keys=tuple(TimeKey(move(key.time), move(key.source)) for key in self.time_keys),
            pins=tuple(replace(pin, time=move(pin.time)) for pin in self.pins),
            blinks=tuple(map(move, self.blinks)),
            removed_blinks=tuple(map(move, self.removed_blinks)),
        )

    def moments(self) -> Iterator[tuple[float, str]]:
        """Yield the time and a short label of every key and event."""
        for layer, named in self.curves.items():
            for name, curve in named.items():
                label = f"{control(name, layer).title} key"
                yield from ((key.time, label) for key in curve.keys)
        yield from ((gesture.start, f"{gesture.kind.replace('_', ' ')} gesture") for gesture in self.gestures)
        yield from ((correction.start, f"{correction.kind} correction") for correction in self.corrections)
        yield from ((emphasis.start, "emphasis") for emphasis in self.emphases)
        yield from ((key.time, "retimed viseme") for key in self.time_keys)
        yield from ((pin.time, "pin") for pin in self.pins)
        yield from ((time, "blink") for time in self.blinks)
        yield from ((time, "removed blink") for time in self.removed_blinks)

    def to_json(self) -> dict[str, Any]:
        """Return the direction as plain data that `json.dumps` accepts."""
        return msgspec.to_builtins(self)

    @classmethod
    def from_json(cls, content: object) -> Self:
        """Rebuild a direction from the result of `to_json`. Raises `LipwrightError` if the data is damaged."""
        try:
            read = msgspec.convert(content, cls)
        except msgspec.ValidationError as error:
            raise LipwrightError(f"A line's direction is damaged: {error}.") from None
        direction = replace(read, curves={})
        for layer, named in read.curves.items():
            for name, curve in named.items():
                direction = direction.with_curve(name, curve, layer)
        return direction


@cache
def _default(name: str, layer: Layer) -> Curve:
    return Curve(value=control(name, layer).default)


def _apart(time: float, times: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(other for other in times if abs(other - time) >= SAME_BLINK)


def _placed(time: float, times: tuple[float, ...]) -> tuple[float, ...]:
    return (*_apart(time, times), time)
