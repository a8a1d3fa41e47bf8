"""The parts of glTF 2.0 and its extensions that a character is read from. Other fields are ignored."""

from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta, Struct, field

from ..errors import DamagedError

ABSENT = -1
"""The value of an omitted index. Older VRM files write it explicitly."""
TRIANGLES, STRIP, FAN = 4, 5, 6

Index = Annotated[int, Meta(ge=ABSENT)]
Count = Annotated[int, Meta(ge=0, lt=2**32)]
Pair = tuple[float, float]
Triple = tuple[float, float, float]
Quadruple = tuple[float, float, float, float]
T = TypeVar("T")


def at(items: list[T], index: int, what: str) -> T:
    if not 0 <= index < len(items):
        raise DamagedError(f"it refers to {what} {index}, which does not exist")
    return items[index]


class GltfObject(Struct, rename="camel"):
    pass


class Buffer(GltfObject):
    uri: str = ""


class ByteRange(GltfObject):
    buffer: Index
    byte_length: Count
    byte_offset: Count = 0
    byte_stride: Count = 0


class Meshopt(ByteRange):
    count: Count = 0
    mode: str = ""
    filter: str = "NONE"


class ViewExtensions(GltfObject):
    meshopt: Meshopt | None = field(default=None, name="EXT_meshopt_compression")
    newer_meshopt: Meshopt | None = field(default=None, name="KHR_meshopt_compression")


class BufferView(ByteRange):
    extensions: ViewExtensions = field(default_factory=ViewExtensions)


class Place(GltfObject, kw_only=True):
    buffer_view: Index = ABSENT
    byte_offset: Count = 0


class SparseIndices(Place):
    component_type: Literal[5121, 5123, 5125]


class Sparse(GltfObject):
    count: Count
    indices: SparseIndices
    values: Place


class Accessor(Place):
    count: Count
    type: str
    component_type: Literal[5120, 5121, 5122, 5123, 5125, 5126]
    normalized: bool = False
    sparse: Sparse | None = None
    name: str = ""


class Draco(GltfObject):
    buffer_view: Index
    attributes: dict[str, Count]


class PrimitiveExtensions(GltfObject):
    draco: Draco | None = field(default=None, name="KHR_draco_mesh_compression")


class MorphTarget(GltfObject):
    position: Index = field(default=ABSENT, name="POSITION")
    extras: Any = None


class Primitive(GltfObject):
    attributes: dict[str, Index]
    indices: Index = ABSENT
    material: Index = ABSENT
    mode: Annotated[int, Meta(ge=0, le=FAN)] = TRIANGLES
    targets: list[MorphTarget] = []
    extensions: PrimitiveExtensions = field(default_factory=PrimitiveExtensions)
    extras: Any = None

    def attribute(self, name: str) -> int:
        return self.attributes.get(name, ABSENT)


class GltfMesh(GltfObject):
    primitives: list[Primitive]
    name: str = ""
    weights: list[float] = []
    extras: Any = None


class GltfNode(GltfObject):
    name: str = ""
    children: list[Count] = []
    mesh: Index = ABSENT
    skin: Index = ABSENT
    weights: list[float] = []
    matrix: Annotated[list[float], Meta(min_length=16, max_length=16)] | None = None
    translation: Triple = (0, 0, 0)
    rotation: Quadruple = (0, 0, 0, 1)
    scale: Triple = (1, 1, 1)


class Skin(GltfObject):
    joints: Annotated[list[Count], Meta(min_length=1)]
    inverse_bind_matrices: Index = ABSENT


class GltfScene(GltfObject):
    nodes: list[Count] = []


class Image(GltfObject):
    uri: str = ""
    buffer_view: Index = ABSENT


class TextureSource(GltfObject):
    source: Index = ABSENT


class TextureExtensions(GltfObject):
    webp: TextureSource = field(default_factory=TextureSource, name="EXT_texture_webp")
    ktx2: TextureSource = field(default_factory=TextureSource, name="KHR_texture_basisu")


class GltfTexture(TextureSource):
    extensions: TextureExtensions = field(default_factory=TextureExtensions)


class UvTransform(GltfObject):
    offset: Pair = (0, 0)
    rotation: float = 0
    scale: Pair = (1, 1)
    tex_coord: Index = ABSENT


class UseExtensions(GltfObject):
    transform: UvTransform = field(default_factory=UvTransform, name="KHR_texture_transform")


class TextureUse(GltfObject):
    index: Index = ABSENT
    tex_coord: Index = 0
    extensions: UseExtensions = field(default_factory=UseExtensions)


class NormalTextureUse(TextureUse):
    scale: float = 1


class PbrSurface(GltfObject):
    color: Quadruple = field(default=(1, 1, 1, 1), name="baseColorFactor")
    texture: TextureUse = field(default_factory=TextureUse, name="baseColorTexture")
    roughness_factor: float = 1


class GlossySurface(GltfObject):
    color: Quadruple = field(default=(1, 1, 1, 1), name="diffuseFactor")
    texture: TextureUse = field(default_factory=TextureUse, name="diffuseTexture")


class MToon(GltfObject):
    shade_color_factor: Triple = (1, 1, 1)
    shading_shift_factor: float = 0
    shading_toony_factor: float = 0.9


class MaterialExtensions(GltfObject):
    unlit: GltfObject | None = field(default=None, name="KHR_materials_unlit")
    mtoon: MToon | None = field(default=None, name="VRMC_materials_mtoon")
    glossy: GlossySurface | None = field(default=None, name="KHR_materials_pbrSpecularGlossiness")


class GltfMaterial(GltfObject):
    name: str = ""
    pbr_metallic_roughness: PbrSurface = field(default_factory=PbrSurface)
    normal_texture: NormalTextureUse = field(default_factory=NormalTextureUse)
    alpha_mode: str = "OPAQUE"
    double_sided: bool = False
    extensions: MaterialExtensions = field(default_factory=MaterialExtensions)

    @property
    def base(self) -> PbrSurface | GlossySurface:
        return self.extensions.glossy or self.pbr_metallic_roughness


class HumanBone(GltfObject):
    bone: str = ""
    node: Index = ABSENT


class Humanoid(GltfObject):
    human_bones: dict[str, HumanBone] | list[HumanBone] = []
    """By name in VRM 1.0, and a list before it."""


class Bind(GltfObject):
    """A morph target's weight. VRM 1.0 gives a node and a weight in 0..1, and VRM 0.x a mesh and a weight in 0..100."""

    index: Index = ABSENT
    weight: float = 0
    node: Index = ABSENT
    mesh: Index = ABSENT


class TextureBind(GltfObject):
    material: Index = ABSENT
    scale: Pair = (1, 1)
    offset: Pair = (0, 0)


class ColorBind(GltfObject):
    material: Index = ABSENT
    type: str = ""
    target_value: list[float] = []


class VrmExpression(GltfObject):
    morph_target_binds: list[Bind] = []
    texture_transform_binds: list[TextureBind] = []
    material_color_binds: list[ColorBind] = []
    is_binary: bool = False
    override_mouth: str = ""
    override_blink: str = ""
    override_look_at: str = ""


class VrmExpressions(GltfObject):
    preset: dict[str, VrmExpression] = {}
    custom: dict[str, VrmExpression] = {}


class MaterialValue(GltfObject):
    material_name: str = ""
    property_name: str = ""
    target_value: list[float] = []


class BlendShapeGroup(GltfObject):
    name: str = ""
    preset_name: str = ""
    binds: list[Bind] = []
    material_values: list[MaterialValue] = []
    is_binary: bool = False


class BlendShapeMaster(GltfObject):
    blend_shape_groups: list[BlendShapeGroup] = []


class RangeMap(GltfObject):
    input_max_value: float = 90
    output_scale: float = 10


class LookAt(GltfObject):
    type: str = "bone"
    range_map_horizontal_inner: RangeMap = field(default_factory=RangeMap)
    range_map_horizontal_outer: RangeMap = field(default_factory=RangeMap)
    range_map_vertical_up: RangeMap = field(default_factory=RangeMap)
    range_map_vertical_down: RangeMap = field(default_factory=RangeMap)


class DegreeMap(GltfObject):
    x_range: float = 90
    y_range: float = 10


class FirstPerson(GltfObject):
    look_at_type_name: str = ""
    look_at_horizontal_inner: DegreeMap = field(default_factory=DegreeMap)
    look_at_horizontal_outer: DegreeMap = field(default_factory=DegreeMap)
    look_at_vertical_up: DegreeMap = field(default_factory=DegreeMap)
    look_at_vertical_down: DegreeMap = field(default_factory=DegreeMap)


class UnityMaterial(GltfObject):
    """A material's settings in VRM 0.x."""

    shader: str = ""
    float_properties: dict[str, float] = {}
    vector_properties: dict[str, list[float]] = {}


class Vrm(GltfObject):
    material_properties: list[UnityMaterial] = []
    look_at: LookAt | None = None
    first_person: FirstPerson = field(default_factory=FirstPerson)
    humanoid: Humanoid = field(default_factory=Humanoid)
    expressions: VrmExpressions = field(default_factory=VrmExpressions)
    blend_shape_master: BlendShapeMaster = field(default_factory=BlendShapeMaster)


class Extensions(GltfObject):
    vrm: Vrm | None = field(default=None, name="VRMC_vrm")
    older_vrm: Vrm | None = field(default=None, name="VRM")


class Gltf(GltfObject):
    buffers: list[Buffer] = []
    buffer_views: list[BufferView] = []
    accessors: list[Accessor] = []
    meshes: list[GltfMesh] = []
    nodes: list[GltfNode] = []
    skins: list[Skin] = []
    scenes: list[GltfScene] = []
    animations: Any = None
    scene: Index = 0
    images: list[Image] = []
    textures: list[GltfTexture] = []
    materials: list[GltfMaterial] = []
    extensions_required: list[str] = []
    extensions: Extensions = field(default_factory=Extensions)
    extras: Any = None
