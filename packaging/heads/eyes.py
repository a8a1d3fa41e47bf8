"""Eyeballs, which only their joints turn."""

import numpy as np

from lipwright.engine.face.character import Material, Mesh

from .body import Body
from .design import HeadDesign
from .paint import encode, mix, noise, pixel_centres, rgb, tint
from .surface import QuadSurface, ramp

IRIS, PUPIL = 6.4, 2.4
CORNEA = 0.7
"""How far the cornea bulges from the ball. Its tighter curve keeps the catch-light on the iris."""
SPAN = 16.0
"""The distance along the ball from the pupil to the texture's edge."""


def eyeballs(body: Body, design: HeadDesign) -> Mesh:
    ball = body.eye_radius
    polar = np.radians([0, 4, 8, 12, 16, 20, 24, 28, 33, 40, 50, 62, 76, 92, 115, 145, 180])[:, None]
    turn = np.linspace(0, 2 * np.pi, 29)
    arc = ball * polar
    bulge = CORNEA * (1 - (arc / (IRIS + 0.8)) ** 2).clip(0)
    outward = np.stack(
        np.broadcast_arrays(np.sin(polar) * np.cos(turn), np.sin(polar) * np.sin(turn), np.cos(polar)), -1
    )
    uvs = 0.5 + 0.49 * np.minimum(arc / SPAN, 1)[..., None] * np.stack([np.cos(turn), -np.sin(turn)], axis=-1)
    points = outward * (ball + bulge)[..., None]
    both = QuadSurface.joined([QuadSurface.grid(points + body.centre(f"helper-{side}-eye"), uvs) for side in "lr"])
    left = (both.points[:, 0] > 0).astype(float)
    material = Material("eye", (1, 1, 1, 1), _texture(design), roughness=0.15)
    return both.mesh("eyes", material, {"eyeLeft": left, "eyeRight": 1 - left})


def _texture(design: HeadDesign) -> bytes:
    rng = np.random.default_rng(design.seed)
    x, down = ((side - 0.5) * SPAN / 0.49 for side in pixel_centres(512, 512))
    distance = np.hypot(x, down)

    def fibres(count: float, length: float) -> np.ndarray:
        return noise(rng, np.dstack([count * x / distance, count * down / distance, distance / length]))

    iris = mix(rgb(design.iris), rgb(design.inner_iris), 0.8 * ramp(distance + 0.25 * fibres(5, 9), 4.2, 2.6))
    iris = iris * (1 + 0.13 * fibres(16, 3) + 0.08 * fibres(6, 1.2))[..., None]
    # Light from above crosses the cornea and pools in the lower half of the iris.
    iris = iris * (0.95 + 0.3 * down / IRIS)[..., None]
    iris = tint(iris, (0.3, 0.3, 0.33), ramp(distance, IRIS - 1.3, IRIS - 0.1))
    iris = mix(iris, rgb("#070505"), ramp(distance, PUPIL + 0.15, PUPIL - 0.15))

    white = mix(rgb("#e9e2dc"), rgb("#d9aca2"), ramp(distance, 8, 17))
    white = tint(white, (0.97, 0.8, 0.8), 0.5 * ramp(fibres(14, 5), 1, 2) * ramp(distance, 8, 13))
    white = tint(white, (0.78, 0.8, 0.84), ramp(distance, IRIS + 1.1, IRIS - 0.2))
    return encode(mix(white, iris, ramp(distance, IRIS + 0.25, IRIS - 0.2)))
