import copy
import json
import shutil
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lipwright.engine.characters import DEFAULT_HEAD, load_character, load_puppet
from lipwright.engine.characters.gltf.document import GltfDocument
from lipwright.engine.errors import LipwrightError
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.formats import ExportOptions, export
from lipwright.engine.formats.glb import write_character
from lipwright.engine.formats.glb.builder import Builder

GLTF_RIGS = ["cool_banana.vrm", "made_ict_LR_draco.glb", "valid_Black_F_1_Casual.glb", "made_valid_ktx2.glb"]


def test_the_validator_accepts_the_default_head(head, talking_take, gltf_errors, tmp_path):
    rebuilt = Puppet(replace(head.character, source=None))
    paths = [
        *export(talking_take, tmp_path / "kept.glb", head),
        *export(talking_take, tmp_path / "thinned.glb", rebuilt, ExportOptions(tolerance=0.02)),
        *export(talking_take, tmp_path / "still.glb", head, ExportOptions(end=Fraction(1, 100))),
    ]
    assert gltf_errors(*paths) == [[], [], []]


def test_the_validator_accepts_an_fbx_rig(rigs, talking_take, gltf_errors, tmp_path):
    assert gltf_errors(*export(talking_take, tmp_path / "line.glb", rigs("rocketbox"))) == [[]]


@pytest.mark.parametrize("name", GLTF_RIGS)
def test_a_gltf_rig_comes_back_as_itself_plus_an_animation(name, shared, talking_take, gltf_errors, tmp_path):
    source = shared / "characters" / name
    path, *beside = export(talking_take, tmp_path / "line.glb", load_puppet(source))
    assert beside == [tmp_path / "line.vrma"] * name.endswith(".vrm")
    before, after = GltfDocument.open(source), GltfDocument.open(path)
    assert after.buffer(0)[: len(before.buffer(0))] == before.buffer(0)
    assert after.json["animations"][-1]["name"] == "line"
    assert after.json["asset"].pop("extras").keys() == {"lipwright"}
    for key in before.json.keys() - {"buffers"}:
        grown = key in ("animations", "accessors", "bufferViews")
        assert (after.json[key][: len(before.json[key])] if grown else after.json[key]) == before.json[key]
    old_errors, new_errors = gltf_errors(source, path)
    assert sorted(new_errors) == sorted(old_errors)


def test_a_text_gltf_with_files_beside_it_and_matrices_becomes_one_file(talking_take, gltf_errors, tmp_path):
    source = GltfDocument.open(DEFAULT_HEAD)
    text = copy.deepcopy(source.json)
    (tmp_path / "rig").mkdir()
    (tmp_path / "rig" / "first.bin").write_bytes(b"odd")
    (tmp_path / "rig" / "mesh data.bin").write_bytes(source.buffer(0))
    text["buffers"] = [{"uri": "first.bin", "byteLength": 3}, text["buffers"][0] | {"uri": "mesh%20data.bin"}]
    for view in text["bufferViews"]:
        view["buffer"] = 1
    (tmp_path / "rig" / "picture").write_bytes(source.image(0))
    text["images"][0] = {"uri": "picture"}
    for index in text["skins"][0]["joints"]:
        node, matrix = text["nodes"][index], np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = Rotation.from_quat(node.pop("rotation")).as_matrix(), node.pop("translation")
        node["matrix"] = matrix.T.ravel().tolist()
    (tmp_path / "rig" / "head.gltf").write_text(json.dumps(text))

    (path,) = export(talking_take, tmp_path / "line.glb", load_puppet(tmp_path / "rig" / "head.gltf"))
    shutil.rmtree(tmp_path / "rig")
    assert gltf_errors(path) == [[]]
    assert GltfDocument.open(path).image(0) == source.image(0)
    assert np.array_equal(load_character(path).meshes[0].vertices, load_character(DEFAULT_HEAD).meshes[0].vertices)


def test_a_mesh_whose_first_primitive_has_no_targets_is_exported(talking_take, tmp_path):
    source = GltfDocument.open(DEFAULT_HEAD)
    parts = next(mesh for mesh in source.json["meshes"] if "weights" in mesh)["primitives"]
    parts.insert(0, {key: value for key, value in parts[0].items() if key != "targets"})
    Builder(source.json, bytearray(source.buffer(0))).save(tmp_path / "rig.glb")
    (path,) = export(talking_take, tmp_path / "line.glb", load_puppet(tmp_path / "rig.glb"))
    assert GltfDocument.open(path).json["animations"][-1]["name"] == "line"


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("nodes", {"rotation": [0, 0, 0, 0]}),
        ("nodes", {"rotation": None, "matrix": None}),
        ("bufferViews", {"extensions": None}),
        ("buffers", {"extensions": {}}),
        (None, {"animations": None}),
    ],
)
def test_what_the_loader_tolerates_is_exported(kind, fields, talking_take, gltf_errors, tmp_path):
    source = GltfDocument.open(DEFAULT_HEAD)
    source.json["scenes"][0]["extras"] = {"owner": None}
    for item in source.json[kind] if kind else [source.json]:
        if kind != "nodes" or item["name"] == "head":
            item.update(fields)
    Builder(source.json, bytearray(source.buffer(0))).save(tmp_path / "rig.glb")
    (path,) = export(talking_take, tmp_path / "line.glb", load_puppet(tmp_path / "rig.glb"))
    written = GltfDocument.open(path)
    assert gltf_errors(path) == [[]] and written.image(0) == source.image(0)
    assert written.json["scenes"][0]["extras"] == {"owner": None}


def test_a_source_that_is_gone_gets_a_message(talking_take, tmp_path):
    puppet = load_puppet(shutil.copy(DEFAULT_HEAD, tmp_path))
    puppet.character.source.unlink()
    with pytest.raises(LipwrightError, match="moved or changed"):
        export(talking_take, tmp_path / "line.glb", puppet)


def test_a_saved_character_loads_as_it_was(head, talking_take, tmp_path):
    write_character(head.character, tmp_path / "head.glb")
    again = load_puppet(tmp_path / "head.glb")
    first, second = (np.concatenate(p.deform(p.pose(talking_take, range(1), Fraction(30)), 0)) for p in (head, again))
    assert np.abs(first - second).max() < 1e-5
    assert [m.material.texture for m in again.character.meshes] == [m.material.texture for m in head.character.meshes]
