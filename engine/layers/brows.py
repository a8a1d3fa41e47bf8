"""Idle motion of the brows and cheeks: a raise or a frown on accents, and a rise with the voice's pitch."""

import numpy as np

from .filters import blurred, plateaus, pulses
from .frames import Frames
from .habits import Habits
from .noise import IdleNoise
from .prosody import Prosody


def idle_brows(prosody: Prosody, noise: IdleNoise, habits: Habits) -> np.ndarray:
    """Generate the (3, T) `BROW_CUES`. Accents flash the brows or hold them: mostly up, and down more with effort."""
    size = habits.brows * np.exp(0.4 * noise.level("brow size")[0] + 0.4 * np.clip(prosody.effort, -1, 1))
    flash, hold = noise.drift("brow beat", 0.4, 2)
    mood, side = np.tanh(noise.drift("brow mood", 1.6, 2))
    cues = 0.9 * prosody.accents + 0.5 * (1 - prosody.engaged) * noise.impulses("brow shift", 0.9)
    bias = 3 + 6 * mood + 0.4 * prosody.intonation - 3 * np.maximum(prosody.effort, 0)
    way = np.tanh((1 + 2 * prosody.engaged) * bias)
    height = pulses(cues * way * (0.29 + 0.08 * np.clip(flash, 0, 1.5)), 0.16, 0.4)
    # Now and then a speaker holds their brows high.
    holds = 0.3 * np.clip(hold - 0.4, 0, 1) + 0.6 * prosody.engaged * np.clip(2 * hold - 3.4, 0, 1)
    height += plateaus(cues * way * holds, 0.3, 1)
    height += 0.016 * blurred(np.maximum(prosody.intonation - 0.5, 0), 0.1) + 0.04 * mood
    height *= size * (1 + (0.25 - 0.12 * prosody.engaged) * np.tanh(noise.drift("brow tremor", 0.1)[0]))
    lift, knit = np.tanh(np.maximum([height, -height], 0))
    return np.array([lift, knit, np.tanh(side + habits.lopsided / 2)])


def pose_brows(frames: Frames) -> None:
    lift, knit, asymmetry = frames["browLift"], frames["browKnit"], 0.25 * frames["browSide"]
    frames["browInnerUp"] += 0.28 * lift
    for side, share in (("Left", 1 + asymmetry), ("Right", 1 - asymmetry)):
        frames[f"browOuterUp{side}"] += 0.5 * share * lift
        frames[f"browDown{side}"] += 0.45 * share * knit
        frames[f"eyeWide{side}"] += 0.25 * lift
        frames[f"eyeSquint{side}"] += 0.35 * knit
        frames[f"cheekSquint{side}"] += 0.12 * share * (knit + lift)
