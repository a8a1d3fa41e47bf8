"""USD with UsdSkel: meshes with blend shapes, skinned to an animated skeleton."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ..characters.assembly import unique
from ..face.character import Material
from .common.clip import Clip
from .common.keys import Keys, shapes_of
from .common.openusd import Gf, Sdf, Tf, Usd, UsdGeom, UsdShade, UsdSkel, Vt
from .common.parts import ALL_PARTS
from .common.rig import Rig, Surface
from .common.signature import PLACEHOLDER
from .common.textures import save_texture
from .table import format_of

Types = Sdf.ValueTypeNames


def write(clip: Clip, path: Path) -> None:
    stage = Usd.Stage.CreateInMemory()
    UsdGeom.SetStageUpAxis(stage, UsdGeom.Tokens.z if clip.options.up == "z" else UsdGeom.Tokens.y)
    UsdGeom.SetStageMetersPerUnit(stage, clip.metres_per_unit)
    stage.SetTimeCodesPerSecond(float(clip.rate))
    stage.SetFramesPerSecond(float(clip.rate))
    stage.SetStartTimeCode(clip.numbers[0])
    stage.SetEndTimeCode(clip.numbers[-1])

    rig = clip.rig
    root = UsdSkel.Root.Define(stage, f"/{Tf.MakeValidIdentifier(clip.puppet.character.name)}")
    stage.SetDefaultPrim(root.GetPrim())
    reserved = ["Skeleton", "Materials"]
    skeleton_path, materials_path, *mesh_paths = _children(root.GetPath(), reserved + [s.name for s in rig.surfaces])
    skeleton = _skeleton(stage, skeleton_path, rig)
    animation = _animation(stage, skeleton, clip)
    UsdSkel.BindingAPI.Apply(skeleton.GetPrim()).CreateAnimationSourceRel().SetTargets([animation.GetPath()])

    if not clip.options.animation_only:
        UsdGeom.Scope.Define(stage, materials_path)
        materials = {
            material: _material(stage, where, material, save_texture(material, clip.staging))
            for material, where in zip(rig.materials, _children(materials_path, rig.materials.values()), strict=True)
        }
        for surface, where in zip(rig.surfaces, mesh_paths, strict=True):
            mesh = _mesh(stage, where, surface)
            _bind_skin_and_shapes(mesh, surface, skeleton)
            _bind_materials(mesh, surface, materials)

    # The binary form compresses strings, but not arrays of bytes.
    is_text = clip.options.format == "usda"
    stage.GetRootLayer().customLayerData = {
        "lipwright": PLACEHOLDER if is_text else Vt.UCharArray(list(PLACEHOLDER.encode()))
    }

    # USD picks text or binary by the extension, which need not be the one that the user gave.
    draft = path.with_name(f"stage{format_of(path, clip.options.format).extension}")
    try:
        stage.GetRootLayer().Export(str(draft))
    except Tf.ErrorException as error:
        raise OSError("the disk is full, or cannot be written to") from error
    draft.replace(path)


def _children(parent: Any, names: Iterable[str]) -> list[Any]:
    """Make a unique child path for each name, with only the letters, digits and underscores that USD allows."""
    return [parent.AppendChild(name) for name in _identifiers(names)]


def _identifiers(names: Iterable[str]) -> list[str]:
    # No valid name has a full stop, so replacing one with two underscores almost surely keeps the name unique.
    return [name.replace(".", "__") for name in unique(map(Tf.MakeValidIdentifier, names))]


def _matrices(matrices: Any) -> Any:
    return Vt.Matrix4dArray.FromNumpy(np.ascontiguousarray(np.transpose(matrices, (0, 2, 1))))


def _skeleton(stage: Any, path: Any, rig: Rig) -> Any:
    paths: list[str] = []
    for joint, name in zip(rig.joints, _identifiers(joint.name for joint in rig.joints), strict=True):
        paths.append(name if joint.parent is None else f"{paths[joint.parent]}/{name}")
    skeleton = UsdSkel.Skeleton.Define(stage, path)
    skeleton.CreateJointsAttr(paths)
    skeleton.CreateJointNamesAttr([joint.name for joint in rig.joints])
    skeleton.CreateBindTransformsAttr(_matrices(rig.world))
    skeleton.CreateRestTransformsAttr(_matrices([joint.rest for joint in rig.joints]))
    return skeleton


def _animation(stage: Any, skeleton: Any, clip: Clip) -> Any:
    animation = UsdSkel.Animation.Define(stage, skeleton.GetPath().AppendChild("Animation"))
    keys = Keys.of(clip)
    # A shape that nothing drives is listed too, since USD has no other place for its default weight.
    left_out = shapes_of(clip.puppet, ALL_PARTS) - keys.driven_shapes().keys()
    if shapes := {name: n for n, name in enumerate(clip.puppet.character.shape_names) if name not in left_out}:
        animation.CreateBlendShapesAttr(list(shapes))
        weights = animation.CreateBlendShapeWeightsAttr()
        curve = keys.of_shapes(list(shapes.values()))
        for frame, values in zip(curve.times.tolist(), curve.values, strict=True):
            weights.Set(Vt.FloatArray.FromNumpy(np.ascontiguousarray(values)), clip.numbers[frame])
    if joints := keys.driven_joints():
        paths = skeleton.GetJointsAttr().Get()
        turns = clip.rig.rotations(keys.poses).take(list(joints.values()), axis=1)
        animation.CreateJointsAttr([paths[joint] for joint in joints])
        animation.CreateTranslationsAttr([Gf.Vec3f(*clip.rig.joints[joint].rest[:3, 3]) for joint in joints])
        animation.CreateScalesAttr([Gf.Vec3h(1)] * len(joints))
        rotations = animation.CreateRotationsAttr()
        for frame in keys.of_joints(turns.reshape(len(turns), -1), tuple(joints)).times.tolist():
            rotations.Set(Vt.QuatfArray.FromNumpy(turns[frame]), clip.numbers[frame])
        if (shifts := keys.poses.shifts) is not None:
            translations = np.stack([clip.rig.translations(j, shifts[:, at]) for j, at in joints.items()], axis=1)
            for frame in keys.of_translations(translations.reshape(len(translations), -1)).times.tolist():
                animation.GetTranslationsAttr().Set(Vt.Vec3fArray.FromNumpy(translations[frame]), clip.numbers[frame])
    return animation


def _mesh(stage: Any, path: Any, surface: Surface) -> Any:
    mesh = UsdGeom.Mesh.Define(stage, path)
    mesh.CreatePointsAttr(Vt.Vec3fArray.FromNumpy(surface.points))
    mesh.CreateExtentAttr(Vt.Vec3fArray.FromNumpy(np.array([surface.points.min(axis=0), surface.points.max(axis=0)])))
    mesh.CreateFaceVertexCountsAttr(Vt.IntArray.FromNumpy(np.full(len(surface.triangles), 3)))
    mesh.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(surface.triangles.ravel()))
    mesh.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.none)
    mesh.CreateDoubleSidedAttr(any(material.double_sided for material in surface.materials))
    for name, kind, values in (
        ("normals", Types.Normal3fArray, Vt.Vec3fArray.FromNumpy(surface.normals)),
        ("st", Types.TexCoord2fArray, Vt.Vec2fArray.FromNumpy(surface.uvs)),
    ):
        primvar = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar(name, kind, UsdGeom.Tokens.faceVarying)
        primvar.Set(values)
        primvar.SetIndices(Vt.IntArray.FromNumpy(surface.corners.ravel()))
    return mesh


def _bind_skin_and_shapes(mesh: Any, surface: Surface, skeleton: Any) -> None:
    binding = UsdSkel.BindingAPI.Apply(mesh.GetPrim())
    binding.CreateSkeletonRel().SetTargets([skeleton.GetPath()])
    binding.CreateGeomBindTransformAttr(Gf.Matrix4d(1))
    binding.CreateJointIndicesPrimvar(False, 4).Set(Vt.IntArray.FromNumpy(surface.joints.ravel()))
    binding.CreateJointWeightsPrimvar(False, 4).Set(Vt.FloatArray.FromNumpy(surface.skin.ravel()))
    paths = _children(mesh.GetPath(), surface.shapes)
    for path, shape in zip(paths, surface.shapes.values(), strict=True):
        target = UsdSkel.BlendShape.Define(mesh.GetPrim().GetStage(), path)
        target.CreateOffsetsAttr(Vt.Vec3fArray.FromNumpy(shape.offsets))
        target.CreatePointIndicesAttr(Vt.IntArray.FromNumpy(shape.indices))
    if paths:
        binding.CreateBlendShapesAttr(list(surface.shapes))
        binding.CreateBlendShapeTargetsRel().SetTargets(paths)


def _bind_materials(mesh: Any, surface: Surface, materials: dict[Material, Any]) -> None:
    binding = UsdShade.MaterialBindingAPI.Apply(mesh.GetPrim())
    binding.Bind(materials[surface.materials[0]])
    if len(surface.materials) == 1:
        return
    for slot, material in enumerate(surface.materials):
        faces = Vt.IntArray.FromNumpy(np.flatnonzero(surface.slots == slot))
        subset = binding.CreateMaterialBindSubset(f"{materials[material].GetPath().name}_faces", faces)
        UsdShade.MaterialBindingAPI.Apply(subset.GetPrim()).Bind(materials[material])


def _material(stage: Any, path: Any, material: Material, texture: str | None) -> Any:
    def shader(name: str, kind: str) -> Any:
        result = UsdShade.Shader.Define(stage, path.AppendChild(name))
        result.CreateIdAttr(kind)
        return result

    result = UsdShade.Material.Define(stage, path)
    surface = shader("Surface", "UsdPreviewSurface")
    result.CreateSurfaceOutput().ConnectToSource(surface.CreateOutput("surface", Types.Token))
    surface.CreateInput("roughness", Types.Float).Set(material.roughness)
    color, opacity = surface.CreateInput("diffuseColor", Types.Color3f), surface.CreateInput("opacity", Types.Float)
    color.Set(Gf.Vec3f(*material.color[:3]))
    opacity.Set(1.0 if material.alpha == "opaque" else material.color[3])
    if material.alpha == "mask":
        surface.CreateInput("opacityThreshold", Types.Float).Set(0.5)
    if texture:
        reader, image = shader("Coordinates", "UsdPrimvarReader_float2"), shader("Image", "UsdUVTexture")
        reader.CreateInput("varname", Types.String).Set("st")
        image.CreateInput("st", Types.Float2).ConnectToSource(reader.CreateOutput("result", Types.Float2))
        image.CreateInput("file", Types.Asset).Set(f"./{texture}")
        for name, value in (("sourceColorSpace", "sRGB"), ("wrapS", "repeat"), ("wrapT", "repeat")):
            image.CreateInput(name, Types.Token).Set(value)
        color.ConnectToSource(image.CreateOutput("rgb", Types.Float3))
        if material.alpha != "opaque":
            opacity.ConnectToSource(image.CreateOutput("a", Types.Float))
    return result
