"""A character's meshes and materials, on the GPU."""

import io

import numpy as np
from PIL import Image

from ..face.character import Character, Mesh
from .gl import Geometry
from .normals import Normals

POSITION, NORMAL, UV, EXPOSURE_SHUT, EXPOSURE_OPEN = range(5)
"""The input locations of surface.vert."""
CLAY = "#bcbcbc"


def textures(character: Character) -> dict[bytes | None, Image.Image]:
    """Its images, decoded. A character with none at all is toned down, since white would hide its form."""
    files = {mesh.material.texture for mesh in character.meshes}
    plain = Image.new("RGBA", (1, 1), "white" if any(files) else CLAY)
    return {file: Image.open(io.BytesIO(file)).convert("RGBA") if file else plain for file in files}


class Part:
    def __init__(self, mesh: Mesh, image: Image.Image) -> None:
        self.material = mesh.material
        mean = np.asarray(image.resize((8, 8), Image.Resampling.NEAREST)).mean(axis=(0, 1)) / 255
        self.albedo = (mean**2.2 * mesh.material.color)[:3]
        self.turn = 2 if mesh.material.alpha == "blend" else int(bool(mesh.shapes))
        """When it is drawn. Meshes with no shapes are coarse, and give software GL pixels to fill from the start."""
        self.normals = Normals(mesh)
        self.geometry = Geometry(mesh.triangles)
        self.geometry.upload(UV, mesh.uvs)
        self._shown = np.empty(0)

    def move(self, vertices: np.ndarray) -> None:
        if not np.array_equal(vertices, self._shown):
            self._shown = vertices.copy()
            self.geometry.upload(POSITION, vertices)
            self.geometry.upload(NORMAL, self.normals.of(vertices))
