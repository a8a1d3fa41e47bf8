"""VRM Animation: a GLB whose nodes stand for any avatar's expressions, bones and gaze."""

from pathlib import Path
from typing import Any

import numpy as np

from ...face import quaternions
from ...system.log import LOG
from ..common.avatar import EYES, PRESETS, SKELETON, VOWELS, arkit_expressions, avatar_curves
from ..common.clip import Clip
from ..common.keys import FULL_QUATERNION, Keyer
from .animation import GltfAnimation
from .builder import Builder

EXTENSION = "VRMC_vrm_animation"


def write(clip: Clip, path: Path) -> None:
    puppet, gltf, keyer = clip.puppet, Builder(), Keyer(clip)
    batches = [avatar_curves(puppet, clip.whole, frames, clip.rate, clip.options.parts) for frames in clip.batches()]
    expressions, rotations, gaze = (
        {name: np.concatenate([curves[name] for curves in group]) for name in group[0]}
        for group in zip(*batches, strict=True)
    )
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


def _add_skeleton(gltf: Builder) -> dict[str, int]:
    """Add the humanoid's nodes. The eyes are left out: only the gaze may turn them."""
    nodes: dict[str, int] = {}
    for name, (parent, offset) in SKELETON.items():
        if name not in EYES:
            nodes[name] = gltf.add("nodes", {"name": name, "translation": offset})
            if parent:
                gltf.document["nodes"][nodes[parent]].setdefault("children", []).append(nodes[name])
    return nodes
