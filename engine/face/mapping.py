"""Which of a character's shapes and joints each channel of a take drives."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta

from ..errors import LipwrightError
from ..system.files import replacing
from ..system.versions import check_version
from .channels import SHAPES, VISEMES
from .character import Character
from .emotions import DRIVERS, EMOTIONS
from .visemes import OPEN

TARGETS = (*SHAPES, *VISEMES[1:], *EMOTIONS)
"""The channels that can drive shapes. Silence is the face at rest."""

ROLES = ("neck", "head", "eyeLeft", "eyeRight", "jaw", "lowerLip", "tongue")

FORMAT = "lipwright-mapping"
VERSION = 2
LARGEST_GAIN = 10
LARGEST_FILE = 10_000_000

Amount = Annotated[float, Meta(ge=-360, le=360)]
Degrees = Annotated[float, Meta(ge=0, le=360)]
Vector = tuple[Amount, Amount, Amount]
Part = Literal["mouth", "blink", "lookAt"]
Overrides = dict[Part, Literal["block", "blend"]]
Follower = Literal["head", "jaw", "skin"]
GazeRanges = dict[Literal["in", "out", "up", "down"], tuple[Degrees, Degrees]]


class Transform(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How a joint moves for each unit of a channel, in the character's axes at rest. Its children follow it."""

    turn: Vector = (0, 0, 0)
    """A rotation vector about the joint, in degrees."""
    shift: Vector = (0, 0, 0)
    """Metres."""


Gains = dict[str, dict[str, float]]
Transforms = dict[str, dict[str, Transform]]

SECTIONS: dict[str, Any] = {
    "transforms": Transforms,
    "followers": dict[str, Follower],
    "binary": tuple[str, ...],
    "overrides": dict[str, Overrides],
    "gaze": GazeRanges,
}
"""The type of each optional section of a mapping file."""


@dataclass(frozen=True)
class Mapping:
    shapes: Gains = field(default_factory=dict)
    """For each mapped channel of `TARGETS`, the gain of each shape that it drives."""
    joints: dict[str, str] = field(default_factory=dict)
    """For each filled role of `ROLES`, the name of its joint."""
    transforms: Transforms = field(default_factory=dict)
    """For any channel or emotion, the transform of each joint that it drives. This adds to what the roles do."""
    followers: dict[str, Follower] = field(default_factory=dict)
    """The meshes that are not attached to the head and move with it, or have no shapes and follow the jaw or skin."""
    binary: tuple[str, ...] = ()
    """The channels that are either 0 or 1."""
    overrides: dict[str, Overrides] = field(default_factory=dict)
    """For an emotion, the parts of the face that it stops or fades out, as in VRM."""
    gaze: GazeRanges = field(default_factory=dict)
    """For each direction, the largest angle of gaze, and the angle by which an eye joint turns for it."""
    version: int = VERSION
    """A mapping of version 1 keeps that version's viseme mixing and lip contact, so approved scenes do not change."""
    is_automatic: bool = False
    """Whether it is a project's record of the automatic mapping, and not the user's own."""

    def ordered(self) -> Self:
        """Return a copy with channels and roles in the standard order, omitting those that drive nothing."""
        return replace(
            self,
            shapes={channel: dict(self.shapes[channel]) for channel in TARGETS if self.shapes.get(channel)},
            joints={role: self.joints[role] for role in ROLES if self.joints.get(role)},
            transforms={name: dict(self.transforms[name]) for name in DRIVERS if self.transforms.get(name)},
        )

    def with_shapes(self, channel: str, gains: dict[str, float]) -> Self:
        """Return a copy in which `channel` drives these shapes, and no others."""
        return replace(self, shapes=self.shapes | {channel: gains}).ordered()

    def with_transforms(self, channel: str, transforms: dict[str, Transform]) -> Self:
        """Return a copy in which `channel` turns and shifts these joints, and no others."""
        return replace(self, transforms=self.transforms | {channel: transforms}, version=VERSION).ordered()

    def with_joint(self, role: str, name: str | None) -> Self:
        return replace(self, joints=self.joints | {role: name or ""}).ordered()

    @property
    def shape_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for gains in self.shapes.values() for name in gains))

    @property
    def transformed_joints(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for transforms in self.transforms.values() for name in transforms))

    @property
    def channels(self) -> set[str]:
        """The channels that drive shapes or have transforms."""
        return {*self.shapes, *self.transforms}

    @property
    def has_jaw(self) -> bool:
        return "jawOpen" in self.channels or "jaw" in self.joints

    @property
    def has_visemes(self) -> bool:
        """Whether any viseme that opens the mouth is mapped."""
        return not self.channels.isdisjoint(OPEN)

    @property
    def has_mouth(self) -> bool:
        return self.has_jaw or self.has_visemes

    def view_of(self, character: Character) -> Character:
        """Return the character with its shapes named as this mapping names them."""
        return character.numbered if any(map(str.isdigit, self.shape_names)) else character

    def missing_from(self, character: Character) -> list[str]:
        """List the mapped shapes and joints that the character lacks."""
        shapes, joints = set(self.view_of(character).shape_names), set(character.joint_names)
        return [
            *(n for n in self.shape_names if n not in shapes),
            *(n for n in (*self.joints.values(), *self.transformed_joints) if n not in joints),
        ]

    def limited_to(self, character: Character) -> Self:
        """Return a copy without the shapes and joints that the character lacks."""
        shapes, joints = set(self.view_of(character).shape_names), set(character.joint_names)
        return replace(
            self,
            shapes={channel: _only(gains, shapes) for channel, gains in self.shapes.items()},
            joints={role: name for role, name in self.joints.items() if name in joints},
            transforms={channel: _only(transforms, joints) for channel, transforms in self.transforms.items()},
        ).ordered()

    def to_json(self) -> dict[str, Any]:
        sections = {key: msgspec.to_builtins(getattr(self, key)) for key in SECTIONS if getattr(self, key)}
        return {"format": FORMAT, "version": self.version, "joints": self.joints, "shapes": self.shapes, **sections}

    def save(self, path: Path) -> None:
        with replacing(path) as draft:
            draft.write_text(json.dumps(self.to_json(), indent=2, ensure_ascii=False) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.from_json(_read(path), str(path))

    @classmethod
    def from_json(cls, content: dict[str, Any], name: str) -> Self:
        """Validate and read a mapping. The version is optional, since a mapping inside a project may have none."""
        if isinstance(version := content.get("version"), int | float):
            check_version(version, VERSION, f"The mapping {name}")
        shapes, joints = content.get("shapes", {}), content.get("joints", {})
        if problem := _shape_problem(shapes) or _joint_problem(joints) or _misplaced(content):
            raise LipwrightError(f"In the mapping {name}, {problem}.")
        sections = {key: _section(content, key, name) for key in SECTIONS if key in content}
        return cls(shapes, joints, **sections, version=VERSION if version == VERSION else 1).ordered()


BY_NAMES = Mapping(version=1, is_automatic=True)
"""Stands for the automatic mapping of version 1, which projects of that time did not record."""


def _only(entries: dict[str, Any], names: Collection[str]) -> dict[str, Any]:
    return {name: entry for name, entry in entries.items() if name in names}


def _section(content: dict[str, Any], key: str, name: str) -> Any:
    try:
        section = msgspec.convert(content[key], SECTIONS[key])
    except msgspec.ValidationError as error:
        raise LipwrightError(f'In the mapping {name}, "{key}" is not valid ({error}).') from None
    if key in ("transforms", "binary", "overrides") and (unknown := set(section) - set(DRIVERS)):
        raise LipwrightError(f'In the mapping {name}, {min(unknown)!r} in "{key}" is neither a channel nor an emotion.')
    return section


def _read(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
        content = json.loads(data, object_pairs_hook=partial(_object, path)) if len(data) <= LARGEST_FILE else None
    except OSError as error:
        raise LipwrightError(f"The mapping {path} could not be read: {error.strerror}.") from None
    except json.JSONDecodeError as error:
        raise LipwrightError(f"The mapping {path} is not valid JSON, at line {error.lineno}: {error.msg}.") from None
    except (ValueError, RecursionError):
        raise LipwrightError(f"The mapping {path} is not JSON text in UTF-8.") from None
    if (
        not isinstance(content, dict)
        or content.get("format") != FORMAT
        or not isinstance(content.get("version"), int | float)
    ):
        raise LipwrightError(f'{path} is not a mapping: those hold "format": "{FORMAT}" and "version": {VERSION}.')
    return content


def _object(path: Path, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuse a key that is there twice, of which JSON would keep only the last. Comments may repeat."""
    content: dict[str, Any] = {}
    for key, value in pairs:
        if key in content and content[key] != value and (key in ROLES or not isinstance(value, str)):
            raise LipwrightError(f'In the mapping {path}, "{key}" is there twice: join the two, or remove one.')
        content[key] = value
    return content


def _misplaced(content: dict[str, Any]) -> str | None:
    """Find channels or roles outside "shapes" and "joints". Other keys are the user's own notes."""
    for key, value in content.items():
        for section, names in (("shapes", TARGETS), ("joints", ROLES)):
            if key in names and key not in EMOTIONS:
                return f'"{key}" must be inside "{section}"'
            if key not in (section, *SECTIONS) and isinstance(value, dict) and not value.keys().isdisjoint(names):
                return f'"{key}" must be named "{section}"'
    return None


def _shape_problem(shapes: object) -> str | None:
    if not isinstance(shapes, dict):
        return '"shapes" must be an object with an entry for each channel'
    for channel, gains in shapes.items():
        if channel not in TARGETS:
            return (
                f"{channel!r} is neither an ARKit shape, such as jawOpen, an Oculus viseme, such as aa, nor an emotion"
            )
        if not isinstance(gains, dict) or not all(
            isinstance(gain, int | float) and abs(gain) <= LARGEST_GAIN for gain in gains.values()
        ):
            return f'{channel} must be written as {{"shape name": gain}}, with gains no larger than {LARGEST_GAIN}'
    return None


def _joint_problem(joints: object) -> str | None:
    if not isinstance(joints, dict):
        return '"joints" must be an object with an entry for each role'
    for role, name in joints.items():
        if role not in ROLES:
            return f"{role!r} is not one of the roles {', '.join(ROLES)}"
        if not isinstance(name, str | None):
            return f"{role} must be the name of a joint"
    return None
