"""Working out a character's mapping from what its file declares, from its names and from its skinning."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from ...assets import ASSETS
from .channels import COLUMN, MOUTH, VISEMES, sides
from .character import Character
from .deformer import deformer_of
from .lips import find_lips, jaw_opening
from .mapping import TARGETS, Mapping
from .spellings import shape_meaning, words

Gains = dict[str, dict[str, float]]

SHIPPED = ASSETS / "mappings"
LARGEST_JAW_GAIN = 2.0
EXPRESSIVE = (*sides("mouthSmile"), *sides("mouthFrown"))
"""The mouth shapes that can be laid over visemes without speaking a second time."""


def automatic_mapping(character: Character) -> Mapping:
    shapes = _with_full_jaw(automatic_shapes(character), character)
    mapping = Mapping({channel: shapes[channel] for channel in TARGETS if channel in shapes})
    joints = _joints(character, mapping.shape_names)
    if mapping.has_jaw or mapping.has_visemes:
        joints.pop("jaw", None)
    for role, name in joints.items():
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


def _joints(character: Character, face_shapes: Collection[str]) -> dict[str, str]:
    named = {role: [character.joint_names.index(name)] for role, name in character.declared_joints.items()}
    for index, name in enumerate(character.joint_names):
        found, side = words(name)
        last = found[-1].removesuffix("ball") if found else ""
        named.setdefault(("jaw" if found[-2:] == ["jaw", "root"] else last) + side, []).append(index)
    head = _head(character, named.get("head", []), face_shapes)
    inside = np.ones(len(character.joints), bool) if head is None else character.subtree(head)
    roles = {} if head is None else {"head": head}
    for role in ("eyeLeft", "eyeRight", "jaw"):
        if carrying := [joint for joint in named.get(role, []) if inside[joint] and character.carried_by(joint).any()]:
            roles[role] = carrying[0]
    # A tongue bone of another design would be lifted through the palate.
    if "tongue" in character.joint_names:
        roles["tongue"] = character.joint_names.index("tongue")
    if head is not None and (neck := character.joints[head].parent) in named.get("neck", []):
        # Some skeletons hang the arms from the neck.
        assert neck is not None
        if (character.subtree(neck) & ~inside).sum() <= 3:
            roles["neck"] = neck
    return {role: character.joint_names[joint] for role, joint in roles.items()}


def _head(character: Character, named: list[int], face_shapes: Collection[str]) -> int | None:
    """The first joint so named that carries the face, or else the bone that has the most of the face's skin."""
    moved = []
    votes = np.zeros(len(character.joints))
    for mesh in character.meshes:
        motion = np.zeros(len(mesh.vertices))
        for shape in (mesh.shapes[name] for name in face_shapes if name in mesh.shapes):
            motion[shape.indices] += np.einsum("vi,vi->v", shape.offsets, shape.offsets)
        moved.append(motion)
        votes += np.bincount(mesh.joints.ravel(), (mesh.skin * motion[:, None]).ravel(), len(votes))
    face = np.concatenate(moved) if votes.any() else None
    for joint in named:
        carried = character.carried_by(joint)
        # A mesh named "head" that is its own joint would turn away from its teeth, eyes and hair.
        if (
            carried.all()
            if _is_a_mesh(character, joint)
            else np.average(carried, weights=face) > (face is not None) / 2
        ):
            return joint
    joint = int(votes.argmax())
    is_bone = character.joints[joint].parent is not None and not _is_a_mesh(character, joint)
    if face is not None and is_bone and votes[joint] > 0.8 * votes.sum() and character.carried_by(joint).min() == 0:
        return joint
    return None


def _is_a_mesh(character: Character, joint: int) -> bool:
    name = character.joint_names[joint]
    return any(mesh.name == name and (mesh.joints == joint).all() for mesh in character.meshes)
