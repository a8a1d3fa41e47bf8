"""Work is never lost: saving, prompts, conflicts, bad files and kills."""

import subprocess
import sys
import threading
from dataclasses import replace
from zipfile import ZipFile

import pytest

from lipwright.app.window.files import autosaver
from lipwright.engine.project.file import MANIFEST, load_project, save_project
from lipwright.engine.project.records import VERSION
from lipwright.engine.project.recovery import Autosave, abandoned, recovery_folder


def edit(user, joy=0.5):
    user.type(user.window.controls.emotion.sliders["joy", "control"].number, joy)


def full_disk(*_):
    raise OSError(28, "No space left on device")


def joy_in(path):
    return load_project(path).lines[0].direction.value("joy")


@pytest.fixture
def path(user, tmp_path):
    """Where the user has saved the project."""
    user.will_answer(tmp_path / "scene")
    user.press("Ctrl+S")
    user.settle()
    return tmp_path / "scene.lipwright"


def test_save_save_as_and_recent_files(user, path):
    document, window = user.document, user.window
    assert load_project(path) == document.project and window.windowTitle() == "scene[*]"
    edit(user)
    assert window.isWindowModified()
    user.will_answer(path.with_name("R&D v1.2"))
    user.press("Ctrl+Shift+S")
    user.settle()
    assert (joy_in(path), joy_in(path.with_name("R&D v1.2.lipwright"))) == (0, 0.5) and not window.isWindowModified()

    user.pick(window.project_controller.recent.menu, "scene")
    user.settle()
    assert document.path == path and document.direction.value("joy") == 0 and not window.undo.isEnabled()


def test_open_takes_a_recording_too(user, record):
    user.will_answer(record("hello.wav", 0.5))
    user.press("Ctrl+O")
    user.settle()
    assert user.document.line.name == "hello"


def test_leaving_asks_and_a_save_that_fails_keeps_the_work(user, path, monkeypatch):
    document = user.document
    edit(user)
    edited = document.project
    for leave in (lambda: user.press("Ctrl+N"), lambda: user.drop(path), user.window.close):
        user.will_answer("Cancel")
        leave()
        user.settle()
    assert user.questions == ["Save the changes to scene?"] * 3 and user.window.isVisible()

    with monkeypatch.context() as patch:
        patch.setattr(ZipFile, "writestr", full_disk)
        user.will_answer("Save")
        user.press("Ctrl+N")
        user.settle()
    assert "No space left" in user.notice() and document.project is edited and joy_in(path) == 0

    user.will_answer("Save")
    user.press("Ctrl+N")
    user.settle()
    assert joy_in(path) == 0.5 and not document.project.lines


def test_nothing_overtakes_a_save_that_is_waiting_for_a_slow_disk(user, path):
    project_controller, disk, copy = user.window.project_controller, threading.Event(), path.with_stem("copy")
    for wish in ("Ctrl+S", "Ctrl+N"):
        disk.clear()
        project_controller.saving.queue.submit(disk.wait)
        user.will_answer(copy := copy.with_stem(copy.stem + "y"))
        edit(user, 0.7)
        user.press("Ctrl+Shift+S")
        user.press(wish)
        disk.set()
        user.settle()
        assert (joy_in(path), joy_in(copy)) == (0, 0.7)
    assert not user.document.project.lines


def test_an_autosave_that_fails_is_told_of_and_tried_again(user, monkeypatch):
    monkeypatch.setattr(autosaver, "RETRY_MS", 20)
    with monkeypatch.context() as patch:
        patch.setattr(Autosave, "write", full_disk)
        edit(user)
        user.window.project_controller.autosaver.write()
        user.until(lambda: "Autosave failed" in user.notice())
    user.until(lambda: not user.notice())
    assert list(recovery_folder().glob(f"*/{MANIFEST}"))


def test_two_windows_never_save_over_each_other_unasked(user, path, newcomer):
    newcomer.window.opener.start([path])
    newcomer.settle()
    assert "another window" in newcomer.notice()
    edit(newcomer, 0.9)
    newcomer.will_answer("Save")
    newcomer.window.close()
    newcomer.until(newcomer.window.isHidden)

    edit(user, 0.2)
    for answer, joy in (("Cancel", 0.9), ("Overwrite", 0.2)):
        user.will_answer(answer)
        user.press("Ctrl+S")
        user.settle()
        assert joy_in(path) == joy and user.document.modified == (answer == "Cancel")
    assert "changed by another window" in user.questions[0]


def test_a_project_that_is_opened_again_is_not_said_to_be_in_another_window(user, path):
    before = user.document.project
    user.drop(path)
    user.settle()
    assert user.document.project is not before and not user.notice()


def test_a_save_as_that_is_cancelled_too_late_shows_the_file_that_later_saves_go_to(user, path):
    project_controller, copy = user.window.project_controller, path.with_stem("copy")
    user.will_answer(copy)
    project_controller.save_as()
    assert project_controller.saving.queue.finished(60)
    project_controller.saving.cancel()
    user.settle()
    assert user.document.path == project_controller.autosaver.store.path == copy


def test_damaged_and_newer_files_are_refused_with_nothing_lost(user, path):
    document = user.document
    (cut := path.with_stem("cut")).write_bytes(path.read_bytes()[:3000])
    with ZipFile(path) as source, ZipFile(newer := path.with_stem("newer"), "w") as copy:
        copy.writestr(MANIFEST, source.read(MANIFEST).replace(b'"version": %d' % VERSION, b'"version": 99'))
    edit(user)
    edited = document.project
    for bad, reason in ((cut, "damaged"), (newer, "newer Lipwright")):
        user.will_answer("Discard")
        user.drop(bad)
        user.settle()
        assert reason in user.notice() and document.project is edited and document.modified
    user.press("Ctrl+S")
    user.settle()
    assert joy_in(path) == 0.5


EDIT_AND_BE_KILLED = """
import signal, sys
from pathlib import Path
from PySide6.QtCore import QTimer
from lipwright.app import window
from lipwright.engine.project.recovery import recovery_folder

def step(document):
    if document.line and not document.modified:
        document.direct("joy", document.direction.with_value("joy", 0.125))
    elif any("0.125" in file.read_text() for file in recovery_folder().glob("*/project.json")):
        document.direct("joy", document.direction.with_value("joy", 0.75))  # Too late for the next autosave.
        signal.raise_signal(signal.SIGTERM)
        return
    QTimer.singleShot(20, lambda: step(document))

window.MainWindow.show = lambda self: step(self.document)
sys.exit(window.run(Path(sys.argv[1])))
"""


def test_the_last_edit_comes_back_after_a_kill(user, tmp_path):
    document, path = user.document, tmp_path / "scene.lipwright"
    save_project(replace(document.project, start_frame=7), path)
    assert subprocess.run([sys.executable, "-c", EDIT_AND_BE_KILLED, path], timeout=120).returncode == 143

    user.will_answer("Later")
    user.pick("File", "Recover")
    user.settle()
    assert user.questions[0].startswith("scene has unsaved work") and len(abandoned()) == 1

    user.will_answer("Recover")
    user.window.opener.start([])
    user.settle()
    assert (document.direction.value("joy"), document.project.start_frame) == (0.75, 7)
    assert document.modified and joy_in(path) == 0 and not abandoned()
    user.press("Ctrl+S")
    user.settle()
    assert joy_in(path) == 0.75
