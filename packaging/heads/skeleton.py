"""The joints, all with the world's axes at rest."""

import numpy as np

from lipwright.engine.face.character import Joint

from .body import Body
from .surface import JOINTS, MILLIMETRE

BASE = 430.0
"""The height at which the bust ends."""
TONGUE_PIVOT = (0, 657, 104)


def joints(body: Body) -> tuple[Joint, ...]:
    neck = body.centre("joint-neck")
    parents_and_places = {
        "root": (None, (0, BASE, neck[2])),
        "neck": ("root", np.add(neck, (0, 0, 15))),
        "head": ("neck", np.add(body.centre("joint-head"), (0, -15, 20))),
        "eyeLeft": ("head", body.centre("helper-l-eye")),
        "eyeRight": ("head", body.centre("helper-r-eye")),
        "tongue": ("head", TONGUE_PIVOT),
    }
    made = []
    for name in JOINTS:
        parent, place = parents_and_places[name]
        rest = np.eye(4)
        rest[:3, 3] = np.subtract(place, parents_and_places[parent][1] if parent else 0) * MILLIMETRE
        made.append(Joint(name, JOINTS.index(parent) if parent else None, rest))
    return tuple(made)
