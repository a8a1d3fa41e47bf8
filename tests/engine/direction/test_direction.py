import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipwright.engine.direction import Correction, Curve, Direction, Gesture, Key, Pin, presets
from lipwright.engine.direction.borrow import with_expression_of, with_head_of
from lipwright.engine.errors import LipwrightError
from lipwright.engine.face.channels import HEAD
from lipwright.engine.layers.performance import Performance
from lipwright.engine.layers.variant_curves import VariantCurves

BUSY = (
    Direction()
    .with_key("joy", Fraction(1), np.float32(0.5))
    .with_key("jawOpen", 2, 0.3, "add")
    .with_event(Gesture("nod", 3, 4))
    .with_event(Correction("PP", 4, 4.1))
    .with_event(Pin(5, {"jawOpen": 0.2}))
    .with_blink(6)
    .without_blink(7)
)


def test_a_slider_sets_the_whole_line_until_it_has_keys():
    level = Direction().with_value("joy", 0.4, time=2)
    assert level.value("joy", 9) == 0.4
    keyed = level.with_key("joy", 0, 0).with_value("joy", 7, time=2)
    assert [(key.time, key.value) for key in keyed.curve("joy").keys] == [(0, 0), (2, 1)]
    assert keyed.with_value("joy", 0) == Direction()


def test_retiming_moves_everything():
    assert sorted(time for time, _ in BUSY.retimed(lambda time: 2 * time).moments()) == [2, 4, 6, 8, 10, 12, 14]


def test_it_reloads_as_itself():
    assert Direction.from_json(json.loads(json.dumps(BUSY.to_json()))) == BUSY


@pytest.mark.parametrize(
    "content",
    [
        [],
        {"curves": {"control": {"boredom": {"value": 1}}}},
        {"curves": {"control": {"joy": {"keys": [{"time": "soon", "value": 1}]}}}},
        {"curves": {"control": {"lower_smoothing": {"keys": [{"time": 1, "value": 0.1}]}}}},
        {"gestures": [{"kind": "wave", "start": 0, "end": 1}]},
        {"blinks": [float("nan")]},
        {"pins": [{"time": 1, "pose": {"jawOpen": float("inf")}}]},
    ],
)
def test_damage_is_refused_in_a_sentence(content):
    with pytest.raises(LipwrightError):
        Direction.from_json(content)


@pytest.mark.parametrize("mix", [{"happy": 1}, {"joy": 1.5}, {"joy": float("nan")}])
def test_a_wrong_mix_is_refused(mix):
    with pytest.raises(LipwrightError, match="emotion"):
        Direction().with_emotions(mix)


@pytest.fixture
def presets_file(tmp_path, monkeypatch):
    monkeypatch.setattr(presets, "presets_file", lambda: tmp_path / "presets.json")
    return tmp_path / "presets.json"


def test_presets_are_kept_by_name(presets_file):
    presets.save_preset("Горечь", {"joy": 0.3, "sadness": 0.6, "fear": 0})
    presets.save_preset("Smug", {"confidence": 1})
    presets.delete_preset("Smug")
    assert presets.load_presets() == {"Горечь": {"joy": 0.3, "sadness": 0.6}}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("{", "line 1 column 2"),
        ("[]", "damaged"),
        ('{"format": "lipwright-mapping", "version": 1, "presets": {}}', "damaged"),
        (f'{{"format": "{presets.FORMAT}", "version": 1, "presets": {{"a": {{"Joy": 1}}}}}}', "'Joy' is not one"),
        (f'{{"format": "{presets.FORMAT}", "version": 1, "presets": {{"a": {{"joy": NaN}}}}}}', "joy is nan"),
        (f'{{"format": "{presets.FORMAT}", "version": 2}}', "newer"),
    ],
)
def test_presets_that_cannot_be_read_are_not_written_over(presets_file, text, reason):
    presets_file.write_text(text)
    with pytest.raises(LipwrightError, match=reason):
        presets.save_preset("Smug", {"confidence": 1})
    assert presets_file.read_text() == text


def test_a_video_lends_its_head_for_as_long_as_it_lasts(make_talking_take):
    film, line = make_talking_take(2, rate=60), make_talking_take(8)
    take = Performance(VariantCurves.finished(line), with_head_of(Direction(), film, start=3)).baked()
    assert take[HEAD][150:249] == pytest.approx(film.at(take.times[:99])[:, 52:55], abs=0.25)
    assert (take[HEAD][:125] == line[HEAD][:125]).all()
    assert (take[HEAD][275:] == line[HEAD][275:]).all()


def test_a_photo_lends_its_expression_to_the_whole_line_and_not_its_jaw(make_talking_take):
    photo = make_talking_take(0.04).with_curves({"mouthSmile": 0.75, "jawOpen": 0.5})
    direction = with_expression_of(Direction(), photo)
    assert direction.value("mouthSmileLeft", 60, "expression") == 0.75
    assert "jawOpen" not in direction.curves["expression"]


@given(st.lists(st.tuples(st.integers(0, 40).map(lambda n: n * 4e-5), st.floats(-2, 2)), min_size=1))
def test_keys_added_one_by_one_are_those_added_at_once(keys):
    one_by_one = Direction()
    for time, value in keys:
        one_by_one = one_by_one.with_key("joy", time, value)
    assert one_by_one == Direction().with_curve("joy", Curve(tuple(Key(*key) for key in keys)))


def test_adding_a_key_does_not_look_at_every_other():
    looked_at = set()

    class Watched(Key):
        def __getattribute__(self, name):
            looked_at.add(id(self))
            return super().__getattribute__(name)

    direction = Direction().with_curve("joy", Curve(tuple(Watched(time, 0.5) for time in range(1000))))
    looked_at.clear()
    assert len(direction.with_key("joy", 300.5, 1).curve("joy").keys) == 1001
    assert 0 < len(looked_at) < 30
