"""Updating a scene from its source keeps the animator's work, on the right lines and at the right times."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile

from lipwright.assets import HEADS
from lipwright.engine import Direction, ExportOptions, Scene, load_project, rerecord, save_project
from lipwright.engine.audio.recording import load_recording
from lipwright.engine.direction import Correction, Pin
from lipwright.engine.jobs.scene_import.placement import changes
from lipwright.engine.project import Audio, Marker, Media, Target
from lipwright.engine.scene.conversation import spoken_spans

SHEET = "audio,speaker,character,start,text\na.wav,Ann,bun,1,Hello\nb.wav,Ben,,5,\nc.wav,Ann,,,\nd.wav,Ben,,15,\n"


@pytest.fixture
def edited(build, folder):
    """A sheet's scene, in which the animator has changed everything that the sheet also gives."""
    (folder / "s.csv").write_text(SHEET)
    project = build(folder / "s.csv").project
    (a, b, c, d), (ann, ben) = project.lines, project.speakers
    lines = replace(a, transcript="Hello there").with_trim(0.5), b.with_start(4), replace(c, speaker=ben.id)
    project = replace(project, lines=(*lines, d.with_start(None)))
    return project.with_speaker(replace(ann, name="Anna", character=Media.of(HEADS["silver"])))


def test_an_unchanged_source_leaves_every_edit(build, folder, edited):
    save_project(edited, folder / "s.lipwright")
    assert build(folder / "s.csv", load_project(folder / "s.lipwright")).project == edited


@pytest.mark.parametrize("sheet", [SHEET, "audio,speaker\na.wav,Ann\nb.wav,Ben\nc.wav,Ann\nb.wav,Ben\n"])
def test_a_removed_line_stays_out_until_it_has_another_recording(build, folder, sheet, starts):
    (folder / "s.csv").write_text(sheet)
    whole = build(folder / "s.csv").project
    save_project(fewer := whole.without_lines([whole.lines[1].id]), folder / "s.lipwright")
    updated = build(folder / "s.csv", load_project(folder / "s.lipwright")).project
    assert updated == fewer and changes(fewer, updated).endswith("you removed them: 1.")
    speech, rate = soundfile.read(folder / "b.wav")
    soundfile.write(folder / "pickup.wav", speech / 2, rate)
    (folder / "s.csv").write_text(sheet.replace("b.wav", "pickup.wav", 1))
    updated = build(folder / "s.csv", updated).project
    assert (starts(updated), updated.removed) == (starts(whole), ()) and updated.lines[1].variant


def test_only_what_the_source_changes_is_applied(build, folder, edited, cast_of, starts):
    (folder / "s.csv").write_text(
        SHEET.replace("bun,1,Hello", "cropped,2,Hello give me a few").replace("Ben,,5", "Cy,,5")
    )
    project = build(folder / "s.csv", edited).project
    assert (starts(project), cast_of(project)) == ([2.5, 4, 7.7, None], ["Anna", "Cy", "Ben"])
    first = project.lines[0]
    assert (first.trim_start, first.variant.transcript, len(first.variants)) == (0.5, "Hello give me a few", 2)
    assert project.speakers[0].character.path == HEADS["cropped"]
    assert (
        changes(edited, project) == "Lines updated: 1 moved or trimmed, 1 with other words, 1 given to another speaker."
    )


def test_the_take_for_new_words_meets_the_lines_pins(build, folder, edited, changed):
    line, pin = edited.lines[0], Pin(1, edited.lines[0].variant.generated.pin(1).pose | {"headYaw": 9})
    (folder / "s.csv").write_text(SHEET.replace("Hello", "Hello give me a few"))
    updated = build(folder / "s.csv", changed(edited, line, direction=Direction(pins=(pin,)))).project.lines[0]
    assert len(updated.variants) == 2 and updated.variant.generated.pin(1).pose["headYaw"] == pytest.approx(9)


def test_a_speaker_who_is_renamed_all_through_a_sheet_stays_the_same(build, folder, edited):
    (folder / "s.csv").write_text(SHEET.replace("Ann", "Annie"))
    assert build(folder / "s.csv", edited).project.speakers == (
        replace(edited.speakers[0], source_name="Annie"),
        edited.speakers[1],
    )
    (folder / "s.csv").write_text(SHEET.replace("Ben", "Benny"))
    assert [speaker.name for speaker in build(folder / "s.csv", edited).project.speakers] == ["Anna", "Benny"]


def test_a_longer_pickup_moves_only_the_lines_that_the_animator_has_not_placed(build, folder, starts):
    project = build(folder).project
    project = project.with_line(project.lines[3].with_start(20))
    speech, rate = soundfile.read(folder / "a.wav")
    soundfile.write(folder / "a.wav", np.pad(speech, (0, rate)), rate)
    assert starts(build(folder, project).project) == [0, 3.9, 6.6, 20]


def marked(project):
    """Mark each line with its number, a second into its sound."""
    lines = (line.with_marker(Marker(float(line.trim_start) + 1, str(n))) for n, line in enumerate(project.lines))
    return replace(project, lines=tuple(lines))


def marks(project):
    return "".join(line.markers[0].name if line.markers else "-" for line in Scene(project).lines)


@pytest.fixture
def cut(folder):
    """Writes the lines that `order` names as one recording, with subtitles that give no words away."""

    def cut(order, lead=1, gain=1, subtitles=True):
        rate = soundfile.info(folder / "a.wav").samplerate
        sound, cues = np.zeros((lead + 4 * len(order)) * rate), []
        for index, name in enumerate(order):
            speech, start = soundfile.read(folder / f"{name}.wav")[0], lead + 4 * index
            sound[start * rate :][: len(speech)] = gain * speech
            cues.append(f"1\n00:00:{start:02},000 --> 00:00:{start + 2:02},800\nANN: Mm.")
        soundfile.write(folder / "long.wav", sound, rate)
        if subtitles:
            (folder / "long.srt").write_text("\n\n".join(cues))
        return folder / "long.wav"

    return cut


def directed(project):
    line = project.lines[1].with_trim(5.5, 7)
    line = replace(line, direction=Direction(corrections=(Correction("PP", 6, 6.1),)), transcript="My own words")
    return project.with_line(line.with_variant(replace(line.variant, starred=True)))


def test_a_long_recording_that_is_saved_again_changes_nothing_else(build, cut, starts):
    project = directed(build(cut("abd")).project)
    again = build(cut("abd", gain=0.8), project).project
    assert again.lines[1].audio.file.state() == "intact" and starts(again) == starts(project)
    assert replace(again.lines[1], audio=None, imported=None) == replace(project.lines[1], audio=None, imported=None)


def test_a_longer_lead_in_moves_the_edits_and_the_looks_with_the_sound(build, cut):
    project = directed(build(cut("abd")).project)
    project = project.with_speaker(project.speakers[0].with_target(Target(6, "camera")))
    again = build(cut("abd", lead=4), project).project
    line = again.lines[1]
    times = (*line.trim, line.start, line.direction.corrections[0].start, again.speakers[0].targets[0].time)
    np.testing.assert_allclose([*map(float, times)], (8.5, 10, 8.5, 9, 9), atol=0.03)
    assert line.variant.starred and line.transcript == "My own words"
    assert line.variant.generated.duration == line.audio.duration


@pytest.mark.parametrize("subtitles", [True, False])
@pytest.mark.parametrize(("order", "expected"), [("dab", "201"), ("bd", "12")])
def test_lines_are_found_by_their_sound_in_a_recut_recording(build, cut, subtitles, order, expected):
    project = marked(build(cut("abd", subtitles=subtitles)).project)
    again = build(cut(order, subtitles=subtitles), project).project
    assert marks(again) == expected and len(again.used_lines) == len(order)
    assert {line.id: line.name for line in again.lines} == {line.id: line.name for line in project.lines}
    np.testing.assert_allclose([line.markers[0].time - float(line.trim_start) for line in again.lines], 1, atol=0.1)


def pickup(folder, name, of):
    speech, rate = soundfile.read(folder / of)
    soundfile.write(folder / name, np.pad(speech, (rate // 2, 0)), rate)
    return folder / name


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("b.wav,,,", "b_v2.wav,,,"),
        ("b.wav,L2,,", "x.wav,L2,,"),
        ("b.wav,,Hi,", "x.wav,,hi!,"),
        ("b.wav,,,9", "x.wav,,,9"),
    ],
    ids=["version", "name", "words", "place"],
)
def test_a_pickup_in_another_file_takes_its_lines_direction(build, folder, before, after):
    (sheet := folder / "s.csv").write_text(f"audio,name,text,start\na.wav\n{before}\n")
    project = marked(build(sheet).project)
    new = pickup(folder, after.partition(",")[0], "b.wav")
    sheet.write_text(f"audio,name,text,start\na.wav\nd.wav\n{after}\n")
    again = build(sheet, project).project
    assert marks(again) == "0-1" and again.lines[2].audio.path == new
    assert again.lines[2].markers[0].time == pytest.approx(1.5, abs=0.05)


def test_new_files_that_take_the_old_names_get_no_direction(build, folder):
    (folder / "d.wav").rename(spare := folder / "d.spare")
    project = marked(build(folder).project)
    (folder / "c.wav").rename(folder / "e.wav")
    spare.rename(folder / "c.wav")
    again = build(folder, project).project
    assert (marks(again), [line.name for line in again.lines]) == ("01-2", list("abce"))


def test_the_animators_own_pickups_and_lines_stay(build, folder, performer):
    (sheet := folder / "s.csv").write_text(SHEET)
    project, recording = build(sheet).project, load_recording(pickup(folder, "x.wav", "b.wav"))
    project = project.with_line(rerecord(project.lines[1], Audio.of(recording), performer.listen(recording), performer))
    project = project.with_line(replace(project.lines[0], id="copy", name="copy", imported=None).with_start(30))
    assert build(sheet, project).project == project


def test_a_line_whose_file_is_unreadable_stays_as_it_was(build, folder, edited):
    (folder / "b.wav").write_bytes(b"")
    project, (sentence,) = build(folder / "s.csv", edited)
    assert project == edited and "'b' is left as it was" in sentence


TIMED = "audio,speaker,start\n{0}a.wav,Ann,01:10:02:12\n{0}b.wav,Ben,01:10:08:12\n"


def test_timecodes_hold_at_another_rate_and_after_an_earlier_line(build, folder, starts):
    (sheet := folder / "s.csv").write_text(TIMED.format(""))
    project = build(sheet, fps=24).project
    project = project.with_line(project.lines[1].with_start(7))
    assert project.export_options(None, ExportOptions(fps=48)).start_frame == 2 * project.start_frame
    faster = build(sheet, project, fps=25).project
    assert (faster.timebase().timecode(0), starts(faster)) == ("01:10:02:12", [0, 7])
    sheet.write_text(TIMED.format("") + "c.wav,Ben,01:09:58:12")
    assert starts(build(sheet, project).project) == [4, 11, 0]


def test_a_translation_is_updated_from_its_own_source(build, folder, starts):
    (folder / "de").mkdir()
    for name in ("a.wav", "b.wav"):
        pickup(folder, f"de/{name}", name)
    for name, prefix in (("en", ""), ("de", "de/")):
        (folder / f"{name}.csv").write_text(TIMED.format(prefix))
    copy = build(folder / "de.csv", build(folder / "en.csv").project, translation=True).project
    assert starts(copy)[1] == pytest.approx(5.5, abs=0.05) and build(folder / "de.csv", copy).project == copy


SPACED = "audio,speaker,start,range\na.wav,Ann,1\nb.wav,Ben,5\nc.wav,Ann,10\nd.wav,Ben,15\n"


@pytest.fixture
def update(build, folder):
    """Updates the scene of `SPACED`, which has looks and a line that was moved, from a sheet with one replacement."""
    (folder / "s.csv").write_text(SPACED)
    project = build(folder / "s.csv").project
    ann = replace(project.speakers[0], targets=tuple(Target(time, "camera") for time in (6.5, 12, 16)))
    project = project.with_speaker(ann).with_line(project.lines[2].with_start(11.5))

    def update(old="", new="", earlier=project):
        (folder / "s.csv").write_text(SPACED.replace(old, new))
        return build(folder / "s.csv", earlier).project

    return update


@pytest.mark.parametrize(
    ("old", "new", "times"),
    [
        ("Ann,1\n", "Ann,20\n", [6.5, 12, 16]),
        ("b.wav,Ben,5\n", "b.wav,Ben,5,0:1\nb.wav,Ben,8,1:2.4\n", [8.5, 12, 16]),
        ("Ben,15\n", "Ben,17\nc.wav,Ben,25\n", [6.5, 12, 18]),
    ],
    ids=["passed", "cut in two", "used again"],
)
def test_looks_follow_the_lines_that_they_are_in(update, old, new, times):
    assert [target.time for target in update(old, new).speakers[0].targets] == pytest.approx(times)


def test_another_use_of_a_recording_leaves_the_first(update):
    assert update("a.wav", "c.wav,Ben,0\na.wav").lines[3] == update().lines[2]


def test_a_row_with_a_typing_error_keeps_its_line(update):
    assert update(earlier=update("Ann,10", "Ann,1O")) == update()


def test_a_removed_speaker_stays_removed_and_a_renamed_one_gets_new_lines(update, changed, cast_of):
    project = update()
    assert update(earlier=(alone := project.without_speaker(project.speakers[1].id))) == alone
    project = changed(update("d.wav,Ben", "d.wav,Ann"), project.speakers[0], name="Anna")
    project = changed(project, project.lines[0], speaker=project.speakers[1].id)
    assert cast_of(update("d.wav,Ben,15", "d.wav,Ann,15\nb.wav,Ann,20", project))[-1] == "Anna"


def test_the_animators_start_frame_stays(build, folder):
    (sheet := folder / "s.csv").write_text(TIMED.format(""))
    project = replace(build(sheet).project, start_frame=1001)
    assert build(sheet, project).project == project


def test_another_channel_is_another_recording(build, folder):
    (a, rate), b = soundfile.read(folder / "a.wav"), soundfile.read(folder / "b.wav")[0]
    soundfile.write(folder / "both.wav", np.c_[a[: len(b)], b], rate)
    project = build(folder / "both.wav", channel=1).project
    assert build(folder / "both.wav", project, channel=2).project.lines[0].audio.channel == 2


def test_moved_lines_share_one_take_that_meets_all_their_pins(build, cut):
    project = build(cut("abd", subtitles=False)).project
    pins = (line.variant.generated.pin(float(line.trim_start) + 1) for line in project.lines)
    pins = [replace(pin, pose=pin.pose | {"headYaw": 20}) for pin in pins]
    lines = (replace(line, direction=Direction(pins=(pin,))) for line, pin in zip(project.lines, pins, strict=True))
    lines = build(cut("abd", lead=2, subtitles=False), replace(project, lines=tuple(lines))).project.lines
    (shared,) = {line.variant.generated for line in lines}
    assert [shared.pin(line.direction.pins[0].time).pose["headYaw"] for line in lines] == pytest.approx([20] * 3)


def test_speech_that_is_added_to_a_line_is_animated_although_the_length_is_the_same(build, folder):
    (a, rate), b = soundfile.read(folder / "a.wav"), soundfile.read(folder / "b.wav")[0]
    project = None
    for gain, end in ((0, 2.6), (1, 5.5)):
        soundfile.write(folder / "long.wav", np.r_[a, np.zeros(rate // 2), gain * b, np.zeros(rate), a], rate)
        (folder / "s.csv").write_text(f"audio,range\nlong.wav,0:{end}\nlong.wav,6.5:9\n")
        project = build(folder / "s.csv", project).project
    assert len(project.lines) == 2 and spoken_spans(project.lines[0])[-1][1] > 5


UNTIMED = "audio,speaker,seed\na.wav,Ann\nb.wav,Ben\nc.wav,Ann\n"


def test_a_row_that_is_inserted_in_a_scene_of_format_4_moves_the_lines_after_it(build, folder, starts):
    (sheet := folder / "s.csv").write_text(UNTIMED + "a.wav,Ben\n")
    project = build(sheet).project
    a, b, c, last = (replace(line, imported=None) for line in project.lines)
    project = replace(project, lines=(a, b.with_trim(0.5), c, last.with_start(20)))
    assert starts(build(sheet, project).project) == [0, 3.4, 5.6, 20]
    sheet.write_text(UNTIMED.replace("b.wav", "d.wav,Ann\nb.wav") + "a.wav,Ben\n")
    assert starts(build(sheet, project).project) == [0, 2.9, 6.5, 8.7, 20]


def test_a_row_with_a_typing_error_keeps_its_time_in_a_sheet_with_no_starts(build, folder):
    (sheet := folder / "s.csv").write_text(UNTIMED)
    project = build(sheet).project
    sheet.write_text(UNTIMED.replace("Ben", "Ben,one"))
    mistyped = build(sheet, project).project
    assert {line.id: line for line in mistyped.lines} == {line.id: line for line in project.lines}
    sheet.write_text(UNTIMED)
    assert build(sheet, mistyped).project == project


@pytest.fixture
def without_second(build, folder):
    """Removes the second line from the scene of some ranges of a recording, and updates it to other ranges."""

    def update(before, after):
        project = None
        for ranges in (before, after):
            (folder / "s.csv").write_text("audio,range\n" + "".join(f"d.wav,{each}\n" for each in ranges.split()))
            project = build(folder / "s.csv", project and project.without_lines([project.lines[1].id])).project
        assert build(folder / "s.csv", project).project == project
        return " ".join(f"{float(line.trim[0]):g}:{float(line.trim[1]):g}" for line in project.used_lines)

    return update


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("0:1 1:2.6", "0:1 1.1:9", "0:1"),
        ("0:1 1:2.6", "0:1 1:2 2:2.6", "0:1"),
        ("0:1 1:2.6", "0:2.6", "0:2.6"),
        ("0:1 1:1.6", "0:1 1.5:2.6", "0:1 1.5:2.6"),
        ("0:1 1:2.6", "0:1 1:2.6 1:2.5", "0:1 1:2.5"),
    ],
    ids=["trimmed", "cut in two", "joined to another", "other sound", "used again"],
)
def test_only_a_removed_lines_own_sound_stays_out(without_second, before, after, expected):
    assert without_second(before, after) == expected


def test_a_removed_line_stays_out_after_its_file_was_missing(build, folder):
    (sheet := folder / "s.csv").write_text(UNTIMED)
    project = build(sheet).project
    project = project.without_lines([project.lines[1].id])
    (folder / "b.wav").rename(folder / "b.offline")
    offline = build(sheet, project).project
    (folder / "b.offline").rename(folder / "b.wav")
    assert offline == project == build(sheet, offline).project


def test_a_removed_line_takes_no_name_and_adds_no_speaker(build, folder, changed):
    (sheet := folder / "s.csv").write_text(UNTIMED)
    project = build(sheet).project
    project = changed(project.without_lines([project.lines[1].id]), project.lines[2], name="b")
    sheet.write_text(UNTIMED.replace("speaker", "notes"))
    updated = build(sheet, project).project
    assert ([line.name for line in updated.lines], updated.speakers) == (["a", "b"], project.speakers)


@pytest.mark.parametrize("names", ["abc", "xyz", "xz"], ids=["by name", "in order", "not translated"])
def test_a_removed_line_stays_out_of_a_translation(build, folder, names):
    (folder / "s.csv").write_text(UNTIMED)
    project = build(folder / "s.csv").project
    project = project.without_lines([project.lines[1].id]).with_line(project.lines[2].with_start(2.8))
    (folder / "de").mkdir()
    for name in names:
        pickup(folder, f"de/{name}.wav", f"{name.translate(str.maketrans('xyz', 'abc'))}.wav")
    copy, skipped = build(folder / "de", project, translation=True)
    assert ([line.audio.path.stem for line in copy.lines], skipped) == ([names[0], names[-1]], [])
    assert build(folder / "de", copy).project == copy
