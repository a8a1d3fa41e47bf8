"""A clip as a binary FBX file, version 7400."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import LipwrightError
from ...face.character import Material, Shape
from ..common.caching import cached_on_first_argument
from ..common.clip import Clip
from ..common.keys import Keys
from ..common.rig import Rig, Surface
from . import records
from .curves import Wiring, add_animation, wire
from .document import SCENE, FbxDocument, Packed
from .geometry import add_geometry, add_material, add_shapes
from .skeleton import add_bind_pose, add_joints, add_model, add_skin

STAND_IN_MATERIAL = Material("stand_in")


def write(clip: Clip, path: Path) -> None:
    keys, options = Keys.of(clip), clip.options
    driven = tuple(keys.driven_shapes()), keys.poses.joints
    try:
        static_scene, wiring = _static_scene(clip.rig, *driven, options.animation_only, options.preset == "unreal")
        document = FbxDocument(static_scene)
        add_animation(document, keys, wiring)
        with path.open("wb") as file:
            records.write(document.sections(clip), file, pause=lambda: clip.report(1.0))
    except OverflowError:
        raise LipwrightError("An FBX file holds at most 4 GB: export a shorter range, or set a tolerance.") from None


@cached_on_first_argument
def _static_scene(
    rig: Rig, driven_shapes: tuple[str, ...], driven_joints: tuple[int, ...], animation_only: bool, for_unreal: bool
) -> tuple[Packed, Wiring]:
    """Encode everything but the keys, which is the same for every line.

    Unreal needs a skeleton with one root, and warns about a mesh that has no smoothing groups.
    """
    document, surfaces, materials = FbxDocument(), rig.surfaces, rig.materials
    if animation_only:
        surfaces = tuple(_stand_in(surface, rig.scale) for surface in surfaces if surface.shapes)
        materials = {STAND_IN_MATERIAL: STAND_IN_MATERIAL.name}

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
    owners = {name: [mesh[name] for mesh in channels if name in mesh] for name in driven_shapes}
    wiring = wire(document, rig, owners, {joint: joints[joint] for joint in driven_joints})
    return document.packed(), wiring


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
