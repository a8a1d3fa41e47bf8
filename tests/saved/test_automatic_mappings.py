"""A project with the user's own character and no mapping of theirs exports as it did when it was saved."""

import json
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import pytest

from lipwright.engine import load_project, load_puppet, save_project
from lipwright.engine.characters import load_character
from lipwright.engine.face import automap
from lipwright.engine.face.mapping import Mapping
from lipwright.engine.face.naming_schemes import SHAPE_SPELLINGS, SINCE_VERSION_1, VISEME_SPELLINGS
from lipwright.engine.formats.glb import write_character
from lipwright.engine.project import Media, Project
from lipwright.engine.project.relink import up_to_date

SHAPES = {"A": "jawOpen", "O": "mouthFunnel", "U": "mouthPucker", "EYE_DEF_C": "eyeBlinkLeft", "jawLeft": "jawLeft"}


def write_rig(path, names):
    head = load_character("default")
    skin = replace(head.meshes[0], shapes={name: head.meshes[0].shapes[SHAPES[name]] for name in names})
    write_character(replace(head, meshes=(skin,), mapping=None), path)
    return path


@pytest.fixture
def rig(tmp_path):
    return write_rig(tmp_path / "rig.glb", SHAPES)


def mapping_in(path):
    return load_puppet(*load_project(path).character_of(None)).mapping


def test_an_older_project_is_mapped_by_names_as_it_was(rig, tmp_path):
    with ZipFile(Path(__file__).parent / "project-2.lipwright") as old, ZipFile(path := tmp_path / "p.zip", "w") as new:
        content = json.loads(old.read("project.json")) | {"mapping": None}
        content["character"]["path"] = rig.name
        for name in old.namelist():
            new.writestr(name, json.dumps(content) if name == "project.json" else old.read(name))
    released = Mapping({"aa": {"A": 1}, "oh": {"O": 1}, "ou": {"U": 1}}, {"neck": "neck", "head": "head"}, version=1)
    assert mapping_in(path) == released and "eyeBlinkLeft" in load_puppet(rig).mapping.shapes
    save_project(load_project(path), again := tmp_path / "again.lipwright")
    assert mapping_in(again) == released


def test_older_projects_get_no_new_spellings():
    assert len({*SHAPE_SPELLINGS, *VISEME_SPELLINGS} - SINCE_VERSION_1) == 156


def test_a_project_records_its_automatic_mapping_until_the_rig_changes(rig, tmp_path, monkeypatch):
    approved = load_puppet(rig).mapping
    save_project(Project(character=Media.of(rig)), path := tmp_path / "p.lipwright")
    monkeypatch.setattr(automap, "automatic_mapping", lambda _: Mapping({"aa": {"A": 0.5}}))
    assert mapping_in(path) == approved
    write_rig(rig, ["A"])
    assert mapping_in(path).shapes == {"aa": {"A": 0.5}}


def test_a_shape_that_a_rig_gains_is_driven(rig, tmp_path):
    save_project(Project(character=Media.of(write_rig(rig, "AOU"))), path := tmp_path / "p.lipwright")
    write_rig(rig, SHAPES)
    assert "eyeBlinkLeft" in load_puppet(*up_to_date(load_project(path), path).character_of(None)).mapping.shapes
