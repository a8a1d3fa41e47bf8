from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from lipwright.engine import Direction, Project, Scene
from lipwright.engine.direction import Gesture
from lipwright.engine.face.channels import CHANNELS, GAZE, HEAD, VISEMES
from lipwright.engine.face.reference import lip_gap
from lipwright.engine.project import Target
from lipwright.engine.scene import performance, shot_at


def baked(project, index=0):
    return Scene(project).animation(project.speakers[index].id).baked()


def during(take, lines, margin=0.0):
    return np.any([(take.times >= a - margin) & (take.times <= b + margin) for a, b in (x.span for x in lines)], axis=0)


def sight(take):
    return take[HEAD[:2]] + take[GAZE[:2]]


def spaced(project, pause, repeats=1, direction=None):
    lines = []
    for number, line in enumerate(project.lines * repeats):
        line = replace(line, id=str(number), direction=direction or line.direction)
        lines.append(line.with_start(lines[-1].span[1] + pause if lines else 1))
    return replace(project, lines=tuple(lines))


@pytest.mark.parametrize("pause", [-0.3, 0, 0.3, 2])
@pytest.mark.parametrize("alone", [False, True], ids=["in turn", "alone"])
def test_no_channel_is_faster_at_a_join_than_inside_a_line(talk, pause, alone):
    project = spaced(talk, pause, 2, direction=Direction().with_emotions({"joy": 0.5}))
    if alone:
        project = replace(project, lines=tuple(replace(x, speaker=talk.speakers[0].id) for x in project.lines))
    own = np.max([np.abs(np.diff(x.animation().baked().values, axis=0)).max(axis=0) for x in project.lines], axis=0)
    for index in range(2 - alone):
        take, lines = baked(project, index), Scene(project).lines_of(talk.speakers[index].id)
        speed = np.abs(np.diff(take.values, axis=0, prepend=take.values[:1]))
        edges = np.array([line.span for line in lines], float).ravel()
        inside = during(take, lines) & (np.abs(take.times[:, None] - edges).min(axis=1) > 0.1)
        at_joins = speed[during(take, lines, 0.6) & ~inside].max(axis=0)
        # Where one speaker's lines touch, nobody listens: two moving mouths are crossfaded, and their speeds can add.
        limit = np.maximum(own, speed[inside].max(axis=0)) * (1.05 if alone and pause <= 0 else 1) + 1e-4
        assert {CHANNELS[c]: (at_joins[c], limit[c]) for c in np.flatnonzero(at_joins > limit)} == {}


@pytest.mark.parametrize("emotion", ["joy", "anger", "sadness"])
def test_a_listeners_lips_travel_under_3_mm(talk, emotion):
    project = spaced(talk, 0.3, 3, Direction().with_emotions({emotion: 0.8}))
    for index in (0, 1):
        take, others = baked(project, index), Scene(project).lines_of(talk.speakers[1 - index].id)
        assert np.ptp(lip_gap(take.values)[during(take, others)]) < 3


def test_a_speaker_has_their_default_emotion_until_their_first_line_is_near(talk, changed):
    line = replace(talk.lines[0], direction=Direction().with_value("anger", 1)).with_start(12)
    project = changed(replace(talk, lines=(line,)), talk.speakers[0], direction=Direction().with_value("joy", 0.8))
    take = baked(project)
    early, speaking = take.times < 9, take.times > 12
    assert take["browDownLeft"][early].max() < 0.3 < take["mouthSmileLeft"][early].min()
    assert take["browDownLeft"][speaking].min() > 0.5


def test_a_blink_and_a_nod_in_a_handle_that_eases_do_not_half_play(talk, changed):
    line = talk.lines[0].with_handles(0, 1)
    late = Direction(blinks=(2.9,), gestures=(Gesture("nod", 2.7, 3.4),))
    assert np.array_equal(baked(changed(talk.with_line(line), line, direction=late)).values, baked(talk).values)


def test_a_held_pose_lasts_for_its_handle_or_until_the_next_line(talk):
    first = talk.lines[0].with_trim(0, 1.4)
    first = first.with_trim(0, int(first.animation().baked()["jawOpen"].argmax()) / 50 + 0.02).with_handles(0, 2)
    held, end = first.with_handle_modes("ease", "hold"), float(first.span[1])

    def jaw(*lines):
        take = baked(replace(talk, lines=lines, length=Fraction(9)))
        return np.interp(end + np.array([0, 1.9, 2.5]), take.times, take["jawOpen"])

    assert jaw(held)[1] == pytest.approx(jaw(held)[0], abs=0.02) and jaw(held)[0] > 0.15
    assert max(jaw(first)[1], jaw(held)[2], jaw(held, talk.lines[2].with_trim(0, 0.3).with_start(end + 0.5))[1]) < 0.05
    assert Scene(replace(talk, lines=(held,))).duration == first.span[1] + 2


def test_a_line_keeps_its_own_mouth_and_hand_edits(talk, changed):
    line = talk.lines[2].with_start(7).with_offset(0.1)
    line = replace(line, direction=Direction().with_value("snap", 0.5).with_key("mouthPucker", 1, 1, "override"))
    own, take = line.animation().baked(), baked(talk.with_line(line))
    names = ("jawOpen", "mouthClose", "mouthPucker", *VISEMES)
    np.testing.assert_allclose(take[names][345:465], own[names][:120], atol=1e-5)
    assert take["mouthPucker"][395] == 1


def test_emotion_and_posture_carry_until_the_next_line_is_near(talk, changed):
    project = spaced(talk, 3)
    first, second = project.lines[0], project.lines[2]
    project = changed(project, first, direction=Direction().with_value("anger", 1).with_value("head_roll", 25))
    project = changed(project, second, direction=Direction().with_value("joy", 1))
    take = baked(project)
    held = (take.times > first.span[1]) & (take.times < second.span[0] - 2.5)
    assert take["browDownLeft"][held].min() > 0.6 and take["headRoll"][held].min() > 15
    assert take["mouthSmileLeft"][take.times > second.span[0] - 0.1].min() > 0.3 > take["mouthSmileLeft"][held].max()


def test_a_speakers_defaults_fill_in_for_lines(talk, changed):
    project = changed(talk, talk.speakers[0], direction=Direction().with_value("anger", 1).with_value("head_roll", 9))
    joyful = project.directed(replace(talk.lines[0], direction=Direction().with_value("joy", 1))).direction
    assert (joyful.emotions(), joyful.value("head_roll")) == ({"joy": 1}, 9)
    assert baked(project)["browDownLeft"].min() > 0.6


def test_reactions_play_while_listening_and_displace_the_carried_emotion(talk, changed):
    project = spaced(talk, 2, direction=Direction().with_value("anger", 1))
    reactions = Direction(gestures=(Gesture("shake", 6, 7.1),)).with_key("joy", 5, 0).with_key("joy", 6, 1)
    plain, take = baked(project), baked(changed(project, project.speakers[0], reactions=reactions))
    np.testing.assert_allclose(take.values[:240], plain.values[:240], atol=2e-3)
    assert take["mouthSmileLeft"][325] > 0.6 and take["browDownLeft"][325] < 0.1 < plain["browDownLeft"][325]
    assert np.ptp((take["headYaw"] - plain["headYaw"])[300:355]) > 15


@pytest.fixture
def three(talk):
    """Ann and Ben talk at length, and a third speaker listens."""
    return spaced(talk, 0.8, 4).with_new_speaker("Cy")


def test_a_listener_looks_at_whoever_talks_and_nods(three, changed):
    listener, take = three.speakers[2], baked(three, 2)
    for speaker in three.speakers[:2]:
        looks = sight(take)[during(take, Scene(three).lines_of(speaker.id), -0.8), 0]
        assert abs(np.median(looks) - listener.angles_to(speaker.place)[0]) < 3
    inattentive = baked(changed(three, listener, listens=False), 2)
    assert abs(np.median(sight(inattentive)[:, 0])) < 3
    dips = [(take["headPitch"] - inattentive["headPitch"])[int(50 * x.span[1]) - 25 :][:60].min() for x in three.lines]
    assert 0.3 < np.mean(np.less(dips, -2.5)) < 1


def test_a_speaker_breathes_in_and_looks_away_before_answering(three, changed):
    take, inattentive = baked(three, 1), baked(changed(three, three.speakers[1], listens=False), 1)
    starts = np.array([int(50 * line.span[0]) for line in three.lines[1::2]])
    wider = lip_gap(take.values) - lip_gap(inattentive.values)
    assert wider[starts[:, None] + np.arange(-20, 0)].max(axis=1).min() > 0.5
    looks = sight(take)[:, 0]
    assert np.mean(np.abs(looks[starts - 3] - np.median(looks)) > 4) > 0.3


def test_keyed_targets_aim_the_eyes_and_the_head(three):
    ann, _, cy = three.speakers
    point = (cy.place[0] - 1, 0.3, cy.place[2] - 0.2)
    keys = Target(0, "camera"), Target(10, "speaker", ann.id, head=1), Target(20, "point", point=point, head=0)
    take = baked(three.with_speaker(replace(cy, targets=keys)), 2)
    for key, place in zip(keys, (three.camera, ann.place, point), strict=True):
        frames, wanted = slice(int(50 * key.time) + 100, int(50 * key.time) + 500), np.array(cy.angles_to(place))
        np.testing.assert_allclose(np.median(sight(take)[frames], axis=0), wanted, atol=2.5)
        assert abs(np.median(take["headYaw"][frames]) - key.head * wanted[0]) < 4


def test_a_reroll_changes_only_its_range(three):
    before, after = baked(three, 2), baked(three.with_speaker(three.speakers[2].rerolled(17, 27)), 2)
    differs = before.times[np.abs(after.values - before.values).max(axis=1) > 1e-5]
    assert 17 <= differs[0] < 17.2 and 26.8 < differs[-1] <= 27 and np.abs(after[HEAD] - before[HEAD]).max() > 1


def test_a_frame_does_not_depend_on_the_blocks(three, monkeypatch):
    lines = (
        replace(x, direction=Direction().with_value(("fear", "joy", "pain")[int(x.id) % 3], 1)) for x in three.lines
    )
    speaker = replace(three.speakers[0], reactions=Direction().with_key("anger", 3, 0).with_key("anger", 30, 1))
    project = replace(three, lines=tuple(lines)).with_speaker(
        speaker.with_target(Target(14.9, "camera")).rerolled(9, 22)
    )
    whole = baked(project).values
    monkeypatch.setattr(performance, "BLOCK", 200)
    rows = Scene(project).animation(speaker.id).rows(range(333, 2100))
    np.testing.assert_allclose(rows, whole[333:2100], atol=1e-4)


def test_shots_follow_the_talk(three):
    scene, (ann, ben, cy) = Scene(three), (speaker.id for speaker in three.speakers)
    assert [shot_at(scene.shots(), sum(x.span) / 2).speakers for x in three.lines] == [(ann,), (ben,)] * 8
    assert (scene.shots("two-shot"), scene.shots(cy)) == ([(0, (ann, ben))], [(0, (cy,))])


def test_loose_lines_become_a_scene_and_a_removed_speaker_leaves_their_lines(talk):
    loose = Project(tuple(replace(line, speaker=None, start=None) for line in talk.lines))
    assert Scene(loose).lines == [] and Scene(loose.as_scene()).duration == Scene(talk).duration
    fewer = talk.without_speaker(talk.speakers[0].id)
    assert (len(fewer.lines), len(Scene(fewer).lines)) == (4, 2) and len(baked(fewer)) > 400


def test_a_trim_leaves_the_sound_where_it_is(talk):
    line = talk.lines[1].with_start(4).with_trim(0.5, 2)
    assert line.span == (Fraction(9, 2), 6) and line.with_trim().start == 4


@pytest.mark.parametrize(("z", "order"), [(-1, 1), (1, -1)], ids=["before the camera", "behind it"])
def test_a_two_shot_has_its_speakers_from_left_to_right(talk, z, order):
    speakers = tuple(replace(speaker, place=(x, 0, z)) for speaker, x in zip(talk.speakers, (-1, 1), strict=True))
    shot = Scene(replace(talk, speakers=speakers)).shots("two-shot")[0]
    assert shot.speakers == tuple(speaker.id for speaker in speakers)[::order]
