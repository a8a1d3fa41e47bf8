"""Making a sample's lip gap agree with the phones that a transcript has corrected.

A network also gets other features of the sound, which a transcript cannot correct, and may follow those instead.
"""

import numpy as np
from scipy.ndimage import convolve1d, label, minimum_position

from ..face.channels import VISEMES
from ..face.reference import lip_gap
from ..layers.lips import narrow
from .phones import PHONES_TO_VISEMES

CONTACT = {"PP": 1.0, "FF": 3.0}
"""The lip gap, in millimetres, that each of these visemes must come down to."""
LIKELY = 0.25
"""The probability from which it must. In noise, a written P, B or M may stay this doubtful."""
PARTED = 3.0
"""The least gap in every other sound, in millimetres."""
APPROACH = np.hanning(9)
"""The window that spreads a closure's correction over the frames around it."""


def limited(weights: np.ndarray, phones: np.ndarray) -> np.ndarray:
    """Return (T, SHAPES) weights whose lips meet on labial phones and part on the rest. Most need no change."""
    visemes = dict(zip(VISEMES, np.einsum("fp,pv->vf", phones, PHONES_TO_VISEMES), strict=True))
    parting = 1 - sum(visemes[name] for name in ("sil", *CONTACT))
    gap = lip_gap(weights)
    wanted = np.maximum(gap, PARTED * convolve1d(parting, [0.25, 0.5, 0.25]))
    for name, contact in CONTACT.items():
        runs, count = label(visemes[name] > LIKELY)
        nearest = [frame for (frame,) in minimum_position(wanted, runs, range(1, count + 1))] if count else []
        missing = np.zeros(len(gap))
        missing[nearest] = 1 - contact / np.maximum(wanted[nearest], contact)
        wanted *= 1 - convolve1d(missing, APPROACH, mode="constant").clip(max=1)
    shapes = weights.T.copy()
    narrow(shapes, gap - wanted)
    return shapes.T.clip(0, 1)
