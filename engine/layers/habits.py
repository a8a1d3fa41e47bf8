"""How one speaker's procedural motion differs from another's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

LIMITS = {
    **dict.fromkeys(("yaw", "pitch", "roll", "beats", "brows", "gaze", "blinks"), (0.25, 2.5)),
    "teeth": (0.0, 1.0),
    "lopsided": (-3.0, 3.0),
}
"""The range of each habit that is a number."""


@dataclass(frozen=True)
class Habits:
    """A style's habits. The first eight are factors on the default motion."""

    yaw: float = 1
    pitch: float = 1
    roll: float = 1
    beats: float = 1
    """The size of the head's quick motion, relative to its changes of posture."""
    brows: float = 1
    gaze: float = 1
    blinks: float = 1
    teeth: float = 1
    """The factor on the model's raising of the upper lip."""
    lopsided: float = 0.9
    """The millimetres by which the mouth's left corner is above its right one in speech."""
    expression: Mapping[str, float] = field(default_factory=dict, hash=False)
    """Weights that the face holds, by the name of a shape or a pair. Those of the mouth relax in silence."""
    noise_key: str = ""
    """Selects the idle noise, so that two styles do not blink and turn together at one seed."""

    @classmethod
    def of(cls, numbers: Mapping[str, float], expression: Mapping[str, float] = {}, noise_key: str = "") -> Self:
        """Make habits from numbers by name, keeping each within `LIMITS` and ignoring unknown names."""
        kept = {name: min(max(numbers[name], low), high) for name, (low, high) in LIMITS.items() if name in numbers}
        return cls(**kept, expression=expression, noise_key=noise_key)

    @classmethod
    def blend(cls, parts: Sequence[tuple[Self, float]]) -> Self:
        """Average habits by shares that sum to 1. The first gives the noise."""
        numbers = {name: sum(share * getattr(part, name) for part, share in parts) for name in LIMITS}
        shapes = [name for part, _ in parts for name in part.expression]
        expression = {name: sum(share * part.expression.get(name, 0) for part, share in parts) for name in shapes}
        return cls.of(numbers, expression, parts[0][0].noise_key)


DEFAULT_HABITS = Habits()
