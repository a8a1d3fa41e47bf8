"""FBX's materials: their diffuse colours, and the textures that are embedded in the file or lie beside it."""

import base64
from functools import partial
from pathlib import PureWindowsPath

import numpy as np

from ...face.character import Material
from ..assembly import rgba
from ..folder import Folder
from ..textures import Textures
from .graph import Object, text_of

COLOR_MAPS = ("DiffuseColor", "Maya|baseColor", "Maya|TEX_color_map", "3dsMax|Parameters|base_color_map")
NORMAL_MAPS = ("NormalMap", "Maya|TEX_normal_map")
OPACITY_MAPS = ("TransparentColor", "TransparencyFactor")


class FbxMaterials:
    def __init__(self, folder: Folder, objects: list[Object]) -> None:
        self.textures = Textures()
        self._folder = folder
        self._loaded: dict[Object, Material] = {}
        # An image that several textures use is embedded only once.
        videos = [item for item in objects if item.record.name == "Video"]
        self._embedded = {_file_name(video): video for video in videos if _content(video) and _file_name(video)}

    def of(self, model: Object) -> list[Material]:
        sources = model.connected("Material")
        self._loaded |= {source: self._load(source) for source in sources if source not in self._loaded}
        return [self._loaded[source] for source in sources] or [Material("default")]

    def _load(self, source: Object) -> Material:
        image, opacity = self._image(source, COLOR_MAPS), self._image(source, OPACITY_MAPS)
        color = source.vector("DiffuseColor", 0.8) * source.number("DiffuseFactor", 1)
        if image:
            color = np.ones(3)
        elif source.sources:
            # A textured material's own colour is usually white or black, which show no form without the texture.
            color = color.clip(0, 0.5) if color.max() > 0.05 else np.full(3, 0.5)
        if opacity and opacity != image:
            image = self.textures.cut_out(f"{source.name} ({source.record.values[0]})", image, opacity)
        cut_out = any(fed in OPACITY_MAPS for _, fed in source.sources)
        alpha = 1 if cut_out else source.number("Opacity", 1)
        return Material(
            source.name,
            rgba(*color.clip(0, 1), alpha),
            image,
            alpha="mask" if cut_out and image else "blend" if alpha < 1 else "opaque",
            double_sided=True,
            normal_map=self._image(source, NORMAL_MAPS),
        )

    def _image(self, material: Object, properties: tuple[str, ...]) -> bytes | None:
        for fed in properties:
            layers = [texture for stack in material.connected("LayeredTexture", to=fed) for texture, _ in stack.sources]
            for texture in material.connected("Texture", to=fed) + layers:
                return self._texture(texture)
        return None

    def _texture(self, texture: Object) -> bytes | None:
        video = next(iter(texture.connected("Video")), texture)
        if holder := video if _content(video) else self._embedded.get(_file_name(video)):
            return self.textures.get(f"{holder.name} ({holder.record.values[0]})", partial(_decoded, holder))
        name = _file_name(texture) or _file_name(video)
        return self.textures.get(name or video.name, partial(self._folder.find, name))


def _file_name(item: Object) -> str:
    """Return an image's file name, or "" if it was packed in Blender, which gives all those one folder's name."""
    names = (text_of(item.record, key) for key in ("RelativeFilename", "FileName", "Filename"))
    return next((name for name in names if PureWindowsPath(name).suffix not in ("", ".fbm")), "")


def _content(video: Object) -> list[bytes | str]:
    """Return an embedded image: bytes in a binary file, and pieces of base64 in an ASCII one."""
    pieces = content.values if (content := video.record.get("Content")) else ()
    return [piece for piece in pieces if isinstance(piece, bytes | str) and piece]


def _decoded(video: Object) -> bytes:
    return b"".join(base64.b64decode(piece) if isinstance(piece, str) else piece for piece in _content(video))
