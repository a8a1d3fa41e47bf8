"""What VRM 0.x and 1.0 add to glTF: which way the avatar faces, and what its shapes and bones are for."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...face.channels import FULL_GAZE, sides
from ...face.character import Declared, Joint, Mesh
from .schema import ABSENT, BlendShapeGroup, Gltf, TextureBind, Vrm, VrmExpression

ROLES = {"neck": "neck", "head": "head", "leftEye": "eyeLeft", "rightEye": "eyeRight", "jaw": "jaw"}

PRESETS = {
    "aa": ("aa",), "ih": ("ih",), "ou": ("ou",), "ee": ("E",), "oh": ("oh",),
    "blink": sides("eyeBlink"), "blinkleft": ("eyeBlinkLeft",), "blinkright": ("eyeBlinkRight",),
    "lookup": sides("eyeLookUp"), "lookdown": sides("eyeLookDown"),
    "lookleft": ("eyeLookOutLeft", "eyeLookInRight"), "lookright": ("eyeLookInLeft", "eyeLookOutRight"),
    "relaxed": ("joy",), "happy": ("joy",), "angry": ("anger",), "sad": ("sadness",), "surprised": ("amazement",),
}  # fmt: skip
"""Each preset's channels. Of two presets for one channel, the later wins."""
OLDER_PRESETS = {
    "a": "aa", "i": "ih", "u": "ou", "e": "ee", "o": "oh", "blink_l": "blinkleft", "blink_r": "blinkright",
    "joy": "happy", "fun": "relaxed", "sorrow": "sad",
}  # fmt: skip
LOOKS = {"lookup": "up", "lookdown": "down", "lookleft": "out", "lookright": "out"}


@dataclass
class Expression:
    """An expression of either version of VRM."""

    name: str
    """A preset's name in lower case, as VRM 1.0 has it, or else the author's own."""
    shapes: dict[str, float]
    textures: dict[int, TextureBind] = field(default_factory=dict)
    """By material."""
    colors: dict[int, list[float]] = field(default_factory=dict)
    is_binary: bool = False
    overrides: dict[str, str] = field(default_factory=dict)


def placement(gltf: Gltf) -> np.ndarray:
    """Return the matrix that turns the avatar to face +z. Only VRM 0.x faces -z."""
    return np.diag([-1.0, 1, -1, 1]) if gltf.extensions.older_vrm and not gltf.extensions.vrm else np.eye(4)


def expressions(gltf: Gltf, meshes: Sequence[Mesh]) -> list[Expression]:
    avatar, targets = _avatar(gltf), {mesh.node: list(mesh.shapes) for mesh in meshes}
    nodes = {node.mesh: index for index, node in enumerate(gltf.nodes)}

    def shapes(binds: list[tuple[int, int, float]]) -> dict[str, float]:
        known = [(node, index, gain) for node, index, gain in binds if 0 <= index < len(targets.get(node, []))]
        return {targets[node][index]: min(gain, 1) for node, index, gain in known if gain > 0}

    found = [
        _newer(name, own, shapes([(bind.node, bind.index, bind.weight) for bind in own.morph_target_binds]))
        for name, own in (avatar.expressions.custom | avatar.expressions.preset).items()
    ]
    return found + [
        _older(gltf, own, shapes([(nodes.get(bind.mesh, ABSENT), bind.index, bind.weight / 100) for bind in own.binds]))
        for own in avatar.blend_shape_master.blend_shape_groups
    ]


def declared(gltf: Gltf, found: Sequence[Expression], joints: Sequence[Joint]) -> Declared:
    """Describe the avatar by channels. A preset is keyed by its channels, and any other expression by its own name."""
    by_expressions, ranges = _look_at(_avatar(gltf))
    order = {name: place for place, name in enumerate(PRESETS)}
    chosen: dict[str, Expression] = {}
    for expression in sorted((each for each in found if each.shapes), key=lambda each: order.get(each.name, -1)):
        chosen |= dict.fromkeys(PRESETS.get(expression.name, (expression.name,)), expression)
    shapes, look_scales = {}, {}
    for channel, expression in chosen.items():
        share = 1 / len(PRESETS.get(expression.name, (channel,)))
        if by_expressions and expression.name in LOOKS:
            largest, weight = ranges[LOOKS[expression.name]]
            look_scales[channel] = min(FULL_GAZE * weight / max(largest, 1), 2)
        shapes[channel] = {name: share * gain for name, gain in expression.shapes.items()}
    return Declared(
        shapes,
        _bones(_avatar(gltf), joints),
        tuple(channel for channel, expression in chosen.items() if expression.is_binary),
        {channel: expression.overrides for channel, expression in chosen.items() if expression.overrides},
        {} if by_expressions else ranges,
        look_scales,
    )


def _avatar(gltf: Gltf) -> Vrm:
    return gltf.extensions.vrm or gltf.extensions.older_vrm or Vrm()


def _bones(avatar: Vrm, joints: Sequence[Joint]) -> dict[str, str]:
    listed = avatar.humanoid.human_bones
    entries = listed if isinstance(listed, dict) else {entry.bone: entry for entry in listed}
    names = {joint.node: joint.name for joint in joints}
    return {ROLES[bone]: names[entry.node] for bone, entry in entries.items() if bone in ROLES and entry.node in names}


def _preset(name: str) -> str:
    preset = OLDER_PRESETS.get(name.lower(), name.lower())
    return preset if preset in PRESETS else name


def _newer(name: str, source: VrmExpression, shapes: dict[str, float]) -> Expression:
    overrides = {"mouth": source.override_mouth, "blink": source.override_blink, "lookAt": source.override_look_at}
    colors = [bind for bind in source.material_color_binds if bind.type == "color" and len(bind.target_value) == 4]
    return Expression(
        _preset(name),
        shapes,
        {bind.material: bind for bind in source.texture_transform_binds},
        {bind.material: bind.target_value for bind in colors},
        source.is_binary,
        {part: kind for part, kind in overrides.items() if kind in ("block", "blend")},
    )


def _older(gltf: Gltf, group: BlendShapeGroup, shapes: dict[str, float]) -> Expression:
    name = group.name if group.preset_name.lower() in ("", "unknown") else group.preset_name
    expression = Expression(_preset(name), shapes, is_binary=group.is_binary)
    materials = {material.name: index for index, material in enumerate(gltf.materials)}
    for value in group.material_values:
        if (material := materials.get(value.material_name)) is None or len(value.target_value) != 4:
            continue
        if value.property_name.startswith("_MainTex_ST"):
            # Unity's v increases up the image.
            wide, tall, across, up = value.target_value
            expression.textures[material] = TextureBind(material, (wide, tall), (across, 1 - tall - up))
        elif value.property_name == "_Color":
            expression.colors[material] = [
                *(max(part, 0) ** 2.2 for part in value.target_value[:3]),
                value.target_value[3],
            ]
    return expression


def _look_at(avatar: Vrm) -> tuple[bool, dict[str, tuple[float, float]]]:
    """Return whether expressions turn the eyes, and each direction's largest input and output."""
    if new := avatar.look_at:
        maps = [new.range_map_horizontal_inner, new.range_map_horizontal_outer]
        maps += [new.range_map_vertical_up, new.range_map_vertical_down]
        kind, ranges = new.type, [(each.input_max_value, each.output_scale) for each in maps]
    elif kind := (old := avatar.first_person).look_at_type_name:
        curves = [old.look_at_horizontal_inner, old.look_at_horizontal_outer]
        curves += [old.look_at_vertical_up, old.look_at_vertical_down]
        ranges = [(each.x_range, each.y_range) for each in curves]
    else:
        return False, {}
    limited = [(min(max(largest, 0), 180), min(max(output, 0), 180)) for largest, output in ranges]
    return kind.lower() != "bone", dict(zip(("in", "out", "up", "down"), limited, strict=True))
