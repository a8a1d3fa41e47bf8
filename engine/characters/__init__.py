"""Loading characters, with a module for each format."""

import re
import struct
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np

from ...assets import DEFAULT_HEAD, HEADS, head_named
from ..errors import LipwrightError, NoRigError
from ..face.character import Character
from ..face.joint_roles import find_named, has_several_heads
from ..face.mapping import Mapping
from ..face.mapping_summary import listed
from ..face.puppet import Puppet
from ..system.log import LOG
from . import limits
from .errors import DamagedError, TooLargeError
from .facing import face_forward

LOADERS = {".glb": ".gltf.scene", ".gltf": ".gltf.scene", ".vrm": ".gltf.scene", ".fbx": ".fbx.scene", ".obj": ".obj"}
LOADERS |= {".ply": ".scan", ".stl": ".scan"}
EXTENSIONS = tuple(LOADERS)
SIGNATURES = {b"glTF": ".glb", b"Kaydara FBX": ".fbx", b"; FBX": ".fbx"}
RIG_ADVICE = "'lipwright rig' can give it both."
SEVERAL_HEADS = "It holds more than one head, and only one can be animated properly: save each to a file of its own."
NON_UNIFORM_SCALE = (
    "Its skeleton has a non-uniform scale, so in your 3D program the face will skew as it turns: apply the scale there."
)
LEVEL_OF_DETAIL = re.compile(r"(?:^|[\W_])lod_?(\d)", re.IGNORECASE)

# Damage that a reader has no specific message for raises one of these.
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError, struct.error)


def load_character(path: Path | str, static: bool = False) -> Character:
    """Read a GLB, glTF, VRM or FBX file, or a folder of OBJ shapes (or one file in it).

    A string may also be the name of a built-in head. `static` accepts a mesh that nothing moves, such as a PLY or
    an STL file, and reads an OBJ file without the others in its folder.
    """
    path = head_named(path) if isinstance(path, str) else path
    try:
        kind = _kind(path)
        with np.errstate(all="ignore"):
            reader = import_module(LOADERS[kind], __name__)
            character: Character = reader.load(path, static) if kind == ".obj" else reader.load(path)
        limits.SHAPES.check(len(character.shape_names))
    except TooLargeError as error:
        raise LipwrightError(f"{path} is too large: {error}.") from None
    except MemoryError:
        raise LipwrightError(f"{path} is too large for the memory that is free.") from None
    except OSError as error:
        raise LipwrightError(f"{path} could not be read: {error.strerror}.") from None
    except DamagedError as error:
        raise LipwrightError(f"{path} is damaged: {error}.") from None
    except MALFORMED as error:
        raise LipwrightError(f"{path} is damaged: a part of it is missing or malformed.") from error
    if not character.meshes:
        raise LipwrightError(f"{path} holds no mesh.")
    if not static and not character.shape_names and len(character.joints) == 1:
        raise NoRigError(f"{path} has no face to move: it holds neither blend shapes nor a skeleton. {RIG_ADVICE}")
    if has_several_heads(character):
        character = replace(character, notes=(*character.notes, SEVERAL_HEADS))
    if _is_sheared_by_turning(character):
        character = replace(character, notes=(*character.notes, NON_UNIFORM_SCALE))
    return face_forward(_without_masks(_in_full_detail(character)))


def load_puppet(character: Path | str | None = None, mapping: Mapping | Path | str | None = None) -> Puppet:
    """Load a character, and map the channels to its blend shapes and joints.

    Parts that could not be loaded, such as a missing texture, and what the face cannot do, are logged as warnings.

    Args:
        character: A GLB, glTF, VRM or FBX file, a folder of OBJ shapes, or the name of a built-in head. None loads the
            default head.
        mapping: A `Mapping`, or the path of a mapping file. None maps the character automatically.

    Returns:
        The puppet to pass to `export` or `play`.

    Raises:
        LipwrightError: A file is missing, damaged or too large, the mapping names a shape or joint that the character
            lacks, or its mouth does not visibly open.
    """
    puppet = mapped_puppet(character or DEFAULT_HEAD, mapping)
    opens, path = puppet.findings[0], character or DEFAULT_HEAD
    if mapping and opens.result == "missing":
        raise LipwrightError(
            f"{_title(mapping)} moves no mouth: map jawOpen, visemes or a jaw, or run 'lipwright rig'."
        )
    # A scene that was approved with a mapping of version 1 still exports.
    if opens.result == "missing" or puppet.mapping.version > 1:
        require_speech(puppet)
    problems = [finding.sentence for finding in puppet.findings if finding.result != "works"]
    for sentence in (*problems, *puppet.character.notes):
        LOG.warning(f"{path}: {sentence}")
    return puppet


def mapped_puppet(path: Path | str, mapping: Mapping | Path | str | None) -> Puppet:
    """Load a character and map it, whether or not it can then speak."""
    loaded = load_character(path)
    chosen = Mapping.load(Path(mapping)) if isinstance(mapping, Path | str) else mapping
    if mapping and chosen and not chosen.is_automatic and (missing := chosen.missing_from(loaded)):
        advice = "Correct it in the window's mapping editor."
        raise LipwrightError(f"{_title(mapping)} names {missing[0]!r}, which {path} does not have. {advice}")
    return Puppet(loaded, chosen)


def require_speech(puppet: Puppet) -> None:
    """Raise `LipwrightError` if the puppet's mouth does not visibly open."""
    character, opens = puppet.character, puppet.findings[0]
    path, advice = character.source or character.name, "save a mapping for it in the window, or run 'lipwright rig'."
    if opens.result == "missing":
        has = f"its shapes ({listed(character.shape_names)})" if character.shape_names else "its joints"
        raise LipwrightError(f"No mouth was found on {path} among {has}: {advice}")
    if opens.result == "fails":
        raise LipwrightError(f"{path} cannot visibly speak, since what is mapped does not part its lips: {advice}")


def _title(mapping: Mapping | Path | str) -> str:
    return "The mapping" if isinstance(mapping, Mapping) else f"The mapping {mapping}"


def _is_sheared_by_turning(character: Character) -> bool:
    """Tell whether the head, the jaw or an eye turns in a space that is scaled more along one axis than another."""
    spaces = np.array([np.eye(3) if joint.parent_space is None else joint.parent_space for joint in character.joints])
    longest, _, shortest = np.linalg.svd(spaces, compute_uv=False).T
    scaled = np.flatnonzero(longest > 1.02 * shortest).tolist()
    return bool(scaled) and any(find_named(character, role) in scaled for role in ("head", "jaw", "eyeLeft"))


def _in_full_detail(character: Character) -> Character:
    """Keep only the finest level of detail, since a game character's levels overlap."""
    levels = {mesh: int(found[1]) for mesh in character.meshes if (found := LEVEL_OF_DETAIL.search(mesh.name))}
    finest = min(levels.values(), default=0)
    if not (coarse := dict.fromkeys(mesh.name for mesh, level in levels.items() if level > finest)):
        return character
    meshes = tuple(mesh for mesh in character.meshes if mesh.name not in coarse)
    names = {name for mesh in meshes for name in mesh.shapes}
    inbetweens = tuple(shape for shape in character.inbetweens if shape.name in names)
    note = f"These lower levels of detail were left out: {listed(list(coarse))}."
    shapes = {m.node: list(m.shapes) for m in character.meshes if m.name in coarse and m.node is not None and m.shapes}
    notes = (*character.notes, note)
    return replace(character, meshes=meshes, inbetweens=inbetweens, notes=notes, coarse_shapes=shapes)


def _without_masks(character: Character) -> Character:
    """Drop vertex colours if a quarter of the main mesh is pure black: those are masks for a game's shaders."""
    main = max(character.meshes, key=lambda mesh: (bool(mesh.shapes), len(mesh.vertices)))
    if main.colors is None or main.colors.any(axis=1).mean() > 0.75:
        return character
    return replace(character, meshes=tuple(replace(mesh, colors=None) for mesh in character.meshes))


def _kind(path: Path) -> str:
    """Return the extension of the path's format, going by its content before its name."""
    if path.is_dir():
        return ".obj"
    if not path.is_file():
        heads = "" if path.suffix else f", and is not a built-in head ({', '.join(HEADS)})"
        raise LipwrightError(f"{path} does not exist{heads}.")
    with path.open("rb") as file:
        start = file.read(16)
    if not start:
        raise LipwrightError(f"{path} is empty.")
    if start.startswith(b"version https"):
        raise LipwrightError(f"{path} is a Git LFS pointer: run git lfs pull to fetch the character.")
    kind = next((kind for signature, kind in SIGNATURES.items() if start.startswith(signature)), path.suffix.lower())
    if kind not in LOADERS:
        raise LipwrightError(f"{path} is not a character: open a GLB, glTF, VRM or FBX file, or a folder of OBJ files.")
    return kind
