from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

from lipwright.engine.face import reference
from lipwright.engine.face.channels import SHAPES
from lipwright.engine.face.difference import compare, diversity
from lipwright.engine.face.take import Take


def holding(seconds=1, **curves):
    return Take.resting(Fraction(seconds), Fraction(10)).with_curves(curves)


def test_diversity_is_the_mean_distance_of_a_vertex_over_all_pairs():
    weights = [holding(jawOpen=amount)[SHAPES] for amount in (0, 0.1, 0.3)]
    full = np.linalg.norm(reference.part("face")[1 + SHAPES.index("jawOpen")], axis=1).mean()
    assert diversity(weights) == pytest.approx(full * (0.1 + 0.3 + 0.2) / 3, rel=1e-4)


def test_the_head_and_the_gaze_make_no_difference(head_puppet):
    difference = compare(head_puppet, [holding(jawOpen=0.2), holding(jawOpen=0.2, headYaw=20, eyeYaw=10)])
    assert difference.diversity == 0
    assert difference.distances.max() < 1e-3


def test_distances_are_those_of_deforming_every_frame(head_puppet):
    rng = np.random.default_rng(0)
    takes = [holding(**{name: rng.uniform(0, 0.5, 10) for name in ("jawOpen", "browDownLeft")}) for _ in range(3)]
    poses = [head_puppet.pose(take, range(10), take.rate) for take in takes]
    moved = [np.array([np.vstack(head_puppet.deform(pose, frame)) for frame in range(10)]) for pose in poses]
    squares = [np.square(one - other).sum(axis=2) for one, other in combinations(moved, 2)]
    assert np.abs(compare(head_puppet, takes).distances - 1000 * np.sqrt(np.mean(squares, axis=(0, 1)))).max() < 0.02


def test_a_long_line_gives_what_a_short_one_does(head_puppet):
    short, long = (compare(head_puppet, [holding(seconds), holding(seconds, jawOpen=0.2)]) for seconds in (1, 3600))
    assert long.diversity == pytest.approx(short.diversity, rel=1e-3)
    assert long.distances.max() == pytest.approx(short.distances.max(), rel=1e-3)
