"""A character as a new FBX scene."""

from dataclasses import replace

import numpy as np

from ...characters.assembly import unique
from ...face.character import Material, Shape
from ..common.caching import cached_on_first_argument
from ..common.rig import Rig, Surface
from .document import SCENE, FbxDocument
from .geometry import add_geometry, add_material, add_shapes
from .skeleton import add_bind_pose, add_joints, add_model, add_skin
from .static import Channel, StaticScene

STAND_IN_MATERIAL = Material("stand_in")


@cached_on_first_argument
def build(rig: Rig, up: str | None, animation_only: bool, for_unreal: bool) -> StaticScene:
    """Build the scene. Unreal needs a skeleton with one root, and warns about a mesh that has no smoothing groups."""
    document, surfaces, materials = FbxDocument(), rig.surfaces, rig.materials
    if animation_only:
        surfaces = tuple(_stand_in(surface, rig.scale) for surface in surfaces if surface.shapes)
        materials = {STAND_IN_MATERIAL: STAND_IN_MATERIAL.name}

    joint_names, mesh_names = _names(rig)
    bones = add_joints(document, rig, joint_names, one_root=for_unreal)
    joints = [bone.id for bone in bones]
    shaders = {material: add_material(document, material, name) for material, name in materials.items()}
    from_fbx = any(joint.pre_rotation is not None for joint in rig.joints)
    models = []
    channels: dict[str, list[Channel]] = {}
    for surface in surfaces:
        model = add_model(document, mesh_names[surface.name], "Mesh")
        geometry = add_geometry(document, surface, smoothing_groups=for_unreal)
        document.connect(model, SCENE)
        for part in (geometry, *(shaders[material] for material in surface.materials)):
            document.connect(part, model)
        for name, id in add_shapes(document, surface.name, surface.shapes, geometry, from_fbx).items():
            channels.setdefault(name, []).append(Channel(id, name, (mesh_names[surface.name],)))
        add_skin(document, rig, surface, geometry, joints)
        models.append(model)
    add_bind_pose(document, rig, joints, models)
    roots = len(rig.surfaces) + len({bone.path[0] for bone in bones})
    return StaticScene(document.encode(up, 1 / rig.scale), bones, channels, roots, 1 / rig.scale, {})


def _names(rig: Rig) -> tuple[list[str], dict[str, str]]:
    """Name the joints and each surface's model. Readers such as three.js find a curve's model by its name alone."""
    shaped = {surface.name for surface in rig.surfaces if surface.shapes}
    # An unskinned object of the source is both a joint and a mesh here.
    joints = [f"{j.name}_joint" if j.parent is None and j.name in shaped else j.name for j in rig.joints]
    meshes = [f"{s.name}_mesh" if s.name in joints else s.name for s in rig.surfaces]
    names = unique(joints + meshes)
    return names[: len(joints)], dict(zip((s.name for s in rig.surfaces), names[len(joints) :], strict=True))


def _stand_in(surface: Surface, scale: float) -> Surface:
    """Replace a surface with a 1 mm triangle that has the same names, since a shape's curve needs a mesh."""
    triangle, offsets = np.array([[0, 1, 2]]), np.eye(3) * scale / 1000
    return replace(
        surface,
        points=surface.points[0] + offsets,
        triangles=triangle,
        uvs=np.eye(3, 2),
        normals=np.full((3, 3), 3**-0.5),
        corners=triangle,
        materials=(STAND_IN_MATERIAL,),
        slots=np.zeros(1),
        joints=surface.joints[[0, 0, 0]],
        skin=surface.skin[[0, 0, 0]],
        shapes={name: Shape(triangle[0], offsets, shape.default) for name, shape in surface.shapes.items()},
    )
