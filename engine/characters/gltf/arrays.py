"""Reading glTF's accessors as (elements, components) arrays."""

import numpy as np

from .. import limits
from ..errors import DamagedError
from .document import GltfDocument
from .schema import ABSENT, STRIP, TRIANGLES, Accessor, Draco, Place, Primitive, at

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


def read(document: GltfDocument, index: int, width: int, rows: np.ndarray) -> np.ndarray:
    """Read the elements at `rows`, which must be ascending, from an accessor. Normalised integers become floats."""
    accessor = at(document.gltf.accessors, index, "accessor")
    if accessor.type != TYPES[width]:
        raise DamagedError(f"accessor {index} is {accessor.type}, where {TYPES[width]} is needed")
    if len(rows) and rows[-1] >= accessor.count:
        raise DamagedError(f"accessor {index} has {accessor.count:,} elements, where {rows[-1] + 1:,} are needed")
    kind = accessor.component_type
    if accessor.buffer_view == ABSENT:
        values = np.zeros((len(rows), width), COMPONENTS[kind])
    else:
        values = _stored(document, accessor, accessor.count, width, kind)[rows]
    if (sparse := accessor.sparse) and sparse.count and len(rows):
        changed = _stored(document, sparse.indices, sparse.count, 1, sparse.indices.component_type)[:, 0]
        if changed.max() >= accessor.count:
            raise DamagedError(f"accessor {index} has a sparse element past its end")
        places = rows.searchsorted(changed).clip(max=len(rows) - 1)
        wanted = rows[places] == changed
        values[places[wanted]] = _stored(document, sparse.values, sparse.count, width, kind)[wanted]
    return _normalised(values, accessor)


class PrimitiveGeometry:
    """A primitive's triangles, and the attributes of the vertices that they use."""

    def __init__(self, document: GltfDocument, primitive: Primitive) -> None:
        self._document, self._primitive = document, primitive
        self._decoded: dict[str, np.ndarray] = {}
        draco = primitive.extensions.draco
        corners = self._decode(draco) if draco else _triangles(self._indices(), primitive.mode)
        self.used, self.triangles = np.unique(corners, return_inverse=True)

    def attribute(self, name: str, width: int) -> np.ndarray | None:
        if (index := self._primitive.attribute(name)) == ABSENT:
            return None
        if name not in self._decoded:
            return read(self._document, index, width, self.used)
        values = self._decoded[name]
        if values.shape[1:] != (width,) or self.used[-1] >= len(values):
            raise DamagedError(f"a Draco mesh's {name} does not fit its faces")
        return _normalised(values[self.used], at(self._document.gltf.accessors, index, "accessor"))

    def colors(self) -> np.ndarray | None:
        """Read the vertex colours, which may be RGB or RGBA."""
        index = self._primitive.attribute("COLOR_0")
        has_alpha = index != ABSENT and at(self._document.gltf.accessors, index, "accessor").type == TYPES[4]
        return self.attribute("COLOR_0", 4 if has_alpha else 3)

    def _indices(self) -> np.ndarray:
        index, every = self._primitive.indices, np.arange(corner_count(self._document, self._primitive))
        if index == ABSENT:
            return every
        indices = read(self._document, index, 1, every)[:, 0]
        if indices.dtype.kind == "f" or indices.min(initial=0) < 0:
            raise DamagedError(f"accessor {index} does not hold the indices of vertices")
        return indices.astype(np.intp)

    def _decode(self, draco: Draco) -> np.ndarray:
        import DracoPy

        data = bytes(self._document.view(draco.buffer_view))
        try:
            mesh = DracoPy.decode(data)
            self._decoded = {name: mesh.get_attribute_by_unique_id(n)["data"] for name, n in draco.attributes.items()}
            faces = mesh.faces
        except (DracoPy.FileTypeException, AttributeError, TypeError, ValueError):
            raise DamagedError("a Draco mesh does not decode") from None
        limits.TRIANGLES.check(len(faces))
        return faces.astype(np.intp).reshape(-1, 3)


def corner_count(document: GltfDocument, primitive: Primitive) -> int:
    index = primitive.attribute("POSITION") if primitive.indices == ABSENT else primitive.indices
    return at(document.gltf.accessors, index, "accessor").count


def _triangles(indices: np.ndarray, mode: int) -> np.ndarray:
    if mode == TRIANGLES:
        return indices[: len(indices) // 3 * 3].reshape(-1, 3)
    step = np.arange(len(indices) - 2)
    corners = [step, step + 1 + step % 2, step + 2 - step % 2] if mode == STRIP else [step * 0, step + 1, step + 2]
    return indices[np.stack(corners, axis=1)]


def _stored(document: GltfDocument, place: Place, count: int, width: int, kind: int) -> np.ndarray:
    dtype, data = np.dtype(COMPONENTS[kind]), document.view(place.buffer_view)[place.byte_offset :]
    size = width * dtype.itemsize
    stride = document.gltf.buffer_views[place.buffer_view].byte_stride or size
    if stride < size:
        raise DamagedError(f"the elements of buffer view {place.buffer_view} overlap")
    if (count - 1) * stride + size > len(data):
        raise DamagedError(f"an array runs past the end of buffer view {place.buffer_view}")
    return np.ndarray((count, width), dtype, data, strides=(stride, dtype.itemsize))


def _normalised(values: np.ndarray, accessor: Accessor) -> np.ndarray:
    if accessor.normalized and values.dtype.kind in "iu":
        return np.maximum(values.astype(np.float32) / np.iinfo(values.dtype).max, -1)
    return values
