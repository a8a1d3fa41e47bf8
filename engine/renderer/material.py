"""The material of one of a character's meshes, as the shaders take it."""

from typing import Any

import numpy as np

from ..face.character import Mesh
from .look import CLAY, Look

CLAY_ROUGHNESS = 0.62
GLOSSY = 0.25
"""Below this roughness, a highlight is too small for per-vertex lighting."""
PALEST = 0.42
"""The most white that a plain colour may hold, in linear light. More would hide the mesh's form."""


class ShaderMaterial:
    def __init__(self, mesh: Mesh, mean: np.ndarray, is_eye: bool, has_iris: bool) -> None:
        """Compute the shader's uniforms. `mean` is the (3,) mean sRGB colour of the mesh's texture."""
        self.material = material = mesh.material
        self._is_eye, self._has_iris, self._is_tinted = is_eye, has_iris, mesh.colors is not None
        self.order = 2 if material.alpha == "blend" else int(bool(mesh.shapes))
        """The draw order. Meshes with no shapes are coarse and go first, so software GL starts filling pixels early."""
        color = np.array(material.color, float)
        tint = np.ones(3) if mesh.colors is None else mesh.colors.mean(axis=0)
        if not (material.texture or material.unlit or self._is_tinted):
            color[:3] *= PALEST / max(color[:3].min(), PALEST)
        self._shaded = _uniforms(mean, color, tint, material.roughness) | {"normal_scale": material.normal_scale}
        if toon := material.toon:
            self._shaded |= {"shade_color": toon.shade, "shade_edge": toon.edge}
        self._clay = _uniforms(np.array(CLAY), np.array([1, 1, 1, color[3]]), np.ones(3), CLAY_ROUGHNESS)

    def shader(self, look: Look, fine: bool) -> tuple[tuple[str, ...], dict[str, Any]]:
        """Return the names to define in the surface shader, and its uniforms."""
        material = self.material
        clay = look.surface != "shaded" and not self._is_eye  # Blank eyes would hide the gaze.
        uniforms = self._clay if clay else self._shaded
        if material.unlit and not clay:
            lighting = "TOON" if material.toon else "UNLIT"
        elif material.normal_map and not clay and (fine or not look.draft):
            lighting = "NORMAL_MAPPED"
        else:
            lighting = "LIT_BY_PIXEL" if fine or uniforms["roughness"] < GLOSSY else "LIT_BY_VERTEX"
        defines = (
            f"ALPHA_{material.alpha.upper()}",
            f"DOUBLE_SIDED {str(material.double_sided).lower()}",
            f"TINTED {str(self._is_tinted and not clay).lower()}",
            f"HAS_IRIS {str(self._has_iris).lower()}",
            "CLAY" if clay else "TEXTURED",
        )
        return (lighting, *defines), uniforms


def _uniforms(mean: np.ndarray, color: np.ndarray, tint: np.ndarray, roughness: float) -> dict[str, Any]:
    typical, albedo = np.maximum(mean, 0.2), mean**2.2 * color[:3] * tint
    return {"typical": tuple(typical), "albedo": tuple(albedo), "color": tuple(color), "roughness": roughness}
