import json
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipwright.engine.characters import load_puppet
from lipwright.engine.errors import LipwrightError
from lipwright.engine.face.mapping import FORMAT, ROLES, TARGETS, Mapping
from lipwright.engine.face.puppet import Puppet

NAMES = st.text(min_size=1)
GAINS = st.dictionaries(NAMES, st.floats(-2, 2), min_size=1, max_size=3)


def saved(**content):
    return json.dumps({"format": FORMAT, "version": 1} | content)


@given(st.dictionaries(st.sampled_from(TARGETS), GAINS, max_size=4), st.dictionaries(st.sampled_from(ROLES), NAMES))
def test_a_saved_mapping_comes_back_the_same(tmp_path, shapes, joints):
    Mapping(shapes, joints).save(tmp_path / "rig.json")
    assert Mapping.load(tmp_path / "rig.json") == Mapping(shapes, joints)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_mapping_as_notepad_saves_it(tmp_path, encoding):
    (tmp_path / "rig.json").write_text(saved(joints={"head": "Tête"}), encoding)
    assert Mapping.load(tmp_path / "rig.json").joints == {"head": "Tête"}


def test_a_mapping_may_hold_its_authors_notes(tmp_path):
    text = saved(note="One", also="Two", about={"rig": 3}, joints={"head": "skull"})
    (tmp_path / "rig.json").write_text(text.replace("also", "note"))
    assert Mapping.load(tmp_path / "rig.json").joints == {"head": "skull"}


def test_a_mapping_need_not_be_saved_to_be_used():
    mapping = Mapping({"jawOpen": {"mouthFunnel": 1}})
    assert load_puppet(mapping=mapping).mapping == mapping


def test_edits_leave_the_original_alone():
    first = Mapping().with_shapes("jawOpen", {"open": 1}).with_joint("head", "skull")
    assert first.with_shapes("jawOpen", {}).with_joint("head", None) == Mapping()
    assert first == Mapping({"jawOpen": {"open": 1}}, {"head": "skull"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"format": ,}', "line 2"),
        ("[]", "is not a mapping"),
        (saved(shapes={"jawOpen": {"a": 1}, "aa": {}}).replace("aa", "jawOpen"), '"jawOpen" is there twice'),
        (saved(joints={"head": "a", "neck": "b"}).replace("neck", "head"), '"head" is there twice'),
        (saved(joint={"head": "skull"}), '"joint" must be named "joints"'),
        (saved(jawOpen={"open": 1}), '"jawOpen" must be inside "shapes"'),
        (saved(version=3), "newer Lipwright"),
        (saved(transforms={"jawOpen": {"head": {"turn": [1, 2]}}}), '"transforms" is not valid'),
        (saved(transforms={"jawOpen": {"head": {"shift": [0, float("nan"), 0]}}}), '"transforms" is not valid'),
        (saved(transforms={"jawopen": {}}), "'jawopen' in \"transforms\" is neither"),
        (saved(transforms={"jawOpen": {"chin": {"turn": [9, 0, 0]}}}), "names 'chin', which"),
        (saved(version=2, shapes={"jawOpen": {"browInnerUp": 0}}), "cannot visibly speak"),
        (saved(shapes={"jawopen": {"open": 1}}), "'jawopen' is neither"),
        (saved(shapes={"jawOpen": "open"}), "jawOpen must be written as"),
        (saved(shapes={"jawOpen": {"open": float("nan")}}), "jawOpen must be written as"),
        (saved(joints={"skull": "head"}), "'skull' is not one of the roles"),
        (saved(shapes={"jawOpen": {"open": 1}}), "names 'open', which"),
        (saved(shapes={"cheekPuff": {"cheekPuff": 1}}), "moves no mouth"),
    ],
)
def test_a_bad_mapping_is_refused_with_its_fault(tmp_path, text, message):
    (tmp_path / "rig.json").write_text(text)
    with pytest.raises(LipwrightError, match=message):
        load_puppet(mapping=tmp_path / "rig.json")


def test_a_newer_mapping_inside_a_character_is_refused_too(head):
    with pytest.raises(LipwrightError, match="newer Lipwright"):
        Puppet(replace(head, mapping={"version": 3}))


JSON = st.recursive(
    st.none() | st.floats() | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=1) | st.dictionaries(st.sampled_from(["jawOpen", "head", "x"]), inner),
)


@given(JSON, JSON)
def test_any_json_is_refused_or_can_be_posed(head, shapes, joints):
    with suppress(LipwrightError):
        puppet = Puppet(head, Mapping.from_json({"shapes": shapes or {}, "joints": joints or {}}, "of the test"))
        assert np.isfinite(puppet.preview("jawOpen").weights).all()
