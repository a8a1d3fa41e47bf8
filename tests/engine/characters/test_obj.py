import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipwright.engine.characters import DEFAULT_HEAD, load_character, load_puppet
from lipwright.engine.errors import LipwrightError

SQUARE = "v 0 0 0\nv 15 0 0 1 0 0\nv 15 15 0\nv\t0 15 0\n"
LIFTED = SQUARE.replace("0 0 0", "0 0 1").replace("15 15 0", "15 15 1")


def write(folder, **files):
    for name, text in files.items():
        (folder / name.replace("_dot_", ".")).write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))


def test_a_folder_or_any_file_in_it(tmp_path, picture, color_of, morphed):
    faces = "mtllib my face.mtl\nvt 0 0\nvt 1 1\nusemtl skin\nf 1/1 2/2 3/2\nusemtl lips\nf -4/-2 -2/-1 \\\n -1/-1\n"
    library = "newmtl skin\n map_Kd -s 1 1 1 my skin.png\nnewmtl lips\nKd 1 0 0\n"
    write(tmp_path, Face_Neutral_dot_OBJ=SQUARE + faces, lift_dot_obj=LIFTED, _dot__lift_dot_obj="not an OBJ")
    (tmp_path / "my face.mtl").write_text(library)
    (tmp_path / "my skin.png").write_bytes(picture("blue"))
    for path in (tmp_path, tmp_path / "lift.obj"):
        skin, lips = load_character(path).meshes
        assert color_of(skin) == (0, 0, 1)
        assert lips.material.color == (1, 0, 0, 1)
        np.testing.assert_array_equal(lips.points, [0, 2, 3])
        np.testing.assert_allclose(morphed(lips, "lift"), [[0, 0, 0.01], [0.15, 0.15, 0.01], [0, 0.15, 0]])
        np.testing.assert_array_equal(skin.uvs, [[0, 1], [1, 0], [1, 0]])


def test_the_one_file_that_is_named_after_no_shape_is_the_face_at_rest(tmp_path):
    write(tmp_path, hero_dot_obj=SQUARE + "f 1 2 3 # a comment", jawOpen_dot_obj=LIFTED)
    assert load_character(tmp_path).shape_names == ("jawOpen",)


def test_a_shape_that_was_modelled_beside_the_face_is_brought_back_to_it(tmp_path):
    beside = "v 40 0 0\rv 55 0 0\rv 55 15 1\rv 40 15 0\r"
    write(tmp_path, neutral_dot_obj=SQUARE + "f 1 2 3 4", lift_dot_obj=beside)
    lift = load_character(tmp_path).meshes[0].shapes["lift"]
    assert lift.indices.tolist() == [2]
    assert lift.offsets[0, :2].tolist() == [0, 0]


@given(st.data())
def test_a_face_mistyped_anywhere_opens_or_is_refused(tmp_path, mistyped, opens_or_is_refused, data):
    face = SQUARE + "vt 0 0\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1 4/1/1"
    write(tmp_path, neutral_dot_obj=data.draw(mistyped(face)), jawOpen_dot_obj=LIFTED)
    opens_or_is_refused(tmp_path)


@pytest.mark.parametrize("axes", [1000 * np.diag([-1, 1, -1]), [[1, 0, 0], [0, 0, 1], [0, -1, 0]]], ids=["mm", "z up"])
def test_a_head_in_any_unit_and_direction_stands_up_and_speaks(tmp_path, morphed, talking_take, axes):
    skin = max(load_character(DEFAULT_HEAD).meshes, key=lambda mesh: len(mesh.vertices))
    for name, points in {"neutral": skin.vertices, "jawOpen": morphed(skin, "jawOpen")}.items():
        with (tmp_path / f"{name}.obj").open("w") as file:
            np.savetxt(file, points @ axes, "v %.6f %.6f %.6f")
            np.savetxt(file, skin.triangles + 1, "f %d %d %d")
    puppet = load_puppet(tmp_path)
    np.testing.assert_allclose(puppet.character.meshes[0].vertices, skin.vertices, atol=1e-5)
    assert np.ptp(puppet.lip_gap(puppet.pose(talking_take, range(50), talking_take.rate))) > 10
    assert puppet.mapping.joints == {"head": "head"}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "holds no OBJ files"),
        ({"x_dot_obj": SQUARE, "y_dot_obj": SQUARE}, "as neutral.obj"),
        ({"neutral_dot_obj": SQUARE + "f 1 2 3"}, "no face to move"),
        (
            {"neutral_dot_obj": SQUARE + "f 1 2 3", "a_dot_obj": "v 0 0 0"},
            "a.obj has 1 vertices where neutral.obj has 4",
        ),
        ({"neutral_dot_obj": SQUARE + "f 1 2 3", "a_dot_obj": SQUARE[:-4]}, "line of a.obj does not hold 3"),
        ({"neutral_dot_obj": SQUARE + "f 1 2 x", "a_dot_obj": LIFTED}, "line 5 of neutral.obj"),
        ({"neutral_dot_obj": SQUARE + "f 1 2 9", "a_dot_obj": LIFTED}, "a vertex that does not exist"),
        ({"neutral_dot_obj": SQUARE, "a_dot_obj": LIFTED}, "has no polygons"),
    ],
)
def test_what_is_wrong_is_named(tmp_path, files, message):
    write(tmp_path, **files)
    with pytest.raises(LipwrightError, match=message):
        load_character(tmp_path)
