"""The interface of a hairstyle, and the choice among them."""

from typing import Protocol

import numpy as np

from lipwright.engine.face.character import Mesh

from .bob import Bob
from .body import Body
from .curls import CurlyHair
from .design import Curls, HeadDesign, Sweep
from .paint import Atlas
from .surface import QuadSurface
from .swept import SweptHair


class Hair(Protocol):
    shade: QuadSurface
    """A surface that blocks about as much light as the hair does."""

    def meshes(self, design: HeadDesign) -> tuple[Mesh, Mesh]: ...

    def hides(self, places: np.ndarray) -> np.ndarray:
        """Mark the places on the plain base mesh that need no subdivision."""

    def paint(self, color: np.ndarray, atlas: Atlas, design: HeadDesign, rng: np.random.Generator) -> np.ndarray:
        """Return the skin's texels with the hair's roots and shadow painted on."""


def grow(body: Body, design: HeadDesign) -> Hair:
    match design.hairstyle:
        case Curls() as curls:
            return CurlyHair(body, curls)
        case Sweep() as sweep:
            return SweptHair(body, sweep)
    return Bob(body)
