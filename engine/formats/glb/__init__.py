"""Binary glTF, which is always in metres with y up."""

from pathlib import Path

from ...face.character import Character
from ...files import replacing
from ..common.clip import Clip
from . import original, scene
from .animation import add_animation


def write(clip: Clip, path: Path) -> None:
    """A character that came from glTF is written as that file with one more animation."""
    character = clip.puppet.character
    gltf, nodes = original.reopen(character) if original.exists(character) else scene.build(character)
    add_animation(gltf, nodes, clip)
    gltf.save(path)


def write_character(character: Character, path: Path) -> None:
    """Save a character with no animation."""
    gltf, _ = scene.build(character)
    with replacing(path) as draft:
        gltf.save(draft)
