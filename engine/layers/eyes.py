"""Blinks, and a gaze that holds the listener between small darts and the odd glance away."""

import numpy as np

from ..chance import Chance
from ..face.channels import FULL_GAZE
from ..face.take import Take
from .curves import blurred, drift, held, peaks, pulses
from .prosody import Prosody

BLINK_SPACING = 1.3
"""Seconds between blinks at the least. On average they are twice as far apart: about 20 a minute."""
CLOSING, OPENING = 0.08, 0.2


def blink(take: Take, prosody: Prosody, chance: Chance) -> Take:
    """People blink as a phrase ends, and seldom on a stress."""
    urge = drift(chance, "blink", 0.12, take) - 1.5 * np.minimum(prosody.edges(take), 0)
    urge -= pulses(prosody.stresses, 0.2, 0.2, take)
    # The eyes are open on the first and last frames, so that lines can be cut together.
    whole = (take.times > 2 * CLOSING) & (take.times < take.times[-1] - OPENING)
    blinks = whole & peaks(np.where(whole, urge, -np.inf), BLINK_SPACING, take) & (urge > 0.5)
    # Held shut long enough for a frame at 24 fps to catch it.
    lids = np.minimum(pulses(1.2 * blinks, CLOSING, OPENING, take), 1)
    curves = {f"eyeBlink{side}": np.maximum(take[f"eyeBlink{side}"], lids) for side in ("Left", "Right")}
    for name in ("eyeWideLeft", "eyeWideRight", "eyeSquintLeft", "eyeSquintRight"):
        curves[name] = take[name] * (1 - lids)
    return take.with_curves(curves)


def gaze(take: Take, prosody: Prosody, chance: Chance) -> Take:
    """The eyes turn against the head, so that they stay on what they look at. People look away to begin a phrase."""
    darts = peaks(drift(chance, "dart", 0.08, take), 0.35, take)
    away = drift(chance, "glance", 0.4, take) + 3 * blurred(prosody.edges(take), 0.25, take) > 1.4
    aims = []
    for axis, dart, glance in (("Yaw", 1.8, 9.0), ("Pitch", 1.0, 4.0)):
        aim = dart * np.tanh(drift(chance, f"dart {axis}", 0.1, take))
        aim += glance * away * np.tanh(2 * drift(chance, f"glance {axis}", 0.8, take))
        aims.append(blurred(held(aim, darts), 0.015, take) - 0.9 * take[f"head{axis}"])
    return take.with_curves(looking(*aims))


def looking(yaw: np.ndarray, pitch: np.ndarray) -> dict[str, np.ndarray]:
    """The curves of both eyes for a gaze in degrees: the angles, and the ARKit weights that say the same."""
    left, right, up, down = (np.clip(angle / FULL_GAZE, 0, 1) for angle in (yaw, -yaw, pitch, -pitch))
    return {
        "eyeYaw": yaw,
        "eyePitch": pitch,
        "eyeLookOutLeft": left,
        "eyeLookInRight": left,
        "eyeLookInLeft": right,
        "eyeLookOutRight": right,
        "eyeLookUp": up,
        "eyeLookDown": down,
    }
