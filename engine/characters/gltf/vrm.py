"""What VRM 0.x and 1.0 add to glTF: which way the avatar faces, and what its shapes and bones are for."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...face.channels import sides
from ...face.character import Joint, Mesh
from .document import Json, extension

ROLES = {"neck": "neck", "head": "head", "leftEye": "eyeLeft", "rightEye": "eyeRight", "jaw": "jaw"}

PRESETS = {
    "aa": ("aa",), "ih": ("ih",), "ou": ("ou",), "ee": ("E",), "oh": ("oh",),
    "blinkleft": ("eyeBlinkLeft",), "blinkright": ("eyeBlinkRight",),
    "lookup": sides("eyeLookUp"), "lookdown": sides("eyeLookDown"),
    "lookleft": ("eyeLookOutLeft", "eyeLookInRight"), "lookright": ("eyeLookInLeft", "eyeLookOutRight"),
}  # fmt: skip
OLDER_PRESETS = {"a": "aa", "i": "ih", "u": "ou", "e": "ee", "o": "oh", "blink_l": "blinkleft", "blink_r": "blinkright"}


def placement(content: Json) -> np.ndarray:
    """VRM 0.x faces -z, and everything else +z."""
    older = extension(content, "VRM") and not extension(content, "VRMC_vrm")
    return np.diag([-1.0, 1, -1, 1]) if older else np.eye(4)


def bones(content: Json, joints: Sequence[Joint]) -> dict[str, str]:
    listed = extension(content, "VRMC_vrm", "VRM").get("humanoid", {}).get("humanBones", {})
    entries = listed if isinstance(listed, dict) else {entry.get("bone"): entry for entry in listed}
    names = {joint.node: joint.name for joint in joints}
    return {role: names[node] for bone, role in ROLES.items() if (node := entries.get(bone, {}).get("node")) in names}


def expressions(content: Json, meshes: Sequence[Mesh]) -> dict[str, dict[str, float]]:
    """Each expression's shapes and gains: a preset's under the channels that it stands for, others by their names."""
    targets = {mesh.node: list(mesh.shapes) for mesh in meshes}
    groups: dict[str, dict[str, float]] = {}
    for name, node, index, gain in _binds(content):
        if 0 <= index < len(targets.get(node, [])):
            groups.setdefault(name, {})[targets[node][index]] = gain
    declared: dict[str, dict[str, float]] = {}
    for name, gains in groups.items():
        channels = PRESETS.get(OLDER_PRESETS.get(name.lower(), name.lower()), (name,))
        declared |= {channel: {shape: gain / len(channels) for shape, gain in gains.items()} for channel in channels}
    return declared


def _binds(content: Json) -> Iterator[tuple[str, int, int, float]]:
    """Every expression's name, with the node, target and weight of each shape in it."""
    newer = extension(content, "VRMC_vrm").get("expressions", {})
    for name, expression in (newer.get("custom", {}) | newer.get("preset", {})).items():
        for bind in expression.get("morphTargetBinds", []):
            yield name, bind["node"], bind["index"], float(bind.get("weight", 1))
    nodes = {node.get("mesh"): index for index, node in enumerate(content.get("nodes", []))}
    for group in extension(content, "VRM").get("blendShapeMaster", {}).get("blendShapeGroups", []):
        preset = group.get("presetName") or "unknown"
        for bind in group.get("binds", []):
            name = group.get("name", "") if preset == "unknown" else preset
            yield name, nodes.get(bind["mesh"], -1), bind["index"], bind.get("weight", 100) / 100
