"""The character in an FBX scene."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...face.character import Character, InBetween, Joint, Mesh, world_matrices
from ...face.mapping_summary import listed
from .. import assembly, limits
from ..folder import Folder
from . import geometry, graph, transforms
from .graph import Object, array
from .materials import FbxMaterials

BONES = ("LimbNode", "Limb", "Root")


def load(path: Path) -> Character:
    return _FbxScene(path).character()


class _FbxScene:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.settings, objects = graph.read(path)
        self.models = [item for item in objects if item.record.name == "Model"]
        limits.NODES.check(len(self.models))
        self.is_animated = any(_moves(item) for item in objects if item.record.name == "AnimationCurve")
        self.materials = FbxMaterials(Folder(path.parent), objects)
        self.inbetweens: dict[str, InBetween] = {}

    def character(self) -> Character:
        meshed = [model for model in self.models if model.connected("Geometry", "Mesh")]
        limits.MESHES.check(len(meshed))
        # Hidden meshes are mostly the targets that shapes were sculpted on.
        drawn = [model for model in meshed if _is_visible(model)] or meshed
        hidden = [model.name for model in meshed if model not in drawn]
        # Maya lets meshes in different groups share a name, and exports identify a mesh by its name.
        names = assembly.unique(model.name for model in drawn)
        parts, tally = [], limits.Tally()
        for model, name in zip(drawn, names, strict=True):
            for mesh, binds in self._meshes(model, name):
                tally.add_mesh(mesh)
                parts.append((mesh, binds))

        place, joints = self._joints({bone for _, binds in parts for bone, _ in binds})
        placement = transforms.placement(self.settings)
        rigid = assembly.rigid_joints(joints, [transforms.rotation(model)[:3, :3] for model in place], placement)
        world = placement @ world_matrices(joints)
        meshes = []
        for mesh, binds in parts:
            bones = [place[bone] for bone, _ in binds]
            meshes.append(assembly.bind(mesh, bones, world[bones] @ np.array([matrix for _, matrix in binds])))
        notes = [f"These hidden meshes were left out: {listed(hidden)}."] if hidden else []
        if self.is_animated:
            notes.append("Its own animation is kept in FBX exports, and left out of the others.")
        return Character(
            self.path.stem,
            tuple(meshes),
            rigid,
            self.path,
            placement,
            tuple(self.inbetweens.values()),
            notes=(*notes, *self.materials.textures.notes),
        )

    def _meshes(self, model: Object, name: str) -> Iterator[tuple[Mesh, list[tuple[Object, np.ndarray]]]]:
        """Yield a model's meshes, each with its bones and the matrix from the mesh's space to each bone's."""
        source = model.connected("Geometry", "Mesh")[0]
        polygons, clusters = geometry.polygons(source), geometry.clusters(source)
        shapes, inbetweens = geometry.shapes(source, len(polygons.points))
        skin = geometry.influences(clusters, len(polygons.points))
        binds = [(cluster.connected("Model")[0], _inverse_bind(cluster)) for cluster in clusters]
        if (skin[0] == len(clusters)).any():
            binds.append((model, np.eye(4)))
        geometric = transforms.geometric(model)
        binds = [(bone, transforms.from_pivot(bone) @ matrix @ geometric) for bone, matrix in binds]
        for mesh in polygons.meshes(name, self.materials.of(model), skin, shapes):
            self.inbetweens |= {shape.name: shape for shape in inbetweens}
            yield mesh, binds

    def _joints(self, carriers: set[Object]) -> tuple[dict[Object, int], list[Joint]]:
        """Make joints of the `carriers`, all bones and their ancestors. Return each model's index, and the joints."""
        number = {model: index for index, model in enumerate(self.models)}
        parents = {number[child]: number[model] for model in self.models for child in model.connected("Model")}
        wanted = (number[model] for model in self.models if model in carriers or model.kind in BONES)
        place = {self.models[index]: at for at, index in enumerate(assembly.parents_first(wanted, parents))}
        above = [place[self.models[parents[number[model]]]] if number[model] in parents else None for model in place]
        joints = [
            Joint(model.name, parent, matrix, pre_rotation=transforms.pre_rotation(model)[:3, :3])
            for model, parent, matrix in zip(place, above, transforms.local_matrices(list(place), above), strict=True)
        ]
        return place, joints


def _is_visible(model: Object) -> bool:
    return bool(model.number("Visibility", 1) and model.number("Show", 1))


def _moves(curve: Object) -> bool:
    """Tell animation from the constant keys that exporters put on a pose."""
    values = array(curve.record, "KeyValueFloat")
    return not np.allclose(values, values[:1], atol=1e-3)


def _inverse_bind(cluster: Object) -> np.ndarray:
    """Read a cluster's Transform. In the file, unlike in Autodesk's API, it maps the mesh directly to the bone."""
    return array(cluster.record, "Transform").reshape(4, 4).T
