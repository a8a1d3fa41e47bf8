"""Faces made of bones: solving the transforms of lip, lid, brow and cheek joints from the reference head's motion."""

from collections.abc import Collection, Iterator

import numpy as np

from . import quaternions
from .channels import MOUTH, SHAPES, UPPER_FACE, sides
from .deformer import Deformer
from .lids import covering_push, lid_edges
from .lips import jaw_opening
from .mapping import Transform, Transforms
from .mouth import Mouth, search_mouth, touching_lips
from .naming_schemes import UPPER, words
from .profile import scan
from .skeleton import EYES, JAW_DEGREES, JAWS
from .surface import surface_of
from .template import fit_template

TYPICAL_JAW = 0.35
"""The jawOpen at which joints that shift in a straight line match the jaw's arc."""
LEAST_JAW = 0.6
"""The least opening, relative to the reference head's. The lips make up what a short jaw lacks of it."""
STIFFNESS = 0.02
"""How strongly a joint is held at rest, relative to its skin weights."""
LIP_WEIGHT = 3
"""How much more the lips count than the rest of the face."""
LIDS = {"eyeBlink": 1.15, "eyeWide": -0.2, "eyeSquint": 0.2, "eyeLookDown": 0.25, "eyeLookUp": -0.15}
"""How far each channel lowers the upper lid, as a fraction of the eye's opening."""
MOST_TRIED = 12


class FaceJoints:
    """The joints below a character's head, given the joint of each role."""

    def __init__(self, deformer: Deformer, roles: dict[str, int]) -> None:
        self._deformer, self._character, self._roles = deformer, deformer.character, roles
        character, skin = self._character, deformer.skin
        inside = character.subtree(roles["head"]) if "head" in roles else np.zeros(len(character.joints), bool)
        for joint in (roles[role] for role in (*EYES, "tongue") if role in roles):
            if not any("lid" in words(character.joint_names[j]) for j in np.flatnonzero(character.subtree(joint))):
                inside &= ~character.subtree(joint)
        inside[list(roles.values())] = False
        self._joints = np.flatnonzero(inside & (skin.max(axis=0).toarray() > 0.05))
        self._skin = skin[:, self._joints]
        self._centres = (self._skin.power(2).T @ deformer.rest.T).T / self._skin.power(2).sum(axis=0)

    def __bool__(self) -> bool:
        return bool(len(self._joints))

    def find_mouth(self) -> Mouth | None:
        """Find the mouth by lowering the joints on the face's midline, one at a time."""
        if not self:
            return None
        # Hair and hats would mislead, so the head is measured on the component that the most joints move.
        rest, parts = self._deformer.rest, surface_of(self._deformer).parts
        on_head = self._character.carried_by(self._roles["head"]) > 0.5
        vertices, joints = (self._skin > 0.1).nonzero()
        pairs = np.unique(np.c_[parts[vertices], joints], axis=0)
        head = rest[0, on_head & (parts == np.bincount(pairs[:, 0], minlength=1).argmax())]
        if not head.size:
            return None
        middle, size = (head.min() + head.max()) / 2, np.ptp(head)
        return search_mouth(self._deformer, self._lowered(middle, size), middle)

    def _lowered(self, middle: float, size: float) -> Iterator[np.ndarray]:
        """Yield (3, V) offsets that lower all the skin below each place where a joint parts it."""
        rest, triangles = self._deformer.rest, self._deformer.triangles
        central = np.flatnonzero(np.abs(self._centres[0] - middle) < size / 12)
        named = ["lip" in words(self._character.joint_names[joint]) for joint in self._joints[central]]
        order, down = np.lexsort((self._centres[1, central], np.logical_not(named))), (0, -size / 6, 0)
        for joint in self._joints[central[order[:MOST_TRIED]]].tolist():
            carried = self._character.carried_by(joint)
            if lips := touching_lips(rest, rest + np.outer(down, carried / carried.max()), triangles):
                # One joint carries too little of a lip to show its whole edge.
                seen = scan(rest, triangles, middle, lips.centre(rest)[1] + size * np.array([-1 / 20, 1 / 12]))
                ends = seen.vertices[[0, 1], seen.weights.argmax(axis=1)]
                to_lower, to_upper = surface_of(self._deformer).distances(ends).clip(max=size)
                central_skin = np.exp(-np.square(8 * (rest[0] - middle) / size))
                yield np.outer(down, (8 * (to_upper - to_lower) / size).clip(0, 1) * central_skin).astype(np.float32)

    def find_jaw(self, mouth: Mouth) -> int | None:
        return next((joint for joint in self._joints.tolist() if self.is_jaw(mouth, joint)), None)

    def is_jaw(self, mouth: Mouth, joint: int) -> bool:
        """Tell whether a joint carries the chin and not the upper lip, and pivots well behind them."""
        aside, _, depth = mouth.local(self._character.world_rest[joint, :3, 3:])[:, 0]
        if abs(aside) > 0.2 or depth > -0.8:
            return False
        chin, carried = mouth.chin(self._deformer.rest), self._character.carried_by(joint)
        return bool(chin.any() and carried[chin].mean() > 0.5 and carried[mouth.lips.vertices[:2]].max() < 0.3)

    def find_eyes(self, mouth: Mouth) -> dict[str, int]:
        """Find the eyes as a mirrored pair of joints that carry round, separate parts above the mouth."""
        rest, found = self._deformer.rest, []
        for joint in self._joints.tolist():
            ball = self._character.carried_by(joint) > 0.9
            if ball.any() and not (ball & mouth.skin).any():
                size, centre = np.ptp(rest[:, ball], axis=1), self._character.world_rest[joint, :3, 3]
                x, y, _ = mouth.local(centre[:, None])[:, 0]
                is_round = size.min() > 0.4 * size.max() and 0.8 < size[0] / size[1] < 1.25
                is_centred = np.abs(rest[:2, ball].mean(axis=1) - centre[:2]).max() < size[0] / 6
                if is_round and is_centred and 0.25 < abs(x) < 1.5 and 0.6 < y < 2.5:
                    found.append((x, joint))
        (right, right_eye), (left, left_eye) = min(found, default=(0, 0)), max(found, default=(0, 0))
        return {"eyeLeft": left_eye, "eyeRight": right_eye} if abs(left + right) < left / 5 else {}

    def solve(self, mouth: Mouth | None, mapped: Collection[str], with_mouth: bool) -> Transforms:
        """Solve the transforms for each part of the face whose channels are not already `mapped` to shapes."""
        transforms: Transforms = {}
        if self and not any(name in mapped for name in sides("eyeBlink")):
            for role in EYES.keys() & self._roles.keys():
                transforms |= self._lids(role, mouth)
        if self and mouth and mouth.has_lips:
            channels = [*(MOUTH if with_mouth else ()), *(() if set(UPPER_FACE) & set(mapped) else UPPER_FACE)]
            lids = {name for moved in transforms.values() for name in moved}
            transforms |= self._skin_shifts(mouth, [name for name in channels if name != "tongueOut"], lids)
            if with_mouth and "jaw" in self._roles:
                transforms["jawOpen"] = transforms.get("jawOpen", {}) | self._lower_teeth(mouth)
        return {channel: moved for channel, moved in transforms.items() if channel not in mapped or with_mouth}

    def _carried(self, joints: np.ndarray, vertices: np.ndarray) -> np.ndarray:
        """Return the (N, J) skin weights of some vertices on some joints and their descendants."""
        subtrees = np.reshape([self._character.subtree(joint) for joint in joints], (-1, len(self._character.joints)))
        return self._deformer.skin[vertices] @ subtrees.T.astype(np.float32)

    def _skin_shifts(self, mouth: Mouth, channels: list[str], lids: set[str]) -> Transforms:
        """Fit the joints' shifts to the template by least squares."""
        character, rest = self._character, self._deformer.rest
        eyes = [character.world_rest[self._roles[role], :3, 3] for role in EYES if role in self._roles]
        is_brow = np.array([bool({"brow", "eyebrow"} & {*words(character.joint_names[j])}) for j in self._joints])
        chosen = mouth.skin | (self._skin @ is_brow.astype(np.float32) > 0.5)
        vertices, offsets = fit_template(rest, mouth, np.transpose(eyes) if eyes else None, chosen)
        if not len(vertices) or not channels:
            return {}
        on_face = self._skin[vertices].max(axis=0).toarray() > 0.1
        # Hair and ears may have some weight on the face, but are centred off it.
        centres = mouth.local(self._centres)
        on_face &= (np.abs(centres[0]) < 1.5) & (centres[1] < 2.6) & (centres[2] > -1.5)
        on_face &= [character.joint_names[joint] not in lids for joint in self._joints]
        if not len(joints := self._joints[on_face]):
            return {}

        wanted = dict(zip(SHAPES, offsets, strict=True))
        if jaws := [self._roles[role] for role in JAWS if role in self._roles]:
            shares = self._carried(np.array(jaws), vertices).sum(axis=1, keepdims=True)
            arc = self._jaw_arc(rest[:, vertices])
            # The lips that the jaw does not carry go along its arc, and mouthClose undoes as much as it opens.
            drop = (-1000 * wanted["jawOpen"][:, 1:2] / mouth.scale / (0.8 * jaw_opening())).clip(0, 1)
            near = np.exp(-np.square(mouth.local(rest[:, vertices])[:2] / [[0.9], [0.6]]).sum(axis=0))[:, None]
            opens = -1000 * self._jaw_arc(mouth.centre[:, None])[0, 1] / mouth.scale / jaw_opening()
            lacking = max(LEAST_JAW - opens, 0) * wanted["jawOpen"]
            wanted["jawOpen"] = (drop - shares).clip(0) * arc * (2 * near).clip(0, 1) + lacking
            wanted["mouthClose"] *= max(opens, LEAST_JAW)
        weights = 1 + LIP_WEIGHT * np.exp(-np.square(mouth.local(rest[:, vertices])[:2] / [[0.7], [0.15]]).sum(axis=0))
        basis = self._carried(joints, vertices) * weights[:, None]
        normal = basis.T @ basis
        solver = np.linalg.solve(normal + STIFFNESS * np.diag(normal.diagonal() + 1), basis.T) * weights
        return {
            channel: {
                character.joint_names[joint]: Transform(shift=_rounded(shift, mouth.scale / 1000))
                for joint, shift in zip(joints, solver @ wanted[channel], strict=True)
                if np.linalg.norm(shift) > 0.3 * mouth.scale / 1000
            }
            for channel in channels
        }

    def _jaw_arc(self, points: np.ndarray) -> np.ndarray:
        """Compute the (N, 3) offsets, for each unit of jawOpen, of (3, N) points that the jaw would carry."""
        arms = points.T - self._character.world_rest[self._roles["jaw"], :3, 3]
        turn = quaternions.to_matrix(quaternions.about(quaternions.X, TYPICAL_JAW * JAW_DEGREES))
        return (arms @ turn.T - arms) / TYPICAL_JAW

    def _lower_teeth(self, mouth: Mouth) -> dict[str, Transform]:
        """Turn the joints of lower teeth and a tongue about the jaw, where they are not its children."""
        character = self._character
        x, y, z = mouth.local(self._centres)
        inside = (np.abs(x) < 0.4) & (y < 0) & (y > -0.7) & (z < 0) & (z > -1.5)
        inside &= self._skin[mouth.skin].max(axis=0).toarray() < 0.1
        carried = np.any([character.subtree(self._roles[role]) for role in JAWS if role in self._roles], axis=0)
        transforms = {}
        for joint in self._joints[inside]:
            if not carried[joint] and UPPER.isdisjoint(words(character.joint_names[joint])):
                carried |= character.subtree(joint)
                shift = _rounded(self._jaw_arc(character.world_rest[joint, :3, 3:])[0], mouth.scale / 1000)
                transforms[character.joint_names[joint]] = Transform((JAW_DEGREES, 0, 0), shift)
        return transforms

    def _lids(self, role: str, mouth: Mouth | None) -> Transforms:
        """Turn the joints of an upper lid about the eye's centre, until its edge meets the lower lid's."""
        from scipy.optimize import nnls  # Slow to import, and most rigs do not need it.

        character, rest, surface = self._character, self._deformer.rest, surface_of(self._deformer)
        own = self._deformer.skin[:, [self._roles[role]]].toarray()[:, 0] > 0.5
        eyeball = surface.means(own if own.any() else character.carried_by(self._roles[role]) > 0.5) > 0.5
        if not eyeball.any():
            return {}
        centre, size = character.world_rest[self._roles[role], :3, 3], float(np.ptp(rest[0, eyeball]))
        close = np.linalg.norm(self._centres - rest[:, eyeball].mean(axis=1, keepdims=True), axis=0) < size
        lids = (self._skin @ close.astype(np.float32) > 0) | (mouth.skin if mouth else False)
        if not close.any() or not (edges := lid_edges(self._deformer, eyeball, lids & ~eyeball)):
            return {}
        joints = self._joints[
            close & (self._centres[1] > edges.lower[1].mean() + (edges.upper - edges.lower)[1].mean() / 3)
        ]
        carried = self._carried(joints, edges.vertices.ravel()).reshape(*edges.vertices.shape, len(joints))
        basis = np.einsum("nk,nkj->nj", edges.weights, carried)
        joints, basis = joints[basis.max(axis=0) > 0.2], basis[:, basis.max(axis=0) > 0.2]
        if not len(joints):
            return {}
        arms = edges.upper - centre[:, None]
        sines = ((edges.lower[1] - centre[1]) / np.hypot(arms[1], arms[2])).clip(-1, 1)
        needed = np.degrees(np.arctan2(arms[1], arms[2]) - np.arcsin(sines))
        # Neighbouring joints share the work, so that none is flung far.
        angles, _ = nnls(np.vstack([basis, 0.1 * np.eye(len(joints))]), np.r_[needed, np.zeros(len(joints))])
        roots = np.array([character.joints[j].parent not in joints[angles > 0] for j in joints]) & (angles > 0)
        carried = self._carried(joints, np.arange(rest.shape[1]))
        arms = rest - centre[:, None]
        turned = rest.copy()
        for weights, angle in zip(carried.T, (LIDS["eyeBlink"] * angles).clip(0, 90), strict=True):
            turned += weights * (quaternions.to_matrix(quaternions.about(quaternions.X, angle)) @ arms - arms)
        push = size * covering_push(self._deformer, eyeball, turned, size * carried[:, roots].sum(axis=1))
        transforms: Transforms = {}
        for stem, share in LIDS.items():
            moved = transforms[stem + role.removeprefix("eye")] = {}
            for joint, angle, is_root in zip(joints, (share * angles).clip(-90, 90), roots, strict=True):
                arm = character.world_rest[joint, :3, 3] - centre
                shift = quaternions.to_matrix(quaternions.about(quaternions.X, angle)) @ arm - arm
                shift += push * is_root * max(share, 0) / LIDS["eyeBlink"]
                moved[character.joint_names[joint]] = Transform(
                    (round(float(angle), 2), 0, 0), _rounded(shift, size / 24)
                )
        return transforms


def _rounded(shift: np.ndarray, unit: float) -> tuple[float, float, float]:
    """Round metres to a hundredth of `unit` or better, for a mapping file that people can read."""
    x, y, z = shift.astype(np.float64).round(2 - int(np.floor(np.log10(unit)))).tolist()
    return x, y, z
