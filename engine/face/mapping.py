"""Which of a character's shapes and joints each channel of a take drives."""

import json
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

from ..errors import LipwrightError
from ..system.files import replacing
from ..system.versions import check_version
from .channels import SHAPES, VISEMES
from .character import Character
from .visemes import OPEN

TARGETS = (*SHAPES, *VISEMES[1:])
"""The channels that can drive shapes. Silence is the face at rest."""

ROLES = ("neck", "head", "eyeLeft", "eyeRight", "jaw", "lowerLip", "tongue")

FORMAT = "lipwright-mapping"
VERSION = 1
LARGEST_GAIN = 10
LARGEST_FILE = 10_000_000


@dataclass(frozen=True)
class Mapping:
    shapes: dict[str, dict[str, float]] = field(default_factory=dict)
    """For each mapped channel of `TARGETS`, the gain of each shape that it drives."""
    joints: dict[str, str] = field(default_factory=dict)
    """For each filled role of `ROLES`, the name of its joint."""

    @classmethod
    def ordered(cls, shapes: dict[str, dict[str, float]], joints: dict[str, str]) -> Self:
        """Make a mapping with channels and roles in the standard order, omitting those that drive nothing."""
        return cls(
            {channel: dict(shapes[channel]) for channel in TARGETS if shapes.get(channel)},
            {role: joints[role] for role in ROLES if joints.get(role)},
        )

    def with_shapes(self, channel: str, gains: dict[str, float]) -> Self:
        """Return a copy in which `channel` drives these shapes. Empty `gains` unmap it."""
        return self.ordered(self.shapes | {channel: gains}, self.joints)

    def with_joint(self, role: str, name: str | None) -> Self:
        return self.ordered(self.shapes, self.joints | {role: name or ""})

    @property
    def shape_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for gains in self.shapes.values() for name in gains))

    @property
    def has_jaw(self) -> bool:
        return "jawOpen" in self.shapes or "jaw" in self.joints

    @property
    def has_visemes(self) -> bool:
        """Whether any viseme that opens the mouth is mapped."""
        return not self.shapes.keys().isdisjoint(OPEN)

    def missing_from(self, character: Character) -> list[str]:
        """List the mapped shapes and joints that the character lacks."""
        shapes, joints = set(character.shape_names), set(character.joint_names)
        return [
            *(n for n in self.shape_names if n not in shapes),
            *(n for n in self.joints.values() if n not in joints),
        ]

    def limited_to(self, character: Character) -> Self:
        """Return a copy without the shapes and joints that the character lacks."""
        joints = {role: name for role, name in self.joints.items() if name in character.joint_names}
        return self.ordered(self.limited_to_shapes(set(character.shape_names)).shapes, joints)

    def limited_to_shapes(self, names: set[str]) -> Self:
        """Return a copy that drives no shapes but these."""
        shapes = {
            channel: {name: gains[name] for name in gains if name in names} for channel, gains in self.shapes.items()
        }
        return self.ordered(shapes, self.joints)

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, "version": VERSION, "joints": self.joints, "shapes": self.shapes}

    def save(self, path: Path) -> None:
        with replacing(path) as draft:
            draft.write_text(json.dumps(self.to_json(), indent=2, ensure_ascii=False) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.from_json(_read(path), str(path))

    @classmethod
    def from_json(cls, content: dict[str, Any], name: str) -> Self:
        """Validate and read a mapping. The version is optional, since a mapping inside a project has none."""
        if isinstance(version := content.get("version"), int | float):
            check_version(version, VERSION, f"The mapping {name}")
        shapes, joints = content.get("shapes", {}), content.get("joints", {})
        if problem := _shape_problem(shapes) or _joint_problem(joints) or _misplaced(content):
            raise LipwrightError(f"In the mapping {name}, {problem}.")
        return cls.ordered(shapes, joints)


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
            if key in names:
                return f'"{key}" must be inside "{section}"'
            if key != section and isinstance(value, dict) and not value.keys().isdisjoint(names):
                return f'"{key}" must be named "{section}"'
    return None


def _shape_problem(shapes: object) -> str | None:
    if not isinstance(shapes, dict):
        return '"shapes" must be an object with an entry for each channel'
    for channel, gains in shapes.items():
        if channel not in TARGETS:
            return f"{channel!r} is neither an ARKit shape, such as jawOpen, nor an Oculus viseme, such as aa"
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
