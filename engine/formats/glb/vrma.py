"""VRM Animation: a GLB whose nodes stand for any avatar's expressions, bones and gaze."""

from pathlib import Path
from typing import Any

import numpy as np

from ...face import quaternions
from ...system.log import LOG
from ..common.avatar import EYES, PRESETS, SKELETON, VOWELS, AvatarCurves, arkit_expressions, avatar_curves
from ..common.clip import Clip
from ..common.keys import FULL_QUATERNION, Keyer
from .animation import GltfAnimation
from .builder import Builder

EXTENSION = "VRMC_vrm_animation"


def write(clip: Clip, path: Path) -> None:
    puppet, gltf, keyer = clip.puppet, Builder(), Keyer(clip)
    expressions, rotations, gaze = _curves(clip)
    animation, bones = GltfAnimation(gltf, clip), _add_skeleton(gltf)
    extension: dict[str, Any] = {
        "specVersion": "1.0",
        "humanoid": {"humanBones": {name: {"node": node} for name, node in bones.items()}},
    }
    for name, turns in rotations.items():
        animation.add(bones[name], "rotation", keyer.curve(turns, FULL_QUATERNION, False))
    for name, weights in expressions.items():
        node, kind = gltf.add("nodes", {"name": name}), "preset" if name in PRESETS else "custom"
        extension.setdefault("expressions", {}).setdefault(kind, {})[name] = {"node": node}
        is_of_lips = name in VOWELS or kind == "custom"
        animation.add(node, "translation", keyer.curve(weights.clip(0, 1)[:, None] * (1, 0, 0), 1, is_of_lips))
    if gaze:
        extension["lookAt"] = {"node": (node := gltf.add("nodes", {"name": "lookAt"}))}
        looks = quaternions.from_angles(*np.mean(list(gaze.values()), axis=0).T)
        animation.add(node, "rotation", keyer.curve(looks, FULL_QUATERNION, False))
    animation.finish()
    gltf.document["scene"] = gltf.add("scenes", {"nodes": [0, *range(len(bones), len(gltf.document["nodes"]))]})
    gltf.document |= {"extensionsUsed": [EXTENSION], "extensions": {EXTENSION: extension}}
    gltf.add_placeholder()
    gltf.save(path)
    character = puppet.character
    if character.declared.joints and not ("aa" in character.declared.shapes or arkit_expressions(puppet)):
        LOG.warning(f"{character.source} has no expressions for vowels, so {path.name} cannot move its mouth.")


def _curves(clip: Clip) -> AvatarCurves:
    """Sample every frame. In a scene, an expression that one line keys is at 0 in the batches that lack it."""
    whole = AvatarCurves({}, {}, {})
    for frames in clip.batches():
        batch = avatar_curves(clip.puppet, clip.whole, frames, clip.rate, clip.options.parts)
        rows = slice(frames.start - clip.frames.start, frames.stop - clip.frames.start)
        for joined, curves in zip(whole, batch, strict=True):
            for name, values in curves.items():
                if name not in joined:
                    joined[name] = np.zeros((len(clip.frames), *values.shape[1:]))
                joined[name][rows] = values
    return whole


def _add_skeleton(gltf: Builder) -> dict[str, int]:
    """Add the humanoid's nodes. The eyes are left out: only the gaze may turn them."""
    nodes: dict[str, int] = {}
    for name, (parent, offset) in SKELETON.items():
        if name not in EYES:
            nodes[name] = gltf.add("nodes", {"name": name, "translation": offset})
            if parent:
                gltf.document["nodes"][nodes[parent]].setdefault("children", []).append(nodes[name])
    return nodes
