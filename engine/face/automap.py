"""Automatic mapping. Names and a file's declarations propose shapes and joints, and their measured motion decides."""

from dataclasses import replace

import numpy as np

from .channels import MOUTH, VISEMES, sides
from .character import Character
from .deformer import Deformer, deformer_of
from .emotions import CUES, DRIVER, DRIVERS, EMOTIONS
from .face_joints import LEAST_JAW, FaceJoints
from .followers import find_followers
from .joint_roles import find_joints, find_named, head_followers
from .lips import find_lips, jaw_opening
from .mapping import BY_NAMES, Gains, Mapping, Transform
from .mouth import Mouth, has_sealed_lips
from .naming_schemes import ROUNDED, SINCE_VERSION_1, words
from .poses import Poses
from .shape_motion import VERY_ALIKE, ShapeMotion
from .shape_names import named_shapes, shipped_shapes
from .skeleton import EYES, JAW_DEGREES, JAWS, Skeleton

LARGEST_JAW_GAIN = 2.0
HUMAN_JAW = (0.11, 0.14)
"""The smallest and largest width, in metres, of the region that a human's jawOpen moves."""
SMILES = (*sides("mouthSmile"), *sides("mouthFrown"))
EXPRESSIVE = (*SMILES, "jawForward", "jawLeft", "jawRight", "tongueOut")
"""The mouth shapes that can be added to visemes without doubling the speech motion."""
OPENERS = ("jawOpen", "aa", "E", "oh")
FEWEST_VISEMES = 4
"""With this many visemes, a rig whose aa is missing or empty still speaks by them, with another vowel in its place."""
REGIONS = ("BRW", "EYE", "MTH")
"""VRoid has each whole expression, such as Fcl_ALL_Joy, in these parts too."""


def mapping_for(character: Character, saved: Mapping | None) -> Mapping:
    """Return the mapping to use. A saved automatic one is replaced if the character no longer has what it names."""
    if saved == BY_NAMES:
        saved = None if character.mapping else _by_names(character.numbered)
    if saved is None or (saved.is_automatic and (saved.missing_from(character) or not saved.has_mouth)):
        saved = automatic_mapping(character)
    return replace(saved, is_automatic=False).limited_to(character)


def automatic_mapping(character: Character) -> Mapping:
    if character.mapping:
        return Mapping.from_json(character.mapping, f"in {character.name}")
    deformer, declared = deformer_of(character), character.declared
    shapes, mouth = _shapes(deformer)
    for channel in shapes.keys() & declared.look_scales.keys():
        scale = declared.look_scales[channel]
        shapes[channel] = {name: scale * gain for name, gain in shapes[channel].items() if scale}
    deforming = set(Mapping(shapes).shape_names) - character.drawn_shapes
    joints = find_joints(character, deformer.motion(deforming), deformer.motion(opening_shapes(shapes)))
    mapping = _with_jaw_gain(deformer, _with_face_joints(deformer, Mapping(shapes, joints), mouth))
    followers = find_followers(deformer, mapping, mouth) if mouth else {}
    if "head" in joints:
        followers |= dict.fromkeys(head_followers(character, character.joint_names.index(joints["head"])), "head")
    return replace(
        mapping,
        followers=followers,
        binary=tuple(name for name in declared.binary if name in shapes),
        overrides={name: parts for name, parts in declared.overrides.items() if name in shapes.keys() & EMOTIONS},
        gaze=declared.gaze if joints.keys() & EYES else {},
    ).ordered()


def opening_shapes(shapes: Gains) -> dict[str, float]:
    return shapes.get("jawOpen") or shapes.get("aa", {})


def _by_names(character: Character) -> Mapping:
    """Map a character as version 1 did: by names alone, with no emotions, face joints or drawn expressions."""
    deformer = deformer_of(character := character.undrawn)
    corrective = {shape.name for shape in character.inbetweens}
    named = named_shapes(character, [name for name in character.shape_names if name not in corrective], SINCE_VERSION_1)
    shapes = {channel: gains for channel, gains in named.items() if channel not in EMOTIONS}
    shapes = _arkit_or_visemes(shapes, EXPRESSIVE if shipped_shapes(character.shape_names, "valid") else SMILES)
    face, mouth = deformer.motion(Mapping(shapes).shape_names), deformer.motion(opening_shapes(shapes))
    joints = find_joints(character, face, mouth, by_names=True)
    return _with_jaw_gain(deformer, replace(BY_NAMES, shapes=shapes, joints=joints))


def _shapes(deformer: Deformer) -> tuple[Gains, Mouth | None]:
    """Map channels to shapes, and find the mouth that they open."""
    character, motion = deformer.character, ShapeMotion(deformer)
    names = motion.moving_shapes()
    shapes = named_shapes(character, names)
    if character.drawn_shapes & shapes.get("aa", {}).keys():
        return _with_emotions(character, _arkit_or_visemes(shapes)), None
    mouths = [Mouth.opened_by(deformer, deformer.blend(shapes[name])) for name in OPENERS if name in shapes]
    mouth = max(filter(None, mouths), key=lambda mouth: (mouth.has_lips, mouth.is_slit), default=None)
    has_jaw_joint = find_named(character, "jaw") is not None
    is_sealed = mouth and not mouth.has_lips and not has_jaw_joint and has_sealed_lips(deformer, mouth.opening)
    if is_sealed and "jawOpen" in shapes and (found := motion.find_slit(names)):
        # In FACS, the jaw may drop with the lips together, and another unit parts them.
        mouth, opening = found
        jaw = {"jawOpen": ({} if motion.lowers_chin(mouth, opening) else shapes["jawOpen"]) | {opening: 1.0}}
        shapes = motion.verified(mouth, [name for name in names if name != opening], has_jaw_joint) | jaw
    elif mouth:
        # A closed smile is better than an open one of the same name.
        opened = {name for name in names if motion.parting(mouth, name) > 2} - opening_shapes(shapes).keys()
        names.sort(key=opened.__contains__)
        shapes = motion.verified(mouth, names, has_jaw_joint)
    elif not opening_shapes(shapes) and (found := motion.find_opening(names)):
        mouth, opening = found
        shapes = motion.matched(mouth, opening, names) | motion.verified(mouth, names, has_jaw_joint=False)
    if len(shapes.keys() & VISEMES) >= FEWEST_VISEMES and (vowel := shapes.get("E") or shapes.get("oh")):
        shapes = {"aa": vowel} | shapes
    shapes = _arkit_or_visemes(shapes)
    if mouth:
        shapes = motion.with_blinks(mouth, motion.with_open_vowel(mouth, shapes), names)
        if "aa" in shapes:
            lacking = "ou" if mouth.is_slit and "ou" not in shapes else None
        else:
            lacking = None if shapes.keys() & ROUNDED else "mouthPucker"
        if lacking and (pucker := motion.find_pucker(mouth, shapes, names)):
            shapes[lacking] = pucker
        if mouth.is_slit and "jawOpen" in shapes:
            shapes = motion.completed(mouth, shapes, names, VERY_ALIKE)
        shapes = {channel: motion.with_counterparts(gains) for channel, gains in shapes.items()}
    return _with_emotions(character, shapes), mouth


def _arkit_or_visemes(shapes: Gains, expressive: tuple[str, ...] = EXPRESSIVE) -> Gains:
    """Keep either ARKit's mouth shapes or the visemes. Many rigs have both, and driving both doubles the motion."""
    if "aa" not in shapes or ("jawOpen" in shapes and ("mouthPucker" in shapes or "mouthFunnel" in shapes)):
        return {channel: gains for channel, gains in shapes.items() if channel not in VISEMES}
    return {channel: gains for channel, gains in shapes.items() if channel not in MOUTH or channel in expressive}


def _with_emotions(character: Character, shapes: Gains) -> Gains:
    """Keep either ARKit's shapes for emotions, or the whole expressions."""
    shapes, overrides = dict(shapes), character.declared.overrides
    has_arkit = shapes.keys() >= {*sides("mouthSmile"), *sides("cheekSquint"), *sides("browDown")}
    for emotion in shapes.keys() & EMOTIONS:
        gains, mouth = shapes.pop(emotion), overrides.get(emotion, {}).get("mouth")
        # An expression that blocks the mouth would stop the speech.
        if has_arkit or mouth == "block" or (mouth and emotion in character.declared.binary):
            continue
        share = 0.5 if mouth else 1
        shapes[emotion] = {part: share * gain for name, gain in gains.items() for part in _parts(character, name)}
        for channel in sides(CUES[emotion]) if emotion in CUES else ():
            shapes.pop(channel, None)
    return shapes


def _parts(character: Character, name: str) -> list[str]:
    """Split a whole expression into its regions if the rig has them, so that only its mouth yields to a closure."""
    parts = [name.replace("ALL", region) for region in REGIONS]
    return parts if "all" in words(name) and set(parts) <= set(character.shape_names) - {name} else [name]


def _with_face_joints(deformer: Deformer, mapping: Mapping, mouth: Mouth | None) -> Mapping:
    """Drive the face's joints for whatever its shapes do not do."""
    names = deformer.character.joint_names
    roles = {role: names.index(name) for role, name in mapping.joints.items()}
    if not (joints := FaceJoints(deformer, roles)):
        return mapping
    if by_joints := not opening_shapes(mapping.shapes):
        mouth = Mouth.opened_by(deformer, jaw_motion := _jaw_motion(deformer, mapping))
        if not (mouth and mouth.is_slit) and (by_lips := joints.find_mouth()):
            mouth = by_lips
            # Rigify's joint of that name is a small one under the chin.
            lower_lip = mouth.lips.vertices[2:]
            if "jaw" in roles and not (jaw_motion[:, lower_lip].any() or joints.is_jaw(mouth, roles["jaw"])):
                del roles["jaw"]
        if mouth and "jaw" not in roles and (jaw := joints.find_jaw(mouth)) is not None:
            roles["jaw"] = jaw
    if mouth and not roles.keys() & EYES and not mapping.shapes.keys() & sides("eyeLookUp"):
        roles |= joints.find_eyes(mouth)
    transforms = FaceJoints(deformer, roles).solve(mouth, mapping.shapes.keys(), by_joints)
    mapping = replace(mapping, joints={role: names[joint] for role, joint in roles.items()}, transforms=transforms)
    if by_joints and mouth and mouth.is_slit and "jaw" in roles:
        # A short or weakly skinned jaw must turn further.
        opens = mouth.parting(_jaw_motion(deformer, mapping)) / jaw_opening()
        if 0 < opens < LEAST_JAW / 2:
            turn = Transform((JAW_DEGREES * (LARGEST_JAW_GAIN - 1), 0, 0))
            opening = transforms.get("jawOpen", {}) | {mapping.joints["jaw"]: turn}
            mapping = replace(mapping, transforms=transforms | {"jawOpen": opening})
    return mapping.ordered()


def _jaw_motion(deformer: Deformer, mapping: Mapping) -> np.ndarray:
    """Compute the (3, V) offsets that joints make at jawOpen 1."""
    # Other joints would add rounding errors, in which a mouth could be found.
    jaws = replace(mapping, joints={role: name for role, name in mapping.joints.items() if role in JAWS})
    skeleton, values = Skeleton(deformer, jaws), np.eye(len(DRIVERS))[[DRIVER["jawOpen"]]]
    weights = np.zeros((1, len(deformer.character.shape_names)))
    poses = Poses(weights, skeleton.joints, skeleton.rotations(values), skeleton.shifts(values))
    return deformer.points(poses, 0) - deformer.rest


def _with_jaw_gain(deformer: Deformer, mapping: Mapping) -> Mapping:
    if (gain := _jaw_gain(deformer, mapping)) != 1:
        # mouthClose cancels jawOpen, so their gains must increase together.
        for channel in mapping.shapes.keys() & ({"jawOpen", "mouthClose"} if gain > 1 else {"jawOpen"}):
            gains = {name: gain * own for name, own in mapping.shapes[channel].items() if gain}
            mapping = mapping.with_shapes(channel, gains)
    return mapping


def _jaw_gain(deformer: Deformer, mapping: Mapping) -> float:
    """Compute the gain at which the jawOpen shape and any jaw joint part the lips as far as the reference head's.

    Takes are made for that head, so a smaller opening looks like mumbling. The gain is 0 if the joint opens far enough.
    """
    if "jawOpen" not in mapping.shapes:
        return 1
    by_shape, by_joint = deformer.blend(mapping.shapes["jawOpen"]), _jaw_motion(deformer, mapping)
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
