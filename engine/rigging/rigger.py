"""The steps from a mesh and its landmarks to a rigged character."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..characters.facing import turned
from ..face.automap import automatic_mapping
from ..face.channels import COLUMN, SHAPES
from ..face.character import Character, Shape
from ..face.joint_roles import find_named
from ..face.mapping import Gains, Mapping
from ..face.naming_schemes import OTHER_SHAPES
from ..face.shape_names import match_shapes
from ..progress import Progress, silently
from .anatomy import TEETH_DEPTH, Anatomy
from .cut import EdgeSplit, cut_lips
from .followers import follow_jaw, follow_skin
from .interior import mouth_bag, teeth_and_tongue
from .joints import is_skinned, with_joints
from .landmarks import Landmarks, NoFaceError
from .openings import Opening
from .template import offsets_of
from .transfer import fitted_head, skin_offsets, use_jaw_joint

STILL = 0.02
"""Smaller offsets are dropped, which keeps the shapes sparse."""
UPRIGHT = 20.0
"""Degrees. A head within this of its file's axes is taken to be posed as its maker meant."""
UNITLESS = (".obj", ".ply", ".stl")
OTHER_SPELLINGS = " ".join(OTHER_SHAPES.values()).split()
"""Shapes with these names are never replaced, since their own programs expect other motion of them."""
OTHER_JAWS = OTHER_SHAPES["jawOpen"].split()
"""Shapes with these names often move too little, or only the lips, for the other mouth shapes to be built on."""


@dataclass(frozen=True, eq=False)
class Rigged:
    character: Character
    frame: np.ndarray
    """(4, 4), from its space to face space."""
    cuts: dict[int, EdgeSplit]
    summary: str
    """A sentence that says what was added."""


def lacking_shapes(character: Character) -> list[str]:
    """List the ARKit shapes for which the character has none of its own that moves anything."""
    own = _own_shapes(character)
    return [name for name in SHAPES if name not in own]


def rig_character(
    character: Character, landmarks: Landmarks, names: list[str], progress: Progress = silently
) -> Rigged:
    """Give a character the named shapes, in place of any that it has, and the mouth and joints that it lacks."""
    progress("Finding the lips and lids", 0.1)
    face, added = Anatomy(character.meshes, landmarks), [f"{len(names)} shape{'s' * (len(names) != 1)}"]
    cuts: dict[int, EdgeSplit] = {}
    if face.mouth is None:
        progress("Cutting the lips apart", 0.2)
        meshes, cuts = cut_lips(face)
        face = Anatomy(meshes, landmarks)
        added.append("a cut between the lips")
    bag = mouth_bag(face, _mouth_of(face))
    has_teeth = face.in_mouth.any() or face.mouth_depth(_mouth_of(face)) < TEETH_DEPTH
    if parts := [*filter(None, [bag]), *([] if has_teeth else teeth_and_tongue(face, _mouth_of(face)))]:
        progress("Adding the inside of the mouth", 0.3)
        added += ["a mouth bag"] * bool(bag) + ["teeth", "a tongue"] * (not has_teeth)
        face = Anatomy([*face.meshes, *parts], landmarks)
    mouth = _mouth_of(face)
    progress("Transferring the shapes", 0.5)
    fitted = fitted_head(face, mouth)
    offsets = skin_offsets(face, mouth, fitted)
    progress("Attaching teeth, lashes and brows", 0.8)
    if "jawOpen" not in names:
        _match_own_jaw(character, face, mouth, offsets)
    follow_jaw(face, mouth, offsets)
    if "jawOpen" in names and has_teeth and not cuts and (jaw := find_named(character, "jaw")) is not None:
        share = [(mesh.skin * character.subtree(jaw)[mesh.joints]).sum(axis=1) for mesh in face.meshes]
        pivot = (landmarks.frame @ character.world_rest[jaw])[:3, 3]
        use_jaw_joint(face, mouth, offsets, pivot, face.surface.from_meshes(share))
    follow_skin(face, offsets)
    rigged, roles = with_joints(_with_shapes(character, face, offsets, names), face, fitted)
    if "jawOpen" in names:
        rigged = replace(rigged, mapping=_mapping(rigged, roles).to_json())
    kept = character.joint_names if is_skinned(character) else ("root",)
    if joints := [name for name in rigged.joint_names if name not in kept]:
        added.append(f"the joints {', '.join(joints)}")
    placed = _placed(rigged, landmarks.frame)
    frame = landmarks.frame @ character.placement @ np.linalg.inv(placed.placement)
    return Rigged(placed, frame, cuts, f"Added {', '.join(added[:-1])}{' and ' * (len(added) > 1)}{added[-1]}.")


def _mouth_of(face: Anatomy) -> Opening:
    if face.mouth is None:
        raise NoFaceError("The lips could not be parted: the mouth may be hidden, or the mesh too coarse there.")
    return face.mouth


def _own_shapes(character: Character, ignored: Collection[str] = OTHER_JAWS) -> Gains:
    """Find the ARKit channels that have moving shapes to themselves, by any naming scheme."""
    moving = [[name for name, shape in mesh.shapes.items() if len(shape.indices)] for mesh in character.meshes]
    named = match_shapes(moving, ignored)
    return {name: named[name] for name in SHAPES if name in named and min(named[name].values()) == 1}


def _mapping(character: Character, roles: dict[str, str]) -> Mapping:
    """Map the ARKit shapes and these joints, so that the character's older mouth shapes and bones stay at rest."""
    found = automatic_mapping(character).joints
    if "neck" in found and found.get("head") == roles["head"]:
        roles = roles | {"neck": found["neck"]}
    return Mapping({name: {name: 1.0} for name in SHAPES} | _own_shapes(character), roles).ordered()


def _match_own_jaw(character: Character, face: Anatomy, mouth: Opening, offsets: np.ndarray) -> None:
    """Scale mouthClose, in place, so that it undoes the character's own jawOpen."""
    jaw = tuple(_own_shapes(character).get("jawOpen", ()))
    own = face.surface.from_meshes([offsets_of(mesh, jaw).sum(axis=1) for mesh in face.meshes])
    gap = (mouth.upper - mouth.lower)[[len(mouth.top) // 2]]
    ratio = (gap @ own @ face.landmarks.frame[1, :3]) / (gap @ offsets[:, COLUMN["jawOpen"], 1])
    offsets[:, COLUMN["mouthClose"]] *= ratio.clip(0, 2)


def _with_shapes(character: Character, face: Anatomy, offsets: np.ndarray, names: list[str]) -> Character:
    back = np.linalg.inv(face.landmarks.frame)[:3, :3].T.astype(np.float32)
    shapes = [dict(mesh.shapes) for mesh in face.meshes]
    first_skin = next(number for number, skin in enumerate(face.surface.by_mesh(face.skin)) if skin.any())
    replaced = _own_shapes(character, OTHER_SPELLINGS)
    for name in names:
        # A shape that is split into parts, or named differently on each mesh, is left beside the new one.
        own_name = min(replaced[name]) if len(replaced.get(name, ())) == 1 else name
        for number, (own, moves) in enumerate(zip(shapes, face.surface.by_mesh(offsets[:, COLUMN[name]]), strict=True)):
            moved = np.flatnonzero(np.linalg.norm(moves, axis=1) > STILL).astype(np.int32)
            # The first mesh of the skin names every shape, even one with nothing to move.
            if len(moved) or own_name in own or number == first_skin:
                own[own_name] = Shape(moved, moves[moved] @ back)
    meshes = tuple(replace(mesh, shapes=own) for mesh, own in zip(face.meshes, shapes, strict=True))
    return replace(character, meshes=meshes, mapping=None)


def _placed(character: Character, frame: np.ndarray) -> Character:
    """Turn the character to face +z, and make it life-size if its file has no unit."""
    scale = np.cbrt(np.linalg.det(frame))
    rotation, quarters = Rotation.from_matrix(frame[:3, :3] / scale), Rotation.create_group("O")
    misfits = np.degrees((rotation * quarters.inv()).magnitude())
    matrix = quarters[misfits.argmin()].as_matrix().round() if misfits.min() < UPRIGHT else rotation.as_matrix()
    character = turned(character, matrix)
    if not character.source or not (character.source.is_dir() or character.source.suffix.lower() in UNITLESS):
        return character
    factor = np.float32(scale / 1000)
    meshes = tuple(
        replace(
            mesh,
            vertices=mesh.vertices * factor,
            shapes={name: replace(shape, offsets=shape.offsets * factor) for name, shape in mesh.shapes.items()},
        )
        for mesh in character.meshes
    )
    joints = tuple(replace(j, rest=np.c_[j.rest[:, :3], j.rest[:, 3] * (*[factor] * 3, 1)]) for j in character.joints)
    return replace(character, meshes=meshes, joints=joints, placement=np.diag([*[factor] * 3, 1]) @ character.placement)
