"""The sequencer's sound strips: their files and times, the lines that were made from them, and speakers' voices."""

import os
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from .child import UserError
from .rig import members_of
from .strips import lines_of, strips_of

LONGEST_OVERLAP = 0.25
"""Seconds. A line's handle may reach this far into the next sound."""


def scene_fps() -> float:
    return bpy.context.scene.render.fps / bpy.context.scene.render.fps_base


def file_start(sound: bpy.types.SoundStrip) -> float:
    """Return the scene's frame at which a strip's file begins."""
    return sound.frame_start - sound.animation_offset_start + sound.sound_offset * scene_fps()


def file_name(sound: bpy.types.SoundStrip) -> str:
    return bpy.path.basename(sound.sound.filepath) if sound.sound else ""


def file_of(strip: bpy.types.SoundStrip, project: Path) -> Path:
    """Return a strip's sound file. A packed one is written beside its project."""
    if not (sound := strip.sound):
        raise UserError(f"{strip.name} has no sound.")
    path = Path(bpy.path.abspath(sound.filepath, library=sound.library))
    if sound.packed_file:
        path = project.with_suffix(path.suffix)
        path.write_bytes(sound.packed_file.data)
    return path


def sound_of(action: bpy.types.Action) -> bpy.types.SoundStrip | None:
    """Return the sound strip that a line was made from, if it is in this scene under the same name."""
    source, editor = action.lipwright, bpy.context.scene.sequence_editor
    strip = editor.strips_all.get(source.sound) if editor and source.sound else None
    is_its_own = (
        strip and strip.type == "SOUND" and (source.scene == bpy.context.scene.name or source.file == file_name(strip))
    )
    return strip if is_its_own else None


def earlier_lines(character: Object, sound: bpy.types.SoundStrip) -> list[bpy.types.Action]:
    """List the lines that a sound's new line replaces: its own, then those of its file that play at the same time."""
    margin = LONGEST_OVERLAP * scene_fps()
    overlapping = [
        strip.action
        for _, strip in strips_of(members_of(character))
        if strip.action.lipwright.file == file_name(sound)
        and min(strip.frame_end, sound.frame_final_end) - max(strip.frame_start, sound.frame_final_start) > margin
    ]
    return list(dict.fromkeys([*(action for action in lines_of(character) if sound_of(action) == sound), *overlapping]))


def place_voice(answer: dict[str, Any], frame: float, replaced: list[bpy.types.Action]) -> None:
    """Add a speaker's voice as a sound strip, or replace the strip of an earlier file. A deleted one stays deleted."""
    editor = bpy.context.scene.sequence_editor_create()
    earlier = [action.lipwright.voice for action in replaced]
    old = sorted(
        (each for each in editor.strips_all if each.type == "SOUND" and file_name(each) in earlier),
        key=lambda it: it.name,
    )
    # Another character may have been given the same speaker, and keeps a strip.
    others = [each for each in bpy.data.actions if each.lipwright.voice in earlier and each not in replaced]
    is_shared = (sharing := sum(each.users > each.use_fake_user for each in others)) >= len(old) > 0
    old = old[sharing:]
    sounds = (old[0].parent_meta() or editor if old else editor).strips
    channel = old[0].channel if old else max((each.channel for each in sounds), default=0) + 1
    kept = {name: getattr(old[0], name) for name in ("mute", "volume", "pan")} if old else {}
    for strip in old:
        (strip.parent_meta() or editor).strips.remove(strip)
    if answer["voice"] and (old or is_shared or not any(earlier)):
        strip = sounds.new_sound(answer["name"], answer["voice"], channel, round(frame))
        strip.sound.filepath, strip.select = stored_path(answer["voice"]), False
        for name, value in kept.items():
            setattr(strip, name, value)


def absolute_path(stored: str) -> Path:
    """Expand a stored path. Symbolic links are kept, so that `stored_path` can make it relative again."""
    return Path(os.path.normpath(bpy.path.abspath(stored)))


def stored_path(path: str) -> str:
    """Make a path relative if it is inside the blend file's folder, so that they can move together."""
    is_inside = bpy.data.filepath and Path(path).is_relative_to(Path(bpy.data.filepath).parent)
    return bpy.path.relpath(path) if is_inside else path
