"""Shaded pictures of a mesh from any side, for the face tracker and for placing landmarks by hand."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter
from trimesh import transform_points

from ..face.character import Mesh
from .raster import Grid, Raster, rasterize
from .surface import joined

TEXTURE_SIZE = 1024
CLAY = (0.86, 0.7, 0.6)
"""The colour of a surface with no texture. The tracker finds more faces in this than in grey."""
BACKGROUND = 60
LIGHT = np.array([0.0, 0.42, 0.91])


class Painter:
    """Draws meshes lit from the camera, with creases darkened so that a sculpt's lips and lids show."""

    def __init__(self, meshes: Sequence[Mesh]) -> None:
        self.vertices, self._triangles = joined(meshes)
        self._normals, self._uvs = (np.vstack([getattr(mesh, name) for mesh in meshes]) for name in ("normals", "uvs"))
        materials = list(dict.fromkeys(mesh.material for mesh in meshes))
        images = {file: _decoded(file) for file in {material.texture for material in materials}}
        self._images = [images[material.texture] for material in materials]
        self._slots = np.concatenate([np.full(len(mesh.vertices), materials.index(mesh.material)) for mesh in meshes])
        self._paint = np.vstack([_paint(mesh) for mesh in meshes])
        self._has_alpha = np.array([material.alpha != "opaque" for material in materials])[self._slots]

    def framing(self, frame: np.ndarray, size: int) -> Grid:
        """Make the grid that holds everything, in the space that `frame` leads to."""
        points = transform_points(self.vertices, frame)[:, :2]
        x, y = (points.min(axis=0) + points.max(axis=0)) / 2
        return Grid(x, y, 1.1 * np.ptp(points, axis=0).max() or 1.0, size)

    def draw(self, frame: np.ndarray, grid: Grid) -> tuple[np.ndarray, Raster]:
        """Draw (H, W, 3) RGB bytes, looking along -z in the space that the (4, 4) `frame` leads to."""
        raster = rasterize(transform_points(self.vertices, frame), self._triangles, grid, self._is_opaque)
        covered = raster.covered
        normals = raster.interpolate(self._normals)[covered] @ frame[:3, :3].T
        normals *= np.sign(normals[:, 2:]) / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30)
        light = (0.35 + 0.65 * (normals @ LIGHT).clip(0)) * _exposure(raster)[covered]
        picture = np.full((grid.size, grid.size, 3), BACKGROUND, np.uint8)
        picture[covered] = self._colors(raster.corners[covered], raster.weights[covered])[:, :3] * light[:, None]
        return picture, raster

    def _colors(self, corners: np.ndarray, weights: np.ndarray) -> np.ndarray:
        uvs, slots = np.einsum("nk,nkc->nc", weights, self._uvs[corners]), self._slots[corners[:, 0]]
        colors = np.einsum("nk,nkc->nc", weights, self._paint[corners])
        for slot in np.unique(slots):
            image, own = self._images[slot], slots == slot
            column, row = (np.floor(uvs[own] * image.shape[1::-1]).astype(int) % image.shape[1::-1]).T
            colors[own] *= image[row, column]
        return colors

    def _is_opaque(self, triangles: np.ndarray, weights: np.ndarray) -> np.ndarray:
        corners = self._triangles[triangles]
        opaque = ~self._has_alpha[corners[:, 0]]
        opaque[~opaque] = self._colors(corners[~opaque], weights[~opaque])[:, 3] > 127
        return opaque


def _decoded(file: bytes | None) -> np.ndarray:
    image = Image.open(io.BytesIO(file)).convert("RGBA") if file else Image.new("RGBA", (1, 1), "white")
    return np.asarray(image.reduce(-(-max(image.size) // TEXTURE_SIZE)))


def _paint(mesh: Mesh) -> np.ndarray:
    """Return the (V, 4) sRGB colours and opacities that multiply the mesh's texture."""
    *color, alpha = mesh.material.color
    colors = (np.ones((len(mesh.vertices), 3)) if mesh.colors is None else mesh.colors) * color
    is_plain = not mesh.material.texture and np.ptp(colors) < 0.05
    return np.c_[np.where(is_plain, CLAY, colors ** (1 / 2.2)), np.full(len(colors), alpha)].astype(np.float32)


def _exposure(raster: Raster) -> np.ndarray:
    """Estimate ambient light from how far each pixel lies behind its neighbours."""
    covered, radius = raster.covered, raster.grid.size / 100
    depth = np.where(covered, raster.depth, 0) / raster.grid.step
    around = gaussian_filter(depth, radius) / np.maximum(gaussian_filter(covered.astype(float), radius), 1e-9)
    return 1 - 0.6 * ((around - depth) / radius).clip(0, 1)
