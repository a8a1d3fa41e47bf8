from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lipwright.engine.characters.fbx import graph, nodes
from lipwright.engine.direction.key_reduction import STRETCH, thin
from lipwright.engine.face.mapping import Mapping
from lipwright.engine.face.poses import Poses
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.face.take import Take
from lipwright.engine.formats import PARTS, ExportOptions, export, read_take
from lipwright.engine.formats.common import cubic
from lipwright.engine.formats.common.keys import closures
from lipwright.engine.formats.fbx.document import TICKS_PER_SECOND

NOTHING = np.zeros(0, int)


def played(values, keys):
    return np.stack([np.interp(np.arange(len(values)), keys, column[keys]) for column in values.T], axis=1)


def shape_curves(path):
    """Read each shape's key times in seconds, and its weights."""
    root = nodes.parse(path.read_bytes())
    objects = {node.values[0]: node for node in root["Objects"].children}
    owner = {link.values[1]: link.values[2] for link in root["Connections"].children if link.values[0] == "OP"}
    return {
        target.values[1].split("\0")[0]: (c["KeyTime"].values[0] / TICKS_PER_SECOND, c["KeyValueFloat"].values[0] / 100)
        for c in root["Objects"].all("AnimationCurve")
        if (target := objects[owner[owner[c.values[0]]]]).name == "Deformer"
    }


@given(arrays(float, st.tuples(st.integers(1, 60), st.integers(1, 3)), elements=st.floats(0, 1)), st.floats(0, 1))
def test_thinned_curves_stay_within_the_tolerance(values, tolerance):
    keys = thin(values, tolerance, NOTHING)
    assert (keys[0], keys[-1]) == (0, len(values) - 1)
    assert np.abs(played(values, keys) - values).max() <= tolerance + 1e-12


def test_a_long_curve_has_no_seams_and_few_keys():
    values = np.sin(np.arange(2 * STRETCH + 77) / 40)[:, None]
    keys = thin(values, 0.01, NOTHING)
    assert np.abs(played(values, keys) - values).max() <= 0.01
    assert len(keys) < len(values) / 8


def test_a_closure_is_its_first_tightest_and_last_frames():
    assert closures(np.array([1, 9, 2, 0, 1, 1, 9, 9, 0.5])).tolist() == [0, 0, 0, 2, 3, 5, 8, 8, 8]


@pytest.mark.parametrize("tolerance", [0.02, 0.9])
def test_every_closure_survives_any_tolerance(tolerance, head, make_talking_take, tmp_path):
    take, rate = make_talking_take(6), Fraction(24)
    poses = head.pose(take, range(144), rate)
    options = ExportOptions(fps=rate, animation_only=True, tolerance=tolerance)
    curves = shape_curves(export(take, tmp_path / "thin.fbx", head, options)[0])
    weights = np.stack([np.interp(np.arange(144) / 24, *curves[name]) for name in head.character.shape_names], axis=1)
    gap, thinned = head.lip_gap(poses), head.lip_gap(Poses(weights, poses.joints, poses.rotations))
    assert (gap <= 2).sum() >= 12
    assert thinned[gap <= 2] == pytest.approx(gap[gap <= 2], abs=1e-3)
    assert len(curves["browInnerUp"][0]) < 20


def test_by_default_a_moving_shape_has_a_key_on_every_frame(head, talking_take, tmp_path):
    curves = shape_curves(export(talking_take, tmp_path / "line.fbx", head, ExportOptions(animation_only=True))[0])
    assert curves["jawOpen"][0] == pytest.approx(np.arange(60) / 30)


def test_shapes_that_nothing_drives_get_no_curve(rigs, talking_take, tmp_path):
    puppet = rigs("rocketbox")
    curves = shape_curves(export(talking_take, tmp_path / "line.fbx", puppet, ExportOptions(animation_only=True))[0])
    assert set(curves) == set(puppet.mapping.shape_names) < set(puppet.character.shape_names)


def test_a_sine_on_one_shape_arrives_smooth_with_a_linear_key_on_every_frame(head, tmp_path):
    take = Take.resting(Fraction(2), Fraction(50))
    take = take.with_curves({"browInnerUp": 0.5 + 0.4 * np.sin(3 * take.times)})
    (path,) = export(take, tmp_path / "sine.fbx", head, ExportOptions(fps=30, animation_only=True))
    times, weights = shape_curves(path)["browInnerUp"]
    assert times == pytest.approx(np.arange(60) / 30)
    assert weights == pytest.approx(0.5 + 0.4 * np.sin(3 * times), abs=2e-3)
    curves = nodes.parse(path.read_bytes())["Objects"].all("AnimationCurve")
    constant, linear, cubic = 2, 4, 8
    assert {curve["KeyAttrFlags"].values[0][0] & (constant | linear | cubic) for curve in curves} == {linear}


def test_a_blink_ten_minutes_in_at_29_97_fps_has_not_drifted(head, tmp_path):
    take = Take.resting(Fraction(600), Fraction(50))
    take = take.with_curves({"eyeBlink": np.clip(1 - np.abs(take.times - 599) / 0.1, 0, 1)})
    (path,) = export(take, tmp_path / "long.fbx", head, ExportOptions(fps=29.97, animation_only=True))
    times, weights = shape_curves(path)["eyeBlinkLeft"]
    assert (len(times), times[weights.argmax()]) == (17_983, pytest.approx(599, abs=1 / 60))
    (path,) = export(take, tmp_path / "long.csv", head, ExportOptions(fps=29.97, start=598))
    shut = max((line.split(",") for line in path.read_text().splitlines()[1:]), key=lambda row: row[2])
    assert shut[0] == "00:00:00:58.058"  # Frame 17,952, which is 29 after the range's first.


@given(
    arrays(float, st.tuples(st.integers(2, 60), st.integers(1, 2)), elements=st.floats(0, 1)),
    st.floats(0.001, 0.3),
    st.integers(0, 60),
)
def test_cubic_curves_stay_within_the_tolerance_also_between_frames(values, tolerance, most):
    exact = np.arange(0, len(values), 7)
    curve = cubic.fit(values, tolerance, exact, most)
    frames = np.arange(len(values))
    assert np.abs(curve.at(frames) - values).max() <= tolerance + 1e-9
    assert np.abs(curve.at(exact) - values[exact]).max() <= cubic.EXACT + 1e-9
    assert np.abs(curve.at(frames + 0.5) - 0.5).max() <= 0.5 + tolerance + 1e-9


def test_cubic_keys_are_at_the_extremes_and_the_ends_of_holds_with_flat_tangents():
    values = np.r_[np.zeros(20), 0.5 - 0.5 * np.cos(np.arange(40) * np.pi / 10), np.zeros(900)]
    curve = cubic.fit(values[:, None], 0.02, NOTHING, 100)
    assert curve.times.tolist() == [0, 20, 30, 40, 50, 60, 959] and not curve.slopes.any()


def test_the_fewest_keys_use_spans_that_least_squares_cannot_fit():
    noisy = np.random.default_rng(0).uniform(-0.019, 0.019, (17, 40)) + np.linspace(0, 1, 17)[:, None] ** 2
    noisy[[0, -1]] = [[0], [1]]
    curve = cubic.fit(noisy, 0.02, NOTHING, 0)
    assert len(curve.times) < 5 and np.abs(curve.at(np.arange(17)) - noisy).max() <= 0.02


def test_speech_has_at_most_eight_cubic_keys_a_second(head, performer, sample, tmp_path):
    take = performer.animate(sample)
    curves = shape_curves(
        export(take, tmp_path / "line.fbx", head, ExportOptions(keys="cubic", animation_only=True))[0]
    )
    assert 3 < max(len(times) for times, _ in curves.values()) / take.duration <= 8


@pytest.mark.parametrize(
    ("part", "shapes", "joints"),
    [
        ("mouth", 28, {"tongue"}),
        ("upper", 10, set()),
        ("eyes", 14, {"eyeLeft", "eyeRight"}),
        ("head", 0, {"neck", "head"}),
    ],
)
def test_the_parts_that_are_left_out_get_no_curves(part, shapes, joints, head, talking_take, tmp_path):
    whole, alone = (
        export(talking_take, tmp_path / name, head, ExportOptions(animation_only=True, parts=parts))[0]
        for name, parts in (("whole.fbx", PARTS), ("alone.fbx", [part]))
    )
    every, curves = shape_curves(whole), shape_curves(alone)
    assert len(curves) == shapes and all(np.array_equal(curves[name], every[name]) for name in curves)
    assert {
        item.name for item in graph.read(alone)[1] if item.connected("AnimationCurveNode", to="Lcl Rotation")
    } == joints


def test_parts_that_a_rig_lacks_get_a_warning(head, talking_take, tmp_path, caplog):
    jaw_only = Puppet(head.character, Mapping({"jawOpen": {"jawOpen": 1.0}}))
    for part, warns in (("mouth", False), ("upper", True)):
        export(talking_take, tmp_path / f"{part}.glb", jaw_only, ExportOptions(parts=[part]))
        assert ("nothing that moves" in caplog.text) == warns


def test_a_format_with_every_channel_has_the_other_parts_at_rest(talking_take, tmp_path):
    take = read_take(export(talking_take, tmp_path / "line.take", options=ExportOptions(parts=["mouth"]))[0])
    assert np.array_equal(take["jawOpen"], talking_take["jawOpen"])
    assert not take["headYaw", "eyeBlinkLeft", "eyeYawLeft", "browInnerUp"].any()
