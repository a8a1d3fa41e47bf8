"""glTF's materials: their colours, shading, textures and texture coordinates."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from ...face.character import Material, Toon
from ..assembly import rgba, vertex_colors
from ..textures import Textures
from . import schema
from .arrays import PrimitiveGeometry
from .document import GltfDocument
from .schema import ABSENT, at


class GltfMaterials:
    def __init__(self, document: GltfDocument) -> None:
        self.textures = Textures()
        self._document = document
        self._loaded = {ABSENT: Material("default")}

    def preload(self, indices: Iterable[int]) -> None:
        """Load the textures of several materials at once, which is faster."""
        entries = [self._entry(index) for index in indices]
        uses = [use for entry in entries for use in (entry.base.texture, _normal_texture(entry))]
        self.textures.preload(dict(filter(None, map(self._image, uses))))

    def get(self, index: int) -> Material:
        if index not in self._loaded:
            entry = self._entry(index)
            *color, alpha = entry.base.color
            unity = self._unity_material(index)
            toon = _toon(entry.extensions.mtoon, unity)
            self._loaded[index] = Material(
                name=entry.name or f"material{index}",
                color=rgba(*color, alpha if entry.alpha_mode in ("MASK", "BLEND") else 1),
                texture=self._texture(entry.base.texture),
                roughness=min(max(entry.pbr_metallic_roughness.roughness_factor, 0), 1),
                alpha="mask" if entry.alpha_mode == "MASK" else "blend" if entry.alpha_mode == "BLEND" else "opaque",
                double_sided=entry.double_sided,
                normal_map=self._texture(_normal_texture(entry)),
                normal_scale=entry.normal_texture.scale,
                unlit=bool(toon or entry.extensions.unlit or "Unlit" in unity.shader),
                toon=toon,
            )
        return self._loaded[index]

    def loaded(self, index: int) -> Material | None:
        """Return a material, if any mesh has used it."""
        return self._loaded.get(index)

    def uv_transform(self, index: int) -> schema.UvTransform:
        return self._entry(index).base.texture.extensions.transform

    def uvs(self, index: int, geometry: PrimitiveGeometry) -> np.ndarray:
        """Return the (V, 2) coordinates of a material's textures, with their transform applied."""
        use = _main_texture(self._entry(index))
        transform = use.extensions.transform
        number = use.tex_coord if transform.tex_coord == ABSENT else transform.tex_coord
        if (uvs := geometry.attribute(f"TEXCOORD_{max(number, 0)}", 2)) is None:
            return np.zeros((len(geometry.used), 2))
        cos, sin = np.cos(transform.rotation), np.sin(transform.rotation)
        return uvs * np.array(transform.scale, float) @ [[cos, -sin], [sin, cos]] + transform.offset

    def colors(self, index: int, geometry: PrimitiveGeometry) -> np.ndarray | None:
        """Return the (V, 3) vertex colours, if the material shows them. MToon does not."""
        colors = None if self.get(index).toon else geometry.colors()
        return None if colors is None else vertex_colors(colors)

    def _entry(self, index: int) -> schema.GltfMaterial:
        return schema.GltfMaterial() if index == ABSENT else at(self._document.gltf.materials, index, "material")

    def _unity_material(self, index: int) -> schema.UnityMaterial:
        vrm = self._document.gltf.extensions.older_vrm
        return (
            vrm.material_properties[index] if vrm and index < len(vrm.material_properties) else schema.UnityMaterial()
        )

    def _texture(self, use: schema.TextureUse) -> bytes | None:
        return self.textures.get(*image) if (image := self._image(use)) else None

    def _image(self, use: schema.TextureUse) -> tuple[str, Callable[[], bytes]] | None:
        """Return the name of a texture's image, and a function that reads it."""
        gltf = self._document.gltf
        texture = schema.GltfTexture() if use.index == ABSENT else at(gltf.textures, use.index, "texture")
        for choice in (texture, texture.extensions.webp, texture.extensions.ktx2):
            if choice.source != ABSENT:
                uri = at(gltf.images, choice.source, "image").uri
                name = uri if uri and not uri.startswith("data:") else f"image {choice.source}"
                return name, partial(self._document.image, choice.source)
        return None


def _main_texture(entry: schema.GltfMaterial) -> schema.TextureUse:
    """Return the texture whose coordinates the mesh takes."""
    return (
        entry.normal_texture if entry.base.texture.index == ABSENT != entry.normal_texture.index else entry.base.texture
    )


def _normal_texture(entry: schema.GltfMaterial) -> schema.TextureUse:
    """Return the normal map, unless it needs coordinates of its own."""
    main, normal = _main_texture(entry), entry.normal_texture
    return normal if (normal.tex_coord, normal.extensions) == (main.tex_coord, main.extensions) else schema.TextureUse()


def _toon(mtoon: schema.MToon | None, unity: schema.UnityMaterial) -> Toon | None:
    """Read MToon's settings, from VRM 1.0 or else from VRM 0.x, whose colours are sRGB."""
    if mtoon:
        shift, width = mtoon.shading_shift_factor, 1 - mtoon.shading_toony_factor
        return Toon(rgba(*mtoon.shade_color_factor, 1)[:3], (-shift - width, -shift + width))
    if unity.shader != "VRM/MToon":
        return None
    shade = rgba(*[*unity.vector_properties.get("_ShadeColor", ()), 1, 1, 1][:3], 1)[:3]
    shift, sharpness = unity.float_properties.get("_ShadeShift", 0), unity.float_properties.get("_ShadeToony", 0.9)
    return Toon(tuple(part**2.2 for part in shade), (shift, 1 + sharpness * (shift - 1)))
