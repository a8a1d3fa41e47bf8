"""Finding a character's head, neck, eye, jaw and tongue joints, by their names and skin weights."""

import numpy as np

from .character import Character, Mesh
from .deformer import deformer_of
from .naming_schemes import common_ending, joint_role, words
from .skeleton import EYES, JAW_DEGREES, JAWS

MOST_CANDIDATES = 16
"""The most joints that are tried for one role."""
LID_WORDS = {"upper", "lower", "lid", "top", "bottom"}
"""An "eye" with one of these words in its name is a lid."""


def find_joints(character: Character, face: np.ndarray, mouth: np.ndarray, by_names: bool = False) -> dict[str, str]:
    """Find the joint for each role. `face` and `mouth` are the (V,) motion under all shapes and under mouth opening.

    `by_names` chooses the head as version 1 did.
    """
    named = _candidates(character, by_names)
    if not (face.any() or by_names):
        face = _face_of_joints(character, named)
    head = _head(character, named, face**2, by_names)
    inside = np.ones(len(character.joints), bool) if head is None else character.subtree(head)
    roles = {} if head is None else {"head": head}
    size = _face_size(character, head, face)
    loose = () if head is None or by_names else loose_parts(character, head)
    eyes = {joint for role in EYES for joint in named.get(role, [])}
    loose_eyes = eyes & {mesh.joints[0, 0] for mesh in character.meshes if mesh.name in loose}
    for role in (*EYES, *JAWS, "tongue"):
        # A mesh node with such a name may have its origin anywhere, and would swing out of the head.
        near = [j for j in named.get(role, []) if (inside[j] or j in loose_eyes) and _distance(character, j) < size]
        if role in EYES and not by_names:
            near = [j for j in near if LID_WORDS.isdisjoint(words(character.joint_names[j]))]
        if (joint := _best(character, role, near)) is not None and joint not in roles.values():
            roles[role] = joint
    if len(lone := roles.keys() & EYES) == 1 and not by_names:
        roles |= {role: twin for role in EYES.keys() - lone for twin in _twins(character, roles[min(lone)])[:1]}
    jaw, lip = roles.pop("jaw", None), roles.pop("lowerLip", None)
    if jaw is not None:
        # A lip joint that descends from the jaw already turns with it.
        jaws = [jaw] if lip is None or character.subtree(jaw)[lip] else [jaw, lip]
        if _is_needed(character, jaws, mouth):
            roles.update(zip(JAWS, jaws, strict=False))
    if "tongue" in roles and not _is_at_the_root(character, roles["tongue"]):
        del roles["tongue"]
    neck = None if head is None else character.joints[head].parent
    # Some skeletons parent the arms to the neck.
    if neck is not None and neck in named.get("neck", []) and (character.subtree(neck) & ~inside).sum() <= 3:
        roles["neck"] = neck
    return {role: character.joint_names[joint] for role, joint in roles.items()}


def find_named(character: Character, role: str) -> int | None:
    """Find the joint whose name gives it a role, and that carries some skin."""
    return _best(character, role, _candidates(character).get(role, []))


def has_several_heads(character: Character) -> bool:
    """Tell whether eyes hang from more than one head joint, as in a file of two characters."""
    named, heads = _candidates(character), set()
    for eye in named.get("eyeLeft", ()):
        joint: int | None = eye
        while joint is not None and joint not in named.get("head", ()):
            joint = character.joints[joint].parent
        heads.add(joint)
    return len(heads - {None}) > 1


def _candidates(character: Character, by_names: bool = False) -> dict[str, list[int]]:
    named = {role: [character.joint_names.index(name)] for role, name in character.declared.joints.items()}
    suffix = [] if by_names else common_ending(character.joint_names)
    for index, name in enumerate(character.joint_names):
        # A tongue bone built differently from the built-in heads' would rise through the palate.
        if role := "tongue" if name == "tongue" else joint_role(name) or joint_role(name, suffix):
            named.setdefault(role, []).append(index)
    return {role: joints[:MOST_CANDIDATES] for role, joints in named.items()}


def _best(character: Character, role: str, joints: list[int]) -> int | None:
    """Pick the joint with the most skin weight. For an eye, use the mean, since eyelids follow only partly."""
    skin_weights = {joint: carried[carried > 0] for joint in joints if (carried := character.carried_by(joint)).any()}
    return max(
        skin_weights,
        key=lambda joint: skin_weights[joint].mean() if role in EYES else skin_weights[joint].sum(),
        default=None,
    )


def _twins(character: Character, joint: int) -> list[int]:
    """List a joint's siblings that carry as much as it does, such as an eye whose name is misspelt."""
    parent, weight = character.joints[joint].parent, character.carried_by(joint).sum()
    siblings = [other for other, each in enumerate(character.joints) if each.parent == parent and other != joint]
    return [other for other in siblings if abs(character.carried_by(other).sum() - weight) < weight / 100]


def _face_size(character: Character, head: int | None, face: np.ndarray) -> float:
    points = deformer_of(character).rest
    if head is not None:
        return float(np.ptp(carried_bounds(character, head), axis=0).max())
    return float(np.ptp(points[:, face > 0] if face.any() else points, axis=1).max())


def _distance(character: Character, joint: int) -> float:
    """Measure the distance from a joint to the centre of the vertices that it moves."""
    return float(np.linalg.norm(character.world_rest[joint, :3, 3] - np.mean(carried_bounds(character, joint), axis=0)))


def _is_at_the_root(character: Character, tongue: int) -> bool:
    (*_, back), (*_, tip) = carried_bounds(character, tongue)
    return bool(character.world_rest[tongue, 2, 3] < back + (tip - back) / 3)


def _is_needed(character: Character, jaws: list[int], mouth: np.ndarray) -> bool:
    """Tell whether the jaw joints move something that the shapes do not: the whole mouth, the chin, or the teeth."""
    if not mouth.any():
        return True
    points, carried = deformer_of(character).rest, np.sum([character.carried_by(jaw) for jaw in jaws], axis=0)
    moving = points[:, mouth > mouth.max() / 10]
    across, height, _ = np.average(points, axis=1, weights=carried)
    # Unity takes a lock of hair for the jaw of an avatar that has none, and VRM files inherit its mistake.
    if height > moving[1].max() or not moving[0].min() <= across <= moving[0].max():
        return False
    rigid = carried >= 0.9 * carried.max()
    arms = np.linalg.norm(points[1:, rigid] - character.world_rest[jaws[0], 1:3, 3:], axis=0)
    return bool((mouth[rigid] < np.radians(JAW_DEGREES) * arms / 10).mean() > 0.25)


def _face_of_joints(character: Character, named: dict[str, list[int]]) -> np.ndarray:
    """Return (V,) weights for the face of a rig with no shapes: what its jaw and eyes carry, or else its top front."""
    parts = [joint for role in (*EYES, "jaw") if (joint := _best(character, role, named.get(role, []))) is not None]
    if parts or "head" in named:
        return sum((character.carried_by(joint) for joint in parts), np.zeros(deformer_of(character).rest.shape[1]))
    _, y, z = deformer_of(character).rest
    top = y > y.max() - np.ptp(y) / 7
    return (top & (z >= np.median(z[top]))).astype(float) if top.any() else np.zeros(len(y))


def _head(character: Character, roles: dict[str, list[int]], face: np.ndarray, by_names: bool) -> int | None:
    """Find the first joint named head that moves the face, or else the lowest joint that moves nearly all of it."""
    named = roles.get("head", [])
    weights, enough = (face, 0.5 if by_names else 0.4) if face.any() else (None, 0)
    head = next((joint for joint in named if np.average(character.carried_by(joint), weights=weights) > enough), None)
    if head is None and not by_names:
        # Shapes may move more than the face, such as ears that hang from another joint.
        eyes = [joint for role in EYES for joint in roles.get(role, []) if character.carried_by(joint).any()]
        head = next((joint for joint in named if character.subtree(joint)[eyes].any()), None)
    if head is None and face.any():
        head = _strongest_joint(character, face)
        parts = {joint for role in (*EYES, *JAWS) for joint in roles.get(role, [])}
        while (
            not by_names
            and (above := character.joints[head].parent) is not None
            # By motion alone, a jaw would seem to carry the whole face.
            and (
                head in parts
                or min(np.average(character.carried_by(head), weights=w) for w in (face, face**0.25)) < 0.8
            )
        ):
            head = above
    # A bone that shares skin with others has its pivot at the neck, so loose parts can be made to follow it.
    is_bone = head is not None and bool((np.abs(character.carried_by(head) - 0.5) < 0.4).any())
    while head is not None and (by_names or not is_bone) and loose_parts(character, head):
        if character.joints[head].parent is None and not by_names:
            break
        head = character.joints[head].parent
    if head is None:
        return None
    points = deformer_of(character).rest
    size = _face_size(character, head, face)
    # In a scene with no skeleton, a node may be anywhere, and may hold a whole body.
    is_near = _distance(character, head) < size
    face_size = np.ptp(points[:, face > 0], axis=1).max() if face.any() else 0
    is_a_head = head in named or size < max(np.ptp(points[1]) / 2, 3 * face_size)
    return head if is_near and is_a_head else None


def _strongest_joint(character: Character, weights: np.ndarray) -> int:
    return int((weights @ deformer_of(character).skin).argmax())


def carried_bounds(character: Character, joint: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the low and high corners of a box around the vertices that a joint moves most."""
    carried = character.carried_by(joint)
    points = deformer_of(character).rest[:, carried >= carried.max() / 2]
    return points.min(axis=1), points.max(axis=1)


def head_followers(character: Character, head: int) -> list[str]:
    """List the loose parts that can turn with the head, without taking any of the body along."""
    loose, pivot = loose_parts(character, head), character.world_rest[head, 1, 3]
    # Long hair stretches the head's bounds over a collar or a backpack.
    lowest = pivot - (carried_bounds(character, head)[1][1] - pivot) / 3
    is_loose = np.concatenate([np.full(len(mesh.vertices), mesh.name in loose) for mesh in character.meshes])

    def follows(mesh: Mesh) -> bool:
        carried = character.carried_by(owner := mesh.joints[0, 0])
        return (mesh.joints == owner).all() and not carried[~is_loose].any() and mesh.vertices[:, 1].max() > lowest

    return [name for name in loose if all(follows(mesh) for mesh in character.meshes if mesh.name == name)]


def loose_parts(character: Character, head: int) -> list[str]:
    """List the teeth, eyes and hair that are rigid meshes on another branch of the hierarchy than this joint."""
    low, high = carried_bounds(character, head)
    related, above = character.subtree(head), character.joints[head].parent
    while above is not None:
        related[above], above = True, character.joints[above].parent
    names = []
    for mesh in character.meshes:
        owner = mesh.joints[0, 0]
        apart = not related[owner] and (mesh.joints == owner).all()
        if apart and ((mesh.vertices >= low) & (mesh.vertices <= high)).all(axis=1).mean() > 0.3:
            names.append(mesh.name)
    return names
