"""The character in an FBX scene."""

import base64
from functools import partial
from pathlib import Path

import numpy as np

from ...face.character import Character, Joint, Material, world_matrices
from .. import assembly, limits
from ..resources import Folder, Textures
from . import geometry, graph, transforms
from .graph import Object, array, value

BONES = ("LimbNode", "Limb", "Root")


def load(path: Path) -> Character:
    settings, objects = graph.read(path)
    models = [item for item in objects if item.record.name == "Model"]
    limits.check(len(models), limits.NODES, "nodes")
    number = {model: index for index, model in enumerate(models)}
    parents = {number[child]: number[model] for model in models for child in model.connected("Model")}
    materials = _Materials(Folder(path.parent), objects)

    parts, wanted, inbetweens = [], [number[model] for model in models if model.kind in BONES], []
    for model in models:
        for source in model.connected("Geometry", "Mesh")[:1]:
            polygons, clusters = geometry.polygons(source), geometry.clusters(source)
            shapes, corrections = geometry.shapes(source, len(polygons.points))
            skin = geometry.influences(clusters, len(polygons.points))
            binds = [(cluster.connected("Model")[0], _inverse_bind(cluster)) for cluster in clusters]
            if (skin[0] == len(clusters)).any():
                binds.append((model, np.eye(4)))
            matrices = [transforms.from_pivot(bone) @ bind @ transforms.geometric(model) for bone, bind in binds]
            bones = [number[bone] for bone, _ in binds]
            parts += [
                (mesh, bones, matrices) for mesh in polygons.meshes(model.name, materials.of(model), skin, shapes)
            ]
            wanted += bones
            inbetweens += corrections
            limits.check(sum(len(part[0].vertices) for part in parts), limits.VERTICES, "vertices")

    place = {index: position for position, index in enumerate(assembly.parents_first(sorted(wanted), parents))}
    joints = [
        Joint(
            models[index].name,
            place.get(parents.get(index, -1)),
            transforms.local(models[index], models[parents[index]] if index in parents else None),
            pre_rotation=transforms.pre_rotation(models[index])[:3, :3],
        )
        for index in place
    ]
    placement = transforms.placement(settings)
    world = placement @ world_matrices(joints)
    meshes = []
    for mesh, bones, matrices in parts:
        own = [place[bone] for bone in bones]
        meshes.append(assembly.bind(mesh, own, world[own] @ np.array(matrices)))
    return Character(
        path.stem,
        tuple(meshes),
        assembly.rigid_joints(joints, world, placement),
        path,
        placement,
        tuple(dict.fromkeys(inbetweens)),
        notes=materials.textures.notes,
    )


def _inverse_bind(cluster: Object) -> np.ndarray:
    """In the file, unlike in Autodesk's API, a cluster's Transform runs from the mesh straight to the bone."""
    return array(cluster.record, "Transform").reshape(4, 4).T


class _Materials:
    def __init__(self, folder: Folder, objects: list[Object]) -> None:
        self.textures = Textures()
        self._folder = folder
        self._loaded: dict[Object, Material] = {}
        # An image that several textures use is embedded only once.
        videos = [item for item in objects if item.record.name == "Video"]
        self._embedded = {_file_name(video): content for video in videos if (content := _content(video))}

    def of(self, model: Object) -> list[Material]:
        sources = model.connected("Material")
        self._loaded |= {source: self._load(source) for source in sources if source not in self._loaded}
        return [self._loaded[source] for source in sources] or [Material("default")]

    def _load(self, source: Object) -> Material:
        image = self._image(source, "DiffuseColor", "Maya|baseColor", "Maya|TEX_color_map")
        color = source.vector("DiffuseColor", 0.8) * source.number("DiffuseFactor", 1)
        # A textured material's own colour is usually white, which shows no form when the texture is missing.
        red, green, blue = (1.0, 1.0, 1.0) if image else color.clip(0, 0.5 if source.sources else 1).tolist()
        opacity = min(max(source.number("Opacity", 1), 0), 1)
        cut_out = any(fed in ("TransparentColor", "TransparencyFactor") for _, fed in source.sources)
        alpha = 1.0 if cut_out else opacity
        return Material(
            source.name or "material",
            (red, green, blue, alpha),
            image,
            alpha="mask" if cut_out and image else "blend" if alpha < 1 else "opaque",
            double_sided=True,
        )

    def _image(self, material: Object, *properties: str) -> bytes | None:
        for fed in properties:
            layers = [texture for stack in material.connected("LayeredTexture", to=fed) for texture, _ in stack.sources]
            for texture in material.connected("Texture", to=fed) + layers:
                return self._texture(texture)
        return None

    def _texture(self, texture: Object) -> bytes | None:
        video = next(iter(texture.connected("Video")), texture)
        name = _file_name(texture) or _file_name(video)
        # Blender gives all the images that were packed in a scene the same file name.
        if content := _content(video) or self._embedded.get(_file_name(video)):
            decode = partial(base64.b64decode if isinstance(content, str) else bytes, content)
            return self.textures.get(f"{video.name} ({video.record.values[0]})", decode)
        return self.textures.get(name if name.strip(".") else texture.name, partial(self._folder.find, name))


def _file_name(item: Object) -> str:
    return next(filter(None, (value(item.record, key) for key in ("RelativeFilename", "FileName", "Filename"))), "")


def _content(video: Object) -> bytes | str:
    """Bytes in the binary form, and pieces of base64 in the ASCII one."""
    pieces = content.values if (content := video.record.get("Content")) else ()
    return pieces[0] if len(pieces) == 1 else "".join(pieces)
