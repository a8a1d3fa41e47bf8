"""Alembic: every point of every frame, with UVs and a face set for each material."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ..characters.assembly import unique
from ..errors import import_extra
from .clip import Clip
from .rig import Surface

alembic3d = import_extra("alembic3d", "alembic")
imath = import_extra("imath", "alembic")
Abc, AbcGeom = alembic3d.Abc, alembic3d.AbcGeom


def write(clip: Clip, path: Path) -> None:
    schemas: list[Any] = []
    try:
        _write(clip, path, schemas)
        schemas.clear()
        # The archive is finished as its last object is dropped, where a failure cannot be raised.
        Abc.IArchive(str(path))
    except RuntimeError as error:
        raise OSError("the disk is full, or refused it") from error
    finally:
        schemas.clear()


def estimate(clip: Clip) -> int:
    return 12 * clip.rig.point_count * len(clip.frames) + sum(40 * len(s.triangles) for s in clip.rig.surfaces)


def _write(clip: Clip, path: Path, schemas: list[Any]) -> None:
    archive = Abc.CreateArchiveWithInfo(str(path), float(clip.rate), "Lipwright", "")
    sampling = archive.addTimeSampling(alembic3d.AbcCoreAbstract.TimeSampling(float(1 / clip.rate), 0.0))
    surfaces = clip.rig.surfaces
    for surface, name in zip(surfaces, _names(surface.name for surface in surfaces), strict=True):
        transform = AbcGeom.OXform(archive.getTop(), name)
        transform.getSchema().set(AbcGeom.XformSample())
        schemas.append(AbcGeom.OPolyMesh(transform, f"{name}Shape", sampling).getSchema())
        for slot, material in enumerate(_names(clip.rig.materials[material] for material in surface.materials)):
            faces = AbcGeom.OFaceSetSchemaSample(_integers(np.flatnonzero(surface.slots == slot)))
            schemas[-1].createFaceSet(material).getSchema().set(faces)

    ends = np.cumsum([len(surface.points) for surface in surfaces])
    for frame, points in enumerate(clip.each_frame()):
        for schema, surface, own in zip(schemas, surfaces, np.split(points, ends[:-1]), strict=True):
            positions = imath.V3fArrayFromBuffer(own)
            if frame == 0:
                _set_with_topology(schema, positions, surface)
            else:
                schema.set(AbcGeom.OPolyMeshSchemaSample(positions))


def _set_with_topology(schema: Any, positions: Any, surface: Surface) -> None:
    # Samples only point at these arrays, which therefore need names to keep them alive. Faces wind clockwise.
    indices, counts = _integers(surface.triangles[:, ::-1]), _integers(np.full(len(surface.triangles), 3))
    uvs = imath.V2fArrayFromBuffer(surface.uvs[surface.corners[:, ::-1].ravel()].astype(np.float32))
    uv_sample = AbcGeom.OV2fGeomParamSample(uvs, AbcGeom.GeometryScope.kFacevaryingScope)
    schema.set(AbcGeom.OPolyMeshSchemaSample(positions, indices, counts, uv_sample))


def _integers(array: np.ndarray) -> Any:
    return imath.IntArrayFromBuffer(array.astype(np.int32).ravel())


def _names(names: Iterable[str]) -> list[str]:
    return unique(name.replace("/", "_") for name in names)
