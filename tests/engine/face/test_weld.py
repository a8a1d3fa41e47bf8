import numpy as np

from lipwright.engine.face.weld import weld


def test_equal_rows_become_one_point_in_sorted_order():
    kept, points = weld(np.array([(1, 0), (0.0, 2), (1, 0), (-0.0, 2), (0, 1)]))
    assert (kept.tolist(), points.tolist()) == ([4, 1, 0], [2, 1, 2, 1, 0])
