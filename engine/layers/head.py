"""Head and brows: a slow sway, and beats on the stressed syllables."""

import numpy as np

from ..chance import Chance
from ..face.take import Take
from .curves import blurred, drift, pulses
from .prosody import Prosody


def move_head(take: Take, prosody: Prosody, chance: Chance) -> Take:
    liveliness = 0.45 + 0.55 * blurred(prosody.speaking, 0.3, take)

    def sway(axis: str) -> np.ndarray:
        return liveliness * (drift(chance, f"sway {axis}", 0.7, take) + 0.25 * drift(chance, axis, 0.2, take))

    def beats(axis: str, bias: float, rise: float, fall: float) -> np.ndarray:
        sizes = bias + np.tanh(drift(chance, f"beat {axis}", 0.15, take))
        return pulses(prosody.stresses * sizes, rise, fall, take)

    # The chin comes up as a phrase gathers, and each stress brings it down.
    carriage = blurred(prosody.speaking, 0.25, take)
    return take.with_curves(
        {
            "headYaw": take["headYaw"] + 2.0 * sway("yaw") + 1.5 * beats("yaw", 0, 0.35, 0.7),
            "headPitch": take["headPitch"] + 1.0 * sway("pitch") + carriage - 1.7 * beats("pitch", 1, 0.24, 0.42),
            "headRoll": take["headRoll"] + 1.2 * sway("roll") + 0.8 * beats("roll", 0, 0.35, 0.7),
        }
    )


def move_brows(take: Take, prosody: Prosody, chance: Chance) -> Take:
    """Most stresses lift the brows, and some knit them."""
    mood = np.tanh(0.5 + drift(chance, "brow mood", 0.3, take))
    lift = pulses(prosody.stresses * np.maximum(mood, 0), 0.2, 0.55, take)
    knit = pulses(prosody.stresses * np.maximum(-mood, 0), 0.25, 0.6, take)
    idle = 0.04 * (1 + np.tanh(drift(chance, "brow idle", 0.6, take)))
    lopsided = 0.25 * np.tanh(drift(chance, "brow side", 1.0, take))
    added = {"browInnerUp": idle + 0.45 * lift}
    for side, share in (("Left", 1 + lopsided), ("Right", 1 - lopsided)):
        added[f"browOuterUp{side}"] = share * (idle + 0.4 * lift)
        added[f"browDown{side}"] = share * 0.35 * knit
        added[f"eyeWide{side}"] = 0.18 * lift
        added[f"eyeSquint{side}"] = 0.25 * knit + 0.08 * prosody.speaking
        added[f"cheekSquint{side}"] = 0.4 * blurred(take[f"mouthSmile{side}"] + take[f"mouthUpperUp{side}"], 0.08, take)
    return take.with_curves({name: np.clip(take[name] + curve, 0, 1) for name, curve in added.items()})
