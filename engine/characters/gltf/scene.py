"""The character in a glTF scene."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...face import quaternions
from ...face.character import Character, Joint, Mesh, Shape, world_matrices
from .. import assembly, limits
from ..errors import DamagedError
from . import arrays, schema, vrm
from .arrays import PrimitiveGeometry
from .document import GltfDocument
from .drawn import with_drawn_expressions
from .materials import GltfMaterials
from .schema import ABSENT, TRIANGLES, at

MOST_SKIN_SETS = 8
"""The most JOINTS_n attributes that are read. Each has four joints for a vertex."""


def load(path: Path) -> Character:
    return _GltfScene(GltfDocument.open(path)).character(path)


def parents_of(nodes: list[schema.GltfNode]) -> dict[int, int]:
    return {child: index for index, node in enumerate(nodes) for child in node.children}


def is_mirrored(nodes: list[schema.GltfNode], node: int, parents: dict[int, int]) -> bool:
    lineage = (nodes[each] for each in assembly.parents_first([node], parents))
    mirrors = ((np.linalg.det(np.reshape(n.matrix, (4, 4))) if n.matrix else math.prod(n.scale)) < 0 for n in lineage)
    return bool(sum(mirrors) % 2)


class _GltfScene:
    def __init__(self, document: GltfDocument) -> None:
        self.document, self.gltf, self.nodes = document, document.gltf, document.gltf.nodes
        self.materials = GltfMaterials(document)
        limits.NODES.check(len(self.nodes))

    def character(self, path: Path) -> Character:
        parents = parents_of(self.nodes)
        drawn = self._drawn_nodes(parents)
        self._check_size(drawn)
        order = assembly.parents_first(sorted({bone for node in drawn for bone in self._bones(node)}), parents)
        place = {node: index for index, node in enumerate(order)}
        joints, rotations = [], []
        for node in order:
            matrix, rotation = node_transform(at(self.nodes, node, "node"))
            joints.append(Joint(self.nodes[node].name or f"node{node}", place.get(parents.get(node, -1)), matrix, node))
            rotations.append(rotation)
        placement = vrm.placement(self.gltf)
        rigid, world = assembly.rigid_joints(joints, rotations, placement), placement @ world_matrices(joints)
        self.materials.preload(dict.fromkeys(each.material for node in drawn for each in self._primitives(node)))
        meshes, tally = [], limits.Tally()
        for node in drawn:
            bones = [place[bone] for bone in self._bones(node)]
            matrices = world[bones] @ self._inverse_binds(node)
            # The node of a skinned mesh does not move it, but if it is mirrored it still reverses its triangles.
            inside_out = is_mirrored(self.nodes, node, parents) and np.linalg.det(matrices[0]) > 0
            for mesh in self._meshes(node, inside_out):
                tally.add_mesh(mesh)
                meshes.append(assembly.bind(mesh, bones, matrices))
        expressions = vrm.expressions(self.gltf, meshes)
        meshes = with_drawn_expressions(meshes, self.materials, expressions)
        limits.MESHES.check(len(meshes))
        limits.VERTICES.check(sum(len(mesh.vertices) for mesh in meshes))
        notes = (
            ["Its own animation is kept in GLB exports, and left out of the others."] if self.gltf.animations else []
        )
        return Character(
            path.stem,
            tuple(meshes),
            rigid,
            path,
            placement,
            declared=vrm.declared(self.gltf, expressions, rigid),
            mapping=_extra(self.gltf.extras, "lipwright", dict),
            notes=(*notes, *self.materials.textures.notes),
            numbered_nodes=frozenset(node for node in drawn if _is_numbered(self._source(node))),
        )

    def _drawn_nodes(self, parents: dict[int, int]) -> list[int]:
        """List the nodes of the default scene that have a mesh."""
        every = range(len(self.nodes))
        shown = set(at(self.gltf.scenes, max(self.gltf.scene, 0), "scene").nodes if self.gltf.scenes else every)
        for node in assembly.parents_first(every, parents):
            if parents.get(node) in shown:
                shown.add(node)
        return [node for node in sorted(shown) if at(self.nodes, node, "node").mesh != ABSENT]

    def _source(self, node: int) -> schema.GltfMesh:
        return at(self.gltf.meshes, self.nodes[node].mesh, "mesh")

    def _primitives(self, node: int) -> list[schema.Primitive]:
        """List a node's primitives, except points and lines."""
        return [p for p in self._source(node).primitives if p.mode >= TRIANGLES and p.attribute("POSITION") != ABSENT]

    def _accessor(self, index: int) -> schema.Accessor:
        return at(self.gltf.accessors, index, "accessor")

    def _check_size(self, drawn: list[int]) -> None:
        """Check the declared counts against the limits, so that a huge file is refused before its data is read."""
        tally = limits.Tally()
        for node in drawn:
            tally.add(limits.MESHES, len(self._source(node).primitives) or 1)
            limits.NODES.check(len(self._bones(node)))
            for primitive in self._primitives(node):
                corners = arrays.corner_count(self.document, primitive)
                tally.add(limits.TRIANGLES, corners // 3 if primitive.mode == TRIANGLES else corners)
                tally.add(limits.MESH_SHAPES, len(primitive.targets))
                vertices = self._accessor(primitive.attribute("POSITION")).count
                limits.VERTICES.check(vertices)
                for target in (self._accessor(t.position) for t in primitive.targets if t.position != ABSENT):
                    # The primitives of one mesh often share their vertices, and each uses only some.
                    tally.add(limits.STORED_OFFSETS, min(vertices, corners))
                    tally.add(limits.STORED_OFFSETS, target.sparse.count if target.sparse else 0)

    def _skin(self, node: int) -> schema.Skin | None:
        if self.nodes[node].skin == ABSENT or all(p.attribute("JOINTS_0") == ABSENT for p in self._primitives(node)):
            return None
        return at(self.gltf.skins, self.nodes[node].skin, "skin")

    def _bones(self, node: int) -> list[int]:
        """List the nodes that move a mesh: its skin's joints, or else its own node."""
        return skin.joints if (skin := self._skin(node)) else [node]

    def _inverse_binds(self, node: int) -> np.ndarray:
        if not (skin := self._skin(node)) or skin.inverse_bind_matrices == ABSENT:
            return np.eye(4)
        columns = arrays.read(self.document, skin.inverse_bind_matrices, 16, np.arange(len(skin.joints)))
        return columns.reshape(-1, 4, 4).transpose(0, 2, 1)

    def _meshes(self, node: int, inside_out: bool) -> Iterator[Mesh]:
        source, skinned = self._source(node), self._skin(node) is not None
        name = self.nodes[node].name or source.name or f"node{node}"
        names = self._target_names(source, name)
        defaults = dict(enumerate(self.nodes[node].weights or source.weights))
        for primitive in self._primitives(node):
            geometry = PrimitiveGeometry(self.document, primitive)
            if not len(geometry.triangles) or (positions := geometry.attribute("POSITION", 3)) is None:
                continue
            vertices = positions.astype(np.float32)
            triangles = geometry.triangles[:, ::-1] if inside_out else geometry.triangles
            if (normals := geometry.attribute("NORMAL", 3)) is None:
                normals = assembly.smooth_normals(vertices, triangles)
            # Some exporters leave the targets off a primitive that they do not move.
            targets = primitive.targets + [schema.MorphTarget()] * (len(names) - len(primitive.targets))
            shapes = dict(zip(names, self._shapes(targets, geometry.used, defaults), strict=True))
            joints, skin = _influences(geometry) if skinned else assembly.unskinned(len(vertices))
            material, uvs = self.materials.get(primitive.material), self.materials.uvs(primitive.material, geometry)
            colors = self.materials.colors(primitive.material, geometry)
            yield Mesh(name, vertices, triangles, normals, uvs, material, joints, skin, shapes, node, colors=colors)

    def _shapes(
        self, targets: list[schema.MorphTarget], used: np.ndarray, defaults: dict[int, float]
    ) -> Iterator[Shape]:
        tally = limits.Tally()
        for index, target in enumerate(targets):
            moves = target.position != ABSENT
            offsets = arrays.read(self.document, target.position, 3, used) if moves else np.zeros((0, 3))
            shape = assembly.sparse_shape(offsets.astype(np.float32, copy=False), defaults.get(index, 0))
            tally.add(limits.OFFSETS, len(shape.indices))
            yield shape

    def _target_names(self, mesh: schema.GltfMesh, owner: str) -> list[str]:
        """Name the morph targets. glTF has no field for this: most exporters use extras, and some name the accessor."""
        listed = dict(enumerate(_listed_names(mesh)))
        targets = {index: target for primitive in mesh.primitives for index, target in enumerate(primitive.targets)}
        names = []
        for index, target in targets.items():
            of_data = target.position != ABSENT and self._accessor(target.position).name
            if of_data and _is_numbered(mesh):
                listed.pop(index, None)
            names.append(str(listed.get(index) or _extra(target.extras, "name", str) or of_data or f"{owner}.{index}"))
        return assembly.unique(names)


def _listed_names(mesh: schema.GltfMesh) -> list[Any]:
    extras = [mesh.extras, *(primitive.extras for primitive in mesh.primitives)]
    return next(filter(None, (_extra(each, "targetNames", list) for each in extras)), [])


def _is_numbered(mesh: schema.GltfMesh) -> bool:
    """Tell whether the listed names are only indices, as glTF-Transform writes for targets that it finds unnamed."""
    names = _listed_names(mesh)
    return bool(names) and names == [str(index) for index in range(len(names))]


def _extra(extras: object, key: str, kind: type) -> Any:
    """Return `extras[key]` if it has the expected type, since extras may hold any JSON."""
    return extras[key] if isinstance(extras, dict) and isinstance(extras.get(key), kind) else None


def node_transform(node: schema.GltfNode) -> tuple[np.ndarray, np.ndarray]:
    """Return a node's (4, 4) matrix and its (3, 3) rotation. A reflection is assumed to be along x."""
    if node.matrix is None:
        # A rotation of all zeros, which some exporters write, stands for none.
        rotation = quaternions.to_matrix(np.array(node.rotation, float)) if any(node.rotation) else np.eye(3)
        return np.vstack([np.c_[rotation * node.scale, node.translation], (0, 0, 0, 1)]), rotation
    matrix = np.reshape(node.matrix, (4, 4)).T
    scale = np.linalg.norm(matrix[:3, :3], axis=0) * (np.sign(np.linalg.det(matrix)), 1, 1)
    return matrix, quaternions.to_matrix(quaternions.from_matrix(matrix[:3, :3] / scale)) if scale.all() else np.eye(3)


def _influences(geometry: PrimitiveGeometry) -> tuple[np.ndarray, np.ndarray]:
    joints, weights = (
        [found for number in range(MOST_SKIN_SETS) if (found := geometry.attribute(f"{kind}_{number}", 4)) is not None]
        for kind in ("JOINTS", "WEIGHTS")
    )
    if len(joints) != len(weights):
        raise DamagedError("a skinned mesh has joints without weights, or weights without joints")
    if not joints:
        return assembly.unskinned(len(geometry.used))
    return assembly.strongest_four(np.hstack(joints).astype(np.intp), np.hstack(weights).astype(np.float32))
