"""VRM Animation: a GLB whose nodes stand for any avatar's expressions, bones and gaze."""

from pathlib import Path
from typing import Any

import numpy as np

from ...face import quaternions
from ...face.channels import FULL_GAZE
from ...face.puppet import Puppet
from ...system.log import LOG
from ..common.avatar import EYES, PRESETS, SKELETON, VOWELS, arkit_expressions, avatar_curves, eye_reach
from ..common.caching import cached_on_first_argument
from ..common.clip import Clip
from ..common.keys import FULL_QUATERNION, Keyer
from ..common.source import reopening
from . import original
from .animation import GltfAnimation
from .builder import Builder

EXTENSION = "VRMC_vrm_animation"
WIDEST_LOOK = 89.0
"""Degrees. A player takes the angles back from a rotation, which is ambiguous at a pitch of 90."""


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
        angles = np.mean(list(gaze.values()), axis=0)
        sideways, down, up = _look_gains(puppet)
        angles = angles * np.where(angles < 0, (sideways, down), (sideways, up))
        looks = quaternions.from_angles(*angles.clip(-WIDEST_LOOK, WIDEST_LOOK).T)
        animation.add(node, "rotation", keyer.curve(looks, FULL_QUATERNION, False))
    animation.finish()
    gltf.document["scene"] = gltf.add("scenes", {"nodes": [0, *range(len(bones), len(gltf.document["nodes"]))]})
    gltf.document |= {"extensionsUsed": [EXTENSION], "extensions": {EXTENSION: extension}}
    gltf.add_placeholder()
    gltf.save(path)
    character = puppet.character
    if character.declared_joints and not ("aa" in character.declared_shapes or arkit_expressions(puppet)):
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


@cached_on_first_argument
def _look_gains(puppet: Puppet) -> list[float]:
    """Return the factors for looking sideways, down and up that undo a VRM's range maps.

    A usual map turns the eyes by a ninth of the angle, which would leave a speaker's gaze almost still.
    """
    character = puppet.character
    found = original.document_of(character).json.get("extensions") if original.exists(character) else None
    with reopening(character):
        if look := (found or {}).get("VRMC_vrm", {}).get("lookAt"):
            prefix, is_by_bones, fields = "rangeMap", look.get("type") != "expression", ("inputMaxValue", "outputScale")
        elif look := (found or {}).get("VRM", {}).get("firstPerson"):
            prefix, is_by_bones, fields = "lookAt", look.get("lookAtTypeName") != "BlendShape", ("xRange", "yRange")
        else:
            return [1, 1, 1]
        wanted, usual = (eye_reach(puppet), (90, 10)) if is_by_bones else (1 / FULL_GAZE, (90, 1))
        maps = (look.get(prefix + way, {}) for way in ("HorizontalOuter", "VerticalDown", "VerticalUp"))
        ranges = (map(each.get, fields, usual) for each in maps)
        return [wanted * widest / output if output else 1 for widest, output in ranges]
