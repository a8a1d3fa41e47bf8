"""Modelling a head from a `HeadDesign`. Lengths in this package are millimetres, in the base mesh's own space."""

from lipwright.engine.face.character import Character

from .accessories import accessories
from .body import Body
from .design import HeadDesign
from .eyes import eyeballs
from .garment import garments
from .hair import grow
from .lashes import lashes
from .paint import lightened
from .skeleton import joints
from .skin import skin
from .teeth import teeth
from .tongue import tongue


def build(design: HeadDesign) -> Character:
    body = Body(design)
    hair = grow(body, design)
    meshes = (
        skin(body, hair, design),
        eyeballs(body, design),
        teeth(body),
        tongue(body),
        *garments(body, design),
        *accessories(body, design),
        lashes(body, design),
        *hair.meshes(design),
    )
    return Character(design.name, tuple(map(lightened, meshes)) if design.light else meshes, joints(body))
