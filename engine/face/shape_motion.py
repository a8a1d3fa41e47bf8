"""What each of a character's shapes does to its face, whatever the shape is called."""

from collections.abc import Sequence

import numpy as np

from .channels import COLUMN, MOUTH, SHAPES, VISEMES, sides
from .deformer import Deformer
from .joint_roles import find_named
from .lids import SHUT, closure
from .mapping import Gains, Mapping
from .mouth import Mouth, search_mouth
from .naming_schemes import BLINKING, ROUNDED, SPEAKING, shape_meaning, words
from .reference import gap_terms
from .shape_names import named_shapes
from .template import fit_template

NEGLIGIBLE = 0.01
"""The travel of a placeholder, relative to that of the rig's larger shapes."""
MOST_TRIED = 16
ALIKE, VERY_ALIKE = 0.5, 0.75
"""The least cosine between a shape with no known name and the reference shape that it is used for."""
ROUNDING = 0.08
"""The least `Mouth.rounding` of a shape with no known name that is used as a pucker."""
STRETCH = 0.6
"""The least share by which a shape with no known name makes a solid mouth taller. Design sliders do less."""
PUCKER_PARTING = 8
"""The millimetres, on a mouth of the reference size, by which a shape that stands in for a pucker may part the lips."""
UNMATCHED = ("eyeBlink", "eyeLook", "jawOpen", "tongue", "mouthClose")
"""The channels that are found by other measures, or not at all."""
BLINKS = sides("eyeBlink")


class ShapeMotion:
    def __init__(self, deformer: Deformer) -> None:
        self._deformer, self._character = deformer, deformer.character
        self._column = {name: column for column, name in enumerate(self._character.shape_names)}
        self._preset = {
            name for mesh in self._character.meshes for name, shape in mesh.shapes.items() if shape.default > 0.5
        }
        """The shapes that are mostly on at rest. They are part of the character's design, unless a name says not."""
        count = len(self._column)
        self._travel, self._energy = np.zeros((2, count))
        self._sums = np.zeros((count, 4))
        """For each shape, the x, y, z and descent of its vertices, summed by their squared travel."""
        for mesh in self._character.meshes:
            for name, shape in mesh.shapes.items():
                squares, column = np.einsum("vi,vi->v", shape.offsets, shape.offsets), self._column[name]
                self._travel[column] = max(self._travel[column], np.sqrt(squares.max(initial=0)))
                self._energy[column] += squares.sum()
                self._sums[column] += np.r_[squares @ mesh.vertices[shape.indices], -squares @ shape.offsets[:, 1]]

    def moving_shapes(self) -> list[str]:
        """List the shapes that are neither empty placeholders nor in-betweens."""
        corrective, drawn = {shape.name for shape in self._character.inbetweens}, self._character.drawn_shapes
        travels = [self._travel[column] for name, column in self._column.items() if name not in drawn]
        least = NEGLIGIBLE * np.quantile([travel for travel in travels if travel] or [0], 0.75, method="lower")
        return [
            name for name, column in self._column.items() if self._travel[column] > least and name not in corrective
        ]

    def parting(self, mouth: Mouth, name: str) -> float:
        """Measure how far a shape parts the lips, in millimetres on a mouth of the reference size."""
        return float(mouth.partings[self._column[name]]) / mouth.scale

    def verified(self, mouth: Mouth, names: Sequence[str], has_jaw_joint: bool) -> Gains:
        """Map channels by name, passing over each shape that does not do what its name says."""
        names = list(names)
        while True:
            shapes = named_shapes(self._character, names)
            wrong = {name for channel in shapes for name in self._wrong(mouth, channel, shapes, has_jaw_joint)}
            if not wrong:
                return self._on_own_sides(mouth, shapes)
            names = [name for name in names if name not in wrong]

    def find_opening(self, names: Sequence[str]) -> tuple[Mouth, str] | None:
        """Find the mouth, and the shape that opens it. With no slit, its name or its place must suggest a mouth."""
        if found := self.find_slit(names):
            return found
        for name in [name for name in names if SPEAKING.intersection(words(name))][:MOST_TRIED]:
            if (mouth := Mouth.opened_by(self._deformer, self._offsets(name))) and self.parting(mouth, name) > 5:
                return mouth, name
        return self._find_stretch(names)

    def _find_stretch(self, names: Sequence[str]) -> tuple[Mouth, str] | None:
        """Find a solid or painted mouth: a small part, low on the front of the head, that grows much taller."""
        if (head := find_named(self._character, "head")) is None:
            return None
        rest = self._deformer.rest
        points = rest[:, self._character.carried_by(head) > 0.5]
        if not points.size:
            return None
        middle, (width, height, _), bottom = np.median(points, axis=1), np.ptp(points, axis=1), points[1].min()
        central = [name for name in names if abs(self._centre(name)[0] - middle[0]) < width / 20]
        found = []
        for name in sorted(set(central) - self._preset, key=lambda name: (self._centre(name)[1], name))[:MOST_TRIED]:
            if (mouth := Mouth.opened_by(self._deformer, self._offsets(name))) and self.parting(mouth, name) > 5:
                grows = mouth.lips.gap(mouth.opening[1]) > STRETCH * mouth.lips.gap(rest[1])
                is_placed = 0 < mouth.centre[1] - bottom < 0.75 * height and mouth.centre[2] > middle[2]
                if grows and is_placed and mouth.width < 0.9 * width:
                    found.append((mouth, name))
        return max(found, key=lambda pair: self.parting(*pair) - 60 * abs(self._rounding(*pair)), default=None)

    def find_slit(self, names: Sequence[str]) -> tuple[Mouth, str] | None:
        """Try the shapes that move most downward on the midline, for one that parts a slit in the skin."""
        names = [name for name in names if self._centre(name)[3] > 0 and name not in self._preset]
        if not names:
            return None
        moving = self._deformer.rest[0, self._deformer.motion(names) > 0]
        # A median, since one shape that moves an arm would shift the middle of all that moves.
        middle = float(np.median([*(self._centre(name)[0] for name in names), (moving.min() + moving.max()) / 2]))
        central = [name for name in names if abs(self._centre(name)[0] - middle) < np.ptp(moving) / 10]
        tried = sorted(central, key=lambda name: -self._sums[self._column[name], 3])[:MOST_TRIED]
        if mouth := search_mouth(self._deformer, (self._offsets(name) for name in tried), middle):
            # The widest opening that does not also round or spread the lips, or move the eyes.
            plain = [name for name in tried if abs(self._place(mouth, name)[1]) < 1]
            name = max(
                plain or tried, key=lambda name: self.parting(mouth, name) - 60 * abs(self._rounding(mouth, name))
            )
            return Mouth.opened_by(self._deformer, self._offsets(name)) or mouth, name
        return None

    def matched(self, mouth: Mouth, opening: str, names: Sequence[str]) -> Gains:
        """Give each channel the shape whose motion is most like the reference head's, for names that say nothing."""
        shapes = self.completed(mouth, self.with_blinks(mouth, {"jawOpen": {opening: 1.0}}, names), names, ALIKE)
        shapes["jawOpen"] |= dict.fromkeys(self._lowered_inside(mouth, opening, self._free(shapes, names)), 1.0)
        if closing := [name for name in self._free(shapes, names) if self._closes(mouth, name, opening)]:
            shapes["mouthClose"] = {min(closing, key=lambda name: self.parting(mouth, name)): 1.0}
        return shapes

    def completed(self, mouth: Mouth, shapes: Gains, names: Sequence[str], least: float) -> Gains:
        """Add each lacking channel for which a shape with no known name has the `least` cosine to the reference's."""
        singles = [(name,) for name in SHAPES if not name.startswith(UNMATCHED)]
        if not (free := self._free(shapes, names)) or all(name in shapes for (name,) in singles):
            return shapes
        from scipy.optimize import linear_sum_assignment  # Slow to import, and most rigs do not need it.

        lids = [self._deformer.blend(shapes[blink]) for blink in BLINKS if blink in shapes]
        eyes = self._deformer.rest[:, [np.argmin(lid[1]) for lid in lids]] if lids else None
        vertices, offsets = fit_template(self._deformer.rest, mouth, eyes, mouth.skin)
        own = self._deformer.shapes_at(vertices)[[self._column[name] for name in free]].reshape(-1, 3 * len(vertices))
        own /= np.maximum(np.linalg.norm(own, axis=1, keepdims=True), 1e-12)

        # A shape may be for one side or for both.
        pairs = [sides(name[:-4]) for (name,) in singles if name.endswith("Left") and name[:-4] not in ("jaw", "mouth")]
        groups = [group for group in (*singles, *pairs) if shapes.keys().isdisjoint(group)]
        wanted = np.array([offsets[[COLUMN[name] for name in group]].sum(axis=0).ravel() for group in groups])
        cosines = wanted @ own.T / np.maximum(np.linalg.norm(wanted, axis=1, keepdims=True), 1e-12)
        # A set of visemes has no one-sided mouth shapes, and only its rounded ones stand in for ARKit's.
        is_arkit = any(self._side(mouth, name) and abs(self._place(mouth, name)[1]) < 0.5 for name in free)
        for row, group in enumerate(groups):
            if group[0] in ROUNDED:
                cosines[row] *= [not self._side(mouth, name) for name in free]
            elif group[0] in MOUTH:
                expected = sum(gap_terms()[1 + COLUMN[name]] for name in group)
                cosines[row] *= [abs(self.parting(mouth, name) - expected) < 8 for name in free]
            if group[0] not in ROUNDED and group[0].startswith(("mouth", "jaw", "eye")):
                cosines[row] *= is_arkit or cosines[row] > VERY_ALIKE
        shapes, best = dict(shapes), zip(*linear_sum_assignment(cosines.clip(0) ** 4, maximize=True), strict=True)
        for row, column in sorted(best, key=lambda pair: -cosines[pair]):
            # Brows vary much in shape, and a wrong one does not disturb the speech.
            enough = ALIKE if groups[row][0].startswith("brow") else least
            if cosines[row, column] > enough and shapes.keys().isdisjoint(groups[row]):
                name, group = free[column], groups[row]
                gain = self._pucker_gain(mouth, name) if group[0] in ROUNDED else 1 / len(group)
                shapes |= {channel: {name: gain} for channel in group}
        return shapes

    def lowers_chin(self, mouth: Mouth, name: str) -> bool:
        """Tell whether a shape opens the jaw, and not only the lips."""
        offsets, chin = self._offsets(name), mouth.chin(self._deformer.rest)
        return bool(chin.any() and -1000 * offsets[1, chin].mean() > mouth.lips.gap(offsets[1]) / 3)

    def with_blinks(self, mouth: Mouth, shapes: Gains, names: Sequence[str]) -> Gains:
        """Where no blink is mapped, look for the shapes that shut the eyes and move least besides."""
        if not shapes.keys().isdisjoint(BLINKS):
            return shapes
        above = [name for name in names if self._place(mouth, name)[1] > 0.5 and self._centre(name)[3] > 0]
        hinted = set(filter(BLINKING.search, above))
        above = sorted(set(above) - self._preset, key=lambda name: (name not in hinted, -self._centre(name)[3], name))
        is_left = self._deformer.rest[0] > mouth.centre[0]
        blinks: Gains = {}
        for channel, half in zip(BLINKS, (is_left, ~is_left), strict=True):
            costs = {}
            for name in above[:MOST_TRIED]:
                offsets, energy = self._offsets(name) * half, self._energy[self._column[name]]
                if np.square(offsets).sum() > energy / 4:
                    lids, covered = [name], closure(self._deformer, self._deformer.rest, offsets)
                    # With no eyeball to cover, only the name tells a lid from a brow.
                    covered = float(name in hinted) if covered is None else covered
                    if 0.5 < covered <= SHUT and (lower := self._lower_lid(mouth, name, names)):
                        lids.append(lower)
                        offsets += self._offsets(lower) * half
                        covered = closure(self._deformer, self._deformer.rest, offsets) or 0
                    if covered > SHUT:
                        descent = self._centre(name)[3] / self._travel[self._column[name]]
                        costs[tuple(lids)] = len(lids), name not in hinted, -round(covered, 1), descent < 0.4, energy
            if costs:
                blinks[channel] = dict.fromkeys(min(costs, key=costs.__getitem__), 1.0)
        if len(blinks) < 2:
            return shapes | self._squints(shapes)
        if blinks[BLINKS[0]] == blinks[BLINKS[1]]:
            blinks = dict.fromkeys(BLINKS, dict.fromkeys(blinks[BLINKS[0]], 0.5))
        used = Mapping(blinks).shape_names
        return {channel: gains for channel, gains in shapes.items() if gains.keys().isdisjoint(used)} | blinks

    def with_open_vowel(self, mouth: Mouth, shapes: Gains) -> Gains:
        """Replace an aa that hardly parts the lips, since it sets how far every viseme opens."""
        vowels = [name for name in ("aa", "E", "oh") if name in shapes]
        if "aa" not in vowels or not mouth.is_slit:
            return shapes
        partings = {name: mouth.parting(self._deformer.blend(shapes[name])) for name in vowels}
        return shapes | {"aa": shapes[next(name for name in vowels if partings[name] >= max(partings.values()) / 2)]}

    def find_pucker(self, mouth: Mouth, shapes: Gains, names: Sequence[str]) -> dict[str, float]:
        """Look for an unused shape that rounds the lips and moves little else, or for one at each corner."""
        # A corner that moves inward also passes for a sideways mouth.
        others = {channel: gains for channel, gains in shapes.items() if channel not in sides("mouth")}
        used = (*Mapping(others).shape_names, *self._preset)
        near = [
            name for name in names if name not in used and (np.abs(self._place(mouth, name)[:2]) < (0.7, 0.4)).all()
        ]
        narrowing = [name for name in near if np.subtract(*self._offsets(name)[0, mouth.corners]) < 0]
        best = {self._side(mouth, name): name for name in sorted(narrowing, key=lambda n: self._rounding(mouth, n))}
        for places in ({0}, {-1, 1}):
            if best.keys() >= places and sum(self._rounding(mouth, best[side]) for side in places) > ROUNDING:
                return {best[side]: self._pucker_gain(mouth, best[side]) for side in places}
        return {}

    def _lowered_inside(self, mouth: Mouth, opening: str, names: Sequence[str]) -> list[str]:
        """List the shapes that lower teeth or a tongue, and have the opening's place in their own mesh's list."""
        lists = [list(mesh.shapes) for mesh in self._character.meshes]
        own = next(shapes for shapes in lists if opening in shapes)
        placed = {shapes[own.index(opening)] for shapes in lists if len(shapes) == len(own)}
        lowering = [name for name in names if name in placed and self._centre(name)[3] > 0]
        return [name for name in lowering if np.abs(self._place(mouth, name)[:2]).max() < 0.5]

    def _pucker_gain(self, mouth: Mouth, name: str) -> float:
        """Limit a wide O, which would gape on every rounded sound."""
        return round(PUCKER_PARTING / max(self.parting(mouth, name), PUCKER_PARTING), 2)

    def _free(self, shapes: Gains, names: Sequence[str]) -> list[str]:
        """List the shapes that no channel has, and whose names mean nothing."""
        used = {*self.with_counterparts(dict.fromkeys(Mapping(shapes).shape_names, 1)), *self._preset}
        return [name for name in names if name not in used and not shape_meaning(name)]

    def _side(self, mouth: Mouth, name: str) -> int:
        """Return 1 for a shape on the character's left, -1 for one on its right, and otherwise 0."""
        x = self._place(mouth, name)[0]
        return int(np.sign(x)) if abs(x) > 0.2 else 0

    def _lower_lid(self, mouth: Mouth, upper: str, names: Sequence[str]) -> str | None:
        """Find the nearest shape that rises from below an upper lid's."""
        away = {name: self._place(mouth, name) - self._place(mouth, upper) for name in names}
        rising = [name for name in names if self._centre(name)[3] < 0 and -1 < away[name][1] < 0]
        return min(rising, key=lambda name: float(np.linalg.norm(away[name])), default=None)

    def _squints(self, shapes: Gains) -> Gains:
        """Blink with the squints, if they narrow the eyes by half or there are no eyeballs to leave uncovered."""
        squints = [shapes.get(channel, {}) for channel in sides("eyeSquint")]
        covered = [closure(self._deformer, self._deformer.rest, self._deformer.blend(gains)) for gains in squints]
        return dict(zip(BLINKS, squints, strict=True)) if all(c is None or c > 0.5 for c in covered) else {}

    def _offsets(self, name: str) -> np.ndarray:
        return self._deformer.blend({name: 1})

    def _centre(self, name: str) -> np.ndarray:
        """Return the mean x, y, z and descent of a shape's motion."""
        return self._sums[self._column[name]] / self._energy[self._column[name]]

    def _place(self, mouth: Mouth, name: str) -> np.ndarray:
        """Return the centre of a shape's motion, in mouth widths from the mouth."""
        return mouth.local(self._centre(name)[:3, None])[:, 0]

    def _rounding(self, mouth: Mouth, name: str) -> float:
        return mouth.rounding(self._offsets(name))

    def _closes(self, mouth: Mouth, name: str, opening: str) -> bool:
        return self.parting(mouth, name) < -self.parting(mouth, opening) / 2

    def _wrong(self, mouth: Mouth, channel: str, shapes: Gains, has_jaw_joint: bool) -> list[str]:
        """List the shapes that do not do a channel's work."""
        gains = {name: gain for name, gain in shapes[channel].items() if name not in self._character.drawn_shapes}
        names = [name for name, gain in gains.items() if gain > 0]
        if channel.startswith(("eye", "brow")):
            return [name for name in names if self._place(mouth, name)[1] < 0.15]
        # A solid mouth's place is too uncertain to overrule a whole set of visemes.
        is_of_mouth = channel.startswith(("mouth", "jaw")) or (channel in VISEMES and mouth.is_slit)
        if is_of_mouth and (elsewhere := [name for name in names if self._is_above(mouth, name)]):
            return elsewhere
        if not mouth.has_lips:
            return []
        parting = sum(gain * self.parting(mouth, name) for name, gain in gains.items())
        opening = mouth.parting(mouth.opening)
        match channel:
            case "jawOpen":
                is_wrong = parting < opening / 5 and not has_jaw_joint
            case "mouthClose":
                is_wrong = parting > -opening / 5
            case "mouthPucker":
                is_wrong = mouth.rounding(self._deformer.blend(gains)) < -0.02
            case _:
                # MTH_L and MTH_R may be the sides, and not the sounds.
                aside = abs(mouth.lips.centre(self._deformer.blend(gains))[0]) / mouth.width
                is_wrong = channel in ("nn", "RR") and aside > 0.15
        return names if is_wrong else []

    def _is_above(self, mouth: Mouth, name: str) -> bool:
        """Tell whether a shape moves the upper face, and nothing near the mouth."""
        if self._place(mouth, name)[1] < 0.6:
            return False
        travel = np.linalg.norm(self._offsets(name), axis=0)
        return bool(self._deformer.rest[1, travel > travel.max() / 5].min() > mouth.centre[1] + 0.4 * mouth.width)

    def _on_own_sides(self, mouth: Mouth, shapes: Gains) -> Gains:
        """Swap each pair of shapes that is named for the viewer's left and right."""
        shapes = dict(shapes)
        for left in [name for name in shapes if name.endswith("Left") and name[:-4] not in ("jaw", "mouth")]:
            if (right := left[:-4] + "Right") in shapes:
                x = [np.mean([self._place(mouth, name)[0] for name in shapes[side]]) for side in (left, right)]
                if x[0] < -0.1 and x[1] > 0.1 and "Look" not in left:
                    shapes[left], shapes[right] = shapes[right], shapes[left]
        return shapes

    def with_counterparts(self, gains: dict[str, float]) -> dict[str, float]:
        """Add other meshes' shapes whose names end alike, such as Teeth.3 for Face.3, or Beard_talk for talk."""
        found, meshes = dict(gains), self._character.meshes
        others = [mesh for mesh in meshes if mesh.shapes.keys().isdisjoint(gains)]
        for name, gain in gains.items():
            ending, count = name.rpartition(".")[2], next(len(mesh.shapes) for mesh in meshes if name in mesh.shapes)
            for mesh in others:
                # A number or a letter says nothing, unless both meshes have the same list.
                if len(mesh.shapes) == count or (len(ending) > 3 and not ending.isdigit()):
                    alike = [other for other in mesh.shapes if other.endswith((f".{ending}", f"_{ending}"))]
                    found |= dict.fromkeys(alike if len(alike) == 1 else (), gain)
        return found
