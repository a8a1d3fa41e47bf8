"""Gaze: a fixed target, with small saccades and occasional glances away."""

import math

import numpy as np

from ..direction.curve import smoothstep
from ..face.channels import FULL_GAZE, GAZE
from .emotion_mix import EmotionMix
from .filters import blurred, peaks
from .frames import Frames
from .habits import Habits
from .noise import IdleNoise
from .prosody import Prosody
from .variant_curves import rows_of

ANGLES = rows_of(GAZE)
LOOKS = tuple(f"eyeLook{way}{side}" for side in ("Left", "Right") for way in ("Out", "In", "Up", "Down"))
STEADYING = 0.9
"""The fraction of the head's idle rotation that the eyes cancel, to stay on their target."""
WIDEST = 35.0
"""Degrees. No eye turns further."""
DART, GLANCE = np.array([[[2.0], [1.1]], [[10], [4]]], np.float32)
"""The most degrees of yaw and pitch in each."""


def idle_aim(prosody: Prosody, noise: IdleNoise, habits: Habits) -> tuple[np.ndarray, np.ndarray]:
    """Generate the gaze target's (2, T) yaw and pitch in degrees, as small darts and as glances away.

    People look away as they begin a phrase, and look about when they are silent.
    """
    urge = noise.timing("glance", 0.8)[0] + 2 * blurred(prosody.edges, 0.5) + math.log(habits.gaze)
    away = smoothstep(2 * urge - 0.8 - 1.2 * prosody.engaged)
    glances = away * np.tanh(2 * noise.drift("glance way", 1.5, 2)) * GLANCE
    darts = np.tanh(noise.drift("dart", 0.3, 2)) * DART
    # Each fixation holds the target of its first frame.
    starts = np.zeros(len(away), np.intp)
    saccades = peaks(noise.timing("saccade", 0.14)[0], 0.2)
    starts[saccades] = saccades
    fixed = habits.gaze * np.vstack([darts, glances])[:, np.maximum.accumulate(starts)]
    aims = np.stack([blurred(aim, 0.02) for aim in fixed])
    return aims[:2] + 0.25 * noise.drift("ocular drift", 0.1, 2), aims[2:]


def idle_gaze(aim: np.ndarray, head: np.ndarray) -> np.ndarray:
    """Compute the (4, T) `GAZE` angles from the target's (2, T) angles and the head's (3, T)."""
    return np.tile(aim - STEADYING * head[:2], (2, 1))


def direct_gaze(frames: Frames, mix: EmotionMix, turned: np.ndarray) -> None:
    """Apply the direction to the gaze. `turned` is the (3, T) degrees that it added to the head's idle motion."""
    idle, own = frames.rows[ANGLES], frames.setting("gaze_motion")
    angles = idle * (own * mix.factor("darts"))
    for axis, name in enumerate(("gaze_yaw", "gaze_pitch")):
        aim = frames.setting(name) + np.minimum(own, 1) * mix.offset(name)
        angles[axis::2] += aim - frames.setting("eye_contact") * turned[axis]
    if (angles != idle).any():
        frames.rows[ANGLES] = angles = np.clip(angles, np.minimum(idle, -WIDEST), np.maximum(idle, WIDEST))
        frames.rows[rows_of(LOOKS)] += look_weights(angles) - look_weights(idle)


def look_weights(gaze: np.ndarray) -> np.ndarray:
    """Convert (4, T) `GAZE` angles to the (8, T) ARKit weights of `LOOKS`."""
    signs = np.array([1, -1, 1, -1, -1, 1, 1, -1], np.float32) / FULL_GAZE
    return np.clip(gaze.repeat(2, axis=0) * signs[:, None], 0, 1)


def looking(yaw: np.ndarray, pitch: np.ndarray) -> dict[str, np.ndarray]:
    """Return both eyes' angle and weight curves for a gaze in degrees."""
    gaze = np.stack([yaw, pitch, yaw, pitch])
    return dict(zip((*GAZE, *LOOKS), (*gaze, *look_weights(gaze)), strict=True))
