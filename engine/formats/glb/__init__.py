"""Binary glTF, which is always in metres with y up."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from ...face import quaternions
from ...face.character import Character
from ...system.files import replacing
from ...system.log import LOG
from ..common.body import BodyMotion
from ..common.clip import Clip
from ..common.signature import sign
from ..common.source import check_body_clip, reading_body_clip
from . import original, scene, vrma
from .animation import add_animation, own_rotation
from .body import GltfBodyClip, clip_names


def write(clip: Clip, path: Path) -> None:
    """Write a GLB. A character that came from glTF is written as its source file with one more animation."""
    character = clip.puppet.character
    gltf, nodes = original.reopen(character) if original.exists(character) else scene.build(character)
    if character.drawn_shapes:
        LOG.warning(f"{character.name} speaks by its textures, so its GLB is rebuilt. A VRM player needs a .vrma.")
    body = None
    if name := clip.options.body_clip:
        check_body_clip(character, name, clip_names(gltf.document))  # A rebuilt scene has none, and may have no file.
        body = GltfBodyClip(original.document_of(character), character, name, clip.rate, len(clip.frames), clip.part)
    add_animation(gltf, nodes, clip, body)
    gltf.add_placeholder()
    gltf.save(path)
    if {"VRM", "VRMC_vrm"}.intersection(gltf.document.get("extensions") or ()):
        # A VRM player overwrites the morphs and bones of a glTF animation on every frame.
        beside, linear = clip.staging.side_file(".vrma"), replace(clip.options, keys="linear")
        vrma.write(replace(clip, options=linear), beside)  # three-vrm misreads cubic keys.
        sign(beside)


def write_character(character: Character, path: Path) -> None:
    """Save a character with no animation."""
    gltf, _ = scene.build(character)
    with replacing(path) as draft:
        gltf.save(draft)


def body_clips(character: Character) -> list[str] | None:
    return clip_names(original.document_of(character).json) if original.exists(character) else None


def body_motion(character: Character, name: str, rate: Fraction) -> BodyMotion:
    source, nodes = original.source_of(character)
    body = GltfBodyClip(source, character, name, rate, 1)
    turns, moves, weights = {}, {}, dict[str, np.ndarray]()
    with reading_body_clip(character, name):
        for joint, node in enumerate(nodes.joints):
            rest = own_rotation(record := source.json["nodes"][node])
            if (rotations := body.values(node, "rotation")) is not None:
                turns[joint] = quaternions.product(quaternions.inverse(rest), rotations)
            if (translations := body.values(node, "translation")) is not None:
                moves[joint] = translations - record.get("translation", 0)
        for node, names in nodes.shapes.items():
            if (curves := body.values(node, "weights", len(names))) is not None:
                weights |= dict(zip(names, curves.T, strict=True))
        return BodyMotion.of(character, len(body.seconds), turns, moves, weights)
