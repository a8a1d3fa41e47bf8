"""The character in a glTF scene."""

from functools import partial
from pathlib import Path

import numpy as np

from ...face.character import Character, Joint, Material, Mesh, world_matrices
from .. import assembly, limits
from ..resources import Textures
from . import vrm
from .document import Document, Json, extension

TRIANGLES, STRIP, FAN = 4, 5, 6


def load(path: Path) -> Character:
    return _Scene(Document.open(path)).character(path)


class _Scene:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.json = document.json
        self.nodes: list[Json] = self.json.get("nodes", [])
        limits.check(len(self.nodes), limits.NODES, "nodes")
        self.textures = Textures()
        self.materials = [self._material(index, entry) for index, entry in enumerate(self.json.get("materials", []))]
        self.materials.append(Material("default"))

    def character(self, path: Path) -> Character:
        parents = {child: index for index, node in enumerate(self.nodes) for child in node.get("children", [])}
        drawn = self._drawn_nodes(parents)
        self._check_size(drawn)
        order = assembly.parents_first(sorted({bone for node in drawn for bone in self._bones(node)}), parents)
        place = {node: index for index, node in enumerate(order)}
        joints = [
            Joint(self._name(node), place.get(parents.get(node, -1)), self.document.local_matrix(node), node)
            for node in order
        ]
        placement = vrm.placement(self.json)
        world = placement @ world_matrices(joints)
        meshes = []
        for node in drawn:
            bones = [place[bone] for bone in self._bones(node)]
            matrices = world[bones] @ self._inverse_binds(node)[: len(bones)]
            meshes += [assembly.bind(mesh, bones, matrices) for mesh in self._meshes(node)]
        rigid = assembly.rigid_joints(joints, world, placement)
        return Character(
            path.stem,
            tuple(meshes),
            rigid,
            path,
            placement,
            declared_shapes=vrm.expressions(self.json, meshes),
            declared_joints=vrm.bones(self.json, rigid),
            mapping=_own_mapping(self.json),
            notes=self.textures.notes,
        )

    def _name(self, node: int) -> str:
        return str(self.nodes[node].get("name") or f"node{node}")

    def _drawn_nodes(self, parents: dict[int, int]) -> list[int]:
        """The nodes of the default scene that have a mesh."""
        scenes = self.json.get("scenes") or [{"nodes": range(len(self.nodes))}]
        shown = set(scenes[self.json.get("scene", 0)].get("nodes", []))
        for node in assembly.parents_first(range(len(self.nodes)), parents):
            if parents.get(node) in shown:
                shown.add(node)
        return [node for node in sorted(shown) if "mesh" in self.nodes[node]]

    def _primitives(self, node: int) -> list[Json]:
        primitives = self.json["meshes"][self.nodes[node]["mesh"]]["primitives"]
        return [p for p in primitives if p.get("mode", TRIANGLES) >= TRIANGLES and "POSITION" in p["attributes"]]

    def _check_size(self, drawn: list[int]) -> None:
        vertices, offsets, corners = {}, {}, 0
        for node in drawn:
            for primitive in self._primitives(node):
                # The primitives of one mesh often share their vertices.
                key = node, primitive["attributes"]["POSITION"]
                vertices[key] = self.json["accessors"][key[1]]["count"]
                offsets[key] = vertices[key] * len(primitive.get("targets", []))
                corners += self.json["accessors"][primitive.get("indices", key[1])]["count"]
        limits.check(sum(vertices.values()), limits.VERTICES, "vertices")
        limits.check(sum(offsets.values()), limits.SHAPE_OFFSETS, "vertices in its shapes")
        limits.check(corners / 3, limits.TRIANGLES, "triangles")

    def _skin(self, node: int) -> Json:
        skinned = "skin" in self.nodes[node] and any("JOINTS_0" in p["attributes"] for p in self._primitives(node))
        return self.json["skins"][self.nodes[node]["skin"]] if skinned else {}

    def _bones(self, node: int) -> list[int]:
        """The nodes that carry a mesh: those of its skin, or else its own."""
        return self._skin(node).get("joints", [node])

    def _inverse_binds(self, node: int) -> np.ndarray:
        if (accessor := self._skin(node).get("inverseBindMatrices")) is None:
            return np.eye(4)[None]
        return self.document.accessor(accessor).reshape(-1, 4, 4).transpose(0, 2, 1)

    def _meshes(self, node: int) -> list[Mesh]:
        source = self.json["meshes"][self.nodes[node]["mesh"]]
        name = str(self.nodes[node].get("name") or source.get("name") or f"node{node}")
        names = _target_names(source, name)
        defaults = dict(enumerate(self.nodes[node].get("weights") or source.get("weights") or []))
        meshes = []
        for primitive in self._primitives(node):
            attributes, indices = self.document.geometry(primitive)
            triangles = _triangles(indices.astype(np.int64), primitive.get("mode", TRIANGLES))
            if not len(triangles):
                continue
            used, triangles = np.unique(triangles, return_inverse=True)
            attributes = {key: values[used] for key, values in attributes.items()}
            vertices = attributes["POSITION"].astype(np.float32)
            normals = attributes["NORMAL"] if "NORMAL" in attributes else assembly.smooth_normals(vertices, triangles)
            shapes = {
                names[index]: assembly.sparse_shape(self._offsets(target, used), float(defaults.get(index, 0)))
                for index, target in enumerate(primitive.get("targets", []))
            }
            joints, skin = _influences(attributes) if self._skin(node) else assembly.unskinned(len(used))
            material, uvs = self.materials[primitive.get("material", -1)], self._uvs(primitive, attributes)
            meshes.append(Mesh(name, vertices, triangles, normals, uvs, material, joints, skin, shapes, node))
        return meshes

    def _offsets(self, target: Json, used: np.ndarray) -> np.ndarray:
        if "POSITION" not in target:
            return np.zeros((0, 3), np.float32)
        return self.document.accessor(target["POSITION"]).take(used, axis=0).astype(np.float32)

    def _uvs(self, primitive: Json, attributes: dict[str, np.ndarray]) -> np.ndarray:
        """The coordinates that the base colour uses, with its transform applied."""
        texture = _base_color(self.json["materials"][primitive["material"]])[1] if "material" in primitive else {}
        transform = extension(texture, "KHR_texture_transform")
        uvs = attributes.get(f"TEXCOORD_{transform.get('texCoord', texture.get('texCoord', 0))}")
        if uvs is None:
            return np.zeros((len(attributes["POSITION"]), 2))
        cos, sin = np.cos(transform.get("rotation", 0)), np.sin(transform.get("rotation", 0))
        return uvs * np.array(transform.get("scale", 1.0)) @ [[cos, -sin], [sin, cos]] + transform.get("offset", 0)

    def _material(self, index: int, entry: Json) -> Material:
        (red, green, blue, alpha), texture = _base_color(entry)
        return Material(
            name=str(entry.get("name") or f"material{index}"),
            color=(float(red), float(green), float(blue), float(alpha)),
            texture=self._texture(texture["index"]) if texture.get("index", -1) >= 0 else None,
            roughness=float(entry.get("pbrMetallicRoughness", {}).get("roughnessFactor", 1)),
            alpha="mask" if (mode := entry.get("alphaMode")) == "MASK" else "blend" if mode == "BLEND" else "opaque",
            double_sided=bool(entry.get("doubleSided")),
        )

    def _texture(self, index: int) -> bytes | None:
        texture = self.json["textures"][index]
        source = texture.get("source", extension(texture, "EXT_texture_webp", "KHR_texture_basisu").get("source"))
        if source is None:
            return None
        uri = self.json["images"][source].get("uri", "data:")
        name = f"image {source}" if uri.startswith("data:") else uri
        return self.textures.get(name, partial(self.document.image, source))


def _own_mapping(content: Json) -> Json | None:
    extras = content.get("extras")
    return dict(extras["lipwright"]) if isinstance(extras, dict) and "lipwright" in extras else None


def _base_color(material: Json) -> tuple[list[float], Json]:
    if older := extension(material, "KHR_materials_pbrSpecularGlossiness"):
        return older.get("diffuseFactor", [1] * 4), older.get("diffuseTexture", {})
    surface = material.get("pbrMetallicRoughness", {})
    return surface.get("baseColorFactor", [1] * 4), surface.get("baseColorTexture", {})


def _target_names(mesh: Json, owner: str) -> list[str]:
    """glTF has no field for these: exporters put them in the extras of the mesh or of its primitives."""
    extras = [item.get("extras") for item in (mesh, *mesh["primitives"])]
    given: list[str] = next(
        (item["targetNames"] for item in extras if isinstance(item, dict) and item.get("targetNames")), []
    )
    count = max((len(primitive.get("targets", [])) for primitive in mesh["primitives"]), default=0)
    names = dict(enumerate(given))
    return assembly.unique(str(names.get(index) or f"{owner}.{index}") for index in range(count))


def _triangles(indices: np.ndarray, mode: int) -> np.ndarray:
    if mode == TRIANGLES:
        return indices[: len(indices) // 3 * 3].reshape(-1, 3)
    step = np.arange(len(indices) - 2)
    corners = [step, step + 1 + step % 2, step + 2 - step % 2] if mode == STRIP else [step * 0, step + 1, step + 2]
    return indices[np.stack(corners, axis=1)]


def _influences(attributes: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    sets = [name.removeprefix("JOINTS_") for name in attributes if name.startswith("JOINTS_")]
    if not sets:
        return assembly.unskinned(len(attributes["POSITION"]))
    joints, weights = (np.hstack([attributes[f"{kind}_{number}"] for number in sets]) for kind in ("JOINTS", "WEIGHTS"))
    return assembly.strongest_four(joints.astype(np.int32), weights.astype(np.float32))
