"""LVE, FDD and diversity: as Self-Diffuser's paper defines them, and as CodeTalker's and FaceDiffuser's code does."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...face import reference

Face = Callable[[str], np.ndarray]
"""A function from "lips", "upper_face" or "face" to that region's (T, V, 3) offsets from rest."""


class VertexErrors(NamedTuple):
    """How one generated clip differs from the captured one."""

    lips: np.ndarray
    """For each frame, the largest and the mean distance of a lip vertex."""
    dynamics: np.ndarray
    """The upper face's deviation over time, captured minus generated: of distances from rest, and of their squares."""


def reference_face(weights: np.ndarray) -> Face:
    """Apply (T, SHAPES) weights to the reference face, in millimetres."""
    return partial(reference.offsets, weights=weights)


def vertex_errors(ours: Face, filmed: Face) -> VertexErrors:
    def dynamics(face: Face) -> np.ndarray:
        distances = lengths(face("upper_face"))
        return np.array([(distances**power).std(0).mean() if distances.size else np.nan for power in (1, 2)])

    errors = lengths(ours("lips") - filmed("lips"))
    return VertexErrors(np.stack([errors.max(1), errors.mean(1)], 1), dynamics(filmed) - dynamics(ours))


def accuracy(clips: Sequence[VertexErrors]) -> dict[str, float]:
    """Compute LVE and FDD.

    The paper's text takes the worst lip vertex, its formula the mean, and only the code squares.
    """
    worst, mean = np.concatenate([clip.lips for clip in clips]).T
    plain, squared = np.mean([clip.dynamics for clip in clips], axis=0)
    return {
        "LVE, paper's text": worst.mean(),
        "LVE, paper's formula": mean.mean(),
        "LVE, code": np.square(worst).mean(),
        "FDD, paper": plain,
        "FDD, code": squared,
    }


def reference_accuracy(clips: Iterable[tuple[np.ndarray, np.ndarray]]) -> dict[str, float]:
    """Compute `accuracy` on the reference face, from pairs of generated and tracked weights of about equal length."""
    pairs = ((ours[: len(filmed)], filmed[: len(ours)]) for ours, filmed in clips)
    return accuracy([vertex_errors(*map(reference_face, pair)) for pair in pairs])


def diversity(clips: Iterable[Sequence[Face]]) -> dict[str, float]:
    """Compare each clip's takes in pairs: by the norm of their whole difference, and by the mean vertex distance."""
    pairs = (pair for faces in clips for pair in combinations([face("face") for face in faces], 2))
    distances = (lengths(one - other) for one, other in pairs)
    norm, mean = np.mean([(np.linalg.norm(each), each.mean()) for each in distances], axis=0)
    return {"diversity, paper": norm, "diversity, code": mean}


def lengths(offsets: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("fvi,fvi->fv", offsets, offsets))
