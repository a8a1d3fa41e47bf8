"""A day's work from end to end, by the steps of docs/tutorial.md and then with a scene of one's own."""

from fractions import Fraction

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from lipwright.engine.project.file import load_project


def test_from_the_sample_to_an_exported_scene_by_way_of_a_crash(user, record, tmp_path):
    document, window, timeline = user.document, user.window, user.window.timeline.widget
    sliders, canvas = window.controls.emotion.sliders, timeline.canvas

    def click_word(text):
        word = next(word for word in document.line.words if word.text.startswith(text))
        user.click(canvas.viewport(), canvas.point(timeline.words, (word.start + word.end) / 2))
        return word

    def jaw(time):
        take = document.line.animation().baked()
        return np.interp(time, take.times, take["jawOpen"])

    user.click(window.takes.panel.buttons[window.takes.compare])
    user.click(QApplication.activeModalWidget().start)
    user.settle()
    user.click(user.viewport, user.viewport.areas[2].center())
    user.press("Esc")
    assert document.variant.name == "Take 2" and not document.compared

    hello = click_word("Hello")
    user.slide(sliders["amazement", "control"], 0.8)
    user.click(window.controls.emotion.buttons[window.controls.key_emotions])
    poem = click_word("poem")
    user.slide(sliders["amazement", "control"], 0)
    user.slide(sliders["joy", "control"], 0.7)
    assert document.direction.emotions(0) == {"amazement": pytest.approx(0.8, abs=0.01)}
    assert document.direction.emotions(poem.end) == {"joy": pytest.approx(0.7, abs=0.01)}

    maybe, take = click_word("maybe"), document.variant.generated
    user.click(window.takes.panel.buttons[window.takes.resample_selection])
    user.settle()
    changed = take.take.times[(document.variant.generated.values != take.values).any(axis=1)]
    assert maybe.start <= changed.min() < changed.max() <= maybe.end

    user.press("G")
    user.wait()
    time = round((hello.start + hello.end) / 2 * 30) / 30
    before, elsewhere = jaw(time), jaw(poem.start)
    on_curve = canvas.point(timeline.curves, time, float(timeline.curves.active.y(before)))
    user.drag(canvas.viewport(), on_curve, on_curve - QPoint(0, 25))
    user.press("G")
    assert jaw(time) > before + 0.1 and jaw(poem.start) == elsewhere

    user.drop(record("Маша.wav", 1))
    user.settle()
    user.press("Ctrl+D")
    user.will_answer(path := tmp_path / "scene.lipwright")
    user.press("Ctrl+S")
    user.settle()
    assert load_project(path) == document.project
    user.will_answer(record("again.wav", 1, silence=0.5))
    user.pick("Line", "Re-record")
    user.settle()
    unsaved = document.project
    assert [line.duration for line in unsaved.lines[1:]] == [1, Fraction(3, 2)]

    window.project_controller.set_aside()
    assert window.project_controller.saving.queue.finished(60)
    document.begin(saved := load_project(path), saved)
    user.will_answer("Recover")
    user.pick("File", "Recover")
    user.until(lambda: document.project == unsaved)
    user.settle()

    dialog = window.export.dialog
    user.click(window.export_button)
    user.choose(dialog.lines, "All 3")
    user.choose(dialog.form.format, "FBX")
    user.type(dialog.output.edit, tmp_path / "out")
    user.settle()
    user.click(dialog.start)
    user.settle()
    assert {file.name for file in (tmp_path / "out").iterdir()} == {"sample.fbx", "Маша.fbx", "Маша copy.fbx"}
