"""Tools for painting textures as arrays. Colours are sRGB in 0..1, mixed as a painter's program mixes them."""

import io
from dataclasses import replace

import numpy as np
from PIL import Image, ImageColor
from scipy import ndimage

from lipwright.engine.face.character import Mesh

from .surface import QuadSurface, triangulated, unit

RAYS = 48


def rgb(color: str) -> np.ndarray:
    return np.array(ImageColor.getrgb(color), np.float32) / 255


def mix(under: np.ndarray, over: np.ndarray | tuple[float, ...], cover: np.ndarray) -> np.ndarray:
    return under + (over - under) * cover[..., None]


def tint(under: np.ndarray, factors: tuple[float, float, float], cover: np.ndarray) -> np.ndarray:
    """Multiply by a tint, which works on any colour of skin."""
    return mix(under, under * np.array(factors, np.float32), cover)


def noise(rng: np.random.Generator, places: np.ndarray) -> np.ndarray:
    """Return smooth noise with a deviation near 1 and features one unit across. The last axis holds the coordinates."""
    dimensions = places.shape[-1]
    lattice = rng.standard_normal((round(2 ** (18 / dimensions)),) * dimensions, np.float32)
    return 1.5 * ndimage.map_coordinates(lattice, np.moveaxis(places, -1, 0), order=1, mode="grid-wrap")


def sample(image: np.ndarray, across: np.ndarray, down: np.ndarray) -> np.ndarray:
    """Sample a one-channel image at places in 0..1. It is 0 outside."""
    return ndimage.map_coordinates(image, [down * image.shape[0] - 0.5, across * image.shape[1] - 0.5], order=1)


def scattered(normals: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw `RAYS` cosine-weighted directions around each normal."""
    return unit(normals + 0.98 * unit(rng.standard_normal((RAYS, *normals.shape))))


def pixel_centres(width: int, height: int) -> list[np.ndarray]:
    """Return the pixels' horizontal and vertical coordinates, in 0..1."""
    return list(np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height))


def encode(colors: np.ndarray, alpha: np.ndarray | None = None) -> bytes:
    """Encode a JPEG, or a PNG if there is alpha."""
    channels = colors if alpha is None else np.dstack([np.broadcast_to(colors, (*alpha.shape, 3)), alpha])
    image, file = Image.fromarray((channels.clip(0, 1) * 255).round().astype(np.uint8)), io.BytesIO()
    image.save(file, "JPEG" if alpha is None else "PNG", quality=92, subsampling=0)
    return file.getvalue()


def lightened(mesh: Mesh) -> Mesh:
    """Shrink a mesh's texture: lower a JPEG's quality, or round a PNG's levels so that it compresses better."""
    if not mesh.material.texture:
        return mesh
    image, file = Image.open(io.BytesIO(mesh.material.texture)), io.BytesIO()
    if image.format == "JPEG":
        image.save(file, "JPEG", quality=80, optimize=True)
    else:
        steps = np.array([3, 3, 3, 17])
        Image.fromarray((np.round(np.asarray(image) / steps) * steps).astype(np.uint8)).save(file, "PNG", optimize=True)
    return replace(mesh, material=replace(mesh.material, texture=file.getvalue()))


class Atlas:
    """The texels that a surface's UVs cover, so that a texture can be painted as a function of the surface."""

    def __init__(self, surface: QuadSurface, size: int) -> None:
        corners = surface.uvs[triangulated(surface.uv_quads)] * size - 0.5
        low = np.ceil(corners.min(axis=1)).astype(int)
        extent = np.floor(corners.max(axis=1)).astype(int) - low + 1
        counts = extent.prod(axis=1)
        triangle = np.repeat(np.arange(len(corners)), counts)
        down, across = np.divmod(np.arange(counts.sum()) - (counts.cumsum() - counts)[triangle], extent[triangle, 0])
        texels = low[triangle] + np.stack([across, down], axis=1)
        to_shares = np.linalg.pinv(np.dstack([corners, np.ones(corners.shape[:2])]))[triangle]
        shares = np.einsum("ti,tij->tj", texels, to_shares[:, :2]) + to_shares[:, 2]
        inside = (shares > -1e-6).all(axis=1)
        self._surface, self._triangle, self._shares = surface, triangle[inside], shares[inside].astype(np.float32)
        owner = np.full((size, size), -1)
        owner[texels[inside, 1], texels[inside, 0]] = np.arange(inside.sum())
        nearest = ndimage.distance_transform_edt(owner < 0, return_distances=False, return_indices=True)
        self._owner = owner[tuple(nearest)]

    def spread(self, values: np.ndarray, per_uv: bool = False) -> np.ndarray:
        """Interpolate values for each point, or for each UV, to each texel."""
        corners = triangulated(self._surface.uv_quads if per_uv else self._surface.quads)[self._triangle]
        return np.einsum("tc,tc...->t...", self._shares, values.astype(np.float32)[corners])

    def image(self, values: np.ndarray) -> np.ndarray:
        """Lay texels out as an image. Gaps between islands take the nearest value, so that filtering shows no seam."""
        return values[self._owner]
