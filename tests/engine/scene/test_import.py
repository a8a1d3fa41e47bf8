from dataclasses import replace
from datetime import time
from fractions import Fraction

import av
import numpy as np
import opentimelineio as otio
import pytest
import soundfile
import xlsxwriter

from lipwright.app.cli import main
from lipwright.engine import Direction, LipwrightError, Scene, import_scene, load_project, save_project
from lipwright.engine.alignment.steering import steered
from lipwright.engine.audio.recording import load_recording
from lipwright.engine.direction import Correction, Gesture
from lipwright.engine.layers.generation import generate
from lipwright.engine.scene.conversation import spoken_spans


def test_a_folders_names_give_the_order_and_the_speakers(talk, cast_of, starts):
    assert (cast_of(talk), starts(talk)) == (["Ann", "Ben"] * 2, [0, 2.9, 5.6, 8.4])
    assert Scene(talk).problems() == []


def test_a_sheet_with_faults_gives_sentences_and_the_rest_of_the_scene(build, folder, starts):
    (folder / "s.csv").write_text(
        "Audio;Speaker;Character;Start;Text;Emotion;head_yaw\n"
        'A.wav;Ann;bun;01:00:01:12;"One,\ntwo";joy=0,5;10\nb.wav;Ben;;4,5\ngone.wav;Ben\nc.wav;ANN;;0:03\n'
        "d.wav;Ben;;soon\nd.wav;Ben\n",
        "utf-16",
    )
    project, skipped = build(folder / "s.csv", fps=24)
    assert (starts(project), project.timebase().timecode(0)) == ([1.5, 4.5, 3, 7.2], "01:00:00:00")
    first = project.lines[0]
    assert first.name in ("a", "A")  # Windows finds the file as the sheet spells it.
    assert (len(first.words), first.direction.emotions(), first.direction.value("head_yaw")) == (2, {"joy": 0.5}, 10)
    assert "not 'soon'" in skipped[0] and "gone.wav does not exist" in skipped[1]
    (folder / "b.wav").unlink()
    assert [problem.sentence for problem in Scene(project).problems()] == [
        f"Ann's lines '{first.name}' and 'c' overlap by 1.10 s: both are heard, and the face follows the second.",
        "Ben has no character, so a built-in head is used.",
        "b.wav is missing, so Ben's line 'b' is silent: relink it.",
    ]


def test_a_number_is_a_text_except_in_the_column_line(build, folder):
    (folder / "s.csv").write_text("audio,speaker,text,line\na.wav,Ann,42,1\nb.wav,Ann,,2\nc.wav,Ann,,Hello\n")
    assert [line.transcript for line in build(folder / "s.csv").project.lines] == ["42", "", "Hello"]


def test_broadcast_wave_timecodes_place_the_lines(build, folder, starts):
    (folder / "vo").mkdir()
    for name, second in (("a", 36_009), ("b", 36_002)):
        speech, rate = soundfile.read(folder / f"{name}.wav", dtype="int16")
        with av.open(folder / "vo" / f"{name}.wav", "w", options={"write_bext": "1"}) as file:
            file.metadata["time_reference"] = str(second * rate)
            stream, frame = (
                file.add_stream("pcm_s16le", rate, layout="mono"),
                av.AudioFrame.from_ndarray(speech[None], "s16", "mono"),
            )
            frame.rate = rate
            file.mux([*stream.encode(frame), *stream.encode()])
    project = build(folder / "vo").project
    assert (starts(project), project.timebase().timecode(0)) == ([9, 2], "10:00:00:00")
    assert starts(build(folder / "vo", timecodes=False).project) == [0, 2.9]


@pytest.fixture
def long_recording(folder):
    """Writes three lines at 1, 5 and 9 s, with the (channels, speakers) gains."""

    def write(gains):
        rate = soundfile.info(folder / "a.wav").samplerate
        voices = np.zeros((2, 13 * rate))
        for index, name in enumerate("abc"):
            speech = soundfile.read(folder / f"{name}.wav")[0]
            voices[index % 2, (1 + 4 * index) * rate :][: len(speech)] = speech
        noise = np.random.default_rng(0).normal(0, 3e-4, (13 * rate, len(gains)))
        soundfile.write(folder / "long.wav", voices.T @ np.transpose(gains) + noise, rate)
        return folder / "long.wav"

    return write


@pytest.mark.parametrize(
    ("gains", "speakers"),
    [
        ([[1, 1]], ["Speaker"] * 3),
        ([[1, 1], [0.5, 0.5]], ["Speaker"] * 3),
        ([[1, 0.15], [0, 0], [0.06, 0.4]], ["Channel 1", "Channel 3", "Channel 1"]),
    ],
    ids=["mono", "stereo", "a microphone each"],
)
def test_a_long_recording_is_split_at_its_pauses(build, long_recording, gains, speakers, cast_of, starts):
    project = build(long_recording(gains)).project
    assert (cast_of(project), Scene(project).duration) == (speakers, 13)
    np.testing.assert_allclose(starts(project), [1, 5, 9], atol=0.35)
    assert project.lines[0].variant.generated is project.lines[2].variant.generated


def test_a_changed_long_recording_keeps_the_direction(build, long_recording, changed):
    project = build(long_recording([[1, 1]])).project
    project = changed(project, project.lines[1], direction=Direction().with_key("joy", 6, 1))
    lines = build(long_recording([[0.5, 0.7]]), project).project.lines
    assert [line.id for line in lines] == [line.id for line in project.lines] and lines[
        1
    ].audio.file.state() == "intact"
    assert lines[1].direction.curve("joy").keys[0].time == pytest.approx(6, abs=0.1)


SRT = (
    "1\n00:00:01,000 --> 00:00:03,600\nZOË: <i>One\ntwo.</i>\n\n2\n00:00:04,000 --> 00:00:04,500\n[door]\n\n"
    "3\n00:00:05,000 --> 00:00:07,400\nBEN: Three.\n\n4\n00:00:09,000 --> 00:00:11,000\n- Four.\n- ZOË: Five.\n"
).replace("\n", "\r\n")
VTT = (
    "WEBVTT\n\nNOTE a draft\n\nfirst\n00:01.000 --> 00:03.600 align:start\n<v Zoë>One\ntwo.</v>\n\nNOTE aside\n\n"
    "second\n00:05.000 --> 00:07.400\n<v.loud Ben>Three.\n\n00:09.000 --> 00:11.000\nFour.\n<v Zoë>Five.\n"
)


@pytest.mark.parametrize(("name", "text", "encoding"), [("long.en.srt", SRT, "utf-16"), ("long.vtt", VTT, "utf-8-sig")])
def test_subtitles_give_the_lines_speakers_and_words(build, long_recording, name, text, encoding, cast_of, starts):
    recording = long_recording([[1, 1]])
    recording.with_name(name).write_bytes(text.encode(encoding))
    project = build(recording.with_name(name) if "srt" in name else recording).project
    assert ([who.title() for who in cast_of(project)], starts(project)) == (["Zoë", "Ben", "Ben", "Zoë"], [1, 5, 9, 10])
    assert [line.transcript for line in project.lines] == ["One two.", "Three.", "Four.", "Five."]
    assert [len(line.words) for line in project.lines] == [2, 1, 1, 1]
    assert all(line.trim[0] <= word.start < word.end <= line.trim[1] for line in project.lines for word in line.words)


def test_a_lines_text_steers_its_take_as_it_does_outside_a_scene(build, performer, sample, tmp_path):
    text = "Hello! Give me a few words, or maybe a poem, and watch both my lips move."
    (tmp_path / "s.csv").write_text(f'audio,text\n{sample},"{text}"')
    take, speech = build(tmp_path / "s.csv").project.lines[0].variant, performer.listen(load_recording(sample))
    with_text, without = (generate(performer, each, take.draw).values for each in (steered(speech, text), speech))
    assert take.transcript == text and np.array_equal(take.generated.values, with_text)
    assert not np.array_equal(with_text, without)


def write_cut(path, **tracks):
    """Write a cut at 24 fps. A number is a gap, and a clip is (name, first frame, frames)."""

    def span(start, frames):
        return otio.opentime.TimeRange(otio.opentime.RationalTime(start, 24), otio.opentime.RationalTime(frames, 24))

    def item(spec):
        if isinstance(spec, int):
            return otio.schema.Gap(source_range=span(0, spec))
        media = otio.schema.ExternalReference(f"file:///Volumes/My%20Edit/{spec[0]}.wav", span(1000, 60))
        return otio.schema.Clip(spec[0], media, span(1000 + spec[1], spec[2]))

    made = [otio.schema.Track(name, list(map(item, items)), kind="Audio") for name, items in tracks.items()]
    otio.core.serialize_json_to_file(
        otio.schema.Timeline("cut", made, otio.opentime.RationalTime(86_400, 24)), str(path)
    )
    return path


def test_a_changed_cut_moves_the_lines_and_keeps_their_direction(build, folder, changed, cast_of, starts):
    cut = write_cut(
        folder / "cut.otio", Ann=[24, ("a", 12, 48), 48, ("c", 0, 48)], Ben=[72, ("b", 0, 48)], Music=[("d", 0, 9)]
    )
    project = build(cut).project
    assert (cast_of(project), starts(project), project.lines[0].trim) == (["Ann", "Ben", "Ann"], [1, 3, 5], (0.5, 2.5))
    assert (project.rate, project.start_frame) == (24, 86_400)
    directed = Direction().with_key("joy", 1, 1)
    project = changed(changed(project, project.lines[0], direction=directed), project.speakers[0], name="Anna")

    write_cut(cut, Ann=[48, ("a", 6, 18), 24, ("a", 24, 36)], Ben=[("b", 0, 48)])
    again, skipped = import_scene(cut, project, performer=lambda _: pytest.fail("No line needs the model."))
    assert (cast_of(again), starts(again), skipped) == (["Ben", "Anna", "Anna"], [0, 2, 3.75, None], [])
    assert all(x.direction == directed and x.variants == project.lines[0].variants for x in again.lines[1:3])
    assert len({line.id for line in again.lines}) == 4 and again.lines[1].trim == (Fraction(1, 4), 1)


@pytest.mark.parametrize("label", ["ANN (V.O.): ", "ANN (CONT'D): ", "Ann [off]: ", "[Ann] ", "[ANN]\n", "ANN\uff1a"])
def test_a_screenplays_labels_name_the_speaker(build, long_recording, label, cast_of, starts):
    cues = ("Ann: One.\nWarning: two.", "Tom: [Laughs] Three.\n[Music] Four.", f"{label}Five.")
    times = (f"01:00:{start:02},000 --> 01:00:{start + 2:02},500" for start in (1, 5, 9))
    subtitles = long_recording([[1, 1]]).with_suffix(".srt")
    subtitles.write_text("\n\n".join(f"1\n{span}\n{cue}" for span, cue in zip(times, cues, strict=True)), "utf-8")
    project = build(subtitles).project
    assert (cast_of(project), starts(project)) == (["Ann", "Tom", "Ann"], [1, 5, 9])
    assert [line.transcript for line in project.lines] == ["One. Warning: two.", "Three. Four.", "Five."]


def test_a_sheet_may_name_a_speaker_once_and_give_times_of_day(build, folder, cast_of, starts):
    rows = "a.wav,Ann,01:00:01.500\nb.wav,,01:00:05\nc.wav,Ben,\nd.wav,,1:00:20\n"
    (folder / "s.csv").write_text(f"audio,speaker,start\n{rows}")
    project = build(folder / "s.csv").project
    assert (cast_of(project), starts(project)) == (["Ann", "Ann", "Ben", "Ben"], [1.5, 5, 7.7, 20])
    assert project.timebase(project.lines[0].with_handles(0.5, 0)).timecode(0) == "01:00:01:00"


def test_unread_columns_and_a_wrong_text_get_warnings(build, folder, caplog):
    (folder / "s.csv").write_text("Audio;Sprecher;Text\na.wav;Ann;The purple monkey bought some bananas")
    build(folder / "s.csv")
    assert "no column 'speaker', so one speaker says every line. It has 'Sprecher'." in caplog.text
    assert "a: The transcript does not match" in caplog.text


def test_another_language_keeps_the_direction_phrase_by_phrase(build, folder, changed):
    one, rate = soundfile.read(folder / "c.wav")
    for language, (lead, length, pause) in {"en": (0.5, 1, 1), "de": (1.5, 2, 2.5)}.items():
        (folder / language).mkdir()
        parts = np.zeros(int(lead * rate)), one[: length * rate], np.zeros(int(pause * rate)), one[:rate]
        soundfile.write(folder / language / f"line_{language}.wav", np.concatenate(parts), rate)
    project = build(folder / "en").project
    line = project.lines[0].with_start(5)
    (_, end), (second, _) = spoken_spans(line)
    direction = Direction(gestures=(Gesture("nod", second, second + 0.5),), corrections=(Correction("PP", 1, 1.1),))
    project = project.with_line(replace(line, direction=direction.with_key("joy", end, 1)))
    (copy,) = build(folder / "de", project, translation=True).project.lines
    assert (copy.audio.path.name, copy.id, copy.direction.corrections) == ("line_de.wav", line.id, ())
    times = copy.direction.curve("joy").keys[0].time, copy.direction.gestures[0].start, float(copy.start)
    np.testing.assert_allclose(times, (3.5, 6, 4), atol=0.2)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.otio", "{", "is damaged"),
        ("a.otio", "[]", "exactly one timeline"),
        ("x.srt", SRT, "No recording beside"),
        ("a.srt", "Hello", "no line that can be used"),
        ("s.csv", "audio\ngone.wav", "gone.wav does not exist"),
        ("s.doc", "", "A scene comes from"),
    ],
)
def test_a_source_that_cannot_be_used_is_refused(build, folder, name, content, message):
    (folder / name).write_text(content, "utf-8")
    with pytest.raises(LipwrightError, match=message):
        build(folder / name)


def test_the_command_updates_a_scene_that_exists(talk, recordings, tmp_path, changed, capsys):
    path = tmp_path / "talk.lipwright"
    edited = changed(talk, talk.lines[1], direction=Direction().with_value("joy", 1))
    save_project(edited := edited.with_line(edited.lines[1].with_start(20)), path)
    assert main(["scene", str(recordings), "-o", str(path)]) == 0 and load_project(path) == edited
    assert "No line has changed." in capsys.readouterr().err
    for wrong in (["--translates", str(path), "--force"], ["--cast", "Cy=bun"], ["--cast", "bun"]):
        assert main(["scene", str(recordings), "-o", str(path), *wrong]) == 1 and load_project(path) == edited
    assert "no speaker called 'Cy'" in capsys.readouterr().err


def test_a_start_with_a_typing_error_leaves_the_others_as_times_of_day(build, folder, starts):
    (folder / "s.csv").write_text("audio,start\na.wav,10:00:01.5\nb.wav,TBC\nc.wav,10:00:09\n")
    assert starts(build(folder / "s.csv").project) == [1.5, 9]


@pytest.mark.parametrize(
    "sheet",
    [
        "audio,character\na.wav,Ann\nb.wav,\nc.wav,Ben\n",
        "audio,speaker,character\na.wav,Ann,bun\nb.wav,,bun\nc.wav,Ben",
    ],
)
def test_an_empty_cell_repeats_the_speaker_in_a_sheet_with_characters(build, folder, sheet, cast_of):
    (folder / "s.csv").write_text(sheet)
    assert cast_of(build(folder / "s.csv").project) == ["Ann", "Ann", "Ben"]


def test_a_bracketed_name_with_a_colon_is_a_speaker(build, long_recording, cast_of):
    subtitles = long_recording([[1, 1]]).with_suffix(".srt")
    cues = "00:00:01,000 --> 00:00:03,000\n[SPEAKER_00]: One.", "00:00:05,000 --> 00:00:07,000\n[SPEAKER_01]: Two."
    subtitles.write_text("\n\n".join(f"{number}\n{cue}" for number, cue in enumerate(cues, 1)))
    project = build(subtitles).project
    assert cast_of(project) == ["SPEAKER_00", "SPEAKER_01"]
    assert [line.transcript for line in project.lines] == ["One.", "Two."]


def test_a_cut_may_have_transitions_disabled_clips_retimes_and_nested_music(build, folder, starts):
    clips = [("a", 0, 24), ("b", 12, 24), ("c", 0, 24), ("c", 0, 24), ("d", 0, 24), ("d", 0, 24)]
    cut = write_cut(folder / "cut.otio", Ann=clips, Music=[("c", 0, 24)])
    timeline = otio.core.deserialize_json_from_file(str(cut))
    track, overlap = timeline.tracks[0], otio.opentime.RationalTime(6, 24)
    track[2].enabled = False
    track[3].effects.append(otio.schema.LinearTimeWarp(time_scalar=2))
    track[4].effects.append(otio.schema.TimeEffect())  # A speed ramp.
    track[5].effects.append(otio.schema.Effect(effect_name="Volume"))
    track.insert(1, otio.schema.Transition(in_offset=overlap, out_offset=overlap))
    track.append(otio.schema.Stack(children=[timeline.tracks.pop(1)]))
    otio.core.serialize_json_to_file(timeline, str(cut))
    project, skipped = build(cut)
    assert (starts(project), project.lines[1].trim) == ([0, 1, 5], (0.5, 1.5))
    assert ["speed is changed" in sentence for sentence in skipped] == [True, True]


def test_a_cut_keeps_its_timecode_at_another_rate(build, folder):
    cut = write_cut(folder / "cut.otio", Ann=[("a", 0, 48)])
    assert build(cut, fps="23.976").project.timebase().timecode(0) == "01:00:00:00"


def test_a_scene_with_only_dropped_lines_is_not_exported(talk, tmp_path, capsys):
    line = replace(talk.lines[0], start=None, imported=replace(talk.lines[0].imported, start=None))
    save_project(replace(talk, lines=(line,)), tmp_path / "s.lipwright")
    assert main(["animate", str(tmp_path / "s.lipwright"), "-o", str(tmp_path / "s.json")]) == 1
    assert "has only lines that its source" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ([time(0, 0, 55), time(0, 1), time(0, 1, 5)], [55, 60, 65]),
        ([time(1), time(1, 0, 5), time(1, 0, 9)], [0, 5, 9]),
        ([time(0, 0, 55, 500_000), time(1, 0), time(0, 1, 5, 500_000)], [55.5, 60, 65.5]),
    ],
    ids=["a whole minute", "a whole hour", "typed as minutes and seconds"],
)
def test_a_workbooks_times_are_read_as_they_were_typed(build, folder, times, expected, starts):
    with xlsxwriter.Workbook(folder / "s.xlsx", {"default_date_format": "h:mm:ss"}) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["audio", "a.wav", "b.wav", "c.wav"])
        sheet.write_column(0, 1, ["start", *times])
    assert starts(build(folder / "s.xlsx").project) == expected


def test_a_cuts_media_is_found_at_its_own_path(build, folder):
    (folder / "edit").mkdir()
    cut = write_cut(folder / "edit" / "cut.otio", Ann=[("a", 0, 48)])
    cut.write_text(cut.read_text().replace("file:///Volumes/My%20Edit", folder.as_uri()))
    assert build(cut).project.lines[0].audio.path == folder / "a.wav"
