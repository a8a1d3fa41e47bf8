"""Checks and conversions for the formats that add an animation to a character's source file."""

import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from fractions import Fraction

import numpy as np

from ...characters import MALFORMED
from ...errors import LipwrightError
from ...face.character import Character, Mesh
from ...face.mapping_summary import listed
from .cubic import EXACT

LONGEST_BODY_CLIP = 3600
"""Seconds."""


@contextmanager
def reopening(character: Character) -> Iterator[None]:
    """Explain a failure to find in a character's file what was loaded from it."""
    try:
        yield
    except (OSError, *MALFORMED) as error:
        raise LipwrightError(
            f"{character.source} has moved or changed since it was opened: open the character again."
        ) from error


@contextmanager
def reading_body_clip(character: Character, name: str) -> Iterator[None]:
    try:
        yield
    except MALFORMED as error:
        raise LipwrightError(f"In {character.source}, the animation '{name}' is damaged.") from error


def shift_matrix(character: Character, joint: int) -> np.ndarray:
    """Return the (3, 3) matrix from a joint's shifts to its translation in the source, which keeps its own scale."""
    own = character.joints[joint]
    assert own.parent_space is not None
    axes = character.world_rest[joint, :3, :3] @ own.rest[:3, :3].T
    return own.parent_space @ np.linalg.inv(character.placement[:3, :3]) @ axes


def follower_offsets(mesh: Mesh) -> dict[str, np.ndarray]:
    """Convert a follower's derived offsets to the space that its vertices have in the source."""
    axes = np.zeros((mesh.joints.max() + 1, 3, 3))
    for joint in np.unique(mesh.joints).tolist():
        axes[joint] = mesh.bind_axes[joint]
    to_source = np.linalg.pinv(np.einsum("vk,vkij->vij", mesh.skin, axes[mesh.joints]))
    shapes = ((name, mesh.shapes[name]) for name in mesh.derived)
    return {name: np.einsum("vij,vj->vi", to_source[shape.indices], shape.offsets) for name, shape in shapes}


def check_body_clip(character: Character, name: str, names: Collection[str]) -> None:
    """Refuse a body clip that is not among the `names`."""
    if not names:
        raise LipwrightError(
            f"{character.name} has no body clip for this export. A clip must be in the character's file, and the export"
            " must have that file's format, unit and up axis."
        )
    if name not in names:
        raise LipwrightError(f"{character.name} has no animation called '{name}': choose from {listed(list(names))}.")


def body_clip_times(name: str, seconds: float, rate: Fraction, at_least: int, part: range | None = None) -> np.ndarray:
    """Return the time of each of a body clip's frames within `part`, and of more frames up to `at_least`."""
    if not seconds <= LONGEST_BODY_CLIP:
        raise LipwrightError(f"The body clip '{name}' is longer than an hour: use a shorter one.")
    own = math.ceil(seconds * rate - EXACT) + 1
    first, stop = (part.start, min(part.stop, own)) if part else (0, own)
    return np.arange(first, max(stop, first + at_least)) / float(rate)


def held(values: np.ndarray, count: int) -> np.ndarray:
    """Lengthen (T, N) values to `count` frames by repeating the last."""
    return np.pad(values, ((0, count - len(values)), (0, 0)), "edge")
