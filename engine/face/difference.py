"""How much, and where, several performances of one line differ."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import ceil

import numpy as np

from . import reference
from .channels import GAZE, HEAD, SHAPES
from .poses import Poses
from .puppet import Puppet
from .take import Take

FRAMES = 250
"""A longer line is judged by this many, evenly spaced."""
COMPONENTS = 20


@dataclass(frozen=True, eq=False)
class Difference:
    diversity: float
    distances: np.ndarray
    """Millimetres for each vertex of the character, with its meshes end to end."""


def diversity(performances: Sequence[np.ndarray], region: str = "face") -> float:
    """FaceDiffuser's: the mean distance of a reference vertex between two performances, each of frames by 52."""
    pairs = combinations(performances, 2)
    return float(np.mean([np.linalg.norm(reference.offsets(region, a - b), axis=-1).mean() for a, b in pairs]))


def compare(puppet: Puppet, takes: Sequence[Take]) -> Difference:
    """The head's turns and the gaze are left out, since they would drown the face."""
    thinned = [_thinned(take, min(map(len, takes))) for take in takes]
    poses = [puppet.pose(take, range(len(take)), take.rate) for take in thinned]
    return Difference(diversity([take[SHAPES] for take in thinned]), _distances(puppet, poses))


def _thinned(take: Take, length: int) -> Take:
    values = take.values[: length : ceil(length / FRAMES)]
    return Take(values, take.rate, len(values) / take.rate).with_curves(dict.fromkeys((*HEAD, *GAZE), 0.0))


def _distances(puppet: Puppet, performances: Sequence[Poses]) -> np.ndarray:
    """The root mean square distance of each vertex between two of them.

    Deforming is nearly linear, so the principal components of their differences stand for all the frames.
    """
    rest, count = puppet.rest(), len(performances)
    numbers = np.array([np.hstack([poses.weights, poses.rotations.reshape(len(poses), -1)]) for poses in performances])
    deviations = (numbers - numbers.mean(axis=0)).reshape(-1, numbers.shape[2])
    _, sizes, directions = np.linalg.svd(deviations / np.sqrt(len(deviations)), full_matrices=False)
    weights, rotations = np.hsplit((sizes[:, None] * directions)[:COMPONENTS], [rest.weights.shape[1]])
    rotations = rotations.reshape(len(weights), len(rest.joints), 4)
    parts = replace(rest, weights=rest.weights + weights, rotations=rest.rotations + rotations)
    still = np.vstack(puppet.deform(rest, 0))
    squares = sum(np.square(np.vstack(puppet.deform(parts, index)) - still).sum(axis=1) for index in range(len(parts)))
    return 1000 * np.sqrt(squares * 2 * count / (count - 1))
