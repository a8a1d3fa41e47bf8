"""Head motion: idle sway and beats on stressed syllables, then posture, keys and gestures."""

import numpy as np

from ..direction.curve import smoothstep
from ..face.channels import HEAD
from .emotion_mix import EmotionMix
from .filters import blurred, pulses
from .frames import Frames
from .noise import IdleNoise
from .prosody import Prosody
from .variant_curves import rows_of

ANGLES = rows_of(HEAD)


def idle_head(prosody: Prosody, noise: IdleNoise) -> np.ndarray:
    """Generate (3, T) yaw, pitch and roll in degrees. Speakers move on a stress and hold, more than they drift."""
    speaking = blurred(prosody.speaking, 0.6)
    sway = (0.4 + 0.6 * speaking) * (noise.drift("sway", 1.3, 3) + 0.2 * noise.drift("fidget", 0.34, 3))
    turn, dip, lean, nod = np.tanh(noise.drift("beat", 0.4, 4)) * prosody.stresses
    # The chin rises as a phrase begins, and each stress brings it down.
    beats = 1.6 * speaking - 2.2 * pulses(prosody.stresses + 0.8 * nod, 0.22, 0.36)
    return np.stack(
        [
            1.6 * sway[0] + 3.0 * pulses(turn, 0.36, 1.4),
            0.8 * sway[1] + 1.2 * pulses(dip, 0.36, 1.2) + beats,
            1.0 * sway[2] + 1.6 * pulses(lean + 0.4 * turn, 0.44, 1.4),
        ]
    )


def direct_head(frames: Frames, mix: EmotionMix) -> np.ndarray:
    """Apply the direction to the head. Return the (3, T) change from its idle motion, in degrees."""
    idle, own = frames.rows[ANGLES], frames.setting("head_motion")
    angles = idle * (own * mix.factor("head_motion"))
    for angle, name in zip(angles, ("head_yaw", "head_pitch", "head_roll"), strict=True):
        angle += frames.setting(name) + np.minimum(own, 1) * mix.offset(name)
    angles[1] += np.minimum(own, 1) * 1.5 * mix.breath
    for gesture, span in frames.during(frames.direction.gestures):
        progress = (frames.times[span] - gesture.start) / (gesture.end - gesture.start)
        angles[:, span] += gesture.amount * gesture_angles(gesture.kind, progress)
    frames.rows[ANGLES] = angles
    return angles - idle


def gesture_angles(kind: str, progress: np.ndarray) -> np.ndarray:
    """Compute a gesture's (3, T) yaw, pitch and roll in degrees, for `progress` in 0..1. It starts and ends at rest."""
    held = smoothstep(progress / 0.28) * smoothstep((1 - progress) / 0.36)
    match kind:
        case "nod":
            return np.outer((0, -10, 0), np.sin(2 * np.pi * progress) ** 2 * (1.2 - 0.8 * progress))
        case "shake":
            return np.outer((11, 0, -1.5), np.sin(5 * np.pi * progress) * held * (1.2 - 0.6 * progress))
        case "tilt":
            return np.outer((2, 1, 12), held)
        case "turn":
            # A head dips as it turns.
            return np.outer((28, 0, -2), held) + np.outer((0, -8, 0), held * (1 - held))
        case _:
            side = smoothstep(progress / 0.2) - 2 * smoothstep((progress - 0.34) / 0.28) + smoothstep(5 * progress - 4)
            return np.outer((22, 0, -2), side) + np.outer((0, 3, 0), side**2)
