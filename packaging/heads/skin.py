"""The skin's mesh: its UVs, its weights and its material."""

from dataclasses import replace

import makehuman
import numpy as np

from lipwright.engine.face.channels import SHAPES
from lipwright.engine.face.character import Material, Mesh, Shape

from .body import Body
from .complexion import complexion
from .design import Design
from .surface import Surface, ramp

LAYOUT = {
    "head": (0.005, 0.005, 0.995, 0.84),
    "neck": (0.01, 0.85, 0.5, 0.99),
    "mouth": (0.52, 0.85, 0.76, 0.99),
    "socketLeft": (0.78, 0.87, 0.87, 0.97),
    "socketRight": (0.89, 0.87, 0.98, 0.97),
}
"""The left, top, right and bottom of each island in the texture."""


def skin(body: Body, hair: Surface, design: Design) -> Mesh:
    surface = replace(body.skin, uvs=_laid_out(body))
    material = Material("skin", (1, 1, 1, 1), complexion(body, surface, hair, design), roughness=0.52)
    head = body.piece.refine(makehuman.bone_weights("head")).clip(0, 1)
    _, height, depth = body.places.T
    neck = (1 - head) * ramp(height + 0.4 * depth, 590, 630)
    mesh = surface.coarsened(_unseen(body)).mesh(
        "skin", material, {"head": head, "neck": neck, "root": 1 - head - neck}
    )
    # The first mesh names every shape, which fixes their order for the whole character.
    nothing = Shape(np.zeros(0, int), np.zeros((0, 3), np.float32))
    return replace(mesh, shapes={name: mesh.shapes.get(name, nothing) for name in SHAPES})


def _unseen(body: Body) -> np.ndarray:
    """The quads that need no subdivision, since software GL pays for every triangle."""
    _, height, depth = body.places[body.skin.quads].mean(axis=1).T
    under_hair = ((height > 672) & (depth < 72)) | (height > 815)
    throat = body.islands["mouth"] & (depth < 134)
    return under_hair | throat | body.islands["socketLeft"] | body.islands["socketRight"]


def _laid_out(body: Body) -> np.ndarray:
    """The base mesh's UVs are a whole body's. These give the head the texture, and the face most of that."""
    uvs = np.zeros_like(body.skin.uvs)
    for name, (left, top, right, bottom) in LAYOUT.items():
        members = np.unique(body.skin.uv_quads[body.islands[name]])
        island = body.skin.uvs[members]
        if name == "head":
            island = np.arcsinh((island[:, ::-1] - (0.484, 0.86)) / 0.07)
        island = (island - island.min(axis=0)) / np.ptp(island, axis=0)
        uvs[members] = (left, top) + island * (right - left, bottom - top)
    return uvs
