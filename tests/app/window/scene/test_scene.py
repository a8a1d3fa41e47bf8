"""A conversation in the window: its cast, its timeline, its sound and its exports."""

from dataclasses import replace
from fractions import Fraction

import av
import numpy as np
import pytest
import soundfile
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from lipwright.assets import HEADS
from lipwright.engine import Scene, import_scene
from lipwright.engine.face.mapping import Mapping
from lipwright.engine.formats import read_take
from lipwright.engine.project.file import load_project


@pytest.fixture(scope="module")
def folder(tmp_path_factory, sample):
    folder, (speech, rate) = tmp_path_factory.mktemp("scene"), soundfile.read(sample)
    for name, start in (("one", 0), ("two", 1.5), ("eins", 3), ("zwei", 4)):
        soundfile.write(folder / f"{name}.wav", speech[round(start * rate) :][: round(1.5 * rate)], rate)
    for name, rows in {
        "scene": "one.wav,Ann,default,0\ntwo.wav,Ben,silver,2",
        "changed": "one.wav,Ann,default,1\ntwo.wav,Ben,silver,4\nlost.wav,Ben,,6",
        "german": "eins.wav,Ann,,\nzwei.wav,Ben,,",
    }.items():
        (folder / f"{name}.csv").write_text(f"audio,speaker,character,start\n{rows}")
    return folder


@pytest.fixture(scope="module")
def talk(folder, performer):
    return import_scene(folder / "scene.csv", performer=lambda _: performer).project


@pytest.fixture
def director(user, talk):
    """A user with a scene open, in which Ann speaks from 0 to 1.5 s, and Ben from 2 to 3.5 s."""
    user.document.begin(talk, talk)
    user.settle()
    yield user
    user.document.view, user.document.reacting = "cuts", False
    user.window.cast.panel.sliders.set_value(False)


def timeline(user):
    return user.window.scene_timeline.widget


def on_track(user, row, time):
    tracks = timeline(user).tracks
    return timeline(user).canvas.point(tracks, time, (row + 0.5) * tracks.row_height)


def drag(user, start, end):
    user.drag(timeline(user).canvas.viewport(), start, end)
    user.settle()


def double_click(user, point, entry=None):
    QTest.mouseDClick(timeline(user).canvas.viewport(), Qt.MouseButton.LeftButton, pos=point)
    if entry:
        user.pick(QApplication.activePopupWidget(), entry)
    user.settle()


def heard(user, start, end):
    source, rate = user.window.timeline.transport._source()
    return source(round(start * rate), round((end - start) * rate))


def test_loose_lines_become_a_conversation_and_undo_makes_them_loose_again(user):
    window, document, panel, loose = user.window, user.document, user.window.cast.panel, user.document.project
    assert not (window.cast.dock.isVisible() or timeline(user).isVisible() or window.scene_timeline.view.isVisible())
    user.pick("Scene", "Add a speaker")
    user.settle()
    assert timeline(user).isVisible() and not window.welcome.isVisible()
    assert panel.problems.text() == "Speaker 2 has no character, so a built-in head is used."
    user.choose(panel.character, "Silver")
    user.settle()
    user.choose(panel.styles, "Broad")
    user.settle()
    user.pick("Line", "Add the sample line")
    user.settle()
    first, second = document.project.speakers
    assert (first.character.path, second.character.path) == (HEADS["default"], HEADS["silver"])
    assert document.project.character is None and not panel.problems.isVisible() and second.habits != first.habits
    asked, answer = document.project.lines
    assert (answer.speaker, answer.variant.draw.style) == (second.id, "broad") and answer.start > asked.span[1]

    user.type(panel.place.numbers[1], "0.4")
    user.type(panel.facing, "-30")
    user.click(panel.listens)
    panel.names.rename()
    user.type(QApplication.focusWidget(), "Ben")
    user.until(lambda: document.speaker.name == "Ben")
    assert (document.speaker.place[1], document.speaker.facing, document.speaker.listens) == (0.4, -30, False)
    user.click(panel.buttons[window.cast.remove])
    assert document.project.speakers == (first,) and len(document.project.lines) == 2
    while window.undo.isEnabled():
        user.press("Ctrl+Z")
    assert document.project == loose and document.line and not window.cast.dock.isVisible()


def test_clips_are_dragged_trimmed_and_overlapped_and_all_are_heard(director, talk):
    user, document = director, director.document
    ann, ben = heard(user, 0.8, 1.3), heard(user, 2, 2.5)
    drag(user, on_track(user, 1, 2.7), on_track(user, 1, 1.5))
    assert document.project.lines[1].start == Fraction(4, 5) and len(document.history.done) == 1
    assert ann.any() and ben.any() and heard(user, 0.8, 1.3) == pytest.approx(ann + ben, abs=1e-6)

    drag(user, on_track(user, 0, 0.01), on_track(user, 0, 0.31))
    drag(user, on_track(user, 0, 1.49), on_track(user, 0, 1.19))
    assert document.project.lines[0].trim == document.project.lines[0].span == (Fraction(3, 10), Fraction(6, 5))
    mixed = heard(user, 0.8, 1.1)
    double_click(user, on_track(user, 0, 0.6))
    assert document.line.name == "one" and user.window.timeline.widget.isVisible() and not timeline(user).isVisible()
    assert heard(user, 0.5, 0.8) == pytest.approx(mixed)
    user.click(user.window.scene_timeline.back_button)

    drag(user, on_track(user, 1, 1.5), on_track(user, 0, 1.5))
    assert "Ann's lines 'one' and 'two' overlap by 0.40 s" in user.window.cast.panel.problems.text()
    user.press("Delete")
    assert document.project.lines[1].start is None
    for _ in range(5):
        user.press("Ctrl+Z")
    assert document.project == talk and document.in_scene
    user.press("Home")
    user.press("Space")
    user.until(lambda: document.playhead > 0.1)


def test_a_reaction_is_copied_to_another_speaker(director):
    user, document, lanes = director, director.document, timeline(director)
    user.click(lanes.canvas.viewport(), on_track(user, 1, 0.5))
    double_click(user, lanes.canvas.point(lanes.gestures, 0.3), "Nod")
    drag(user, on_track(user, 1, 0.1), on_track(user, 1, 1.6))
    user.press("Ctrl+C")
    user.click(lanes.canvas.viewport(), on_track(user, 0, 2))
    user.press("Ctrl+V")
    ann, ben = document.project.speakers
    assert [gesture.kind for gesture in ann.reactions.gestures] == ["nod"] and not ann.direction.gestures
    assert ann.reactions.gestures[0].start == pytest.approx(ben.reactions.gestures[0].start + 1.9, abs=0.05)


def test_a_speaker_reacts_and_looks_and_the_work_is_recovered(director, talk, monkeypatch):
    user, document, window, lanes = director, director.document, director.window, timeline(director)

    def curve(name):
        return Scene(document.project).animation(talk.speakers[1].id).baked()[name]

    user.click(lanes.canvas.viewport(), on_track(user, 1, 0.5))
    before = {name: curve(name) for name in ("mouthSmileLeft", "headYaw")}
    double_click(user, lanes.canvas.point(lanes.emotions, 0.6), "Joy")
    double_click(user, lanes.canvas.point(lanes.gestures, 0.3), "Nod")
    double_click(user, lanes.canvas.point(lanes.targets, 0.5), "The camera")
    drag(user, lanes.canvas.point(lanes.targets, 0.5), lanes.canvas.point(lanes.targets, 0.2))
    ben = document.project.speakers[1]
    assert [(target.kind, target.time) for target in ben.targets] == [("camera", pytest.approx(0.2))]
    assert ben.reactions.gestures[0].kind == "nod" and not ben.reactions.emotions(3.4)
    assert (curve("mouthSmileLeft") - before["mouthSmileLeft"]).max() > 0.2
    assert abs(curve("headYaw") - before["headYaw"]).max() > 10

    drag(user, on_track(user, 1, 0.4), on_track(user, 1, 1.4))
    user.press("Ctrl+Shift+R")
    user.show("emotion")
    user.slide(window.controls.emotion.sliders["anger", "control"], 0.6)
    ann, ben = document.project.speakers
    assert [(it.start, it.end) for it in ben.rerolls] == [pytest.approx((0.4, 1.4))] and ann == talk.speakers[0]
    double_click(user, on_track(user, 1, 2.7))
    user.until(lambda: document.puppet is document.puppets[ben.id])
    assert not document.direction.has_emotions
    assert (
        document.shown().take.baked()["browDownLeft"].mean()
        > document.line.animation().baked()["browDownLeft"].mean() + 0.1
    )

    unsaved = document.project
    # Later tests share this window, and need its autosave again.
    monkeypatch.setattr(window.project_controller.autosaver.writing, "_retired", False)
    window.project_controller.set_aside()
    assert window.project_controller.saving.queue.finished(60)
    document.begin(talk, talk)
    user.will_answer("Recover")
    user.pick("File", "Recover")
    user.until(lambda: document.project == unsaved)


def test_the_viewport_and_the_exports_show_whoever_talks(director, talk, tmp_path):
    user, window, dialog = director, director.window, director.window.export.dialog
    ann, ben = (user.document.puppets[speaker.id] for speaker in talk.speakers)

    def shown_at(time):
        user.click(timeline(user).canvas.viewport(), timeline(user).canvas.point(timeline(user).ruler, time))
        user.settle()
        return [face.puppet for face in user.viewport.staged]

    assert (shown_at(0.5), shown_at(2.5)) == ([ann], [ben])
    user.choose(window.scene_timeline.view, "This speaker")
    assert shown_at(2.5) == [ann]
    user.choose(window.scene_timeline.view, "Two-shot")
    assert shown_at(2.5) == [ann, ben]
    left, right = (half[..., 0] > half[..., 2] + 25 for half in np.array_split(user.picture(), 2, axis=1))
    assert left.mean() > 0.03 and right.mean() > 0.03  # Skin.

    def export():
        user.settle()
        user.click(dialog.start)
        user.settle()

    user.click(window.export_button)
    user.choose(dialog.lines, "Each speaker")
    dialog.form.format.setCurrentIndex(dialog.form.format.findText("(.take)", Qt.MatchFlag.MatchContains))
    user.type(dialog.output.edit, tmp_path)
    user.click(dialog.own_sound)
    export()
    assert read_take(tmp_path / "Ann.take").duration == read_take(tmp_path / "Ben.take").duration == Fraction(7, 2)
    voice, rate = soundfile.read(tmp_path / "Ben.wav")
    assert not voice[: round(1.9 * rate)].any() and voice.any()

    user.click(window.export_button)
    user.click(dialog.form.audio)
    user.choose(dialog.lines, "The scene")
    user.type(dialog.file.edit, tmp_path / "scene.mp4")
    for field, value in ((dialog.form.end, 1), *zip(dialog.form.picture, (128, 64), strict=True)):
        user.type(field, value)
    export()
    with av.open(str(tmp_path / "scene.mp4")) as video:
        picture = next(video.decode(video=0)).to_ndarray(format="rgb24").astype(int)
    skin = picture[..., 0] > picture[..., 2] + 25
    assert skin[:, :64].mean() > 0.03 and skin[:, 64:].mean() > 0.03 and not skin[:32, 64].any()


def test_a_dropped_sheet_makes_a_scene_then_updates_it_and_then_translates_it(user, folder, tmp_path):
    document = user.document
    user.drop(folder / "scene.csv")
    user.until(lambda: document.in_scene)
    user.settle()
    assert [speaker.name for speaker in document.project.speakers] == ["Ann", "Ben"] and document.modified
    double_click(user, on_track(user, 1, 2.7))
    user.slide(user.window.controls.emotion.sliders["joy", "control"], 0.5)
    directed = document.line

    user.will_answer("Update this scene")
    user.drop(folder / "changed.csv")
    user.until(lambda: document.in_scene)
    assert replace(document.project.lines[1], imported=directed.imported) == directed.with_start(4)
    assert "'lost' is left out" in user.notice()

    user.will_answer("Copy in another language", "Save", path := tmp_path / "english.lipwright")
    english = document.project
    user.drop(folder / "german.csv")
    user.until(lambda: document.project.lines[1].audio.path.name == "zwei.wav")
    assert load_project(path) == english and document.path is None
    assert document.project.lines[1].direction.emotions(0) == directed.direction.emotions(0)


def test_a_missing_recording_and_a_missing_character_leave_the_rest_working(user, talk, tmp_path):
    gone = (talk.lines[0].audio.file, talk.speakers[1].character)
    for media in gone:
        talk = talk.with_moved(media, tmp_path / media.path.name)
    user.document.begin(talk, talk)
    user.until(lambda: len(user.document.problems) == 2 and len(user.document.puppets) == 2)
    user.settle()
    sentences = user.window.cast.panel.problems.text()
    assert "one.wav is missing, so Ann's line 'one' is silent" in sentences and "silver.glb, is missing" in sentences
    assert not heard(user, 0, 1.5).any() and heard(user, 2, 3).any()
    user.click(user.window.export_button)
    user.choose(user.window.export.dialog.lines, "Each speaker")
    assert not user.window.export.dialog.start.isEnabled()


@pytest.mark.parametrize("scope", ["Each speaker", "The scene", "All"])
def test_the_export_dialog_names_any_speaker_who_cannot_speak(director, talk, scope):
    user, dialog = director, director.window.export.dialog
    user.document.edit_speaker("mapping", replace(talk.speakers[1], mapping=Mapping()))
    user.settle()
    user.click(user.window.export_button)
    user.choose(dialog.lines, scope)
    user.settle()
    assert "The mouth of Ben will not visibly open" in dialog.summary.text()


def test_each_speaker_gets_their_character_and_style_however_quickly_they_are_chosen(director, talk):
    document, panel = director.document, director.window.cast.panel
    for speaker, head in zip(talk.speakers, ("silver", "default"), strict=True):
        document.show_scene(speaker.id)
        director.window.character_loader.open(HEADS[head])
        panel.styles.set_value("broad")
        panel.styles.activated.emit(panel.styles.currentIndex())
    director.settle()
    cast = [(speaker.character.path, speaker.style) for speaker in document.project.speakers]
    assert cast == [(HEADS["silver"], "broad"), (HEADS["default"], "broad")]


def test_a_mapping_does_not_bring_the_character_that_is_opening_for_another_speaker(director, talk, tmp_path):
    document, loader = director.document, director.window.character_loader
    Mapping({"jawOpen": {"jawOpen": 0.5}}).save(path := tmp_path / "ann.json")
    document.show_scene(talk.speakers[1].id)
    loader.open(HEADS["silver"])
    document.show_scene(talk.speakers[0].id)
    loader.load_mapping(path)
    director.settle()
    ann = document.project.speakers[0]
    assert ann.character.path == HEADS["default"] and ann.mapping.shapes == {"jawOpen": {"jawOpen": 0.5}}


def test_the_mapping_editor_closes_for_a_speaker_whose_character_is_missing(user, talk, tmp_path):
    talk = talk.with_moved(talk.speakers[1].character, tmp_path / "gone.glb")
    user.document.begin(talk, talk)
    user.settle()
    user.window.mapping.edit.setChecked(True)
    user.document.show_scene(talk.speakers[1].id)
    user.settle()
    assert not user.window.mapping.editor.isVisible()  # It would write Ann's mapping over Ben's.


def test_adding_and_removing_speakers_keeps_the_projects_character(user, talk):
    document, cast, silver = user.document, user.window.cast, talk.speakers[1].character
    for lines in ((), document.project.lines):
        document.begin(project := replace(document.project, lines=lines, character=silver), project)
        cast.add.trigger()
        assert document.project.speakers[0].character == silver
        while document.project.speakers:
            document.show_scene(document.project.speakers[0].id)
            cast.remove.trigger()
        assert document.project.character == silver


def test_the_export_dialog_follows_the_scenes_problems(director, talk):
    user, dialog = director, director.window.export.dialog
    user.click(user.window.export_button)
    user.choose(dialog.lines, "Each speaker")
    user.document.edit_line("move", replace(talk.lines[1], speaker=talk.speakers[0].id).with_start(1))
    user.settle()
    assert "overlap" in dialog.summary.text()


def test_a_batch_uses_the_head_that_the_selected_speaker_is_shown_with(director, talk):
    document, batch = director.document, director.window.batch
    document.edit_speaker("character", replace(talk.speakers[1], character=None))
    batch.show()
    document.show_scene(talk.speakers[1].id)
    director.settle()
    shown = document.puppet.character.source
    assert shown != HEADS["default"] and batch.dialog.cast.text().startswith(shown.name)
    assert batch._options().character == shown
