"""glTF's materials: their base colours, textures and texture coordinates."""

from functools import partial

import numpy as np

from ...face.character import Material
from ..assembly import rgba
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

    def get(self, index: int) -> Material:
        if index not in self._loaded:
            entry = self._entry(index)
            *color, alpha = entry.base.color
            self._loaded[index] = Material(
                name=entry.name or f"material{index}",
                color=rgba(*color, alpha if entry.alpha_mode in ("MASK", "BLEND") else 1),
                texture=self._texture(entry.base.texture.index),
                roughness=min(max(entry.pbr_metallic_roughness.roughness_factor, 0), 1),
                alpha="mask" if entry.alpha_mode == "MASK" else "blend" if entry.alpha_mode == "BLEND" else "opaque",
                double_sided=entry.double_sided,
            )
        return self._loaded[index]

    def loaded(self, index: int) -> Material | None:
        """Return a material, if any mesh has used it."""
        return self._loaded.get(index)

    def uv_transform(self, index: int) -> schema.UvTransform:
        return self._entry(index).base.texture.extensions.transform

    def uvs(self, index: int, geometry: PrimitiveGeometry) -> np.ndarray:
        """Return the (V, 2) coordinates of a material's base colour texture, with its transform applied."""
        use = self._entry(index).base.texture
        transform = use.extensions.transform
        number = use.tex_coord if transform.tex_coord == ABSENT else transform.tex_coord
        if (uvs := geometry.attribute(f"TEXCOORD_{max(number, 0)}", 2)) is None:
            return np.zeros((len(geometry.used), 2))
        cos, sin = np.cos(transform.rotation), np.sin(transform.rotation)
        return uvs * np.array(transform.scale, float) @ [[cos, -sin], [sin, cos]] + transform.offset

    def _entry(self, index: int) -> schema.GltfMaterial:
        return schema.GltfMaterial() if index == ABSENT else at(self._document.gltf.materials, index, "material")

    def _texture(self, index: int) -> bytes | None:
        gltf = self._document.gltf
        texture = schema.GltfTexture() if index == ABSENT else at(gltf.textures, index, "texture")
        for choice in (texture, texture.extensions.webp, texture.extensions.ktx2):
            if choice.source != ABSENT:
                uri = at(gltf.images, choice.source, "image").uri
                name = uri if uri and not uri.startswith("data:") else f"image {choice.source}"
                return self.textures.get(name, partial(self._document.image, choice.source))
        return None
