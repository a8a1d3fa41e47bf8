"""Working out a character's mapping from what its file declares and what its shapes are called."""

from collections import Counter

import numpy as np

from ...assets import ASSETS
from .channels import COLUMN, MOUTH, VISEMES, sides
from .character import Character
from .deformer import deformer_of
from .lips import find_lips, jaw_opening
from .mapping import TARGETS, Mapping
from .roles import find_joints
from .spellings import shape_meaning

Gains = dict[str, dict[str, float]]

SHIPPED = ASSETS / "mappings"
LARGEST_JAW_GAIN = 2.0
EXPRESSIVE = (*sides("mouthSmile"), *sides("mouthFrown"))
"""The mouth shapes that can be laid over visemes without speaking a second time."""


def automatic_mapping(character: Character) -> Mapping:
    if character.mapping:
        return Mapping.from_json(character.mapping, f"in {character.name}")
    shapes = _with_full_jaw(automatic_shapes(character), character)
    mapping = Mapping({channel: shapes[channel] for channel in TARGETS if channel in shapes})
    deformer = deformer_of(character)
    face, mouth = deformer.motion(mapping.shape_names), deformer.motion(shapes.get("jawOpen") or shapes.get("aa", {}))
    for role, name in find_joints(character, face, mouth).items():
        mapping = mapping.with_joint(role, name)
    return mapping


def automatic_shapes(character: Character) -> Gains:
    """The part of the mapping that needs names alone."""
    return _shipped_shapes(character) or _one_mouth(_named_shapes(character) | _declared_shapes(character))


def _with_full_jaw(shapes: Gains, character: Character) -> Gains:
    """Takes are made for the reference head, so a jawOpen that parts the lips less than its does would mumble."""
    deformer = deformer_of(character)
    offsets = deformer.offsets(np.array([shapes.get("jawOpen", {}).get(name, 0) for name in character.shape_names]))
    if (lips := find_lips(deformer.rest, deformer.rest + offsets, deformer.triangles)) is None:
        return shapes
    gain = round(min(float(jaw_opening() / lips.gap(offsets[1])), LARGEST_JAW_GAIN), 2)
    if gain < 1.03:
        return shapes
    paired = shapes.keys() & {"jawOpen", "mouthClose"}
    return shapes | {channel: {name: gain * own for name, own in shapes[channel].items()} for channel in paired}


def _shipped_shapes(character: Character) -> Gains:
    """Those of a mapping that comes with Lipwright, if the character has nearly all that it names."""
    for path in sorted(SHIPPED.glob("*.json")):
        mapping = Mapping.load(path)
        if len(mapping.missing_from(character)) < len(mapping.shape_names) / 3:
            return mapping.limited_to(character).shapes
    return {}


def _named_shapes(character: Character) -> Gains:
    corrective = {shape.name for shape in character.inbetweens}
    return match_shapes([[name for name in mesh.shapes if name not in corrective] for mesh in character.meshes])


def _declared_shapes(character: Character) -> Gains:
    """A VRM's presets are under their channels already; its other expressions are named as shapes would be."""
    groups = character.declared_shapes
    shapes = {
        channel: {name: gain * share for group, share in shares.items() for name, gain in groups[group].items()}
        for channel, shares in match_shapes([list(groups)]).items()
    }
    return shapes | {channel: gains for channel, gains in groups.items() if channel in TARGETS}


def match_shapes(meshes: list[list[str]]) -> Gains:
    """From each mesh's shape names. A channel gets one shape of a mesh, or one a side; the fullest set wins."""
    meanings = {name: meaning for names in meshes for name in names if (meaning := shape_meaning(name))}
    sizes = Counter((meaning.family, meaning.stem in VISEMES) for meaning in meanings.values())
    rank = {name: (m.proper, sizes[m.family, m.stem in VISEMES]) for name, m in meanings.items()}
    shapes: Gains = {}
    for names in meshes:
        best: dict[str, dict[str, str]] = {}
        for name in sorted((name for name in names if name in meanings), key=rank.__getitem__, reverse=True):
            meaning = meanings[name]
            # One name that ends in "A" is no sign of a set of vowels.
            if meaning.stem not in VISEMES or (rank[name][1] >= 3 and not meaning.side):
                best.setdefault(meaning.stem, {}).setdefault(meaning.side, name)
        for stem, by_side in best.items():
            for channel, gains in _channels(stem, by_side).items():
                shapes.setdefault(channel, {}).update(gains)
    return shapes


def _channels(stem: str, by_side: dict[str, str]) -> Gains:
    """Rigs split some shapes that ARKit has whole, and have some whole that it splits."""
    whole, halves = by_side.get(""), {side: name for side, name in by_side.items() if side}
    if stem in COLUMN:
        return {stem: dict.fromkeys([whole] if whole else halves.values(), 1.0)}
    if whole and len(halves) < 2:
        return {} if stem in ("jaw", "mouth") else {channel: {whole: 0.5} for channel in sides(stem)}
    return {stem + side: {name: 1.0} for side, name in halves.items()}


def _one_mouth(shapes: Gains) -> Gains:
    """Many rigs have both ARKit's mouth and visemes. Driving both would say everything twice."""
    if "aa" not in shapes or ("jawOpen" in shapes and ("mouthPucker" in shapes or "mouthFunnel" in shapes)):
        return {channel: gains for channel, gains in shapes.items() if channel not in VISEMES}
    return {channel: gains for channel, gains in shapes.items() if channel not in MOUTH or channel in EXPRESSIVE}
