"""Rotations as (..., 4) quaternions in xyzw order. Importing SciPy's would take longer than an export."""

import numpy as np

IDENTITY = np.array([0.0, 0.0, 0.0, 1.0])
X, Y, Z = np.eye(3)


def about(axis: np.ndarray, degrees: np.ndarray | float) -> np.ndarray:
    half = np.radians(np.asarray(degrees, np.float64))[..., None] / 2
    return np.concatenate([np.sin(half) * axis, np.cos(half)], axis=-1)


def from_vectors(degrees: np.ndarray) -> np.ndarray:
    """Convert (..., 3) rotation vectors, whose lengths are their angles in degrees."""
    angles = np.linalg.norm(degrees, axis=-1)
    return about(degrees / np.maximum(angles, 1e-12)[..., None], angles)


def product(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Compose two rotations: the result applies `second`, then `first`."""
    ax, ay, az, aw = (first[..., part] for part in range(4))
    bx, by, bz, bw = (second[..., part] for part in range(4))
    parts = [
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    ]
    return np.stack(parts, axis=-1)


def inverse(rotation: np.ndarray) -> np.ndarray:
    return rotation * (-1, -1, -1, 1)


def from_angles(yaw: np.ndarray, pitch: np.ndarray, roll: np.ndarray | float = 0.0) -> np.ndarray:
    """Make rotations from angles in degrees, with the signs of a take's head channels."""
    halves = np.radians(np.broadcast_arrays(yaw, pitch, roll), dtype=np.float64) / 2
    (sy, sp, sr), (cy, cp, cr) = np.sin(halves), np.cos(halves)
    # About y, then -x, then z, multiplied out.
    x, y, z, w = -cy * sp, sy * cp, sy * sp, cy * cp
    return np.stack([x * cr + y * sr, y * cr - x * sr, z * cr + w * sr, w * cr - z * sr], axis=-1)


def from_matrix(matrix: np.ndarray) -> np.ndarray:
    """Convert the upper (3, 3) block of one matrix that has no scale."""
    m = matrix[:3, :3]
    outer = np.empty((4, 4))
    outer[:3, :3] = m + m.T + np.eye(3) * (1 - m.trace())
    outer[3] = outer[:, 3] = m[2, 1] - m[1, 2], m[0, 2] - m[2, 0], m[1, 0] - m[0, 1], 1 + m.trace()
    # Every row of this outer product is a multiple of the answer; the longest is the most exact.
    row = outer[outer.diagonal().argmax()]
    return row / np.linalg.norm(row) * (-1 if row[3] < 0 else 1)


def to_matrix(rotation: np.ndarray) -> np.ndarray:
    """Convert to (..., 3, 3) matrices, for column vectors."""
    x, y, z, w = np.moveaxis(rotation / np.linalg.norm(rotation, axis=-1, keepdims=True), -1, 0)
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    return np.moveaxis(np.array(rows), (0, 1), (-2, -1))
