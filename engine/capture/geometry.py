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


def eye_span(landmarks: np.ndarray) -> float:
    """Return the 3D distance in pixels between the outer eye corners, which is the measure of a face's size."""
    return float(np.linalg.norm(np.subtract(*landmarks[list(OUTER_EYE_CORNERS)])))


def steady_points(landmarks: np.ndarray, rotations: np.ndarray) -> dict[str, np.ndarray]:
    """Return each named point's (T, 3) path in millimetres, without the head's rotation, translation and scale."""
    used = [*RIGID, *LANDMARKS.values()]
    rigid, eyes = slice(len(RIGID)), [RIGID.index(corner) for corner in OUTER_EYE_CORNERS]
    frontal = (landmarks[:, used] - landmarks[:, RIGID].mean(1, keepdims=True)) @ rotations
    frontal /= np.linalg.norm(frontal[:, rigid], axis=(1, 2), keepdims=True)
    # The tracker's rotation wobbles with the jaw, so each frame is fitted again to the mean of the rigid points.
    mean = frontal[:, rigid].mean(0)
    left, _, right = np.linalg.svd(frontal[:, rigid].mT @ mean)
    points = frontal[:, rigid.stop :] @ left @ right * (EYE_SPAN / np.linalg.norm(np.subtract(*mean[eyes])))
    return dict(zip(LANDMARKS, points.transpose(1, 0, 2), strict=True))
