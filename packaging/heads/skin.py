"""The skin's mesh: its UVs, its weights and its material."""

from dataclasses import replace

import numpy as np

from lipwright.engine.face.channels import SHAPES
from lipwright.engine.face.character import Material, Mesh, Shape

from .body import Body
from .complexion import complexion
from .design import HeadDesign
from .hair import Hair

LAYOUT = {
    "head": (0.005, 0.005, 0.995, 0.84),
    "neck": (0.01, 0.85, 0.5, 0.99),
    "mouth": (0.52, 0.85, 0.76, 0.99),
    "socketLeft": (0.78, 0.87, 0.87, 0.97),
    "socketRight": (0.89, 0.87, 0.98, 0.97),
}
"""The left, top, right and bottom of each island in the texture."""


def skin(body: Body, hair: Hair, design: HeadDesign) -> Mesh:
    surface = replace(body.skin, uvs=_laid_out(body))
    material = Material("skin", (1, 1, 1, 1), complexion(body, surface, hair, design), roughness=0.52)
    mesh = surface.coarsened(_unseen(body, hair)).mesh("skin", material, body.weights)
    # The first mesh names every shape, which fixes their order for the whole character.
    nothing = Shape(np.zeros(0, int), np.zeros((0, 3), np.float32))
    return replace(mesh, shapes={name: mesh.shapes.get(name, nothing) for name in SHAPES})


def _unseen(body: Body, hair: Hair) -> np.ndarray:
    """Mark the quads that need no subdivision, since every triangle slows software rendering."""
    places = body.places[body.skin.quads].mean(axis=1)
    throat = body.islands["mouth"] & (places[:, 2] < 134)
    return hair.hides(places) | throat | body.islands["socketLeft"] | body.islands["socketRight"]


def _laid_out(body: Body) -> np.ndarray:
    """Rearrange the base mesh's whole-body UVs so that the head fills the texture, and the face most of that."""
    uvs = np.zeros_like(body.skin.uvs)
    for name, (left, top, right, bottom) in LAYOUT.items():
        members = np.unique(body.skin.uv_quads[body.islands[name]])
        island = body.skin.uvs[members]
        if name == "head":
            island = np.arcsinh((island[:, ::-1] - (0.484, 0.86)) / 0.07)
        island = (island - island.min(axis=0)) / np.ptp(island, axis=0)
        uvs[members] = (left, top) + island * (right - left, bottom - top)
    return uvs
