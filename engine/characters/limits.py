"""Size limits for characters. A small file can decompress to a huge one, so these count the decoded data."""

from collections import Counter
from typing import NamedTuple

from ..face.character import Mesh
from .errors import TooLargeError


class Limit(NamedTuple):
    most: int
    what: str

    def check(self, count: float) -> None:
        if count > self.most:
            raise TooLargeError(f"it has more than {self.most:,} {self.what}")


FILE = Limit(1_000_000_000, "bytes")
DATA = Limit(2_000_000_000, "bytes of data")
NODES = Limit(20_000, "nodes")
DEPTH = Limit(200, "levels of nodes")
MESHES = Limit(2_000, "meshes")
VERTICES = Limit(2_000_000, "vertices")
TRIANGLES = Limit(4_000_000, "triangles")
SHAPES = Limit(10_000, "shapes")
MESH_SHAPES = Limit(200_000, "shapes, counted on each mesh")
OFFSETS = Limit(50_000_000, "vertices moved by its shapes")
STORED_OFFSETS = Limit(500_000_000, "vertices stored in its shapes")
TEXTURE = Limit(8192 * 8192, "pixels in a texture")
PIXELS = Limit(600_000_000, "pixels in its textures")


class Tally:
    """One character's running totals against the limits."""

    def __init__(self) -> None:
        self._used: Counter[Limit] = Counter()

    def add(self, limit: Limit, count: int) -> None:
        self._used[limit] += count
        limit.check(self._used[limit])

    def add_mesh(self, mesh: Mesh) -> None:
        self.add(MESHES, 1)
        self.add(VERTICES, len(mesh.vertices))
        self.add(TRIANGLES, len(mesh.triangles))
        self.add(MESH_SHAPES, len(mesh.shapes))
        self.add(OFFSETS, sum(len(shape.indices) for shape in mesh.shapes.values()))
