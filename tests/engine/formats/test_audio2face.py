import json
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipwright.engine import ExportOptions, LipwrightError, export, read_take
from lipwright.engine.face.channels import GAZE, HEAD, SHAPES

NTSC = Fraction(30000, 1001)
FOREIGN = {
    "exportFps": 25,
    "facsNames": ["JawOpen", "eyeLookUp_L", "earWiggle"],
    "weightMat": [[0, 0.5, 1], [1.2, 0, 1]],
}


def written(path, content):
    path.write_text(json.dumps(content))
    return path


def test_it_holds_what_the_viewport_shows(tmp_path, head, talking_take):
    [path] = export(talking_take, tmp_path / "line.json", head, ExportOptions(fps=NTSC, start=Fraction(1)))
    content, poses = json.loads(path.read_text()), head.pose(talking_take, range(30, 60), NTSC)
    assert content["exportFps"] == pytest.approx(29.97, abs=1e-3)
    assert (content["numFrames"], content["numPoses"], content["facsNames"]) == (30, 52, list(SHAPES))
    assert {"head", "eyeLeft", "eyeRight"} <= set(content["joints"])
    np.testing.assert_allclose(content["weightMat"], poses.weights, atol=1e-6)
    np.testing.assert_allclose(content["rotations"], poses.rotations, atol=1e-6)
    assert np.shape(content["translations"]) == (30, len(content["joints"]), 3)


def test_a_take_of_several_batches_is_one_table(tmp_path, head, make_talking_take):
    [path] = export(make_talking_take(70), tmp_path / "long.json", head)
    assert np.shape(json.loads(path.read_text())["weightMat"]) == (2100, 52)


@pytest.mark.parametrize("rig", ["default", "rocketbox"])
def test_it_reads_back_with_head_and_eyes(tmp_path, rigs, talking_take, rig):
    back = read_take(export(talking_take, tmp_path / "line.json", rigs(rig), ExportOptions(fps=Fraction(50)))[0])
    assert (back.rate, back.duration) == (50, 2)
    np.testing.assert_allclose(back[HEAD], talking_take[HEAD], atol=1e-3)
    np.testing.assert_allclose(back["eyeBlinkLeft"], talking_take["eyeBlinkLeft"], atol=1e-4)
    assert np.corrcoef(back["jawOpen"], talking_take["jawOpen"])[0, 1] > 0.99
    if rig == "default":
        np.testing.assert_allclose(back[GAZE], talking_take[GAZE], atol=1e-3)


def test_a_vowel_rigs_file_still_opens_a_jaw(tmp_path, rigs, talking_take):
    back = read_take(export(talking_take, tmp_path / "line.json", rigs("banana"), ExportOptions(fps=Fraction(50)))[0])
    assert np.corrcoef(back["jawOpen"], talking_take["jawOpen"])[0, 1] > 0.9


def test_another_programs_file_is_read_by_its_names(tmp_path, caplog):
    take = read_take(written(tmp_path / "theirs.json", FOREIGN))
    assert take.rate == 25
    np.testing.assert_allclose(take[("jawOpen", "eyePitchLeft")], [[0, 15], [1, 0]], atol=1e-5)
    assert caplog.messages[0].endswith("dropped: earWiggle.")


def test_the_apps_own_46_poses_all_arrive(shared, caplog):
    source = shared / "curves" / "audio2face-46-poses.json"
    content, take = json.loads(source.read_text()), read_take(source)
    poses = dict(zip(content["facsNames"], np.transpose(content["weightMat"]), strict=True))
    expected = {
        "mouthSmileLeft": poses["lipCornerPullerL"],
        "mouthStretchRight": poses["lipStretcherR"],
        "mouthRollUpper": poses["lipSuck"],
        "jawRight": poses["jawSlideRight"],
        "eyeLookOutRight": poses["eyesLookRight"],
        "jawOpen": poses["jawDrop"] + poses["jawDropLipTowards"],
    }
    np.testing.assert_allclose(take[tuple(expected)].T, list(expected.values()), atol=1e-6)
    assert not caplog.messages


def test_the_microservices_csv_is_read_at_its_rate(shared, caplog):
    source = shared / "curves" / "audio2face-3d.csv"
    take, table = read_take(source), np.loadtxt(source, delimiter=",", skiprows=1)
    assert (take.rate, take.duration) == (30, 2) and not caplog.messages
    np.testing.assert_allclose(take[SHAPES], table[:, 2:54], atol=1e-6)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"mouthCues": []}, 'no "facsNames"'),
        (FOREIGN | {"exportFps": None}, 'no "exportFps"'),
        (FOREIGN | {"weightMat": [[0, 0, 0], [0, 0]]}, "damaged"),
        (FOREIGN | {"weightMat": [[None, 0, 0]]}, "damaged"),
        (FOREIGN | {"weightMat": []}, "damaged"),
        (FOREIGN | {"facsNames": ["one", "two", "three"]}, "no mouth curve"),
        (FOREIGN | {"weightMat": [[80, 0, 0]]}, "weights go from 0 to 1"),
        (FOREIGN | {"lipwrightRig": {"version": 2}}, "newer Lipwright"),
    ],
)
def test_what_cannot_be_read_says_why(tmp_path, content, message):
    with pytest.raises(LipwrightError, match=message):
        read_take(written(tmp_path / "bad.json", content))


anything = st.recursive(
    st.none() | st.floats() | st.sampled_from([0, 1, 10**400, "jawOpen", "1e999999999"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["shapes", "joints", "jawOpen"]), inner)
    ),
    max_leaves=6,
)


@given(key=st.sampled_from([*FOREIGN, "lipwrightRig"]), value=anything)
def test_any_value_anywhere_gives_a_finite_take_or_a_message(tmp_path, key, value):
    with suppress(LipwrightError):
        assert np.isfinite(read_take(written(tmp_path / "any.json", FOREIGN | {key: value})).values).all()
