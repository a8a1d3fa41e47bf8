from dataclasses import replace

import numpy as np
import pytest
import trimesh

from lipwright.engine.characters import load_character
from lipwright.engine.face.channels import SHAPES
from lipwright.engine.rigging.anatomy import Anatomy
from lipwright.engine.rigging.landmarks import Landmarks, our_landmarks
from lipwright.engine.rigging.raster import Grid, rasterize
from lipwright.engine.rigging.rigger import rig_character
from lipwright.engine.rigging.template import offsets_of, template


@pytest.fixture(scope="session")
def lip_gaps():
    """Measures the (T, 25) gaps between a puppet's lips in a take, from corner to corner, in millimetres."""

    def measure(puppet, landmarks, take):
        face, names = Anatomy(puppet.character.meshes, landmarks), puppet.character.shape_names
        rises = face.surface.from_meshes([offsets_of(mesh, names) @ landmarks.frame[1, :3] for mesh in face.meshes])
        weights = puppet.pose(take, range(int(take.duration * take.rate)), take.rate).weights
        edges = face.mouth.upper - face.mouth.lower
        return edges @ face.points[:, 1] + weights @ (edges @ rises).T

    return measure


@pytest.fixture(scope="session")
def maker():
    """A built-in head other than the one whose shapes are transferred."""
    return load_character("silver")


@pytest.fixture(scope="session")
def stripped(maker):
    return replace(maker, meshes=tuple(replace(mesh, shapes={}) for mesh in maker.meshes))


@pytest.fixture(scope="session")
def mask():
    """The front of a face as a scanner sees it, in millimetres: one sheet, with sealed lips and sculpted eyes."""
    ours, grid = template(), Grid(0, 30, 190, 95)
    depth = rasterize(ours.points, ours.surface.triangles, grid).depth
    row, column = np.indices(depth.shape).reshape(2, -1)
    points = np.c_[grid.points(np.c_[column, row] + 0.5), depth.ravel()]
    first = np.flatnonzero((row < grid.size - 1) & (column < grid.size - 1))[:, None]
    faces = np.vstack([first + np.array([0, grid.size, 1]), first + np.array([1, grid.size, grid.size + 1])])
    mesh = trimesh.Trimesh(points.clip(-999), faces[(points[faces, 2] > -90).all(axis=1)], process=False)
    mesh.remove_unreferenced_vertices()
    return mesh


@pytest.fixture(scope="session")
def scan(mask, tmp_path_factory):
    """That mask, with vertex colours, lying on its back in a PLY file. Holds it as loaded and as rigged."""
    lying = trimesh.transformations.rotation_matrix(np.pi / 2, (1, 0, 0))
    mesh = mask.copy().apply_transform(lying)
    mesh.visual.vertex_colors = np.where(mask.vertices[:, 1:2] > 50, (255, 0, 0, 255), (255, 255, 255, 255))
    mesh.export(path := tmp_path_factory.mktemp("scan") / "scan.ply")
    source = load_character(path, static=True)
    return source, rig_character(source, Landmarks(lying.T, our_landmarks()[:, :2]), list(SHAPES))
