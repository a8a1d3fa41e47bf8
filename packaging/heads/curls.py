"""Tight curls: a lumpy shell, under a second one of loose coils that softens its outline."""

from dataclasses import replace

import numpy as np

from lipwright.engine.face.character import Material, Mesh

from .body import Body
from .design import Curls, HeadDesign
from .paint import Atlas, encode, mix, noise, rgb
from .scalp import Scalp, arcs
from .surface import QuadSurface, ramp, unit

COLUMNS, ROWS = 64, 22
CROWN = unit(np.array([0, 1, -0.25]))


class CurlyHair:
    def __init__(self, body: Body, style: Curls) -> None:
        self._scalp = Scalp(body, style.hairline)
        self.hides = self._scalp.hides
        rim = self._scalp.rim(COLUMNS, inset=3)
        # The sides are clipped too short to have a shape of their own.
        rim[:, 1] = np.logaddexp(14 * rim[:, 1], 14 * (0.1 + 0.22 * rim[:, 2])) / 14
        along = np.linspace(0, 1, ROWS)[:, None] ** 1.5 * np.ones(COLUMNS + 1)
        self._directions = arcs(unit(rim), CROWN, along)
        steepness = 0.1 + 0.22 * ramp(rim[:, 2], 0.85, 0.3)
        self._risen = 1 - np.exp(-along / steepness)
        self._height = style.height * self._risen
        turn = np.linspace(0, 2 * np.pi, COLUMNS + 1)
        self._uvs = 0.5 + 0.49 * (1 - along[..., None]) * np.stack([np.sin(turn), np.cos(turn)], axis=1)
        self.shade = self._shell(-1.0)

    def meshes(self, design: HeadDesign) -> tuple[Mesh, Mesh]:
        rng = np.random.default_rng(design.seed)
        lumps = 0.9 * noise(rng, self._directions * 11) * self._risen
        mass, halo = self._shell(lumps - 1), self._shell(lumps + 1.9 * self._risen - 0.5)
        dense, sparse = Atlas(mass, 1024), Atlas(halo, 512)
        color = _coiled(design, dense.spread(mass.points), rng)
        points = sparse.spread(halo.points)
        cover = ramp(noise(rng, points / 1.1) + 0.6 * noise(rng, points / 3), 0.1, 1.0)
        inner = Material("hair", (1, 1, 1, 1), encode(dense.image(color)), roughness=0.85)
        loose = encode(rgb(design.hair) * 1.15, sparse.image(np.round(cover * 8) / 8))
        outer = replace(inner, name="locks", texture=loose, alpha="blend")
        return mass.mesh("hair", inner, {"head": 1}), halo.mesh("locks", outer, {"head": 1})

    def paint(self, color: np.ndarray, atlas: Atlas, design: HeadDesign, rng: np.random.Generator) -> np.ndarray:
        scalp = self._scalp
        depth, places = atlas.spread(scalp.hairless(scalp.depth(scalp.body.places))), atlas.spread(scalp.body.places)
        grain = noise(rng, places / 0.55)
        faded = 0.4 + 0.6 * ramp(places[:, 1] - 0.25 * places[:, 2], 690, 752)
        cover = (faded + 0.5 * grain * faded * (1 - faded)).clip(0, 1) * ramp(depth + 0.9 * grain, -4.5, 1.5)
        return mix(color, _coiled(design, places, rng), cover)

    def _shell(self, lift: np.ndarray | float) -> QuadSurface:
        return QuadSurface.grid(self._scalp.above(self._directions, self._height + lift), self._uvs).flipped()


def _coiled(design: HeadDesign, points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Colour coils from the contours of noise, which are small loops."""
    coils = ramp(abs(noise(rng, points / 1.5) - 0.6), 0.35, 0) * ramp(noise(rng, points / 3.5), -1, 1.2)
    return rgb(design.hair) * (0.85 + 0.12 * noise(rng, points / 4) + 1.5 * coils)[:, None]
