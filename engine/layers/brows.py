"""Idle motion of the brows and cheeks: a raise or a frown on stresses, and a slow drift."""

import numpy as np

from .filters import pulses
from .frames import Frames
from .noise import IdleNoise
from .prosody import Prosody


def idle_brows(prosody: Prosody, noise: IdleNoise) -> np.ndarray:
    """Generate the (3, T) `BROW_CUES`. Most stresses raise the brows, and some lower them."""
    polarity, size = noise.drift("brow beat", 0.6, 2)
    beats = prosody.stresses * np.tanh(0.6 + 1.2 * polarity) * (0.75 + 0.25 * np.tanh(size))
    level, side = np.tanh(noise.drift("brow idle", 0.9, 2))
    lift = pulses(np.maximum(beats, 0), 0.2, 0.6) + 0.14 * pulses(prosody.stresses, 0.16, 0.3) + 0.1 * (1 + level)
    return np.stack([np.minimum(lift, 1), np.minimum(pulses(np.maximum(-beats, 0), 0.26, 0.7), 1), side])


def pose_brows(frames: Frames) -> None:
    lift, knit, asymmetry = frames["browLift"], frames["browKnit"], 0.25 * frames["browSide"]
    frames["browInnerUp"] += 0.28 * lift
    for side, share in (("Left", 1 + asymmetry), ("Right", 1 - asymmetry)):
        frames[f"browOuterUp{side}"] += 0.5 * share * lift
        frames[f"browDown{side}"] += 0.45 * share * knit
        frames[f"eyeWide{side}"] += 0.25 * lift
        frames[f"eyeSquint{side}"] += 0.35 * knit
        frames[f"cheekSquint{side}"] += 0.12 * share * (knit + lift)
