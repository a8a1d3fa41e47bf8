"""Teeth, tongues and lashes that lack the face's shapes: finding them, and giving them shapes of the same names."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from .channels import VISEMES, sides
from .character import Character, Mesh, Shape
from .deformer import Deformer, deformer_of
from .mapping import Follower, Mapping
from .mouth import Mouth
from .naming_schemes import UPPER, words
from .skeleton import EYES, JAWS
from .surface import surface_of

JAW_CHANNELS = ("jawOpen", "jawForward", "jawLeft", "jawRight", *VISEMES[1:])
ON_SKIN = {"lash", "lashes", "eyelash", "eyelashes", "brow", "brows", "eyebrow", "eyebrows", "beard", "mustache"}
"""Words in the names of meshes that lie on the skin."""


def find_followers(deformer: Deformer, mapping: Mapping, mouth: Mouth) -> dict[str, Follower]:
    """Find the meshes inside the mouth or on the moving skin that lack its shapes, and that no face joint moves."""
    character = deformer.character
    blinks = [name for channel in sides("eyeBlink") for name in mapping.shapes.get(channel, ())]
    leading = {*blinks, *_jaw_shape_names(mapping)}
    shaped = {mesh.name for mesh in character.meshes if mesh.is_drawn or not leading.isdisjoint(mesh.shapes)}
    moving = deformer.rest[:, deformer.motion(leading) > mouth.width / 50]
    left_alone = {mesh.name for mesh in character.meshes if _needs_no_skin_shapes(mesh, mapping, moving, mouth)}
    names = np.repeat([mesh.name for mesh in character.meshes], np.diff(deformer.starts))
    driven = [*mapping.transformed_joints, *(mapping.joints[r] for r in (*JAWS, *EYES) if r in mapping.joints)]
    carried = np.zeros(len(character.joints), bool)
    for name in driven:
        carried |= character.subtree(character.joint_names.index(name))
    jointed = deformer.skin @ carried.astype(np.float32) > 0.1
    x, y, z = mouth.local(deformer.rest)
    in_mouth = (np.abs(x) < 0.9) & (np.abs(y) < 0.9) & (z < 0.05) & (z > -2.2)
    on_face = (np.abs(x) < 1.8) & (np.abs(y - 0.5) < 2) & (z > -2.2)
    blink = deformer.motion(blinks)
    followers: dict[str, Follower] = {}
    for name in dict.fromkeys(mesh.name for mesh in character.meshes if mesh.name not in shaped):
        own = names == name
        if jointed[own].any() or not on_face[own].all():
            continue
        is_upper = bool(UPPER.intersection(words(name)))
        if (ON_SKIN.intersection(words(name)) and name not in left_alone) or _is_on_lids(
            deformer.rest, own, blink, mouth
        ):
            followers[name] = "skin"
        elif mouth.is_slit and in_mouth[own].all() and not is_upper and _lower_parts(deformer, mouth)[own].any():
            followers[name] = "jaw"
    return followers


def with_followers(character: Character, mapping: Mapping) -> Character:
    """Return the character with shapes on the mapping's followers."""
    if set(mapping.followers.values()) <= {"head"}:
        return character
    opening = mapping.shapes.get("jawOpen") or mapping.shapes.get("aa", {})
    return _with_shapes(character, tuple(mapping.followers.items()), tuple(opening), _jaw_shape_names(mapping))


def _jaw_shape_names(mapping: Mapping) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for channel in JAW_CHANNELS for name in mapping.shapes.get(channel, ())))


@lru_cache(maxsize=1)
def _with_shapes(
    character: Character, followers: tuple[tuple[str, Follower], ...], opening: tuple[str, ...], of_jaw: tuple[str, ...]
) -> Character:
    """Add the shapes. The result is cached, since a viewport sets itself up again for each new character."""
    deformer, leaders = deformer_of(character), dict(followers)
    mouth = Mouth.opened_by(deformer, deformer.blend(dict.fromkeys(opening, 1)))
    of_face = {name for mesh in character.meshes if leaders.get(mesh.name, "head") == "head" for name in mesh.shapes}
    meshes = []
    for mesh, start in zip(character.meshes, deformer.starts, strict=False):
        shapes = {}
        if leaders.get(mesh.name) == "skin":
            shapes = _skin_shapes(deformer, mesh)
        elif leaders.get(mesh.name) == "jaw" and mouth:
            lower = np.flatnonzero(_lower_parts(deformer, mouth)[start : start + len(mesh.vertices)])
            shapes = _jaw_shapes(deformer, mouth, mesh, lower, of_jaw)
        derived = {name: shape for name, shape in shapes.items() if name in of_face and name not in mesh.shapes}
        meshes.append(replace(mesh, shapes=mesh.shapes | derived, derived=tuple(derived)) if derived else mesh)
    return replace(character, meshes=tuple(meshes))


def _lower_parts(deformer: Deformer, mouth: Mouth) -> np.ndarray:
    """Return a (V,) mask of the components whose centres are below the bite, which rises a little toward the back."""
    _, y, z = mouth.local(deformer.rest)
    return surface_of(deformer).means(y + 0.1 * (z + 0.2)) < -0.02


def _needs_no_skin_shapes(mesh: Mesh, mapping: Mapping, moving: np.ndarray, mouth: Mouth) -> bool:
    """Tell whether a mesh has shapes, and either they are mapped or it is far from the (3, N) `moving` vertices."""
    low, high = mesh.vertices.min(axis=0) - mouth.width / 10, mesh.vertices.max(axis=0) + mouth.width / 10
    is_near = ((low < moving.T) & (high > moving.T)).all(axis=1).any()
    return bool(mesh.shapes) and not (is_near and mesh.shapes.keys().isdisjoint(mapping.shape_names))


def _is_on_lids(rest: np.ndarray, own: np.ndarray, blink: np.ndarray, mouth: Mouth) -> bool:
    """Tell whether a mesh lies on the lids or just in front of them. An eyeball lies behind them."""
    lids = rest[:, blink > blink.max() / 10]
    if not lids.size or np.ptp(rest[1, own]) > 0.6 * mouth.width or rest[1, own].min() < mouth.centre[1]:
        return False
    points = rest[:, own][:, :: own.sum() // 200 + 1]
    ways = points[:, :, None] - lids[:, None, :: lids.shape[1] // 1000 + 1]
    nearest = ways[:, np.arange(points.shape[1]), np.square(ways).sum(axis=0).argmin(axis=1)]
    return bool(np.linalg.norm(nearest, axis=0).max() < mouth.width / 4 and (nearest[2] > 0).mean() > 0.7)


def _skin_shapes(deformer: Deformer, mesh: Mesh) -> dict[str, Shape]:
    """Copy each shape from the nearest vertex of the component with the most moving surface."""
    from scipy.spatial import KDTree  # Slow to import, and most rigs do not need it.

    character = deformer.character
    parts, motion = surface_of(deformer).parts, deformer.motion(set(character.shape_names))
    first, second, third = deformer.rest.T[deformer.triangles.T]
    areas = np.linalg.norm(np.cross(second - first, third - first), axis=1) * (motion[deformer.triangles[:, 0]] > 0)
    skin = np.flatnonzero(parts == np.bincount(parts[deformer.triangles[:, 0]], areas).argmax())
    nearest = skin[KDTree(deformer.rest[:, skin].T).query(mesh.vertices)[1]]
    moves = zip(character.shape_names, deformer.shapes_at(nearest).astype(np.float32), strict=True)
    return {name: Shape(np.flatnonzero(offsets.any(axis=1)), offsets[offsets.any(axis=1)]) for name, offsets in moves}


def _jaw_shapes(
    deformer: Deformer, mouth: Mouth, mesh: Mesh, lower: np.ndarray, names: tuple[str, ...]
) -> dict[str, Shape]:
    """Move the `lower` vertices of a mesh rigidly with the chin, for each named shape."""
    x, y, z = mouth.local(deformer.rest)
    chin = mouth.skin & (mouth.side > 0.5) & (np.abs(x) < 0.6) & (np.abs(y + 0.6) < 0.3) & (z > -0.8)
    if not chin.any():
        return {}

    def basis(points: np.ndarray) -> np.ndarray:
        """Return the (N, 3, 4) offsets of (N, 3) points for a shift along each axis, and a small turn about x."""
        turn = np.cross((1, 0, 0), (points - mouth.centre) / mouth.width)
        return np.concatenate([np.tile(np.eye(3), (len(points), 1, 1)), turn[..., None]], axis=2)

    solver, own = np.linalg.pinv(basis(deformer.rest[:, chin].T).reshape(-1, 4)), basis(mesh.vertices[lower])
    moves = {name: own @ (solver @ deformer.blend({name: 1})[:, chin].T.ravel()) for name in names}
    return {name: Shape(lower.astype(np.int32), offsets.astype(np.float32)) for name, offsets in moves.items()}
