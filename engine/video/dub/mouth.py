"""How one person's mouth moves: a linear model from a take's measurements to their landmarks, in millimetres."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...capture.geometry import LANDMARKS
from ...capture.mouth import MEASUREMENT_WEIGHTS, closed_mouth, measurements, shape_effects, solve_mouth
from ...face.channels import SHAPES
from .mesh import POINTS

MEASURES = len(MEASUREMENT_WEIGHTS)
NO_MOVES = np.zeros((MEASURES, len(POINTS), 3), np.float32)


def asked_measures(values: np.ndarray) -> np.ndarray:
    """Turn (T, CHANNELS) values into the reference mouth's (T, MEASURES) offsets from rest, in millimetres."""
    measures = values[:, : len(SHAPES)] @ shape_effects()
    measures[:, 0] = measures[:, 0].clip(0)
    return measures.astype(np.float32)


@dataclass(frozen=True, eq=False)
class MouthModel:
    """One person's mouth. Its `shapes` arguments are (T, POINTS, 3), in millimetres in the head's space."""

    closed: np.ndarray
    """The measurements at rest."""
    rest: np.ndarray
    moves: np.ndarray
    """How far a millimetre of each measurement moves each point."""

    @classmethod
    def fitted(cls, shapes: np.ndarray, usual: np.ndarray) -> Self:
        """Fit to the shapes, using the `usual` moves as the prior for any that they do not show."""
        closed = closed_mouth(_measured(shapes))
        measures = _solved(shapes, closed)
        moves = _regressed([(measures, shapes)], usual, 0.3 + 30 / len(shapes))
        return cls(closed, (shapes - np.tensordot(measures, moves, 1)).mean(0), moves)

    def measures(self, shapes: np.ndarray) -> np.ndarray:
        """Return the (T, MEASURES) that a take tracked from these shapes would have."""
        return _solved(shapes, self.closed)

    def moved(self, measures: np.ndarray) -> np.ndarray:
        """Return the points' offsets from rest."""
        return np.tensordot(measures, self.moves, 1)


def usual_moves(speakers: Sequence[np.ndarray]) -> np.ndarray:
    """Fit the moves of several speakers together.

    The fit to their own measurements finds how skin follows each, even in motion that is rare in speech, such as a
    smile. The second fit corrects that where the reference head speaks unlike a real one.
    """
    moves = _regressed([(_measured(shapes), shapes) for shapes in speakers], NO_MOVES, 0.02)
    return _regressed([(_solved(shapes, closed_mouth(_measured(shapes))), shapes) for shapes in speakers], moves, 0.3)


def _regressed(groups: Sequence[tuple[np.ndarray, np.ndarray]], prior: np.ndarray, ridge: float) -> np.ndarray:
    """Fit by ridge regression towards a prior. Every group has equal weight, and its own mean."""
    x, y = (
        np.concatenate([(each - each.mean(0)) / np.sqrt(len(each) * len(groups)) for each in side])
        for side in zip(*groups, strict=True)
    )
    unexplained = y.reshape(len(y), -1) - x @ prior.reshape(MEASURES, -1)
    change = np.linalg.solve(x.T @ x + ridge * np.eye(MEASURES), x.T @ unexplained)
    return (prior + change.reshape(prior.shape)).astype(np.float32)


def _solved(shapes: np.ndarray, closed: np.ndarray) -> np.ndarray:
    return asked_measures(solve_mouth(_measured(shapes), closed))


def _measured(shapes: np.ndarray) -> np.ndarray:
    return measurements({name: shapes[:, POINTS.index(number)] for name, number in LANDMARKS.items()})
