from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lipwright.engine.errors import LipwrightError
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.formats import ExportOptions, estimate_size, export, would_replace
from lipwright.engine.formats.common.wavefront import number_lines


def frames(first, stop, **options):
    return ExportOptions(fps=Fraction(10), start=Fraction(first, 10), end=Fraction(stop, 10), **options)


def names(folder):
    return sorted(path.name for path in folder.iterdir() if path.is_file())


def points(path):
    return np.array([line.split()[1:] for line in path.read_text().splitlines() if line.startswith("v ")], float)


@given(arrays(np.float32, st.tuples(st.integers(1, 9), st.integers(2, 3)), elements=st.floats(-3e4, 3e4, width=32)))
def test_numbers_read_back(rows):
    lines = [line.split(" ") for line in number_lines(b"vt", rows).decode().splitlines()]
    assert {line[0] for line in lines} == {"vt"}
    assert np.array([line[1:] for line in lines], float) == pytest.approx(rows, abs=1.1e-6)


def test_a_huge_number_is_written_at_once():
    assert number_lines(b"v", np.array([[-1e12, 0.5]])) == b"v -1000000000000.000000 0.500000\n"


def test_frames_are_numbered_from_the_start_and_differ_only_in_their_points(head, talking_take, tmp_path):
    written = export(talking_take, tmp_path / "my line.obj", head, frames(10, 13))
    assert [path.name for path in written[:3]] == ["my line.0011.obj", "my line.0012.obj", "my line.0013.obj"]
    assert names(tmp_path) == [*(path.name for path in written[:3]), "my_line.mtl"]
    first, last = (written[index].read_text().splitlines() for index in (0, 2))
    assert {one.split()[0] for one, other in zip(first[1:], last[1:], strict=True) if one != other} == {"v"}
    assert "mtllib my_line.mtl" in first
    library = (tmp_path / "my_line.mtl").read_text().splitlines()
    assert {line[7:] for line in first if line.startswith("usemtl")} == {x[7:] for x in library if x[:6] == "newmtl"}
    assert all((tmp_path / line[7:]).is_file() for line in library if line.startswith("map_Kd"))


def test_unit_and_up_axis(head, talking_take, tmp_path):
    x, y, z = points(export(talking_take, tmp_path / "a.obj", head, frames(0, 1))[0]).T
    turned = points(export(talking_take, tmp_path / "b.obj", head, frames(0, 1, unit="mm", up="z"))[0])
    assert np.abs(turned - 1000 * np.stack([x, -z, y], axis=1)).max() < 2e-3


def test_the_size_is_known_beforehand(head, talking_take, tmp_path):
    options = frames(0, 3, format="obj")
    size = sum(path.stat().st_size for path in export(talking_take, tmp_path / "a.obj", head, options)[:3])
    assert estimate_size(talking_take, head, options) == pytest.approx(size, rel=0.1)


def test_a_shorter_take_removes_our_stale_frames_and_nothing_else(head, talking_take, make_talking_take, tmp_path):
    export(talking_take, tmp_path / "a[1].obj", head, frames(0, 4))
    export(talking_take, tmp_path / "a[1].b.obj", head, frames(2, 3))
    theirs = {"a[1].0004.obj": "sculpted by hand", "a[1].0009.obj": "v 0 0 0", "a[1].obj": "v 1 1 1"}
    for name, text in theirs.items():
        (tmp_path / name).write_text(text)
    assert len(would_replace(tmp_path / "a[1].obj", ExportOptions())) == 3
    export(make_talking_take(0.1), tmp_path / "a[1].obj", head, ExportOptions(fps=10))
    assert names(tmp_path) == sorted([*theirs, "a[1].0001.obj", "a[1].mtl", "a[1].b.0003.obj", "a[1].b.mtl"])
    assert {name: (tmp_path / name).read_text() for name in theirs} == theirs


@pytest.mark.parametrize("start_frame", [None, 1001])
def test_a_range_replaces_only_its_own_frames(start_frame, head, talking_take, tmp_path):
    written = export(talking_take, tmp_path / "a.obj", head, frames(0, 3, start_frame=start_frame))[:3]
    with written[2].open("a") as frame:
        frame.write("# sculpted")
    before, options = [file.read_bytes() for file in written], frames(1, 2, start_frame=start_frame, unit="cm")
    assert would_replace(tmp_path / "a.obj", options) == [written[1]]
    export(talking_take, tmp_path / "a.obj", head, options)
    assert [file.read_bytes() == old for file, old in zip(written, before, strict=True)] == [True, False, True]


def test_a_shorter_take_does_not_remove_an_edited_frame(head, make_talking_take, tmp_path):
    last = export(make_talking_take(0.2), tmp_path / "a.obj", head, ExportOptions(fps=10))[1]
    with last.open("a") as frame:
        frame.write("# sculpted")
    with pytest.raises(LipwrightError, match=r"a\.0002\.obj .* has been changed"):
        export(make_talking_take(0.1), tmp_path / "a.obj", head, ExportOptions(fps=10))
    assert last.read_text().endswith("# sculpted")


def test_a_number_after_a_full_stop_is_part_of_the_name(head, talking_take, tmp_path):
    for name in ("sc.010", "sc.020"):
        export(talking_take, tmp_path / name, head, frames(0, 1, format="obj"))
    assert names(tmp_path) == ["sc.010.0001.obj", "sc.010.mtl", "sc.020.0001.obj", "sc.020.mtl"]


def test_a_users_own_files_are_not_written_over(head, talking_take, tmp_path):
    for name in ("a.mtl", "a.0002.obj"):
        (tmp_path / name).write_text("theirs")
    with pytest.raises(LipwrightError, match=r"a\.0002\.obj already exists"):
        export(talking_take, tmp_path / "a.obj", head, frames(0, 2))
    assert "mtllib a-2.mtl" in export(talking_take, tmp_path / "a.obj", head, frames(0, 1))[0].read_text()
    assert (tmp_path / "a.mtl").read_text() == (tmp_path / "a.0002.obj").read_text() == "theirs"


def test_a_characters_names_stay_names(head, talking_take, tmp_path):
    name = "../up\nv 9 9 9"
    meshes = tuple(replace(m, name=name, material=replace(m.material, name=name)) for m in head.character.meshes)
    puppet = Puppet(replace(head.character, name=name, meshes=meshes))
    written = export(talking_take, tmp_path / "out" / "a.obj", puppet, frames(0, 1))
    assert all(path.resolve().is_relative_to(tmp_path / "out") for path in written)
    assert points(written[0]).max() < 9
