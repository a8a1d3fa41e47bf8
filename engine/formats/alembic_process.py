"""The process that writes an Alembic archive. It reads a description, the timing and the topologies, then points."""

import os
import pickle
import sys
from io import BufferedReader, FileIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

DRAFT = "archive.abc"


class Topology(NamedTuple):
    name: str
    point_count: int
    triangles: np.ndarray
    uvs: np.ndarray
    """One UV for each triangle corner."""
    face_sets: dict[str, np.ndarray]


def write_archive(path: str, source: BufferedReader) -> None:
    import imath
    from alembic3d import Abc, AbcCoreAbstract, AbcGeom

    def integers(array: np.ndarray) -> Any:
        return imath.IntArrayFromBuffer(array.astype(np.int32).ravel())

    def next_points(mesh: Topology) -> Any:
        points = np.frombuffer(source.read(12 * mesh.point_count), np.float32)
        return imath.V3fArrayFromBuffer(points.reshape(mesh.point_count, 3))

    description, rate, first_frame, meshes = pickle.load(source)
    archive = Abc.CreateArchiveWithInfo(path, rate, "Lipwright", description)
    sampling = archive.addTimeSampling(AbcCoreAbstract.TimeSampling(1 / rate, first_frame / rate))
    schemas = []
    for mesh in meshes:
        transform = AbcGeom.OXform(archive.getTop(), mesh.name)
        transform.getSchema().set(AbcGeom.XformSample())
        schemas.append(AbcGeom.OPolyMesh(transform, f"{mesh.name}Shape", sampling).getSchema())
        # A sample does not own its arrays, so variables must keep them alive.
        for material, faces in mesh.face_sets.items():
            members = integers(faces)
            schemas[-1].createFaceSet(material).getSchema().set(AbcGeom.OFaceSetSchemaSample(members))
        points, uvs = next_points(mesh), imath.V2fArrayFromBuffer(mesh.uvs)
        indices, counts = integers(mesh.triangles), integers(np.full(len(mesh.triangles), 3))
        uv_sample = AbcGeom.OV2fGeomParamSample(uvs, AbcGeom.GeometryScope.kFacevaryingScope)
        schemas[-1].set(AbcGeom.OPolyMeshSchemaSample(points, indices, counts, uv_sample))

    while source.peek(1):
        for mesh, schema in zip(meshes, schemas, strict=True):
            points = next_points(mesh)
            schema.set(AbcGeom.OPolyMeshSchemaSample(points))


def main(path: Path) -> None:
    from alembic3d import Abc

    os.chdir(path.parent)  # The library then sees a name in ASCII, whatever the folder's and the file's are written in.
    write_archive(DRAFT, BufferedReader(FileIO(sys.stdin.fileno())))
    Abc.IArchive(DRAFT)  # An archive is finalised as its last object is freed, where a failure may go unreported.
    Path(DRAFT).replace(path.name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
