"""Our default head, whose shapes are transferred."""

from functools import cache

import numpy as np

from ...assets import DEFAULT_HEAD
from ..characters import load_character
from ..face.channels import SHAPES
from ..face.character import Mesh
from .anatomy import Anatomy
from .landmarks import Landmarks, our_landmarks
from .openings import Opening

FRAME = np.array([[1000.0, 0, 0, 0], [0, 1000, 0, -660.5], [0, 0, 1000, -152], [0, 0, 0, 1]])
"""From its file's space to face space."""
PARTS = ("skin", "eyes", "teeth", "tongue")


class Template(Anatomy):
    mouth: Opening

    def __init__(self) -> None:
        self.character = load_character(DEFAULT_HEAD)
        meshes = [mesh for mesh in self.character.meshes if mesh.name in PARTS]
        super().__init__(meshes, Landmarks(FRAME, our_landmarks()[:, :2]))
        self.offsets = self.surface.from_meshes([offsets_of(mesh, SHAPES) for mesh in meshes]) * 1000
        """(P, 52, 3), in face space."""

    def part(self, name: str) -> np.ndarray:
        return self.surface.from_meshes([np.full(len(mesh.vertices), mesh.name == name) for mesh in self.meshes])


def offsets_of(mesh: Mesh, names: tuple[str, ...]) -> np.ndarray:
    """Return the (V, N, 3) offsets of some shapes."""
    offsets = np.zeros((len(mesh.vertices), len(names), 3), np.float32)
    for column, name in enumerate(names):
        if shape := mesh.shapes.get(name):
            offsets[shape.indices, column] = shape.offsets
    return offsets


@cache
def template() -> Template:
    return Template()
