"""How much, and where, several performances of one line differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import ceil

import numpy as np

from . import reference
from .channels import GAZE, HEAD, SHAPES
from .poses import Poses
from .puppet import Puppet
from .take import Take

FRAMES = 250
"""The most frames that are compared. A longer line is subsampled evenly."""
COMPONENTS = 20


@dataclass(frozen=True, eq=False)
class Difference:
    diversity: float
    distances: np.ndarray
    """(V,) millimetres."""


def diversity(performances: Sequence[np.ndarray], region: str = "face") -> float:
    """Compute FaceDiffuser's diversity: the mean reference vertex distance in mm between (T, 52) performances."""
    pairs = combinations(performances, 2)
    return float(np.mean([np.linalg.norm(reference.offsets(region, a - b), axis=-1).mean() for a, b in pairs]))


def compare(puppet: Puppet, takes: Sequence[Take]) -> Difference:
    """Compare takes on a puppet, without head rotation and gaze, which would hide the differences in the face."""
    thinned = [_thinned(take, min(map(len, takes))) for take in takes]
    poses = [puppet.pose(take, range(len(take)), take.rate) for take in thinned]
    return Difference(diversity([take[SHAPES] for take in thinned]), _distances(puppet, poses))


def _thinned(take: Take, length: int) -> Take:
    values = take.values[: length : ceil(length / FRAMES)]
    return Take(values, take.rate, len(values) / take.rate).with_curves(dict.fromkeys((*HEAD, *GAZE), 0.0))


def _parts(poses: Poses) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return poses.weights, poses.rotations, 0 * poses.rotations[..., :3] if poses.shifts is None else poses.shifts


def _distances(puppet: Puppet, performances: Sequence[Poses]) -> np.ndarray:
    """Compute each vertex's root mean square distance between pairs of performances, in millimetres.

    Deformation is nearly linear, so only the principal components of the differences are deformed, not every frame.
    """
    rest, count = puppet.rest(), len(performances)
    numbers = np.array([np.hstack([part.reshape(len(poses), -1) for part in _parts(poses)]) for poses in performances])
    deviations = (numbers - numbers.mean(axis=0)).reshape(-1, numbers.shape[2])
    _, sizes, directions = np.linalg.svd(deviations / np.sqrt(len(deviations)), full_matrices=False)
    ends = np.cumsum([part.size for part in _parts(rest)])[:-1]
    components = np.hsplit((sizes[:, None] * directions)[:COMPONENTS], ends)
    weights, rotations, shifts = (
        own + change.reshape(len(change), *own.shape[1:]) for own, change in zip(_parts(rest), components, strict=True)
    )
    parts = Poses(weights, rest.joints, rotations, shifts)
    still = np.vstack(puppet.deform(rest, 0))
    squares = sum(np.square(np.vstack(puppet.deform(parts, index)) - still).sum(axis=1) for index in range(len(parts)))
    return 1000 * np.sqrt(squares * 2 * count / (count - 1))
