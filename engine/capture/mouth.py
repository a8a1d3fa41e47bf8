"""Solving the mouth's weights from landmarks. MediaPipe's own scores are not used, since several hardly move."""

from collections.abc import Mapping

import numpy as np

from ..face import reference
from ..face.channels import COLUMN, SHAPES, sides
from .geometry import LANDMARKS

MEASUREMENT_WEIGHTS = np.array([4.0, 2.0, 0.6, 0.6, 0.4, 0.4, 0.5])
"""The weight in the fit of each of `measurements`."""

PENALTIES = {
    ("jawOpen",): 1.0,
    ("jawOpen", "mouthClose"): 5.0,
    ("mouthPucker",): 2.0,
    ("mouthFunnel",): 5.0,
    ("mouthStretch",): 3.0,
    ("mouthSmile",): 5.0,
    ("mouthUpperUp",): 3.5,
    ("mouthRollLower",): 4.0,
    ("mouthRollUpper",): 5.0,
}
"""The shapes that the fit may use, each with a penalty in millimetres. Those that rigs agree on cost least."""

SHUT = 1.0
"""A tracked gap below this many millimetres is a closed mouth."""
SLACK = 0.3
"""The tracker leaves pressed lips this much further apart than resting ones."""


def measurements(points: Mapping[str, np.ndarray]) -> np.ndarray:
    """Measure the gap, the width, and the heights of the chin, the upper lip, the lips' borders and the corners."""
    height = {name: point[..., 1] for name, point in points.items()}
    return np.stack(
        [
            height["upper_lip"] - height["lower_lip"],
            (points["left_corner"] - points["right_corner"])[..., 0],
            *(height[name] for name in ("chin", "upper_lip", "upper_border", "lower_border")),
            (height["left_corner"] + height["right_corner"]) / 2,
        ],
        axis=-1,
    )


def closed_mouth(measured: np.ndarray) -> np.ndarray:
    """Estimate a speaker's measurements at rest. If the mouth never closes, close its narrowest frames by the jaw."""
    gap = measured[:, 0]
    rest = np.median(measured[gap <= max(SHUT, np.percentile(gap, 2))], axis=0)
    jaw = shape_effects()[COLUMN["jawOpen"]]
    return rest - jaw * max(rest[0] - SHUT, 0) / jaw[0]


def shape_effects() -> np.ndarray:
    return measurements({name: reference.part(name)[1:] for name in LANDMARKS})


def solve_mouth(measured: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """Solve for (T, SHAPES) weights in 0..1 that best reproduce the speaker's measurements on the reference face."""
    moves = np.zeros((len(PENALTIES), len(SHAPES)))
    for move, names in zip(moves, PENALTIES, strict=True):
        move[[COLUMN[side] for name in names for side in sides(name)]] = 1
    wanted = measured - rest
    wanted[:, 0] = np.maximum(wanted[:, 0] - SLACK, 0)
    effects = moves @ shape_effects() * MEASUREMENT_WEIGHTS
    hessian = effects @ effects.T + np.diag(np.square(list(PENALTIES.values())))
    return np.minimum(bounded_minimum(hessian, wanted * MEASUREMENT_WEIGHTS @ effects.T) @ moves, 1)


def bounded_minimum(hessian: np.ndarray, pulls: np.ndarray, rounds: int = 300) -> np.ndarray:
    """Find the x in 0..1 that minimises x'Hx / 2 - pull'x for each row of `pulls`, by ADMM (Boyd and others, 2011)."""
    penalty = np.sqrt(np.prod(np.linalg.eigvalsh(hessian)[[0, -1]])) / 4
    inverse = np.linalg.inv(hessian + penalty * np.eye(len(hessian)))
    bounded, excess = np.zeros_like(pulls), np.zeros_like(pulls)
    for _ in range(rounds):
        free = (pulls + penalty * (bounded - excess)) @ inverse + excess
        bounded = np.clip(free, 0, 1)
        excess = free - bounded
    return bounded
