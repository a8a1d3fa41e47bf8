"""A gaze that holds the listener between small darts and the odd glance away."""

import numpy as np

from ..direction.curve import smoothstep
from ..face.channels import FULL_GAZE, GAZE
from .emotion_mix import EmotionMix
from .filters import blurred, frames_in
from .frames import Frames
from .noise import IdleNoise
from .prosody import Prosody
from .variant_curves import rows_of

ANGLES = rows_of(GAZE)
LOOKS = tuple(f"eyeLook{way}{side}" for side in ("Left", "Right") for way in ("Out", "In", "Up", "Down"))
STEADYING = 0.9
"""The share of the head's idle turning that the eyes undo, so as to stay on what they look at."""
WIDEST = 35.0
"""Degrees. No eye turns further."""


def idle_aim(prosody: Prosody, noise: IdleNoise) -> np.ndarray:
    """The yaw and pitch of what is looked at, by frames. People look away to begin a phrase."""
    away = smoothstep(noise.timing("glance", 0.8)[0] + 2 * blurred(prosody.edges, 0.5) - 0.8)
    aims = np.tanh(noise.drift("dart", 0.3, 2)) * [[2.4], [1.3]]
    aims += away * np.tanh(2 * noise.drift("glance way", 1.5, 2)) * [[9], [4]]
    # Eyes rest, then jump. The line has no say in when, so that no dart hangs on a detail of its sound.
    rests = frames_in(0.3) + noise.seeded_noise.waits("fixation", noise.frames // frames_in(0.3) + 1, frames_in(0.5))
    starts = np.repeat(np.cumsum(rests) - rests, rests)[: noise.frames]
    return np.stack([blurred(aim[starts], 0.02) for aim in aims])


def idle_gaze(aim: np.ndarray, head: np.ndarray) -> np.ndarray:
    """`GAZE` by frames."""
    return np.tile(aim - STEADYING * head[:2], (2, 1))


def direct_gaze(frames: Frames, mix: EmotionMix, turned: np.ndarray) -> None:
    """`turned` is how far the head was directed away from its idle motion."""
    idle, own = frames.rows[ANGLES], frames.setting("gaze_motion")
    angles = idle * (own * mix.factor("darts"))
    for axis, name in enumerate(("gaze_yaw", "gaze_pitch")):
        aim = frames.setting(name) + np.minimum(own, 1) * mix.offset(name)
        angles[axis::2] += aim - frames.setting("eye_contact") * turned[axis]
    if (angles != idle).any():
        frames.rows[ANGLES] = angles = np.clip(angles, np.minimum(idle, -WIDEST), np.maximum(idle, WIDEST))
        frames.rows[rows_of(LOOKS)] += look_weights(angles) - look_weights(idle)


def look_weights(gaze: np.ndarray) -> np.ndarray:
    """`LOOKS` by frames: the ARKit weights that say the same as `GAZE` by frames."""
    signs = np.array([1, -1, 1, -1, -1, 1, 1, -1], np.float32) / FULL_GAZE
    return np.clip(gaze.repeat(2, axis=0) * signs[:, None], 0, 1)


def looking(yaw: np.ndarray, pitch: np.ndarray) -> dict[str, np.ndarray]:
    """The curves of both eyes for a gaze in degrees: the angles, and their weights."""
    gaze = np.stack([yaw, pitch, yaw, pitch])
    return dict(zip((*GAZE, *LOOKS), (*gaze, *look_weights(gaze)), strict=True))
