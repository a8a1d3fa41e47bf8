"""A clip as a binary FBX file, version 7400."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import LipwrightError
from ...face.character import Material, Shape
from ..clip import Clip
from ..rig import Surface
from . import nodes
from .curves import add_animation
from .document import SCENE, Document
from .geometry import add_geometry, add_material, add_shapes
from .skeleton import add_bind_pose, add_joints, add_model, add_skin

STAND_IN_MATERIAL = Material("stand_in")


def write(clip: Clip, path: Path) -> None:
    document, rig = Document(clip), clip.rig
    surfaces, materials = rig.surfaces, rig.materials
    if clip.options.animation_only:
        surfaces = tuple(_stand_in(surface, rig.scale) for surface in surfaces if surface.shapes)
        materials = {STAND_IN_MATERIAL: STAND_IN_MATERIAL.name}

    # Unreal wants a skeleton with one root, and warns of a mesh that has no smoothing groups.
    for_unreal = clip.options.preset == "unreal"
    # An unskinned object of the source is both a joint and a mesh here, and siblings cannot share a name.
    shaped = {surface.name for surface in surfaces if surface.shapes}
    joint_names = [f"{j.name}_joint" if j.parent is None and j.name in shaped else j.name for j in rig.joints]
    joints = add_joints(document, rig, joint_names, one_root=for_unreal)
    shaders = {material: add_material(document, material, name) for material, name in materials.items()}
    from_fbx = any(joint.pre_rotation is not None for joint in rig.joints)
    models, channels = [], []
    for surface in surfaces:
        model = add_model(document, surface.name, "Mesh")
        geometry = add_geometry(document, surface, smoothing_groups=for_unreal)
        document.connect(model, SCENE)
        for part in (geometry, *(shaders[material] for material in surface.materials)):
            document.connect(part, model)
        channels.append(add_shapes(document, surface, geometry, from_fbx))
        add_skin(document, rig, surface, geometry, joints)
        models.append(model)
    add_bind_pose(document, rig, joints, models)
    add_animation(document, clip, joints, channels)

    try:
        with path.open("wb") as file:
            nodes.write(document.sections(), file, pause=lambda: clip.report(1.0))
    except OverflowError:
        raise LipwrightError("An FBX file holds at most 4 GB: export a shorter range, or thin the keys.") from None


def _stand_in(surface: Surface, scale: float) -> Surface:
    """One millimetre of triangle with the surface's names, since a shape's curve can only hang on a mesh."""
    triangle, speck = np.array([[0, 1, 2]]), np.eye(3) * scale / 1000
    return replace(
        surface,
        points=surface.points[0] + speck,
        triangles=triangle,
        uvs=np.eye(3, 2),
        normals=np.full((3, 3), 3**-0.5),
        corners=triangle,
        materials=(STAND_IN_MATERIAL,),
        slots=np.zeros(1),
        joints=surface.joints[[0, 0, 0]],
        skin=surface.skin[[0, 0, 0]],
        shapes={name: Shape(triangle[0], speck, shape.default) for name, shape in surface.shapes.items()},
    )
