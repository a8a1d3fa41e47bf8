"""Naming a character's textures, for the formats that keep them in files."""

import re

from ..face.character import Material
from .staging import Staging


def image_type(texture: bytes) -> str:
    return "png" if texture.startswith(b"\x89PNG") else "jpeg"


def plain_name(name: str) -> str:
    """A name that is safe in a file's name, and on a line of a text format."""
    return re.sub(r"[^\w.-]+", "_", name).strip(".")[:64] or "unnamed"


def save_texture(material: Material, staging: Staging) -> str | None:
    """Put the material's texture, if it has one, in a folder beside the export. Returns its relative path."""
    if material.texture is None:
        return None
    return staging.shared_file(f"textures/{plain_name(material.name)}.{image_type(material.texture)}", material.texture)
