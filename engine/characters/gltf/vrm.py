"""What VRM 0.x and 1.0 add to glTF: which way the avatar faces, and what its shapes and bones are for."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...face.channels import sides
from ...face.character import Joint, Mesh
from .schema import ABSENT, Gltf, Vrm

ROLES = {"neck": "neck", "head": "head", "leftEye": "eyeLeft", "rightEye": "eyeRight", "jaw": "jaw"}

PRESETS = {
    "aa": ("aa",), "ih": ("ih",), "ou": ("ou",), "ee": ("E",), "oh": ("oh",),
    "blinkleft": ("eyeBlinkLeft",), "blinkright": ("eyeBlinkRight",),
    "lookup": sides("eyeLookUp"), "lookdown": sides("eyeLookDown"),
    "lookleft": ("eyeLookOutLeft", "eyeLookInRight"), "lookright": ("eyeLookInLeft", "eyeLookOutRight"),
}  # fmt: skip
OLDER_PRESETS = {"a": "aa", "i": "ih", "u": "ou", "e": "ee", "o": "oh", "blink_l": "blinkleft", "blink_r": "blinkright"}


def placement(gltf: Gltf) -> np.ndarray:
    """Return the matrix that turns the avatar to face +z. Only VRM 0.x faces -z."""
    return np.diag([-1.0, 1, -1, 1]) if gltf.extensions.older_vrm and not gltf.extensions.vrm else np.eye(4)


def bones(gltf: Gltf, joints: Sequence[Joint]) -> dict[str, str]:
    listed = _avatar(gltf).humanoid.human_bones
    entries = listed if isinstance(listed, dict) else {entry.bone: entry for entry in listed}
    names = {joint.node: joint.name for joint in joints}
    return {ROLES[bone]: names[entry.node] for bone, entry in entries.items() if bone in ROLES and entry.node in names}


def expressions(gltf: Gltf, meshes: Sequence[Mesh]) -> dict[str, dict[str, float]]:
    """Return each expression's shapes and gains. A preset is keyed by its channels, and any other by its own name."""
    targets = {mesh.node: list(mesh.shapes) for mesh in meshes}
    groups: dict[str, dict[str, float]] = {}
    for name, node, index, gain in _binds(gltf):
        if 0 <= index < len(targets.get(node, [])):
            groups.setdefault(name, {})[targets[node][index]] = min(max(gain, 0), 1)
    declared: dict[str, dict[str, float]] = {}
    for name, gains in groups.items():
        channels = PRESETS.get(OLDER_PRESETS.get(name.lower(), name.lower()), (name,))
        declared |= {channel: {shape: gain / len(channels) for shape, gain in gains.items()} for channel in channels}
    return declared


def _avatar(gltf: Gltf) -> Vrm:
    return gltf.extensions.vrm or gltf.extensions.older_vrm or Vrm()


def _binds(gltf: Gltf) -> Iterator[tuple[str, int, int, float]]:
    """Yield the expression's name, the node, the target and the weight of each shape in each expression."""
    avatar = _avatar(gltf)
    for name, expression in (avatar.expressions.custom | avatar.expressions.preset).items():
        for bind in expression.morph_target_binds:
            yield name, bind.node, bind.index, bind.weight
    nodes = {node.mesh: index for index, node in enumerate(gltf.nodes)}
    for group in avatar.blend_shape_master.blend_shape_groups:
        name = group.name if group.preset_name.lower() in ("", "unknown") else group.preset_name
        for bind in group.binds:
            yield name, nodes.get(bind.mesh, ABSENT), bind.index, bind.weight / 100
