import json
import threading
from dataclasses import replace

import numpy as np
import pytest

from lipwright.app import cli
from lipwright.app.window.output import export as exporting
from lipwright.engine.characters.gltf.document import GltfDocument
from lipwright.engine.formats import FORMATS, export


@pytest.fixture(autouse=True)
def usual_options(user):
    """The dialog remembers what it was last set to."""
    dialog = user.window.export.dialog
    dialog.lines.set_value(False)
    dialog.form.audio.setChecked(False)
    dialog.form.set_window_rate(user.document.rate)
    dialog.form.rate.setEditText("30")
    dialog.form.set_line(0, user.document.timebase)
    dialog.form.format.set_value(FORMATS["fbx"])


def open_dialog(user, path):
    user.click(user.window.export_button)
    dialog = user.window.export.dialog
    user.type(dialog.file.edit, path)
    user.wait()
    return dialog


def test_the_face_is_laid_over_a_clip_of_the_characters_file(user, make_talking_take, tmp_path):
    user.drop(export(make_talking_take(0.2), tmp_path / "Nod.glb")[0])
    user.wait()
    dialog = open_dialog(user, tmp_path / "line.glb")
    user.choose(dialog.form.body_clip, "Nod")
    user.click(dialog.form.parts["head"])
    user.click(dialog.start)
    user.wait()
    dialog.form.parts["head"].setChecked(True)
    dialog.form.body_clip.set_value(None)
    nod, line = GltfDocument.open(tmp_path / "line.glb").json["animations"]
    assert len([sampler for sampler in line["samplers"] if sampler in nod["samplers"]]) == 2  # The neck and the head.


def test_what_was_on_screen_is_what_is_exported(user, tmp_path):
    user.show("line")
    user.choose(user.window.line_details.panel.rate, "25")
    for _ in range(2):
        user.press("Shift+Right")
    seen = dict(zip(user.document.puppet.character.shape_names, user.document.pose().weights[0], strict=True))

    dialog = open_dialog(user, tmp_path / "line.json")
    user.type(dialog.form.start, "25")
    user.type(dialog.form.end, "74")
    user.click(dialog.form.audio)
    user.wait()
    assert dialog.summary.text().startswith("50 frames")
    user.click(dialog.start)
    user.wait()

    written = json.loads((tmp_path / "line.json").read_text())
    assert (written["exportFps"], len(written["weightMat"])) == (25, 50)
    assert np.allclose(written["weightMat"][25], [seen[name] for name in written["facsNames"]], atol=1e-3)
    assert user.notice() == "Exported line.json and 1 more file." and not dialog.isVisible()


def test_all_lines_are_exported_as_the_command_exports_their_project(user, record, tmp_path):
    document, window = user.document, user.window
    user.drop(record("a.wav", 1), record("b.wav", 1.2))
    user.settle()
    user.slide(window.controls.emotion.sliders["anger", "control"], 0.7)
    user.press("S")
    user.settle()
    document.selection = (0.2, 0.8)
    user.press("Shift+R")
    user.settle()
    user.show("line")
    panel = window.line_details.panel
    for field, text in ((panel.trim_start, 0.1), (panel.after, 0.3), (panel.offset, 0.05), (panel.start, 1001)):
        user.type(field, text)
    user.choose(panel.rate, "24")
    window.character_loader.remap("remap", window.character_loader.mapping.with_shapes("jawOpen", {"jawOpen": 0.8}))
    user.will_answer(project := tmp_path / "scene.lipwright")
    user.press("Ctrl+S")
    user.settle()

    dialog = open_dialog(user, tmp_path / "a.json")
    for form in ("json", "csv", "glb"):
        window.export.show()
        user.choose(dialog.lines, "All 2 lines")
        dialog.form.format.set_value(FORMATS[form])
        user.type(dialog.output.edit, tmp_path / "window")
        user.settle()
        user.click(dialog.start)
        user.settle()
        assert cli.main(["animate", str(project), "-o", str(tmp_path / "command"), "--format", form]) == 0
        for name in (f"a.{form}", f"b.{form}"):
            assert (tmp_path / "window" / name).read_bytes() == (tmp_path / "command" / name).read_bytes()


def test_a_sequence_gives_its_size_first_and_asks_before_replacing(user, tmp_path):
    dialog = open_dialog(user, tmp_path / "line")
    user.choose(dialog.form.format, "OBJ")
    user.type(dialog.form.end, "2")
    user.wait()
    size, unit = dialog.summary.text().removeprefix("3 frames, a file for each, about ").split()
    user.click(dialog.start)
    user.wait()
    written = sum(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file())
    assert unit == "MB." and 0.6 < float(size) * 1e6 / written < 1.4

    first = tmp_path / "line.0001.obj"
    before = first.read_bytes()
    user.click(user.window.export_button)
    user.choose(dialog.form.unit, "Millimetres")
    for answer, replaced in (("Cancel", False), ("Replace", True)):
        user.wait()
        user.will_answer(answer)
        user.click(dialog.start)
        user.wait()
        assert (first.read_bytes() != before) == replaced
    assert "line.0001.obj and 2 more" in user.questions[0]


def test_failures_and_cancels_leave_nothing_behind(user, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    dialog = open_dialog(user, tmp_path / "file" / "line.fbx")
    user.click(dialog.start)
    user.wait()
    assert "could not be written" in dialog.summary.text() and dialog.start.isEnabled()

    user.type(dialog.form.rate.lineEdit(), "fast")
    assert "frame rate" in dialog.summary.text() and not dialog.start.isEnabled()
    user.type(dialog.form.rate.lineEdit(), "24")

    def held(take, path, puppet, options, recording, progress, export=exporting.export, **others):
        def linger(task, done):
            while done > 0 and not threading.Event().wait(0.01):
                progress(task, done)

        return export(take, path, puppet, options, recording, progress=linger, **others)

    monkeypatch.setattr(exporting, "export", held)
    user.type(dialog.file.edit, tmp_path / "line.obj")
    user.wait()
    user.click(dialog.start)
    user.until(lambda: dialog.activity.isVisible() and dialog.activity.bar.value() > 0)
    user.will_answer("Cancel")
    assert not user.window.close()
    user.click(dialog.activity.cancel)
    assert user.window.export.writing.queue.finished(60)
    assert [path.name for path in tmp_path.iterdir()] == ["file"] and dialog.summary.text() == "Cancelled."


def test_a_video_is_drawn_while_the_viewport_is_live(user, tmp_path):
    before = user.picture()
    dialog = open_dialog(user, tmp_path / "line.mp4")
    user.type(dialog.form.end, "2")
    user.click(dialog.start)
    user.wait()
    assert user.notice() == "Exported line.mp4."
    user.click(user.window.notice.dismiss)
    user.press("F")
    assert np.array_equal(user.picture(), before)


def test_a_file_of_the_users_is_said_to_be_theirs_and_replaced_only_on_a_yes(user, tmp_path):
    (mine := tmp_path / "hero.fbx").write_text("my rig")
    dialog = open_dialog(user, mine)
    for answer in ("Cancel", "Replace"):
        user.wait()
        user.will_answer(answer)
        user.click(dialog.start)
        user.wait()
        assert "hero.fbx is not a file that Lipwright wrote" in user.questions[-1]
        assert mine.read_bytes().startswith(b"Kaydara") == (answer == "Replace")


def test_an_export_that_is_no_longer_possible_is_refused_after_a_cancel(user, tmp_path):
    dialog = open_dialog(user, tmp_path / "line.json")
    dialog.start.click()
    user.window.lines.remove.trigger()
    user.window.export.writing.cancel()
    dialog.start.click()
    assert dialog.summary.text() == "There is no line to export."


def test_the_offered_folder_for_all_lines_follows_the_project(user, tmp_path):
    line, export = user.document.line, user.window.export
    export.dialog.output.edit.clear()
    export.dialog.file.edit.clear()
    export._offered_folder = None  # As in a new window.
    for name in ("first", "second"):
        project = replace(user.document.project, lines=(replace(line, id=name), line))
        user.document.begin(project, project, tmp_path / name / "scene.lipwright")
        export.show()
        export.dialog.lines.set_value("lines")
        assert export.dialog.destination() == tmp_path / name
