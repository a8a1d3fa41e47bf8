"""A character in the scene: finding its objects, writing it as a GLB for Lipwright, and adding shape keys to it."""

import hashlib
import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import pi
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Euler, Matrix, Quaternion, Vector, kdtree

from .child import UserError, floats

QUARTER_TURNS = [Euler(np.multiply(turns, pi / 2)).to_quaternion() for turns in np.ndindex(4, 4, 4)]
Y_UP = Matrix.Rotation(-pi / 2, 4, "X")
HEADER = struct.Struct("<4sIII4s")
"""A GLB's header, and that of its JSON chunk."""


def character_of(chosen: Object | None) -> Object | None:
    """Return the armature that moves an object, or else the object itself."""
    above = chosen
    while above:
        if armature := above if above.type == "ARMATURE" else above.find_armature():
            return armature
        above = above.parent
    return chosen


def members_of(character: Object) -> list[Object]:
    """List a character's object, the meshes that it deforms, and their descendants in the scene."""
    present = bpy.context.scene.objects
    roots = [character, *(each for each in present if each.type == "MESH" and each.find_armature() == character)]
    hierarchy = {each for root in roots for each in (root, *root.children_recursive)}
    return [each for each in present if each in hierarchy and each.type in ("MESH", "ARMATURE", "EMPTY")]


def shape_keys_of(members: list[Object]) -> list[bpy.types.Key]:
    return list(dict.fromkeys(each.data.shape_keys for each in members if each.type == "MESH" and each.data.shape_keys))


def values_of(items: bpy.types.bpy_prop_collection, name: str, size: int) -> np.ndarray:
    values = np.empty(len(items) * size, np.float32)
    items.foreach_get(name, values)
    return values.reshape(-1, size)


def by_uid(items: bpy.types.bpy_prop_collection, uid: int) -> bpy.types.ID:
    """Find a data-block again. Undo invalidates references, and names may change."""
    if found := next((each for each in items if each.session_uid == uid), None):
        return found
    raise UserError("The character or its scene was deleted while Lipwright worked.")


@dataclass(frozen=True)
class Snapshot:
    """A character's GLB, and what each of its nodes stands for."""

    path: Path
    nodes: dict[int, tuple[int, str | None]]
    """An object's `session_uid`, and a bone's name."""
    to_file: dict[int, Matrix]
    """By `session_uid`, from an object's space at rest to the GLB's."""

    @classmethod
    def of(cls, character: Object, folder: Path) -> "Snapshot":
        """Write the character at rest and upright, unless the folder already has it as it is now."""
        members = members_of(character)
        if not (meshes := [each for each in members if each.type == "MESH"]):
            raise UserError(f"{character.name} has no mesh: select the character's armature, or its face.")
        with _at_rest(members):
            face = max(meshes, key=lambda each: (bool(each.data.shape_keys), len(each.data.vertices)))
            upright = _upright(face, members)
            to_file = {each.session_uid: upright @ each.matrix_world for each in members}
            path = folder / f"{bpy.path.clean_name(character.name)}-{_checksum(members, to_file)}.glb"
            if not path.exists():
                _export(members, upright, path)
        return cls(path, dict(_nodes(_read(path)[0], members)), to_file)

    def target(self, node: int) -> Object | bpy.types.PoseBone:
        uid, bone = self.nodes[node]
        owner = by_uid(bpy.data.objects, uid)
        if bone and bone not in owner.pose.bones:
            raise UserError(f"The bone {bone} was renamed or deleted while Lipwright worked.")
        return owner.pose.bones[bone] if bone else owner

    def transforms(self) -> dict[int, dict[str, Any]]:
        """Give each node's rotation mode, its rotation at rest, and the metres in a unit of its location."""
        found = {}
        for node, (uid, bone) in self.nodes.items():
            target, unit = self.target(node), self.to_file[uid].median_scale
            w, x, y, z = Quaternion() if bone else target.matrix_basis.to_quaternion()
            found[node] = {
                "rotation_mode": target.rotation_mode.replace("AXIS_ANGLE", "QUATERNION"),
                "rotation": (x, y, z, w),
                "unit": unit if bone else unit / (target.matrix_basis.median_scale or 1),
            }
        return found

    def add_shape_keys(self, follower: dict[str, Any]) -> Object:
        """Give a mesh the shapes with which it follows the face. The GLB's vertices are matched by position."""
        mesh = self.target(int(follower["node"]))
        to_local = np.array(self.to_file[mesh.session_uid].inverted_safe())
        points = floats(follower["vertices"]).reshape(-1, 3) @ to_local[:3, :3].T + to_local[:3, 3]
        tree = kdtree.KDTree(len(points))
        for index, point in enumerate(points):
            tree.insert(point, index)
        tree.balance()
        rest = values_of(mesh.data.vertices, "co", 3)
        nearest = [tree.find(point)[1] for point in rest]
        if not mesh.data.shape_keys:
            mesh.shape_key_add(name="Basis")
        for name, offsets in follower["shapes"].items():
            moved = rest + floats(offsets).reshape(-1, 3)[nearest] @ to_local[:3, :3].T
            key = mesh.shape_key_add(name=name, from_mix=False)
            key.data.foreach_set("co", moved.astype(np.float32).ravel())
            key.value = 0
        return mesh


@contextmanager
def _at_rest(members: list[Object]) -> Iterator[None]:
    positions = {each.data: each.data.pose_position for each in members if each.type == "ARMATURE"}
    try:
        for armature in positions:
            armature.pose_position = "REST"
        bpy.context.view_layer.update()
        yield
    finally:
        for armature, position in positions.items():
            armature.pose_position = position
        bpy.context.view_layer.update()


def _upright(face: Object, members: list[Object]) -> Matrix:
    """Return the transform that undoes a character's place in the shot."""
    rotation = face.matrix_world.to_quaternion()
    aligned = max(QUARTER_TURNS, key=lambda turn: abs(turn.dot(rotation)))
    if (up := _own_up(face, members)) and (aligned @ up).z < 0.5:
        aligned = up.rotation_difference((0, 0, 1))
    # Keep which way is up, but face as the mesh does in its own space.
    aligned = max((Quaternion((0, 0, 1), n * pi / 2) @ aligned for n in range(4)), key=lambda turn: abs(turn.w))
    place = Matrix.LocRotScale(face.matrix_world.translation, rotation @ aligned.inverted(), None)
    return Y_UP @ Matrix.Scale(bpy.context.scene.unit_settings.scale_length, 4) @ place.inverted()


def _own_up(face: Object, members: list[Object]) -> Vector | None:
    """Return the y or z axis of a mesh's own space, if the character clearly stands on its origin along that one.

    This finds a character that lies down in the shot. A head that is modelled around its origin gives None.
    """
    to_face, meshes = face.matrix_world.inverted_safe(), (each for each in members if each.type == "MESH")
    corners = np.array([to_face @ each.matrix_world @ Vector(corner) for each in meshes for corner in each.bound_box])
    low, high = corners.min(axis=0), corners.max(axis=0)
    is_up = (low > -0.1 * high) & (high > 0.7 * (high - low).max()) & (high == high[1:].max())
    return Vector(is_up * (0, 1, 1)) if is_up[1:].sum() == 1 and (low[~is_up] < 0).all() else None


def _checksum(members: list[Object], to_file: dict[int, Matrix]) -> str:
    parts: list[Any] = []
    for each in members:
        parts += [each.name, each.parent_bone, np.round(np.array(to_file[each.session_uid]), 4) + 0]
        if each.type == "ARMATURE":
            parts += [[(bone.name, bone.parent and bone.parent.name) for bone in each.data.bones]]
            parts += [values_of(each.data.bones, "matrix_local", 16)]
        elif each.type == "MESH":
            weights = [(part.group, part.weight) for vertex in each.data.vertices for part in vertex.groups]
            parts += [values_of(each.data.vertices, "co", 3), np.array(weights), len(each.data.loops)]
            parts += [each.vertex_groups.keys(), each.material_slots.keys()]
    for keys in shape_keys_of(members):
        parts += [keys.key_blocks.keys(), *(values_of(block.points, "co", 3) for block in keys.key_blocks)]
    checksum = hashlib.sha256()
    for part in parts:
        checksum.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
    return checksum.hexdigest()[:10]


def _export(members: list[Object], upright: Matrix, path: Path) -> None:
    """Export in Blender's own axes, so that a node's are its bone's or its object's, and then transform the roots."""
    draft, mode = path.with_name(f".{path.name}"), bpy.context.mode
    collection = bpy.data.collections.new("Lipwright")
    try:
        for each in members:
            collection.objects.link(each)
        bpy.ops.export_scene.gltf(
            filepath=str(draft), collection=collection.name, export_yup=False, export_current_frame=True,
            export_animations=False, export_morph_normal=False,
        )  # fmt: skip
        gltf, binary = _read(draft)
        for root in (gltf["nodes"][index] for index in gltf["scenes"][gltf["scene"]]["nodes"]):
            x, y, z, w = root.get("rotation", (0, 0, 0, 1))
            matrix = Matrix.LocRotScale(root.get("translation"), Quaternion((w, x, y, z)), root.get("scale"))
            translation, (w, x, y, z), scale = (upright @ matrix).decompose()
            root.update(translation=translation[:], rotation=(x, y, z, w), scale=scale[:])
        text = json.dumps(gltf).encode()
        text += b" " * (-len(text) % 4)
        header = HEADER.pack(b"glTF", 2, HEADER.size + len(text) + len(binary), len(text), b"JSON")
        draft.write_bytes(header + text + binary)
        draft.replace(path)
    except (RuntimeError, AttributeError) as error:  # The second is for an exporter that is disabled.
        cause = str(error).strip().rpartition("\n")[2]
        raise UserError(f"Blender could not export the character as glTF ({cause}).") from error
    finally:
        bpy.data.collections.remove(collection)
        draft.unlink(missing_ok=True)
        if bpy.context.mode != mode:  # The exporter leaves pose mode.
            bpy.ops.object.mode_set(mode=mode)


def _read(path: Path) -> tuple[dict[str, Any], bytes]:
    content = path.read_bytes()
    end = HEADER.size + HEADER.unpack_from(content)[3]
    return json.loads(content[HEADER.size : end]), content[end:]


def _nodes(gltf: dict[str, Any], members: list[Object]) -> Iterator[tuple[int, tuple[int, str | None]]]:
    """Match nodes by name. A bone and an object may have the same one."""
    objects = {each.name: each for each in members}
    pending: list[tuple[int, Object | None]] = [(index, None) for index in gltf["scenes"][gltf["scene"]]["nodes"]]
    for index, armature in pending:
        node = gltf["nodes"][index]
        if armature and "mesh" not in node and node["name"] in armature.pose.bones:
            yield index, (armature.session_uid, node["name"])
        elif found := objects.get(node["name"]):
            yield index, (found.session_uid, None)
            armature = found if found.type == "ARMATURE" else None
        pending += [(child, armature) for child in node.get("children", ())]
