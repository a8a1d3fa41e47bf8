"""Which of a character's shapes and joints each channel of a take drives."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from ..errors import LipwrightError
from ..files import replacing
from .channels import SHAPES, VISEMES
from .character import Character
from .visemes import OPEN

TARGETS = (*SHAPES, *VISEMES[1:])
"""The channels that can drive shapes. Silence is the face at rest."""

ROLES = ("neck", "head", "eyeLeft", "eyeRight", "jaw", "tongue")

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

    def with_shapes(self, channel: str, gains: dict[str, float]) -> Self:
        """A copy in which `channel` drives these shapes, or nothing."""
        shapes = self.shapes | {channel: dict(gains)}
        return replace(self, shapes={name: shapes[name] for name in TARGETS if shapes.get(name)})

    def with_joint(self, role: str, name: str | None) -> Self:
        joints = self.joints | {role: name or ""}
        return replace(self, joints={role: joints[role] for role in ROLES if joints.get(role)})

    @property
    def shape_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for gains in self.shapes.values() for name in gains))

    @property
    def has_jaw(self) -> bool:
        return "jawOpen" in self.shapes or "jaw" in self.joints

    @property
    def has_visemes(self) -> bool:
        """Whether any that opens the mouth is mapped."""
        return not self.shapes.keys().isdisjoint(OPEN)

    def missing_from(self, character: Character) -> list[str]:
        """The shapes and joints that it names and the character lacks."""
        shapes = [name for name in self.shape_names if name not in character.shape_names]
        return shapes + [name for name in self.joints.values() if name not in character.joint_names]

    def limited_to(self, character: Character) -> Self:
        """A copy without what the character lacks."""
        shapes = {
            channel: kept
            for channel, gains in self.shapes.items()
            if (kept := {name: gain for name, gain in gains.items() if name in character.shape_names})
        }
        joints = {role: name for role, name in self.joints.items() if name in character.joint_names}
        return replace(self, shapes=shapes, joints=joints)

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
        shapes, joints = content.get("shapes", {}), content.get("joints", {})
        if problem := _shape_problem(shapes) or _joint_problem(joints):
            raise LipwrightError(f"In the mapping {name}, {problem}.")
        return cls(
            {channel: gains for channel, gains in shapes.items() if gains},
            {role: name for role, name in joints.items() if name},
        )


def _read(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes()) if path.stat().st_size <= LARGEST_FILE else None
    except OSError as error:
        raise LipwrightError(f"The mapping {path} could not be read: {error.strerror}.") from None
    except json.JSONDecodeError as error:
        raise LipwrightError(f"The mapping {path} is not valid JSON, at line {error.lineno}: {error.msg}.") from None
    except (ValueError, RecursionError):
        raise LipwrightError(f"The mapping {path} is not JSON text in UTF-8.") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT or not isinstance(content.get("version"), int):
        raise LipwrightError(f'{path} is not a mapping: those hold "format": "{FORMAT}" and "version": {VERSION}.')
    if content["version"] > VERSION:
        raise LipwrightError(f"The mapping {path} was saved by a newer Lipwright: update to open it.")
    return content


def _shape_problem(shapes: object) -> str | None:
    if not isinstance(shapes, dict):
        return '"shapes" must be an object with an entry for each channel'
    for channel, gains in shapes.items():
        if channel not in TARGETS:
            return f"'{channel}' is neither an ARKit shape, such as jawOpen, nor an Oculus viseme, such as aa"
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
            return f"'{role}' is not one of the roles {', '.join(ROLES)}"
        if not isinstance(name, str | None):
            return f"{role} must be the name of a joint"
    return None
