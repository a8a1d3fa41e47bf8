"""Automatic mapping, from what a character's file declares and from the names of its shapes."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from ...assets import ASSETS
from .channels import CHANNELS, COLUMN, MOUTH, VISEMES, sides
from .character import Character
from .deformer import deformer_of
from .joint_roles import find_joints
from .lips import find_lips, jaw_opening
from .mapping import TARGETS, Mapping
from .naming_schemes import Meaning, shape_meaning
from .poses import Poses
from .skeleton import Skeleton

Gains = dict[str, dict[str, float]]

SHIPPED = ASSETS / "mappings"
LARGEST_JAW_GAIN = 2.0
HUMAN_JAW = (0.11, 0.14)
"""The smallest and largest width, in metres, of the region that a human's jawOpen moves."""
EXPRESSIVE = (*sides("mouthSmile"), *sides("mouthFrown"))
"""The mouth shapes that can be added to visemes without doubling the speech motion."""


def automatic_mapping(character: Character) -> Mapping:
    if character.mapping:
        return Mapping.from_json(character.mapping, f"in {character.name}")
    shapes, deformer = automatic_shapes(character), deformer_of(character)
    face, mouth = deformer.motion(Mapping(shapes).shape_names), deformer.motion(opening_shapes(shapes))
    joints = find_joints(character, face, mouth)
    if (gain := _jaw_gain(character, shapes.get("jawOpen", {}), joints)) != 1:
        # mouthClose cancels jawOpen, so their gains must increase together.
        for channel in shapes.keys() & ({"jawOpen", "mouthClose"} if gain > 1 else {"jawOpen"}):
            shapes[channel] = {name: gain * own for name, own in shapes[channel].items() if gain}
    return Mapping.ordered(shapes, joints)


def automatic_shapes(character: Character) -> Gains:
    """Map channels to the character's shapes, using names only."""
    return shipped_shapes(character.shape_names) or _arkit_or_visemes(
        _named_shapes(character) | _declared_shapes(character)
    )


def opening_shapes(shapes: Gains) -> dict[str, float]:
    return shapes.get("jawOpen") or shapes.get("aa", {})


def _jaw_gain(character: Character, gains: dict[str, float], joints: dict[str, str]) -> float:
    """Compute the gain at which the jawOpen shape and any jaw joint part the lips as far as the reference head's.

    Takes are made for that head, so a smaller opening looks like mumbling. The gain is 0 if the joint opens far enough.
    """
    if not gains:
        return 1
    deformer = deformer_of(character)
    weights = np.array([[gains.get(name, 0) for name in character.shape_names]])
    skeleton = Skeleton(deformer, {role: character.joint_names.index(name) for role, name in joints.items()})
    turned = skeleton.rotations(np.eye(len(CHANNELS))[[COLUMN["jawOpen"]]])
    by_shape = deformer.offsets(weights[0])
    by_joint = deformer.points(Poses(0 * weights, skeleton.joints, turned), 0) - deformer.rest
    if (lips := find_lips(deformer.rest, deformer.rest + by_shape + by_joint, deformer.triangles)) is None:
        return 1
    if (own := lips.gap(by_shape[1])) <= 0:
        return 1
    travel = np.linalg.norm(by_shape + by_joint, axis=0)
    width = np.ptp(deformer.rest[0, travel > travel.max() / 10])
    wanted = max(jaw_opening() * width / np.clip(width, *HUMAN_JAW), own)
    jointed = lips.gap(by_joint[1])
    gain = round(float(min((wanted - jointed) / own, LARGEST_JAW_GAIN if jointed < own else 1)), 2)
    return 0 if gain < 0.2 else 1 if abs(gain - 1) < 0.03 else gain


def shipped_shapes(names: Iterable[str]) -> Gains:
    """Return the gains of a mapping that comes with Lipwright, if nearly all its shapes are among the `names`."""
    present = set(names)
    for path in sorted(SHIPPED.glob("*.json")):
        mapping = Mapping.load(path)
        if len(set(mapping.shape_names) - present) < len(mapping.shape_names) / 3:
            return mapping.limited_to_shapes(present).shapes
    return {}


def _named_shapes(character: Character) -> Gains:
    corrective = {shape.name for shape in character.inbetweens}
    return match_shapes([[name for name in mesh.shapes if name not in corrective] for mesh in character.meshes])


def _declared_shapes(character: Character) -> Gains:
    """Map channels through a VRM's expressions. Presets have channel names; the rest are matched like shapes."""
    groups = character.declared_shapes
    shapes = {
        channel: {name: gain * share for group, share in shares.items() for name, gain in groups[group].items()}
        for channel, shares in match_shapes([list(groups)]).items()
    }
    return shapes | {channel: gains for channel, gains in groups.items() if channel in TARGETS}


def match_shapes(meshes: list[list[str]]) -> Gains:
    """Match channels to shapes, given each mesh's shape names.

    On each mesh, a channel gets one shape or the parts of a split shape. The most complete family of names is
    preferred.
    """
    every = dict.fromkeys(name for names in meshes for name in names)
    meanings = {name: meaning for name in every if (meaning := shape_meaning(name))}
    sets: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for meaning in meanings.values():
        sets[meaning.family, meaning.stem in VISEMES].append(meaning.stem)
    ranks = {}
    for name, meaning in meanings.items():
        stems = sets[meaning.family, meaning.stem in VISEMES]
        # A few names that end in a letter, such as Hair_A and Hair_E, are not a set of visemes.
        if meaning.stem not in VISEMES or (len(stems) >= 3 and "aa" in stems and ("oh" in stems or "ou" in stems)):
            ranks[name] = meaning.place > 0, -len(stems), meaning.place
    shapes: Gains = {}
    for names in meshes:
        best: dict[str, dict[str, Meaning]] = defaultdict(dict)
        for name in sorted((name for name in names if name in ranks), key=ranks.__getitem__):
            best[meanings[name].stem][name] = meanings[name]
        for stem, candidates in best.items():
            for channel, gains in _channels(stem, candidates).items():
                shapes.setdefault(channel, {}).update(gains)
    return shapes


def _channels(stem: str, candidates: dict[str, Meaning]) -> Gains:
    """Assign shapes (best first) to a stem's channels. A rig may split a shape that ARKit does not, or the reverse."""
    parts: dict[tuple[str, str], str] = {}
    for name, meaning in candidates.items():
        parts.setdefault((meaning.lip, meaning.side), name)
    parts = {(lip, side): name for (lip, side), name in parts.items() if not lip} or parts
    unsided = [name for (_, side), name in parts.items() if not side]
    sided = {name: side for (_, side), name in parts.items() if side}
    if stem in COLUMN:
        return {stem: dict.fromkeys(unsided or sided, 1.0)}
    if unsided and len(sided) < 2:
        return {} if stem in ("jaw", "mouth") else {channel: dict.fromkeys(unsided, 0.5) for channel in sides(stem)}
    return {stem + side: {name: 1.0 for name in sided if sided[name] == side} for side in sided.values()}


def _arkit_or_visemes(shapes: Gains) -> Gains:
    """Keep either ARKit's mouth shapes or the visemes. Many rigs have both, and driving both doubles the motion."""
    if "aa" not in shapes or ("jawOpen" in shapes and ("mouthPucker" in shapes or "mouthFunnel" in shapes)):
        return {channel: gains for channel, gains in shapes.items() if channel not in VISEMES}
    return {channel: gains for channel, gains in shapes.items() if channel not in MOUTH or channel in EXPRESSIVE}
