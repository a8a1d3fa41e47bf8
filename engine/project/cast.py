"""The speakers of a scene, and where they stand. Times are seconds of the scene.

The stage is in metres, with y up. A speaker whose facing is 0 looks along z, and has x on their left.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Literal, Self, get_args

from ..direction import Direction
from ..direction.curve import SAME_TIME, as_floats, checked
from ..errors import LipwrightError
from ..face.channels import SHAPES, sides
from ..face.mapping import Mapping
from ..layers.habits import DEFAULT_HABITS, Habits
from ..models.styling.choice import AnyStyle
from .media import Media
from .variant import new_id

Point = tuple[float, float, float]
TargetKind = Literal["auto", "speaker", "camera", "point"]

ORIGIN: Point = (0.0, 0.0, 0.0)
HEAD_SHARE = 0.75
MOST_SPEAKERS = 500


@dataclass(frozen=True)
class Target:
    """A key of what a speaker looks at, until the next key. With "auto" they follow the conversation."""

    time: float
    kind: TargetKind = "auto"
    speaker: str | None = None
    """The id of the speaker to look at, if that is the kind."""
    point: Point = ORIGIN
    head: float = HEAD_SHARE
    """The share of the turn that the head makes, from 0 to 1. The eyes make the rest."""

    def __post_init__(self) -> None:
        as_floats(self, "time", "head")
        object.__setattr__(self, "point", checked_point(self.point))
        if self.kind not in get_args(TargetKind):
            raise LipwrightError(f"'{self.kind}' is not one of the targets {', '.join(get_args(TargetKind))}.")
        if not 0 <= self.head <= 1:
            raise LipwrightError(f"The head's share of a turn goes from 0 to 1, not to {self.head:g}.")


@dataclass(frozen=True)
class Reroll:
    """A range in which a speaker listens with another seed."""

    start: float
    end: float
    seed: int

    def __post_init__(self) -> None:
        as_floats(self, "start", "end")
        _check_seed(self.seed)
        if self.end <= self.start:
            raise LipwrightError("A range to re-roll must end after it starts.")


@dataclass(frozen=True)
class Speaker:
    """One of a scene's cast. Add one with `Project.with_new_speaker`, and change it with `dataclasses.replace`.

    Attributes:
        name: Their name in the window, and the name of their exported file.
        character: Their character's file, as `project.Media.of(path)`. With None, a built-in head is used.
        mapping: The mapping of that character, or None for the automatic one.
        style: The style of their new takes, or None for the model's default.
        habits: How they move between lines: `performer.habits(Draw(style))`. It is stored so that no model is needed.
        direction: Their default sliders, which apply wherever a line does not set its own.
        reactions: Keys, gestures and blinks in seconds of the scene, which are added to their whole performance.
        place: The position of their eyes on the stage, in metres.
        facing: The degrees by which their body is turned to its left.
        listens: Whether they follow the conversation by themselves, with looks, nods and breaths.
        seed: The seed of their motion between lines.
        rerolls: The ranges that have other seeds. Later ones cover earlier ones.
        targets: The keys of what they look at, in order.
        id: Identifies the speaker in their project.
        imported: A checksum of the character and the mapping that `import_scene` last gave them.
        source_name: What that source calls them.
    """

    name: str
    character: Media | None = None
    mapping: Mapping | None = None
    style: AnyStyle | None = None
    habits: Habits = DEFAULT_HABITS
    direction: Direction = field(default_factory=Direction)
    reactions: Direction = field(default_factory=Direction)
    place: Point = ORIGIN
    facing: float = 0.0
    listens: bool = True
    seed: int = 0
    rerolls: tuple[Reroll, ...] = ()
    targets: tuple[Target, ...] = ()
    id: str = field(default_factory=new_id)
    imported: str = ""
    source_name: str = ""

    def __post_init__(self) -> None:
        as_floats(self, "facing")
        _check_seed(self.seed)
        held = {name: checked(weight, "weight") for name, weight in self.habits.expression.items()}
        if unknown := [name for name in held if sides(name)[0] not in SHAPES]:
            raise LipwrightError(f"{self.name} cannot hold the shape '{unknown[0]}'.")
        object.__setattr__(self, "habits", Habits.of(asdict(self.habits), held, self.habits.noise_key))
        object.__setattr__(self, "place", checked_point(self.place))
        object.__setattr__(self, "targets", tuple(sorted(self.targets, key=lambda target: target.time)))

    def with_target(self, target: Target) -> Self:
        """Add a `project.Target`. It replaces any other at the same time."""
        return replace(self, targets=(*self.without_target(target.time).targets, target))

    def without_target(self, time: float) -> Self:
        """Remove the target's key at a time."""
        return replace(self, targets=tuple(kept for kept in self.targets if abs(kept.time - time) > SAME_TIME))

    def rerolled(self, start: float, end: float) -> Self:
        """Give a range a new seed. No frame outside it changes, and neither do the takes of their lines."""
        seed = max([self.seed, *(reroll.seed for reroll in self.rerolls)]) + 1
        kept = (reroll for reroll in self.rerolls if reroll.start < start or reroll.end > end)
        return replace(self, rerolls=(*kept, Reroll(start, end, seed)))

    def angles_to(self, point: Point) -> tuple[float, float]:
        """Return the yaw and the pitch in degrees at which they see a point. At their own place, both are 0."""
        x, y, z = (there - here for there, here in zip(point, self.place, strict=True))
        yaw = (math.degrees(math.atan2(x, z)) - self.facing + 180) % 360 - 180 if x or z else 0.0
        return yaw, math.degrees(math.atan2(y, math.hypot(x, z)))


def arranged(speakers: Sequence[Speaker]) -> tuple[Speaker, ...]:
    """Stand speakers from left to right on an arc around the origin, each facing the middle of the others."""
    count = len(speakers)
    radius, step = max(0.8, 0.15 * count), 2 * math.pi / (count + 1.25)
    angles = (step * (index - (count - 1) / 2) for index in range(count))
    places = [(round(radius * math.sin(angle), 3), 0.0, round(-radius * math.cos(angle), 3)) for angle in angles]

    def facing(place: Point) -> float:
        x, _, z = (sum(other[axis] - place[axis] for other in places) for axis in range(3))
        return round(math.degrees(math.atan2(x, z)), 1)

    return tuple(replace(each, place=place, facing=facing(place)) for each, place in zip(speakers, places, strict=True))


def checked_point(point: Point) -> Point:
    x, y, z = (checked(value, "position") for value in point)
    return x, y, z


def _check_seed(seed: int) -> None:
    if not 0 <= seed < 2**63:
        raise LipwrightError(f"A seed is a whole number from 0 up, not {seed}.")
