"""Pictures of a new rig in the poses that show whether it works."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from ..face.puppet import Puppet
from ..face.take import Take
from ..renderer.normals import Normals
from .picture import Painter
from .raster import Grid
from .rigger import Rigged

POSES: dict[str, dict[str, float]] = {
    "Open": {"jawOpen": 0.5, "mouthUpperUp": 0.3, "mouthLowerDown": 0.3},
    "Closed": {"jawOpen": 0.25, "mouthClose": 0.25},
    "Rounded": {"jawOpen": 0.15, "mouthPucker": 0.8, "mouthFunnel": 0.4},
    "Smiling": {"jawOpen": 0.08, "mouthSmile": 0.8, "cheekSquint": 0.4},
    "Blinking": {"eyeBlink": 1},
}


def contact_sheet(rigged: Rigged, size: int = 256) -> np.ndarray:
    """Draw the `POSES` side by side, as RGB bytes."""
    puppet, one = Puppet(rigged.character), Fraction(1)
    pictures = []
    for curves in POSES.values():
        posed = puppet.deform(puppet.pose(Take.resting(one, one).with_curves(curves), range(1), one), 0)
        meshes = [
            replace(mesh, vertices=vertices, normals=Normals([mesh], mesh.triangles).of(vertices.T).T)
            for mesh, vertices in zip(rigged.character.meshes, posed, strict=True)
        ]
        pictures.append(Painter(meshes).draw(rigged.frame, Grid(0, 28, 190, size))[0])
    return np.hstack(pictures)
