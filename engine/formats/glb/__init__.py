"""Binary glTF, which is always in metres with y up."""

from pathlib import Path

from ...face.character import Character
from ...system.files import replacing
from ..common.clip import Clip
from ..common.signature import sign
from ..common.source import body_clip_name
from . import original, scene, vrma
from .animation import add_animation
from .body import BodyClip, animations


def write(clip: Clip, path: Path) -> None:
    """Write a GLB. A character that came from glTF is written as its source file with one more animation."""
    character = clip.puppet.character
    gltf, nodes = original.reopen(character) if original.exists(character) else scene.build(character)
    name = body_clip_name(clip, animations(gltf.document))
    add_animation(gltf, nodes, clip, BodyClip(original.document_of(character), name, clip) if name else None)
    gltf.add_placeholder()
    gltf.save(path)
    if {"VRM", "VRMC_vrm"}.intersection(gltf.document.get("extensions") or ()):
        # A VRM player overwrites the morphs and bones of a glTF animation on every frame.
        vrma.write(clip, beside := clip.staging.side_file(".vrma"))
        sign(beside)


def write_character(character: Character, path: Path) -> None:
    """Save a character with no animation."""
    gltf, _ = scene.build(character)
    with replacing(path) as draft:
        gltf.save(draft)


def body_clips(character: Character) -> list[str] | None:
    return list(animations(original.document_of(character).json)) if original.exists(character) else None
