"""The expression and the head of a face in a photo or a video.

`track` measures a face against its own rest, which a photo does not show, and so takes away a smile that is held
throughout. This measures against a typical face at rest.
"""

from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..face.channels import HEAD, sides
from ..face.take import Take
from ..progress import Progress, silently
from .solver import RATE, SCORES, head_angles, retimed, solve
from .tracker import find_face

TYPICAL_REST = {
    "browDown": 0.12, "browInnerUp": 0.03, "browOuterUp": 0.05, "mouthSmile": 0.05, "mouthFrown": 0.02,
    "mouthDimple": 0.08, "mouthStretch": 0.03, "mouthPress": 0.12, "mouthUpperUp": 0.02, "mouthLowerDown": 0.02,
    "mouthPucker": 0.05, "mouth": 0.03,
}  # fmt: skip
"""MediaPipe's scores that follow expression, and each one's typical value on a neutral face."""
FULL_SCORE = 0.8
BROWS_STEADYING, MOUTH_STEADYING = 0.05, 0.3
"""Seconds of smoothing. The mouth's is long enough to remove the filmed speech."""


def track_expression(path: Path | str, progress: Progress = silently) -> Take:
    """Track an expression for `direction.borrow`.

    A photo gives a very short take, with the head's angles to the camera.
    """
    clip = find_face(Path(path), progress)
    take = solve([clip])[0]
    scores = dict(zip(SCORES, retimed(clip.scores, clip.times, take.times).T, strict=True))
    curves = {}
    for name, rest in TYPICAL_REST.items():
        steadying = BROWS_STEADYING if name.startswith("brow") else MOUTH_STEADYING
        for side in sides(name):
            score = gaussian_filter1d(scores[side], steadying * float(RATE), mode="nearest")
            curves[side] = np.clip((score - rest) / (FULL_SCORE - rest), 0, 1)
    for side in ("Left", "Right"):
        # MediaPipe's cheek scores hardly move, but cheeks rise with the mouth.
        curves[f"cheekSquint{side}"] = 0.6 * np.maximum(curves[f"mouthSmile{side}"], curves[f"mouthUpperUp{side}"])
    if len(clip.times) == 1:
        curves |= dict(zip(HEAD, head_angles(clip.rotations, from_mean=False).T, strict=True))
    return Take.resting(take.duration, take.rate).with_curves(dict(zip(HEAD, take[HEAD].T, strict=True)) | curves)
