"""The head: a sway and beats on the stressed syllables, then carriage, keys and gestures."""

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
    """Yaw, pitch and roll by frames. Speakers move on a stress and linger there, more than they wander."""
    carriage = blurred(prosody.speaking, 0.6)
    sway = (0.4 + 0.6 * carriage) * (noise.drift("sway", 1.3, 3) + 0.2 * noise.drift("fidget", 0.34, 3))
    turn, dip, lean, nod = np.tanh(noise.drift("beat", 0.4, 4)) * prosody.stresses
    # The chin comes up as a phrase gathers, and each stress brings it down.
    beats = 1.6 * carriage - 2.2 * pulses(prosody.stresses + 0.8 * nod, 0.22, 0.36)
    return np.stack(
        [
            1.6 * sway[0] + 3.0 * pulses(turn, 0.36, 1.4),
            0.8 * sway[1] + 1.2 * pulses(dip, 0.36, 1.2) + beats,
            1.0 * sway[2] + 1.6 * pulses(lean + 0.4 * turn, 0.44, 1.4),
        ]
    )


def direct_head(frames: Frames, mix: EmotionMix) -> np.ndarray:
    """Returns how far that turned the head from its idle motion."""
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
    """Yaw, pitch and roll through a gesture, which leaves from rest and comes back to it."""
    held = smoothstep(progress / 0.28) * smoothstep((1 - progress) / 0.36)
    match kind:
        case "nod":
            return np.outer((0, -10, 0), np.sin(2 * np.pi * progress) ** 2 * (1.2 - 0.8 * progress))
        case "shake":
            return np.outer((11, 0, -1.5), np.sin(5 * np.pi * progress) * held * (1.2 - 0.6 * progress))
        case "tilt":
            return np.outer((2, 1, 12), held)
        case "turn":
            # A head dips on its way round.
            return np.outer((28, 0, -2), held) + np.outer((0, -8, 0), held * (1 - held))
        case _:
            side = smoothstep(progress / 0.2) - 2 * smoothstep((progress - 0.34) / 0.28) + smoothstep(5 * progress - 4)
            return np.outer((22, 0, -2), side) + np.outer((0, 3, 0), side**2)
