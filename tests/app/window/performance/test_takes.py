"""Styles, variants, comparing, ranges and pins, through clicks and keys."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from lipwright.engine import load_recording, steered
from lipwright.engine.face.channels import HEAD, MOUTH, columns


def curves(document):
    return document.line.animation().baked()


def test_resampling_keeps_the_old_takes_to_name_star_and_delete(user, performer, sample):
    document, takes = user.document, user.window.takes
    rows, first = takes.panel.takes, document.variant
    user.click(takes.panel.buttons[takes.resample])
    user.settle()
    assert document.line.variants[0] is first and takes.panel.seed.value() == 1
    speech = steered(performer.listen(load_recording(sample)), document.line.transcript)
    assert np.allclose(curves(document).values, performer.perform(speech, seed=1).values, atol=1e-4)

    row = rows.visualItemRect(rows.item(0))
    user.click(rows.viewport(), QPoint(row.right() - 10, row.center().y()))
    assert document.line.variants[0].starred and document.variant.name == "Take 2"

    user.click_row(rows, rows.item(0))
    user.press("F2")
    QTest.keyClicks(QApplication.focusWidget(), "<b>rs</b>")
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    user.until(lambda: document.variant.name == "<b>rs</b>")
    assert document.variant.generated is first.generated and len(document.line.variants) == 2

    rows.setFocus()
    user.press("Del")
    assert [variant.name for variant in document.line.variants] == ["Take 2"] and not takes.remove.isEnabled()
    user.press("Ctrl+Z")
    assert document.variant.name == "<b>rs</b>"
    user.press("V")
    assert document.variant.name == "Take 2"


def test_one_key_steps_through_the_styles_while_it_plays_without_piling_up_takes(user):
    document, names = user.document, [style.name for style in user.window.take_generator.styles]
    first = document.variant
    user.press("Space")
    for name in names[1:3]:
        user.press("S")
        user.settle()
        assert document.variant.draw.style == name == user.window.takes.panel.styles.value()
    assert document.playing and len(document.line.variants) == 2
    user.press("Space")

    user.press("*")
    user.press("S")
    user.settle()
    assert [variant.draw.style for variant in document.line.variants] == [names[0], names[2], names[3]]
    user.choose(user.window.takes.panel.styles, names[0].capitalize())
    assert document.variant is first


def test_at_no_variation_every_seed_is_the_likeliest_performance(user):
    document = user.document
    user.slide(user.window.takes.panel.variation, 0)
    user.settle()
    likeliest = document.variant
    user.type(user.window.takes.panel.seed, 7)
    user.settle()
    assert (document.variant.draw.seed, document.variant.draw.variation, len(document.history.done)) == (7, 0, 2)
    assert np.allclose(document.variant.generated.values, likeliest.generated.values, atol=1e-5)


def test_the_newest_request_wins_and_a_cancel_goes_back(user, model):
    document, window = user.document, user.window
    model.gate.clear()
    for _ in range(3):
        user.press("R")
    model.gate.set()
    user.settle()
    assert [variant.draw.seed for variant in document.line.variants] == [0, 3]

    model.gate.clear()
    user.press("R")
    activity = window.activities[window.take_generator.drawing]
    user.until(lambda: activity.isVisible() and activity.task.text() == "Held")
    user.click(activity.cancel)
    assert window.takes.panel.seed.value() == 3 and not activity.isVisible()


def test_an_edit_made_while_the_model_works_is_kept(user, model):
    model.gate.clear()
    user.press("R")
    user.slide(user.window.controls.emotion.sliders["joy", "control"], 1)
    model.gate.set()
    user.settle()
    assert user.document.variant.name == "Take 2" and user.document.direction.value("joy") == 1


@pytest.mark.parametrize(("part", "moved", "still"), [("Mouth", MOUTH, HEAD), ("Head", HEAD, MOUTH)])
def test_a_range_changes_only_its_part_and_only_inside(user, part, moved, still):
    document, takes = user.document, user.window.takes
    before = curves(document)
    assert not takes.resample_selection.isEnabled()
    document.selection = (1.0, 3.0)
    user.choose(takes.panel.part, part)
    user.choose(takes.panel.selection_style, user.window.take_generator.styles[2].name.capitalize())
    user.click(takes.panel.buttons[takes.resample_selection])
    user.settle()
    change = np.abs(curves(document).values - before.values)
    assert change[50:150, columns(moved)].max() > 0.02
    assert change[:50].max() == change[151:].max() == change[:, columns(still)].max() == 0
    user.press("Ctrl+Z")
    assert not document.modified


def test_every_new_take_passes_through_a_pin(user):
    document, first = user.document, user.document.variant
    document.playhead = 2.0
    user.press("P")
    user.press("R")
    user.settle()
    assert document.variant is not first
    assert document.variant.generated.pin(2).pose == pytest.approx(first.generated.pin(2).pose, abs=1e-5)
    user.press("P")
    assert not document.direction.pins


def test_styles_are_compared_without_being_kept_until_one_is_chosen(user):
    document, takes = user.document, user.window.takes
    user.click(takes.panel.buttons[takes.compare])
    dialog = QApplication.activeModalWidget()
    user.until(dialog.isVisible)
    ticked = [box for box in dialog.styles.values() if box.isChecked()]
    titles = [box.text() for box in ticked[:2]]
    for box in ticked:
        user.click(box)
    assert not dialog.start.isEnabled()
    for box in ticked[:2]:
        user.click(box)
    user.click(dialog.start)
    user.settle()
    assert [variant.name for variant in document.compared] == ["Take 1", *titles]
    assert not document.modified

    document.adopt(chosen := document.compared[2])
    assert (document.variant.id, document.variant.name) == (chosen.id, "Take 2") and len(document.compared) == 3
    document.compared = ()


def test_the_panel_cannot_be_made_too_narrow_for_its_buttons(user):
    window, panel = user.window, user.window.takes.panel
    layout = window.saveState()
    window.resizeDocks([window.docks["takes"]], [1], Qt.Orientation.Horizontal)
    user.wait()
    cut = [button.text() for button in panel.buttons.values() if button.width() < button.sizeHint().width()]
    window.restoreState(layout)
    assert not cut
