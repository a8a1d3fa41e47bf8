from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from lipwright.engine.direction import Gesture
from lipwright.engine.errors import LipwrightError
from lipwright.engine.face.channels import COLUMN
from lipwright.engine.face.reference import lip_gap
from lipwright.engine.project import Marker, Project
from lipwright.engine.timing.rates import frame_count

RATES = st.sampled_from([Fraction(24_000, 1001), Fraction(24), Fraction(25), Fraction(30_000, 1001), Fraction(60)])


def curves(head, line, rate):
    return head.curves(line.animation(), range(frame_count(line.duration, rate)), rate)


@given(rate=RATES, cut=st.integers(0, 20), handle=st.integers(0, 20), offset=st.integers(-5, 5))
def test_trim_handles_and_offset_move_frames_and_change_none(head, line, rate, cut, handle, offset):
    line = replace(line, direction=line.direction.with_key("browInnerUp", 1.2, 0.9, "override"))
    whole = curves(head, line, rate)
    moved = line.with_trim(cut / rate).with_handles(handle / rate, handle / rate).with_offset(offset / rate)
    first, kept = handle + max(-offset, 0), len(whole) - cut - 1
    np.testing.assert_allclose(curves(head, moved, rate)[first + 1 : first + kept], whole[cut + 1 : -1], atol=1e-4)


@given(rate=RATES, start=st.floats(0, 0.2), before=st.floats(0, 1))
def test_no_closure_is_lost_at_any_shift(head, line, rate, start, before):
    line = line.with_trim(start).with_handles(before, 0)
    gap = lip_gap(curves(head, line, rate))
    for closure in (0.25, 0.75, 1.25, 1.75):
        frame = round(line.to_line(closure) * rate)
        assert gap[max(frame - 1, 0) : frame + 2].min() < 2


@pytest.mark.parametrize("handle", [Fraction(1, 8), Fraction(1, 2), Fraction(3)])
@pytest.mark.parametrize(("mode", "keys"), [("fade", (0, 2)), ("ease", (0.5, 1.5))])
def test_handles_go_from_rest_and_back_unless_keys_play_in_them(head, line, handle, mode, keys):
    direction = line.direction.with_emotions({"joy": 1}).with_value("blink_rate", 0)
    direction = direction.with_key("headYaw", keys[0], 20, "add").with_key("headYaw", keys[1], 9, "add")
    line = (
        replace(line, direction=direction)
        .with_trim(0.5, 1.5)
        .with_handles(handle, handle)
        .with_handle_modes(mode, mode)
    )
    poses = head.pose(line.animation(), range(frame_count(line.duration, 24)), Fraction(24))
    rest = head.rest()
    for end in (0, -1):
        np.testing.assert_allclose(poses.weights[end], rest.weights[0], atol=1e-3)
        np.testing.assert_allclose(poses.rotations[end], rest.rotations[0], atol=1e-3)
    jaw = curves(head, line, Fraction(200))[: int(200 * handle), COLUMN["jawOpen"]]
    assert jaw[-1] > 0.1
    assert (np.diff(jaw) >= -1e-6).all(), "the words that were trimmed away must not be mouthed"


@pytest.mark.parametrize("mode", ["ease", "hold"])
def test_keys_blinks_and_nods_play_in_a_handle(line, mode):
    last_jaw = line.animation().baked()["jawOpen"][-1]
    line = line.with_handles(1, 2).with_handle_modes(mode, mode)
    direction = line.direction.with_key("head_roll", 2, 0).with_key("head_roll", 3.5, 20).with_blink(-0.9)
    direction = direction.with_key("cheekPuff", 3.8, 0.7, "override").with_event(Gesture("nod", 3, 3.9))
    plain, take = line.animation().baked(), replace(line, direction=direction).animation().baked()
    added = take.with_curves({name: take[name] - plain[name] for name in ("headRoll", "headPitch")})
    assert (added["headRoll"][-1], take["cheekPuff"][240], take["eyeBlinkLeft"][5]) == pytest.approx((20, 0.7, 1))
    assert added["headPitch"].min() < -9 and last_jaw > 0.5
    assert take["jawOpen"][180] == pytest.approx(last_jaw * (mode == "hold"))


@settings(max_examples=15)
@given(start=st.floats(0, 1), end=st.floats(1.1, 2), offset=st.floats(-1, 1), before=st.floats(0, 1))
def test_the_sound_is_the_trimmed_recording_at_its_offset(line, start, end, offset, before):
    samples = soundfile.read(line.audio.path, dtype="float32")[0]
    line = line.with_trim(start, end).with_offset(offset).with_handles(before, 0.1)
    count = round(line.duration * 48_000)
    sound = line.soundtrack.window(samples, 48_000, 0, count)
    audible = np.flatnonzero(sound)
    assert audible[0] / 48_000 == pytest.approx(line.to_line(start) + offset, abs=1e-4)
    assert audible[-1] / 48_000 == pytest.approx(line.to_line(end) + offset, abs=1e-4)
    assert sound[round(line.soundtrack.origin * 48_000) + 50_400] == samples[50_400]
    np.testing.assert_array_equal(np.concatenate([*line.soundtrack.blocks(48_000, 0, count)]), sound)
    np.testing.assert_array_equal(line.soundtrack.window(samples, 48_000, 777, 512), sound[777:1289])


def test_a_trim_stays_within_the_recording(line):
    assert line.with_trim(-1, 9) == line
    assert line.with_trim(1, 0.5).trim == (1, Fraction(51, 50))
    assert line.with_trim(5).duration == Fraction(1, 50)
    assert line.with_trim(1 / 24).trim_start == Fraction(1, 24)


def test_variants_get_fresh_names_and_one_is_always_chosen(line):
    first, second = line.variants
    assert (first.name, second.name, line.variant, line.unused_seed) == ("Take 1", "Take 2", second, 2)
    fewer = line.without_variant(first.id).with_new_variant(first.draw, first.generated)
    assert [variant.name for variant in fewer.variants] == ["Take 2", "Take 3"]
    assert line.without_variant(second.id).variant == first
    assert line.choosing(first.id).without_variant(first.id).variant == second
    with pytest.raises(LipwrightError, match="not been animated"):
        line.without_variant(first.id).without_variant(second.id).animation()


def test_markers_keep_their_order_and_one_to_a_time(line):
    line = line.with_marker(Marker(1, "b")).with_marker(Marker(0.5, "a")).with_marker(Marker(1, "c"))
    assert line.markers == (Marker(0.5, "a"), Marker(1, "c"))


def test_a_line_keeps_its_place_unless_it_is_moved(project):
    first, second = project.lines
    assert [line.name for line in project.with_line(replace(first, name="x")).lines] == ["x", "bye"]
    assert project.with_line(second, 0).lines == (second, first)
    assert project.without_lines([first.id]).line(first.id) is None


def test_frames_can_follow_the_recordings_timecode(line):
    line = replace(line, audio=replace(line.audio, timecode=Fraction(36_000))).with_trim(1).with_handles(0.5, 0)
    project = Project((line,), rate=Fraction(24), start_frame=1001)
    assert project.timebase(line).number(0) == 1001
    assert project.timebase(replace(line, at_timecode=True)).timecode(0) == "10:00:00:12"


def test_a_reference_video_is_set_by_its_path_and_removed(line, tmp_path):
    (video := tmp_path / "actor.mp4").write_text("footage")
    referenced = line.with_reference(str(video), Fraction(3, 2))
    assert (referenced.reference.file.path, referenced.reference.start) == (video, 1.5)
    assert referenced.reference.file.state() == "intact" and referenced.reference.file in Project((referenced,)).media
    assert referenced.with_reference(None) == line
