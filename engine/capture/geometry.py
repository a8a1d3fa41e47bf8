"""From landmarks in pixels to the millimetres of a mouth that faces the front."""

import numpy as np

RIGID = [10, 151, 9, 8, 168, 6, 197, 195, 5, 4, 33, 133, 362, 263, 109, 338, 67, 297]
"""Landmarks on the brow, the nose and the eye corners, which speech does not move."""
OUTER_EYE_CORNERS = (33, 263)
EYE_SPAN = 88.0
"""Millimetres between those corners. Every face is scaled to this."""

LANDMARKS = {
    "upper_lip": 13,
    "lower_lip": 14,
    "left_corner": 291,
    "right_corner": 61,
    "upper_border": 0,
    "lower_border": 17,
    "chin": 199,
}
"""MediaPipe's number for each named point of the reference face."""


def steady_points(landmarks: np.ndarray, rotations: np.ndarray) -> dict[str, np.ndarray]:
    """Each named point's path, with the head's own turning, moving and nearing taken out."""
    centred = landmarks - landmarks[:, RIGID].mean(1, keepdims=True)
    frontal = centred @ rotations
    frontal /= np.linalg.norm(frontal[:, RIGID], axis=(1, 2), keepdims=True)
    # The tracker's rotation wobbles with the jaw, so each frame is fitted again to the mean of the rigid points.
    mean = frontal.mean(0)
    left, _, right = np.linalg.svd(frontal[:, RIGID].transpose(0, 2, 1) @ mean[RIGID])
    scale = EYE_SPAN / np.linalg.norm(np.subtract(*mean[list(OUTER_EYE_CORNERS)]))
    points = frontal[:, list(LANDMARKS.values())] @ left @ right * scale
    return dict(zip(LANDMARKS, points.transpose(1, 0, 2), strict=True))
