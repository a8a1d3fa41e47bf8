"""A character's textures, for the formats that cannot take them as they are."""

import io
import re

import numpy as np
from PIL import Image

from ...characters.textures import png_or_jpeg
from ...face.character import Material
from .staging import Staging

GAMMA = 2.2


def image_type(texture: bytes) -> str:
    return "png" if texture.startswith(b"\x89PNG") else "jpeg"


def plain_name(name: str) -> str:
    """Make a name safe for use in a file name and on a line of a text format."""
    return re.sub(r"[^\w.-]+", "_", name).strip(".")[:60] or "unnamed"


def tinted_texture(material: Material) -> bytes | None:
    """Multiply the material's colour into its texture, since most importers let a texture replace the colour."""
    if material.texture is None or min(material.color) > 0.999:
        return material.texture and png_or_jpeg(material.texture)
    gains = np.clip(material.color, 0, 1) ** [1 / GAMMA, 1 / GAMMA, 1 / GAMMA, 1]
    table = np.rint(np.outer(gains, np.arange(256))).astype(int).ravel().tolist()
    result = io.BytesIO()
    Image.open(io.BytesIO(material.texture)).convert("RGBA").point(table).save(result, "png", compress_level=1)
    return result.getvalue()


def save_texture(material: Material, staging: Staging) -> str | None:
    """Put the material's texture, if it has one, in a folder beside the export. Return its relative path."""
    if (texture := tinted_texture(material)) is None:
        return None
    return staging.shared_file(f"textures/{plain_name(material.name)}.{image_type(texture)}", texture)
