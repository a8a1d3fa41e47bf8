"""Ridge regression from features to filmed motion."""

from collections.abc import Sequence

import numpy as np


def ridge(groups: Sequence[tuple[np.ndarray, np.ndarray]], penalty: float) -> np.ndarray:
    """Fit (C, D) weights to each speaker's (N, C) features and (N, D) targets, both less that speaker's mean.

    `penalty` is relative to each feature's variance. A speaker with four times the frames counts twice as much.
    """
    covariance = product = 0.0
    for features, targets in groups:
        x, weight = features - features.mean(0, dtype=np.float32), len(features) ** -0.5
        covariance, product = covariance + weight * (x.T @ x), product + weight * (x.T @ (targets - targets.mean(0)))
    spread = np.diag(covariance)
    return np.linalg.solve(covariance + np.diag(penalty * (spread + 1e-3 * spread.mean())), product).astype(np.float32)
