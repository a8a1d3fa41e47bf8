"""Binary glTF, which is always in metres with y up."""

from pathlib import Path
from typing import Any

from ...face.character import Character
from ...system.files import replacing
from ..common.clip import Clip
from ..common.signature import PLACEHOLDER
from . import original, scene
from .animation import add_animation

SIGNATURE_KEY = "lipwright"


def write(clip: Clip, path: Path) -> None:
    """Write a GLB. A character that came from glTF is written as its source file with one more animation."""
    character = clip.puppet.character
    gltf, nodes = original.reopen(character) if original.exists(character) else scene.build(character)
    add_animation(gltf, nodes, clip)
    gltf.document = _with_placeholder(gltf.document)
    gltf.save(path)


def write_character(character: Character, path: Path) -> None:
    """Save a character with no animation."""
    gltf, _ = scene.build(character)
    with replacing(path) as draft:
        gltf.save(draft)


def _with_placeholder(document: dict[str, Any]) -> dict[str, Any]:
    """Put the checksum's placeholder first in the document, in the asset's extras if those are an object."""
    asset = document.pop("asset", {"version": "2.0"})
    if isinstance(extras := asset.pop("extras", {}), dict):
        extras.pop(SIGNATURE_KEY, None)
        extras = {SIGNATURE_KEY: PLACEHOLDER, **extras}
    return {"asset": {"extras": extras, **asset}, **document}
