import io
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from lipwright.engine.characters import load_character
from lipwright.engine.characters.fbx import graph, nodes
from lipwright.engine.characters.fbx.nodes import Node
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.formats import ExportOptions, export
from lipwright.engine.formats.fbx import records
from lipwright.engine.formats.fbx.document import TICKS_PER_SECOND, ticks
from lipwright.engine.formats.fbx.static import euler_angles
from lipwright.engine.timing.rates import NTSC_RATES

NTSC = Fraction(30000, 1001)


def saved(*top):
    file = io.BytesIO()
    records.write(top, file)
    return file.getvalue()


def outline(node, path=()):
    """Each kind of record in a tree, as its path and the types of its values."""
    for child in node.children:
        here = (*path, f"{child.name}:{child.values[2]}" if node.name == "Objects" else child.name)
        if child.name not in ("P", "C"):
            yield here, tuple(getattr(value, "dtype", type(value)) for value in child.values)
            yield from outline(child, here)


def settings(model):
    return {row.values[0]: row.values[4:] for row in model["Properties70"].children}


@pytest.mark.parametrize("rig", ["default", "rocketbox", "ict"])
def test_ufbx_accepts_a_new_scene(rig, rigs, talking_take, read_with_ufbx, tmp_path):
    puppet = Puppet(replace(rigs(rig).character, source=None))
    character, options = puppet.character, ExportOptions(fps=NTSC, preset="unreal")
    found = read_with_ufbx(export(talking_take, tmp_path / "line.fbx", puppet, options)[0])
    assert found["warnings"] == []
    assert (found["fps"], found["metres"], found["up"]) == (pytest.approx(29.97, abs=1e-3), 0.01, "POSITIVE_Z")
    assert found["span"] == pytest.approx([0, float(59 / NTSC)])
    assert set(found["meshes"]) == {mesh.name.replace("tongue", "tongue_mesh") for mesh in character.meshes}
    assert set(found["bones"]) - {"skeleton_root"} == set(character.joint_names)
    assert min(found["shape_sizes"]) > 0
    assert (found["interpolations"], found["bind_poses"]) == (["LINEAR"], 1)
    last = puppet.pose(talking_take, range(59, 60), NTSC).weights[0]
    assert found["last_weights"] == pytest.approx(dict(zip(character.shape_names, last, strict=True)), abs=1e-5)


def test_ten_minutes_at_ntsc_end_on_the_right_frame(head, make_talking_take, read_with_ufbx, tmp_path):
    options = ExportOptions(fps=NTSC, animation_only=True)
    found = read_with_ufbx(export(make_talking_take(600), tmp_path / "long.fbx", head, options)[0])
    assert found["span"][1] * NTSC == pytest.approx(17982, abs=1e-6)


@pytest.mark.parametrize("rate", [12, 25, Fraction(25, 2), Fraction(24000, 1001), Fraction(60000, 1001)], ids=str)
def test_the_rate_reads_back(rate, head, talking_take, read_with_ufbx, tmp_path):
    (path,) = export(talking_take, tmp_path / "line.fbx", head, ExportOptions(fps=rate, animation_only=True))
    assert read_with_ufbx(path)["fps"] == pytest.approx(float(rate), abs=1e-3)


def test_animation_only_keeps_names_and_curves_but_no_geometry(head, talking_take, read_with_ufbx, tmp_path):
    whole, alone = (
        read_with_ufbx(export(talking_take, tmp_path / "line.fbx", head, ExportOptions(animation_only=only))[0])
        for only in (False, True)
    )
    assert (alone["last_weights"], alone["bones"]) == (whole["last_weights"], whole["bones"])
    assert set(alone["meshes"].values()) == {3}


def test_every_shape_has_a_name_of_its_own_as_maya_needs(head, talking_take, tmp_path):
    root = nodes.parse(export(talking_take, tmp_path / "line.fbx", head)[0].read_bytes())
    objects = {node.values[0]: (node.values[1].split("\0")[0], node.values[2]) for node in root["Objects"].children}
    links = [(objects[link.values[1]], objects.get(link.values[2])) for link in root["Connections"].children]
    shapes = [(name, channel) for (name, kind), channel in links if kind == "Shape"]
    assert {name for name, _ in shapes} == set(head.character.shape_names)
    assert all(channel == (name, "BlendShapeChannel") for name, channel in shapes)


def test_the_records_are_those_that_maya_writes(head, talking_take, shared, tmp_path):
    files = ("rocketbox_Male_Adult_03_facial.fbx", "ufbx/maya_blend_inbetween_7500_binary.fbx")
    rich, plain = (nodes.parse((shared / "characters" / name).read_bytes()) for name in files)
    ours = nodes.parse(export(talking_take, tmp_path / "line.fbx", head)[0].read_bytes())
    assert [node.name for node in ours.children] == [node.name for node in plain.children]
    # Those files embed no picture.
    assert {path[-1] for path, _ in set(outline(ours)) - {*outline(rich), *outline(plain)}} <= {"Content"}
    # These are optional, and the reader has defaults for them.
    absent = {path for path, _ in set(outline(plain)) - set(outline(ours))}
    assert all({"PropertyTemplate", "Properties70", "Edges", "NormalsW"} & set(path) for path in absent), absent


def test_an_fbx_rig_in_another_unit_keeps_its_joint_orients_and_vertex_order(rigs, talking_take, tmp_path):
    puppet = rigs("rocketbox")
    source = nodes.parse(puppet.character.source.read_bytes())["Objects"]
    (path,) = export(talking_take, tmp_path / "line.fbx", puppet, ExportOptions(unit="m"))
    ours = nodes.parse(path.read_bytes())["Objects"]
    assert graph.read(path)[0].number("UnitScaleFactor") == 100
    original = {model.values[1]: settings(model) for model in source.all("Model")}
    for model in ours.all("Model"):
        if model.values[2] == "LimbNode":
            for field in ("PreRotation", "Lcl Rotation"):
                pair = settings(model)[field], original[model.values[1]].get(field, (0, 0, 0))
                first, second = Rotation.from_euler("xyz", pair, degrees=True)
                assert first.approx_equal(second, atol=1e-4), (model.values[1], field)
    polygons = [np.sort(objects["Geometry"]["PolygonVertexIndex"].values[0]) for objects in (ours, source)]
    assert np.array_equal(*polygons)


def test_lipwright_opens_its_own_file(head, talking_take, tmp_path):
    character = load_character(export(talking_take, tmp_path / "line.fbx", head, ExportOptions(preset="unreal"))[0])
    assert character.shape_names == head.character.shape_names
    assert character.world_rest[:, :3, 3] == pytest.approx(head.character.world_rest[:, :3, 3], abs=1e-6)


@given(st.sampled_from([*NTSC_RATES, Fraction(24), Fraction(1000), Fraction(997, 7)]), st.integers(0, 10**7))
def test_a_key_is_on_its_frames_first_tick(rate, frame):
    assert 0 <= int(ticks(np.array([frame]), rate)[0]) - frame * TICKS_PER_SECOND / rate <= 1


@given(st.tuples(*[st.floats(-180, 180) | st.sampled_from([90.0, -90.0])] * 3))
def test_euler_angles_give_the_rotation_back_even_in_gimbal_lock(angles):
    rotation = Rotation.from_euler("xyz", angles, degrees=True)
    assert Rotation.from_euler("xyz", euler_angles(rotation.as_matrix()), degrees=True).approx_equal(rotation, 1e-7)


values = st.booleans() | st.integers(-(2**31), 2**31 - 1) | st.floats(allow_nan=False) | st.text() | st.binary()
trees = st.recursive(
    st.builds(Node, st.just("Leaf"), st.lists(values, max_size=4).map(tuple)),
    lambda children: st.builds(Node, st.just("Branch"), st.just(()), st.lists(children, max_size=3)),
    max_leaves=8,
)


@given(st.lists(trees, max_size=3))
def test_nodes_read_back(top):
    data = saved(*top)
    assert nodes.parse(data).children == top
    assert len(data) % 16 == 0


@given(st.data())
def test_damage_is_a_value_error_or_goes_unnoticed(data):
    whole = bytearray(saved(Node("Mesh", ("name", 1.5), [Node("Points", (np.arange(400.0),))])))
    whole[data.draw(st.integers(0, 130))] = data.draw(st.integers(0, 255))
    try:
        root = nodes.parse(bytes(whole[: data.draw(st.integers(0, len(whole)))]))
    except ValueError:
        return
    assert len(root.children) <= 1


def test_small_arrays_cannot_add_up_to_too_much_memory(monkeypatch):
    data = saved(*(Node("Zeros", (np.zeros(1000),)) for _ in range(3)))
    monkeypatch.setattr(nodes, "MOST_INFLATED", 20_000)
    with pytest.raises(ValueError, match="its arrays would take more than"):
        nodes.parse(data)


def test_a_value_cannot_run_into_the_next_record():
    data = saved(Node("A", ("four",)), Node("B", ("more text",)))
    with pytest.raises(ValueError, match="past the end of its record"):
        nodes.parse(data.replace(b"\4\0\0\0four", b"\6\0\0\0four"))


def test_records_that_were_packed_earlier_are_written_as_the_same_bytes():
    first, last = Node("A", ("x",), [Node("B", (np.arange(999.0),), [Node("C", (1,))])]), Node("D", (2.0,))
    packed = Node("Objects", (), [records.Included("", records=records.Records([first])), last])
    for before in (Node("Name", ("a",)), Node("Name", ("a longer one",))):
        assert saved(before, packed) == saved(before, Node("Objects", (), [first, last]))
