"""What a tracker cannot see, posed from the visemes that the model heard: the tongue, and the lip on the teeth."""

import numpy as np

from ..face.channels import COLUMN, SHAPES, sides
from ..face.reference import gap_terms
from ..face.take import Take
from .curves import blurred

POSES = {
    "TH": {"tongueOut": 0.35},
    "DD": {"tongueOut": 0.06},
    "nn": {"tongueOut": 0.09},
    "FF": {"mouthRollLower": 0.65, "mouthUpperUp": 0.3},
}
"""A rig with a tongue joint also lifts its tip for DD and nn, through its mapping."""


def shape_consonants(take: Take) -> Take:
    weights = take[SHAPES]
    posed = weights.copy()
    for viseme, pose in POSES.items():
        presence = np.minimum(1.3 * blurred(take[viseme], 0.02, take), 1)
        for name, weight in pose.items():
            for side in sides(name):
                posed[:, COLUMN[side]] += presence * np.maximum(weight - posed[:, COLUMN[side]], 0)
    # The jaw makes room for the rolled lip, so that the gap stays the one that the model chose.
    effects, jaw = gap_terms()[1:], COLUMN["jawOpen"]
    posed[:, jaw] = np.clip(posed[:, jaw] - (posed - weights) @ effects / effects[jaw], 0, 1)
    return take.with_curves(dict(zip(SHAPES, posed.T, strict=True)))
