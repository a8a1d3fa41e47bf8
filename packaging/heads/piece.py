"""Parts of the base mesh, subdivided."""

import makehuman
import numpy as np

from .surface import QuadSurface, subdivision


class Piece:
    def __init__(self, chosen: np.ndarray, exact: list[int] | None = None) -> None:
        """Subdivide the quads in a mask. That shrinks a surface, so it is bent back through the vertices `exact`."""
        base = makehuman.base_mesh()
        self._cage, quads = np.unique(base.quads[chosen], return_inverse=True)
        self._finer, self.quads = subdivision(quads, len(self._cage))
        used, uv_quads = np.unique(base.uv_quads[chosen], return_inverse=True)
        finer_uvs, self.uv_quads = subdivision(uv_quads, len(used))
        self.uvs = finer_uvs @ base.uvs[used]

        self._exact = np.searchsorted(self._cage, exact or [])
        spread = (np.arange(len(self._cage))[:, None] == self._exact).astype(float)
        for _ in range(6):
            spread = self._finer[: len(self._cage)] @ spread
        spread = self._finer @ spread
        self._bend = spread @ np.linalg.inv(spread[self._exact])

    def refine(self, values: np.ndarray) -> np.ndarray:
        """Interpolate values for every vertex of the base mesh to this piece's points."""
        coarse = values[self._cage]
        fine = self._finer @ coarse
        return fine + self._bend @ (coarse[self._exact] - fine[self._exact])

    def surface(self, points: np.ndarray, shapes: dict[str, np.ndarray]) -> QuadSurface:
        refined = {name: self.refine(offsets) for name, offsets in shapes.items()}
        return QuadSurface(self.refine(points), self.quads, self.uvs, self.uv_quads, refined)
