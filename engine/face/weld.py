"""Welding vertices that a file keeps apart, such as those on a seam."""

import numpy as np


def weld(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Merge equal (V, N) rows into points, in sorted order. Return each point's first row, and each row's point."""
    # np.unique gives the same, and is several times slower on rows.
    order = np.lexsort(keys.T[::-1])
    starts = np.r_[True, (keys[order[1:]] != keys[order[:-1]]).any(axis=1)][: len(order)]
    points = np.empty(len(order), np.intp)
    points[order] = starts.cumsum() - 1
    return order[starts], points
