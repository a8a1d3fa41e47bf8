"""What natural speech has and GRID's short, careful sentences lack. These changes to the motion are designed."""

import numpy as np
import torch
from torch import Tensor

from ...models.diffusion.motion import MOTION
from ...models.frames import averaged, in_phrase
from ...models.phones import PHONES
from ..corpus.dataset import on_device

PUCKER = list(MOTION).index("mouthPucker")
ROUNDED = {"UW": 1, "W": 1, "OW": 0.9, "AO": 0.7, "OY": 0.6, "UH": 0.6}
SPREAD = {"IY": 1, "EY": 0.8, "AE": 0.6, "IH": 0.5, "EH": 0.5, "Y": 0.5}
LOW_JAW = dict.fromkeys(("K", "G", "NG", "HH", "AH", "EH"), 1.0) | dict.fromkeys(("AA", "AE", "AW", "AY"), 0.5)
HIGH_JAW = dict.fromkeys(("S", "Z", "SH", "ZH", "CH", "JH", "T", "D", "N", "F", "V", "W"), 1.0)
ADDED = (
    ({"SIL": 1.0}, "jawOpen", 0.07),  # People who pause in a phrase leave their lips apart.
    (LOW_JAW, "jawOpen", 0.04),
    (HIGH_JAW, "jawOpen", -0.025),
    (ROUNDED, "mouthPucker", 0.4),
    (SPREAD, "mouthStretch", 0.18),
)
"""Phones, each with its share, and the weight of a shape that they add."""
CORNERS = 2.0
"""The gain on the corners' motion. The width of filmed speakers' mouths varies about twice as much as GRID teaches."""
UNPUCKERED = 0.7
"""The share of its pucker that a spread vowel loses."""
RESTING_PUCKER = 0.08 / MOTION["mouthPucker"]
"""What is taken from all pucker. GRID's main speaker holds his lips narrower than most."""
ROUNDING_REACH = 3
"""The frames each way over which the pucker is averaged. Lips round slowly, and a frame ahead of the sound."""


class NaturalSpeech:
    def __init__(self) -> None:
        added = [table(phones, name) * weight / MOTION[name] for phones, name, weight in ADDED]
        self.added = on_device(np.sum(added, axis=0))
        self.removed = on_device(UNPUCKERED * table(SPREAD, "mouthPucker"))
        self.gain = on_device(np.where(np.isin(list(MOTION), ("mouthStretch", "mouthSmile")), CORNERS, 1).astype("f4"))

    def __call__(self, motion: Tensor, phones: Tensor) -> Tensor:
        """Change (B, T, MOTION) motion, given its (B, T, PHONES) probabilities."""
        pauses = phones[..., :1] * in_phrase(phones)[..., None]
        phones = averaged(averaged(torch.cat([pauses, phones[..., 1:]], 2).mT, 2), 2).mT
        motion = self.gain * (motion * (1 - phones @ self.removed) + phones @ self.added)
        pucker = motion[..., PUCKER]
        early = torch.cat([pucker[:, 1:], pucker[:, -1:]], 1)
        motion[..., PUCKER] = averaged(early, ROUNDING_REACH) - RESTING_PUCKER
        return motion


def table(phones: dict[str, float], channel: str) -> np.ndarray:
    """Return the (PHONES, MOTION) matrix that has the phones' shares in one channel."""
    return np.outer([phones.get(phone, 0) for phone in PHONES], np.array(list(MOTION)) == channel).astype("f4")
