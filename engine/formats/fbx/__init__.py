"""Autodesk's FBX, which no library writes with its shape animation."""

from fractions import Fraction
from pathlib import Path

import numpy as np

from ...errors import LipwrightError
from ...face.character import Character
from ..common.body import BodyMotion
from ..common.clip import Clip
from ..common.keys import Keys
from ..common.source import body_clip_times, reading_body_clip
from . import original, records, scene
from .body import ROTATION, TRANSLATION, WEIGHT
from .curves import add_animation
from .document import FbxDocument


def write(clip: Clip, path: Path) -> None:
    """Write a binary FBX file. A character that came from FBX is written as its source file with one more animation."""
    options = clip.options
    try:
        if original.keeps_source(clip):
            static = original.reopen(clip.puppet.character, options.animation_only)
        else:
            static = scene.build(clip.rig, options.up, options.animation_only, options.preset == "unreal")
        document = FbxDocument(static.encoded.next_id)
        take = add_animation(document, Keys.of(clip), static)
        with path.open("wb") as file:
            sections = document.sections(static.encoded, take)
            records.write(sections, file, static.encoded.version, check_cancel=lambda: clip.report(1.0))
    except OverflowError:
        raise LipwrightError("An FBX file holds at most 4 GB: export a shorter range, or set a tolerance.") from None


def body_clips(character: Character) -> list[str] | None:
    return list(original.reopen(character, False).clips) if original.exists(character) else None


def body_motion(character: Character, name: str, rate: Fraction) -> BodyMotion:
    static = original.reopen(character, False)
    body = static.body_clip(character, name)
    times = body_clip_times(name, body.seconds, rate, 1)
    turns, moves, weights = {}, {}, {}
    with reading_body_clip(character, name):
        for joint, bone in enumerate(static.bones):
            turns[joint] = bone.turns_to(body.values((int(bone.id), ROTATION), bone.angles, times))
            moves[joint] = body.values((int(bone.id), TRANSLATION), bone.translation, times) - bone.translation
        for shape, default in zip(character.shape_names, character.default_weights, strict=True):
            for channel in static.channels.get(shape, [])[:1]:
                weights[shape] = body.values((int(channel.id), WEIGHT), np.array([100 * default]), times)[:, 0] / 100
        return BodyMotion.of(character, len(times), turns, moves, weights)
