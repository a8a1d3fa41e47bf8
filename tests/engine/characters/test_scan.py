import numpy as np
import pytest
import trimesh
from PIL import Image

from lipwright.engine.characters import load_character
from lipwright.engine.errors import LipwrightError, NoRigError

HEADER = "ply\nformat ascii 1.0\n{}element vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
FACES = "element face {}\nproperty list uchar int vertex_indices\n"
POINTS = "end_header\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n"


@pytest.mark.parametrize(
    ("name", "kind"), [("a.ply", "ply"), ("a.STL", "stl"), ("a.stl", "stl_ascii"), ("a.obj", "obj")]
)
def test_a_bare_mesh_is_read_only_to_be_rigged(tmp_path, name, kind):
    trimesh.creation.box().export(path := tmp_path / name, kind)
    [mesh] = load_character(path, static=True).meshes
    assert (len(mesh.vertices), len(mesh.triangles)) == (8, 12)
    with pytest.raises(NoRigError, match="lipwright rig"):
        load_character(path)


def test_vertex_colours_are_linear(tmp_path):
    box = trimesh.creation.box()
    box.visual.vertex_colors = (255, 128, 0, 255)
    box.export(tmp_path / "a.ply")
    assert load_character(tmp_path / "a.ply", static=True).meshes[0].colors[0] == pytest.approx((1, 0.22, 0), abs=0.01)


def test_a_texture_keeps_its_seams(tmp_path):
    Image.new("RGB", (2, 2)).save(tmp_path / "my skin.png")
    faces = "3 0 1 2 6 0 0 1 0 1 1\n3 0 2 3 6 0.5 0.5 1 1 0 1\n"
    header = (
        HEADER.format("comment TextureFile my skin.png\n") + FACES.format(2) + "property list uchar float texcoord\n"
    )
    (tmp_path / "a.ply").write_text(header + POINTS + faces)
    [mesh] = load_character(tmp_path / "a.ply", static=True).meshes
    assert mesh.material.texture and mesh.points.tolist() == [0, 0, 1, 2, 3]
    assert np.sort(mesh.uvs[:2, 0]).tolist() == [0, 0.5]


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("a.ply", HEADER.format("") + POINTS, "no polygons"),
        ("a.ply", HEADER.format("") + FACES.format(1) + POINTS + "3 0 1 9\n", "does not exist"),
        ("a.ply", "a shopping list", "damaged"),
        ("a.stl", "a shopping list", "damaged"),
    ],
)
def test_what_is_wrong_is_named(tmp_path, name, text, problem):
    (tmp_path / name).write_text(text)
    with pytest.raises(LipwrightError, match=problem):
        load_character(tmp_path / name, static=True)
