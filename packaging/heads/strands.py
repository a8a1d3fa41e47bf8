"""The texture of straight hair, and the two meshes that use it."""

import numpy as np

from lipwright.engine.face.character import Material, Mesh

from .design import HeadDesign
from .paint import encode, mix, noise, pixel_centres, rgb
from .surface import QuadSurface, ramp

STRIPS = 8
"""How many different locks the texture holds, side by side, from dense to wispy."""


def sheet_uvs(along: np.ndarray) -> np.ndarray:
    """Return UVs for a grid whose columns are strands. They run back and forth across the dense strips."""
    strips = np.broadcast_to(abs(np.arange(along.shape[1]) % 8 - 4), along.shape)
    return np.dstack([strips / STRIPS, 0.005 + 0.99 * along])


def lock_uvs(strip: int, across: np.ndarray, along: np.ndarray) -> np.ndarray:
    """Return UVs for a hair card. `across` goes from -0.5 to 0.5."""
    return np.dstack([(strip + 0.5 + 0.98 * across) / STRIPS, 0.005 + 0.99 * along])


def hair_meshes(
    shells: list[QuadSurface], locks: list[QuadSurface], design: HeadDesign, rng: np.random.Generator, length: int = 512
) -> tuple[Mesh, Mesh]:
    """Build the hair's two meshes: opaque shells, under transparent cards."""
    strands, alpha = _strands(design, rng, length)
    mass = Material("hair", (1, 1, 1, 1), encode(strands), roughness=0.58)
    frayed = Material("locks", (1, 1, 1, 1), encode(strands, alpha), roughness=0.58, alpha="blend")
    return (
        QuadSurface.joined(shells).mesh("hair", mass, {"head": 1}),
        QuadSurface.joined(locks).mesh("locks", frayed, {"head": 1}),
    )


def _strands(design: HeadDesign, rng: np.random.Generator, length: int) -> tuple[np.ndarray, np.ndarray]:
    """Paint the colour and alpha of strands. The wispier strips are lighter, as the outermost hair is."""
    across, along = pixel_centres(1024, length)
    strip, within = np.divmod(across * STRIPS, 1)

    def streaks(count: float, reach: float) -> np.ndarray:
        return noise(rng, np.dstack([across * count, along / reach]))

    fine, clumps = streaks(420, 0.35), streaks(70, 0.8)
    color = rgb(design.hair) * (0.8 + 0.055 * strip + 0.11 * fine + 0.09 * clumps)[..., None]
    color = color * (0.7 + 0.3 * ramp(along, 0, 0.1))[..., None]
    # A glTF material has no sheen along its strands, so the band that a light above would make is painted in.
    sheen = np.exp(-(((along - 0.24 + 0.022 * streaks(60, 9) + 0.015 * streaks(300, 9)) / 0.06) ** 2))
    color = mix(color, np.minimum(rgb(design.hair) * 1.5 + 0.16, 0.86), sheen * (0.42 + 0.16 * fine).clip(0))

    inside = np.minimum(4 * within * (1 - within), np.minimum((1 - along) / 0.09, 0.25 + along / 0.03))
    density = np.interp(strip, (0, 2, 3, 5, 6, 7), (2.3, 2.1, 1.8, 1.5, 0.9, 0.75))
    alpha = ramp(inside * density + 0.3 * fine + 0.18 * clumps, 0.45, 1.25) * ramp(inside, 0, 0.2)
    return color, alpha
