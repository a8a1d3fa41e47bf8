"""Meshes, blend shapes and materials in FBX."""

import zlib

import numpy as np

from ...characters.fbx.nodes import Node
from ...face.character import Material, Shape
from ..common.rig import Surface
from ..common.textures import image_type, plain_name, tinted_texture
from .document import FbxDocument, leaves, properties

UV_SET = "map1"


def add_geometry(document: FbxDocument, surface: Surface, smoothing_groups: bool) -> np.int64:
    # The last corner of each polygon is marked by its complement.
    polygons = surface.triangles.astype(np.int32) ^ np.array([0, 0, -1], np.int32)
    corners, slots = surface.corners.astype(np.int32).ravel(), surface.slots.astype(np.int32)
    same = len(surface.materials) == 1
    elements = [
        _element("Normal", "", "ByPolygonVertex", "Direct", Normals=surface.normals[corners].ravel()),
        _element("UV", UV_SET, "ByPolygonVertex", "IndexToDirect", UV=surface.uvs.ravel(), UVIndex=corners),
        _element("Material", "", "AllSame" if same else "ByPolygon", "IndexToDirect", Materials=slots[: same or None]),
    ]
    if smoothing_groups:
        elements.append(_element("Smoothing", "", "ByPolygon", "Direct", Smoothing=np.ones_like(slots)))
    layer = [Node("LayerElement", (), leaves(Type=element.name, TypedIndex=0)) for element in elements]
    content = leaves(Vertices=surface.points.ravel(), PolygonVertexIndex=polygons.ravel(), GeometryVersion=124)
    content += [*elements, Node("Layer", (0,), leaves(Version=100) + layer)]
    return document.add("Geometry", surface.name, "Mesh", content)


def _element(kind: str, name: str, mapping: str, reference: str, **arrays: np.ndarray) -> Node:
    content = leaves(
        Version=102 if kind == "Smoothing" else 101,
        Name=name,
        MappingInformationType=mapping,
        ReferenceInformationType=reference,
    )
    return Node(f"LayerElement{kind}", (0,), content + leaves(**arrays))


def add_shapes(
    document: FbxDocument, mesh: str, shapes: dict[str, Shape], geometry: np.int64, from_fbx: bool
) -> dict[str, np.int64]:
    """Add a mesh's blend shapes, and return the id of each one's channel."""
    if not shapes:
        return {}
    # Maya calls a channel "deformer.shape", and its geometry "shape". Some importers go by one, some by the other.
    owner = next(iter(shapes)).partition(".")[0]
    is_owned = all(name.startswith(f"{owner}.") for name in shapes)
    deformer_name = owner if is_owned else f"{mesh}_shapes"
    deformer = document.add("Deformer", deformer_name, "BlendShape", leaves(Version=100))
    document.connect(deformer, geometry)

    channels = {}
    for name, shape in shapes.items():
        percent = 100.0 * float(shape.default)
        content = [*leaves(Version=100), properties(("DeformPercent", "Number", percent))]
        content += leaves(DeformPercent=percent, FullWeights=np.array([100.0]))
        channels[name] = document.add("Deformer", name, "BlendShapeChannel", content, "SubDeformer")
        document.connect(channels[name], deformer)
        offsets = shape.offsets.ravel()
        content = leaves(
            Version=100, Indexes=shape.indices.astype(np.int32), Vertices=offsets, Normals=np.zeros(len(offsets))
        )
        target_name = name.removeprefix(f"{owner}.") if is_owned and from_fbx else name
        document.connect(document.add("Geometry", target_name, "Shape", content), channels[name])
    return channels


def add_material(document: FbxDocument, material: Material, name: str) -> np.int64:
    *color, opacity = map(float, material.color)
    opacity = 1.0 if material.alpha == "opaque" else opacity
    shininess = 100.0 * (1 - float(material.roughness)) ** 2
    settings = properties(
        ("AmbientColor", "Color", 0.0, 0.0, 0.0),
        ("DiffuseColor", "Color", *color),
        ("DiffuseFactor", "Number", 1.0),
        ("TransparentColor", "Color", *[1 - opacity] * 3),
        ("TransparencyFactor", "Number", 1.0),
        ("SpecularColor", "Color", 0.2, 0.2, 0.2),
        ("SpecularFactor", "Number", 0.25),
        ("ShininessExponent", "Number", shininess),
        ("ReflectionFactor", "Number", 0.0),
        ("Shininess", "double", shininess),
        ("Opacity", "double", opacity),
    )
    result = document.add("Material", name, "", [*leaves(Version=102, ShadingModel="phong", MultiLayer=0), settings])
    if image := tinted_texture(material):
        texture = _add_texture(document, name, image)
        document.connect(texture, result, "DiffuseColor")
        if material.alpha != "opaque":
            document.connect(texture, result, "TransparentColor")
    return result


def _add_texture(document: FbxDocument, name: str, image: bytes) -> np.int64:
    """Add a texture with its image embedded. The file name has a checksum, since importers identify images by name."""
    file = f"{plain_name(name)}-{zlib.crc32(image):08x}.{image_type(image)}"
    content = leaves(UseMipMap=0, Filename=file, RelativeFilename=file, Content=image)
    video = document.add("Video", name, "Clip", [*leaves(Type="Clip"), path_property(file), *content])
    content = [
        *leaves(Type="TextureVideoClip", Version=202, TextureName=f"{name}\0\1Texture"),
        properties(("UVSet", "KString", UV_SET), ("UseMaterial", "bool", 1)),
        *leaves(Media=f"{name}\0\1Video", FileName=file, RelativeFilename=file, ModelUVTranslation=(0.0, 0.0)),
        *leaves(ModelUVScaling=(1.0, 1.0), Texture_Alpha_Source="None", Cropping=(0, 0, 0, 0)),
    ]
    texture = document.add("Texture", name, "", content)
    document.connect(video, texture)
    return texture


def path_property(file: str) -> Node:
    """Make the properties of a Video record. Autodesk's reader extracts no embedded image without them."""
    return Node("Properties70", (), leaves(P=("Path", "KString", "XRefUrl", "", file)))


def triangle_records(kind: str, size: float) -> list[Node]:
    """Make the content of a "Mesh" that is one triangle, or of a "Shape" for it."""
    points = size * np.eye(3).ravel()
    if kind == "Shape":
        return leaves(Version=100, Indexes=np.arange(3, dtype=np.int32), Vertices=points, Normals=np.zeros(9))
    return leaves(Vertices=points, PolygonVertexIndex=np.array([0, 1, ~2], np.int32), GeometryVersion=124)
