"""A character's meshes and materials, on the GPU."""

import io
from functools import cached_property
from typing import Any

import numpy as np
from PIL import Image

from ..face.character import Character, Mesh
from .gl import Geometry
from .look import CLAY
from .normals import Normals

POSITION, NORMAL, UV, EXPOSURE_SHUT, EXPOSURE_OPEN, PAINT = range(6)
"""The input locations of surface.vert."""
CLAY_ROUGHNESS = 0.62
UNTEXTURED = "#bcbcbc"


def textures(character: Character) -> dict[bytes | None, Image.Image]:
    """Decode the character's textures. A character with none gets grey, since white would hide its form."""
    files = {mesh.material.texture for mesh in character.meshes}
    plain = Image.new("RGBA", (1, 1), "white" if any(files) else UNTEXTURED)
    return {file: Image.open(io.BytesIO(file)).convert("RGBA") if file else plain for file in files}


class Part:
    def __init__(self, mesh: Mesh, image: Image.Image, is_eye: bool) -> None:
        self.material, self.is_eye = mesh.material, is_eye
        self.blended = mesh.material.alpha == "blend"
        mean = np.asarray(image.resize((8, 8), Image.Resampling.NEAREST)).mean(axis=(0, 1)) / 255
        self.uniforms = _uniforms(mean[:3], mesh.material.color, mesh.material.roughness)
        self.clay_uniforms = _uniforms(np.array(CLAY), (1, 1, 1, mesh.material.color[3]), CLAY_ROUGHNESS)
        self.order = 2 if self.blended else int(bool(mesh.shapes))
        """The draw order. Meshes with no shapes are coarse and go first, so software GL starts filling pixels early."""
        self.is_hair = self.blended and not mesh.shapes
        """Overlapping hair cards, whose edges would clutter the wireframe."""
        self.normals = Normals(mesh)
        self.geometry = Geometry(mesh.triangles)
        self.geometry.upload(UV, mesh.uvs)
        self._mesh = mesh
        self._shown = np.empty(0)

    def move(self, vertices: np.ndarray) -> None:
        if not np.array_equal(vertices, self._shown):
            self._shown = vertices.copy()
            self.geometry.upload(POSITION, vertices)
            self.geometry.upload(NORMAL, self.normals.of(vertices))

    @cached_property
    def edges(self) -> np.ndarray:
        """The wireframe's (N, 2) vertex pairs, without quad diagonals: edges that are the longest of both triangles."""
        triangles, vertices = self._mesh.triangles.astype(np.int64), self._mesh.vertices
        ends = np.sort(np.stack([triangles, np.roll(triangles, 1, axis=1)], axis=2), axis=2)
        lengths = np.linalg.norm(vertices[ends[..., 0]] - vertices[ends[..., 1]], axis=2)
        keys = ends @ (len(vertices), 1)
        longest, counts = np.unique(keys[np.arange(len(keys)), lengths.argmax(axis=1)], return_counts=True)
        return np.stack(np.divmod(np.setdiff1d(keys, longest[counts > 1]), len(vertices)), axis=1)


def _uniforms(mean: np.ndarray, color: tuple[float, ...], roughness: float) -> dict[str, Any]:
    """Make a material's shader uniforms, given its texture's mean colour in sRGB."""
    return {"typical": np.maximum(mean, 0.2), "albedo": mean**2.2 * color[:3], "color": color, "roughness": roughness}
