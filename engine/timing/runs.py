"""Runs of frames."""

import numpy as np


def runs(flags: np.ndarray) -> np.ndarray:
    """Return the (N, 2) start and stop of each run of true values."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
