"""Gaze: a fixed target, with small saccades and occasional glances away."""

import math

import numpy as np

from ..direction.curve import smoothstep
from ..face.channels import FULL_GAZE, GAZE
from .emotion_mix import EmotionMix
from .filters import blurred, delayed, peaks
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
WANDER = 0.7
"""The degrees of drift within fixations."""
UNDERSHOOT, CORRECTION = 0.13, 0.16
"""The share by which a saccade falls short, and the seconds until a second one corrects that."""
COMFORTABLE_GAZE = 9.0
"""Degrees. As the head turns further than about this from the target, the eyes go with it."""


def fixations(noise: IdleNoise, purpose: str = "saccade", seconds: float = 0.14) -> np.ndarray:
    """Return the (T,) number of the frame on which each frame's fixation began."""
    starts = np.zeros(len(noise.frames), np.intp)
    saccades = peaks(noise.timing(purpose, seconds)[0], 0.2)
    starts[saccades] = saccades
    return np.maximum.accumulate(starts)


def idle_glances(prosody: Prosody, noise: IdleNoise, habits: Habits, starts: np.ndarray) -> np.ndarray:
    """Generate (2, T) degrees of yaw and pitch. People look away as they begin a phrase, and about when silent."""
    urge = noise.timing("glance", 0.8)[0] + 2 * blurred(prosody.edges, 0.5) + math.log(habits.gaze)
    away = smoothstep(2 * urge - 0.8 - 1.2 * prosody.engaged)
    glances = habits.gaze * away * np.tanh(2 * noise.drift("glance way", 1.5, 2)) * GLANCE
    return blurred(glances[:, starts], 0.02)


def idle_gaze(
    noise: IdleNoise, habits: Habits, starts: np.ndarray, glances: np.ndarray, head: np.ndarray
) -> np.ndarray:
    """Generate the (4, T) `GAZE` angles, given the `fixations`, the glances and the head's (3, T) angles."""
    turn = head[:2]
    darts = habits.gaze * np.tanh(noise.drift("dart", 0.3, 2)) * DART
    following = turn - COMFORTABLE_GAZE * np.tanh(turn / COMFORTABLE_GAZE)
    aim = glances + blurred((darts + following)[:, starts], 0.02)
    # A fixation is never still: the eyes drift off their target, and microsaccades bring them back.
    wander = WANDER * noise.drift("wander", 0.26, 2)
    wander -= blurred(wander[:, fixations(noise, "microsaccade", 0.1)], 0.02)
    aim += UNDERSHOOT * (delayed(aim, CORRECTION) - aim) + wander + 0.25 * noise.drift("ocular drift", 0.1, 2)
    return (aim - STEADYING * turn)[[0, 1, 0, 1]]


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
