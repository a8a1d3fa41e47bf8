"""Autodesk's FBX, which no library writes with its shape animation."""

from pathlib import Path

from ...errors import LipwrightError
from ...face.character import Character
from ..common.clip import Clip
from ..common.keys import Keys
from . import original, records, scene
from .curves import add_animation
from .document import FbxDocument


def write(clip: Clip, path: Path) -> None:
    """Write a binary FBX file. A character that came from FBX is written as its source file with one more animation."""
    options = clip.options
    try:
        if original.is_kept(clip):
            static = original.reopen(clip.puppet.character, options.animation_only)
        else:
            static = scene.build(clip.rig, options.up, options.animation_only, options.preset == "unreal")
        document = FbxDocument(static.packed.next_id)
        take = add_animation(document, Keys.of(clip), static)
        with path.open("wb") as file:
            sections = document.sections(static.packed, take)
            records.write(sections, file, static.packed.version, pause=lambda: clip.report(1.0))
    except OverflowError:
        raise LipwrightError("An FBX file holds at most 4 GB: export a shorter range, or set a tolerance.") from None


def body_clips(character: Character) -> list[str] | None:
    return list(original.reopen(character, False).clips) if original.exists(character) else None
