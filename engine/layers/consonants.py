"""The lip on the teeth (f, v) and the tongue on the teeth (th), posed from visemes since trackers miss them."""

import numpy as np

from ..direction.curve import smoothstep
from ..face.channels import sides
from .filters import blurred
from .frames import Frames
from .lips import opening_of
from .prosody import Prosody

ROLLED = 0.65
"""The mouthRollLower that draws the lower lip back under the upper teeth."""
TEETH_EDGE = 2.5
"""The gap, in millimetres, at which that lip meets their edges while the upper lip is at rest."""
TONGUE_OUT, TONGUE_ROOM = 0.52, 0.15
"""The tongueOut that puts its tip between the teeth, and the jawOpen that parts them enough."""


def consonant_cues(prosody: Prosody) -> dict[str, np.ndarray]:
    """Compute how far each pose applies. The lift of a tongue joint for DD and nn is in `face.skeleton`."""
    lip, tongue = (smoothstep(1.35 * blurred(np.minimum(1.5 * prosody.take[name], 1), 0.08)) for name in ("FF", "TH"))
    # The tongue hardly shows in a short, weak word such as "the".
    return {"lipOnTeeth": lip, "tongueOnTeeth": tongue * np.maximum(prosody.firmness, blurred(tongue, 0.16))}


def shape_consonants(frames: Frames) -> None:
    """Apply the lip and tongue poses, keeping the lip gap that the model generated."""
    gap, lip_on_teeth = frames.gap, frames["lipOnTeeth"]
    # The upper lip rises to make the gap, so that the lower one can stay on the teeth.
    raised = np.clip((gap - TEETH_EDGE) / opening_of("mouthUpperUp"), 0.3, 0.7)
    for name, weight in (("mouthRollLower", ROLLED), ("mouthUpperUp", raised), ("mouthFunnel", 0), ("mouthClose", 0)):
        for side in sides(name):
            frames[side] += lip_on_teeth * (weight - frames[side])
    jaw = frames["jawOpen"] + (gap - frames.gap) / opening_of("jawOpen")

    tongue_on_teeth = frames["tongueOnTeeth"] * smoothstep(gap / 3 - 0.3)
    frames["tongueOut"] += tongue_on_teeth * (TONGUE_OUT - frames["tongueOut"])
    frames["jawOpen"] = np.maximum(jaw + tongue_on_teeth * np.maximum(TONGUE_ROOM - jaw, 0), 0)
    frames["mouthClose"] += (jaw - frames["jawOpen"]) * opening_of("jawOpen") / opening_of("mouthClose")
