"""Glasses and earrings."""

import numpy as np
from scipy.interpolate import CubicSpline

from lipwright.engine.face.character import Material, Mesh

from .body import Body
from .design import HeadDesign
from .paint import rgb
from .surface import QuadSurface

LOBE = (76, 689, 62)
EAR_TOP = (76, 733, 58)
"""On the plain base mesh."""


def accessories(body: Body, design: HeadDesign) -> list[Mesh]:
    worn = (("glasses", design.glasses, _half_of_glasses), ("earrings", design.earrings, _earring))
    return [_pair(name, color, model(body)) for name, color, model in worn if color]


def _pair(name: str, color: str, left: QuadSurface) -> Mesh:
    red, green, blue = (rgb(color) ** 2.2).tolist()
    material = Material(name, (red, green, blue, 1), roughness=0.3)
    return QuadSurface.joined([left, left.mirrored()]).mesh(name, material, {"head": 1})


def _half_of_glasses(body: Body) -> QuadSurface:
    """Model the left half of the frames. They have no lenses, which would only dim the eyes."""
    eye, nose, ear = body.centre("helper-l-eye"), body.near((0, 730, 152)), body.near(EAR_TOP)
    turn = np.linspace(0, 2 * np.pi, 33)
    across, up = (np.sign(side) * abs(side) ** 0.78 for side in (np.cos(turn).round(9), np.sin(turn).round(9)))
    x = eye[0] + 2 + (24 + 1.5 * up) * across
    rim = np.stack([x, eye[1] - 1.5 + (17 - 2 * up) * up, nose[2] + 6 - 0.003 * x**2], axis=1)
    hinge, inner = rim[1], rim[15]
    bridge = _through([(0, inner[1] + 3, inner[2] + 1), (inner[0] / 2, inner[1] + 2.4, inner[2] + 0.7), inner], 5)
    temple = np.array([ear[0] - 3, hinge[1] + 1, hinge[2] - 45])
    arm = _through(
        [hinge, np.add(hinge, (6, 0.3, -5)), temple, np.add(ear, (-3, 3, 0)), np.add(ear, (-5, -8, -22))], 16
    )
    return QuadSurface.joined(
        [
            QuadSurface.tube(rim, 1.05, (0, 0, 1)),
            QuadSurface.tube(bridge, 1.2, (0, 0, 1)),
            QuadSurface.tube(arm, 1.3, (0, 1, 0)),
        ]
    )


def _earring(body: Body) -> QuadSurface:
    turn = np.linspace(0, 2 * np.pi, 25)[:, None]
    hoop = body.near(LOBE) + 10 * (np.sin(turn) * (0.75, 0, 0.66) + (np.cos(turn) - 0.8) * (0, 1, 0))
    return QuadSurface.tube(hoop, 1.2, (-0.66, 0, 0.75))


def _through(places: list, count: int) -> np.ndarray:
    lengths = np.r_[0, np.linalg.norm(np.diff(places, axis=0), axis=1).cumsum()] ** 0.7
    return CubicSpline(lengths / lengths[-1], places, bc_type="natural")(np.linspace(0, 1, count))
