import numpy as np
import pytest

from lipwright.engine.training.evaluation import paper


def face(distances):
    """Frames by vertices, each moved that far along a slant."""
    return lambda region: np.array(distances, float)[..., None] * (0.6, 0, 0.8)


def test_lve_and_fdd_in_both_forms():
    filmed, still = face([[1, 0], [3, 0]]), face([[0, 0], [0, 0]])
    figures = paper.accuracy([paper.vertex_errors(still, filmed), paper.vertex_errors(face([[2, 2]]), face([[0, 0]]))])
    # Frames are pooled for LVE, and clips for FDD.
    assert list(figures.values()) == pytest.approx([6 / 3, 4 / 3, 14 / 3, 0.5 / 2, 2 / 2])
    assert paper.accuracy([paper.vertex_errors(filmed, still)])["FDD, code"] == pytest.approx(-2)


def test_diversity_in_both_forms():
    figures = paper.diversity([[face([[0, 0]]), face([[3, 4]]), face([[0, 0]])]])
    assert list(figures.values()) == pytest.approx([10 / 3, 7 / 3])
