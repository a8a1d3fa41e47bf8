"""Two arches of teeth, set in their gums."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import CubicSpline

from lipwright.engine.face.character import Material, Mesh

from .body import Body
from .paint import encode, mix, pixel_centres, rgb
from .surface import QuadSurface, ramp, unit

CROWN = np.array(
    # height from the biting edge, width, a blade's thickness, a molar's thickness: all as shares
    [
        (0.00, 0.82, 0.00, 0.00),
        (0.02, 0.96, 0.16, 0.70),
        (0.12, 1.03, 0.28, 0.92),
        (0.35, 1.05, 0.50, 1.00),
        (0.70, 1.00, 0.85, 1.00),
        (1.15, 0.70, 1.00, 0.90),
    ]
)


@dataclass(frozen=True)
class Arch:
    outline: tuple[tuple[float, float], ...]
    """The x and z of the teeth's outer faces, from the midline back."""
    edge: float
    """The height of the front teeth's biting edges."""
    rootward: int
    teeth: tuple[tuple[float, float, float, float], ...]
    """Width, height, thickness and how far the edge is set back, from the midline out."""

    def place(self, along: np.ndarray, inward: np.ndarray, rise: np.ndarray) -> np.ndarray:
        """Turn distances along the arch, into the mouth and toward the roots into points."""
        half = np.array(self.outline)
        whole = np.vstack([half[:0:-1] * (-1, 1), half])
        lengths = np.concatenate([[0], np.linalg.norm(np.diff(whole, axis=0), axis=1).cumsum()])
        curve = CubicSpline(lengths - lengths[-1] / 2, whole)
        along, inward, rise = np.broadcast_arrays(along, inward, rise)
        lean = 0.012 * (rise - 2) ** 2
        x, z = np.moveaxis(
            curve(along) + unit(curve(along, 1))[..., ::-1] * (1, -1) * (inward + lean)[..., None], -1, 0
        )
        smile_line = 3.6 * ramp(abs(along), 0, 48)
        return np.stack([x, self.edge + smile_line + self.rootward * rise, z], axis=-1)

    def facing_out(self, surface: QuadSurface) -> QuadSurface:
        return surface.flipped() if self.rootward > 0 else surface


UPPER = Arch(
    ((0, 149.6), (8.8, 148.1), (15.2, 144.2), (20, 137.8), (24.6, 124), (28, 103)),
    edge=658.8,
    rootward=1,
    teeth=((8.8, 11, 6, 0), (6.9, 9.6, 5.5, 0.5), (7.4, 10.6, 7, 0), (6.9, 9, 8.5, 0.3), (6.8, 8, 9, 0.3),
           (10, 7, 10.5, 0.3)),
)  # fmt: skip
LOWER = Arch(
    ((0, 146.6), (6, 145.8), (11.4, 143.4), (16.4, 137.8), (21.8, 123), (25.5, 102)),
    edge=659.8,
    rootward=-1,
    teeth=((5.4, 8.6, 5.5, 0), (5.9, 8.8, 5.5, 0), (6.7, 9.8, 7, -0.2), (7, 8, 7.5, 0.5), (7, 7.5, 8, 0.7),
           (11, 7, 10, 0.7)),
)  # fmt: skip


def teeth(body: Body) -> Mesh:
    lower = _arch(LOWER)
    both = QuadSurface.joined([_arch(UPPER), replace(lower, shapes=jaw_shapes(body, lower.points))])
    return both.mesh("teeth", Material("teeth", (1, 1, 1, 1), _texture(), roughness=0.33), {"head": 1})


def jaw_shapes(body: Body, points: np.ndarray) -> dict[str, np.ndarray]:
    """Return the jaw shapes of points fixed to the lower jaw, from the base mesh's helper for the lower teeth."""
    band = body.base.members("helper-lower-teeth")
    blend = np.insert(points, 3, 1, axis=1) @ np.linalg.pinv(np.insert(body.plain[band], 3, 1, axis=1))
    return {name: blend @ offsets[band] for name, offsets in body.shapes.items() if name.startswith("jaw")}


def _arch(arch: Arch) -> QuadSurface:
    ends = np.cumsum([width for width, *_ in arch.teeth])
    crowns = [_tooth(arch, end, *tooth) for end, tooth in zip(ends, arch.teeth, strict=True)]
    half = QuadSurface.joined([*crowns, _gum(arch, ends)])
    return QuadSurface.joined([half, half.mirrored()])


def _tooth(arch: Arch, end: float, width: float, height: float, thickness: float, set_back: float) -> QuadSurface:
    rise, breadth, blade, molar = CROWN.T[..., None]
    turn = np.radians([180, 235, 280, 315, 340, 360, 380, 405, 440, 485, 540])
    across, forward = (np.sign(side) * abs(side) ** 0.62 for side in (np.sin(turn).round(9), np.cos(turn)))
    depth = thickness * (blade + (molar - blade) * ramp(thickness, 6, 9))
    rounded_edge = 0.06 * thickness * across**2 * (1 - rise).clip(0)
    points = arch.place(
        end - width / 2 + across * breadth * width / 2,
        depth / 2 * (1 - forward) + 0.5 * ramp(rise, 0.15, 0),
        set_back + rise * height + rounded_edge * ramp(thickness, 4, 7),
    )
    uvs = np.stack(np.broadcast_arrays(0.25 + 0.23 * across, 0.02 + 0.8 * rise), axis=-1)
    return arch.facing_out(QuadSurface.grid(points, uvs))


def _gum(arch: Arch, ends: np.ndarray) -> QuadSurface:
    """Model a ridge over the roots, whose margin dips to a point between each two teeth."""
    tooth = np.linspace(0, len(ends), 4 * len(ends) + 1)
    along = np.interp(tooth, np.arange(len(ends) + 1), [0, *ends])
    _, height, thickness, set_back = (np.interp(tooth - 0.5, range(len(ends)), row) for row in np.array(arch.teeth).T)
    between = 1 - abs(np.sin(np.pi * tooth))
    margin, top = set_back + height - 0.6 - 2.8 * between, 0 * along + 16
    section = [
        (thickness + 7, top),
        (thickness + 0.5, margin - 0.5),
        (0.3 + 1.0 * between, margin),
        (-0.5 + 0.7 * between, margin + 1),
        (0 * along - 0.7, top - 3),
        (0 * along + 0.5, top + 2),
    ]
    inward, rise = np.moveaxis(np.array(section), 1, 0)
    gum = QuadSurface.grid(arch.place(along, inward, rise))
    return arch.facing_out(replace(gum, uvs=gum.uvs * (0.4, 1) + (0.55, 0)))


def _texture() -> bytes:
    """Paint enamel on the left, and gum on the right."""
    across, down = pixel_centres(128, 128)
    enamel = mix(rgb("#f3ebdc"), rgb("#e2d0b0"), ramp(down, 0.3, 0.9))
    enamel = mix(enamel, rgb("#d9d5cb"), 0.6 * ramp(down, 0.14, 0))
    enamel = mix(enamel, rgb("#9a8268"), 0.4 * ramp(abs(across - 0.25), 0.16, 0.24))
    gum = mix(rgb("#d4858a"), rgb("#a94c55"), ramp(abs(down - 0.45), 0.1, 0.45))
    return encode(mix(enamel, gum, across > 0.5))
