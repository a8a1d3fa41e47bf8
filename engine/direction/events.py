"""Gestures, viseme corrections, emphasis and pins. Times are seconds of the recording."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from ..errors import LipwrightError
from ..face.channels import VISEMES
from .curve import as_floats, checked

GESTURES = {"nod": 0.9, "shake": 1.1, "tilt": 1.5, "turn": 1.8, "look_around": 3.0}
"""Each kind of gesture, and its default length in seconds."""

SHORTEST = 0.02


@dataclass(frozen=True)
class Span:
    kind: str
    start: float
    end: float

    def __post_init__(self) -> None:
        as_floats(self, "start", "end")
        object.__setattr__(self, "end", max(self.end, self.start + SHORTEST))

    def retimed(self, move: Callable[[float], float]) -> Self:
        return replace(self, start=move(self.start), end=move(self.end))


@dataclass(frozen=True)
class Gesture(Span):
    """A movement of the head: `kind` is one of `GESTURES`."""

    amount: float = 1.0
    """1 is the normal size. A negative amount reverses the direction."""

    def __post_init__(self) -> None:
        super().__post_init__()
        as_floats(self, "amount")
        if self.kind not in GESTURES:
            raise LipwrightError(f"'{self.kind}' is not one of the gestures {', '.join(GESTURES)}.")


@dataclass(frozen=True)
class Correction(Span):
    """A viseme that replaces the detected one: `kind` is one of `VISEMES`, and "PP" closes the lips."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.kind not in VISEMES:
            raise LipwrightError(f"'{self.kind}' is not one of the visemes {', '.join(VISEMES)}.")


@dataclass(frozen=True)
class Emphasis(Span):
    """A word or a range that is emphasised, up to an `amount` of 1, or softened, down to -1. `kind` is only a label."""

    amount: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "amount", min(max(checked(self.amount, "amount"), -1.0), 1.0))

    def covers(self, start: float, end: float) -> bool:
        """Tell whether this and another range share more than half of the shorter one."""
        return min(self.end, end) - max(self.start, start) > min(self.end - self.start, end - start) / 2


@dataclass(frozen=True)
class Pin:
    """A generated pose that every later sample passes through. `VariantCurves.pin` makes one."""

    time: float
    pose: dict[str, float]
    """The generated curves that are not 0 there."""

    def __post_init__(self) -> None:
        as_floats(self, "time")
        object.__setattr__(self, "pose", {name: checked(value, "pinned value") for name, value in self.pose.items()})
