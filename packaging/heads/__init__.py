"""Models a head from a `Design`. Lengths in this package are millimetres, in the base mesh's own space."""

from lipwright.engine.face.character import Character

from .body import Body
from .design import Design
from .eyes import eyeballs
from .garment import garment
from .hair import Hair
from .lashes import lashes
from .skeleton import joints
from .skin import skin
from .teeth import teeth
from .tongue import tongue


def build(design: Design) -> Character:
    body = Body(design)
    hair = Hair(body)
    meshes = (
        skin(body, hair.shade, design),
        eyeballs(body, design),
        teeth(body),
        tongue(body),
        garment(body, design),
        lashes(body, design),
        *hair.meshes(design),
    )
    return Character(design.name, meshes, joints(body))
