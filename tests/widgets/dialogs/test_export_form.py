from dataclasses import fields, replace
from fractions import Fraction

import pytest

from lipwright.engine.formats import FORMATS, ExportOptions
from lipwright.engine.timing.timecode import Timebase
from lipwright.widgets.dialogs.export import ExportDialog
from lipwright.widgets.dialogs.export_form import ExportForm

OF_THE_PROJECT = {"start_frame", "drop_frame"}


@pytest.fixture
def dialog(qtbot):
    dialog = ExportDialog(None)
    qtbot.addWidget(dialog)
    dialog.form.set_line(Fraction(10, 3), Timebase(Fraction(30)))
    dialog.show()
    return dialog


def test_each_format_shows_its_own_options_and_the_command_line_s_defaults(dialog):
    form = dialog.form
    controls = {"fps": form.rate, "size": form.picture[0], "parts": form.parts["head"]}
    for row in FORMATS.values():
        form.format.set_value(row)
        fielded = (field.name for field in fields(ExportOptions) if field.name not in OF_THE_PROJECT)
        shown = {name for name in fielded if (controls.get(name) or getattr(form, name)).isVisible()}
        assert shown == (row.options | {"format"}) - OF_THE_PROJECT - {"body_clip"}
        assert replace(form.options(), fps=None) == ExportOptions(row.name)


def test_a_file_that_is_kept_offers_its_body_clips_and_no_unit(dialog):
    form = dialog.form
    form.unit.set_value("mm")
    form.set_body_clips(["Idle", "Walk"])
    form.body_clip.set_value("Walk")
    form.keys.set_value("cubic")
    form.parts["head"].click()
    assert form.body_clip.isVisible() and not form.unit.isVisible() and "2 %" in form.tolerance.text()
    assert form.options() == ExportOptions("fbx", 30, keys="cubic", parts=("mouth", "upper", "eyes"), body_clip="Walk")
    form.set_body_clips(None)
    assert form.options().body_clip is None and form.unit.isVisible()


def test_a_preset_sets_unit_and_axis_and_hidden_options_are_left_out(dialog):
    form = dialog.form
    form.preset.set_value("unreal")
    assert (form.unit.currentText(), form.up.currentText()) == ("Centimetres", "Z up")
    form.unit.set_value("mm")
    form.animation_only.click()
    form.tolerance.setValue(2)
    assert form.options() == ExportOptions("fbx", 30, unit="mm", preset="unreal", animation_only=True, tolerance=0.02)
    form.format.set_value(FORMATS["mp4"])
    assert form.options() == ExportOptions("mp4", 30)


@pytest.mark.parametrize(("for_project", "usual"), [(True, "29.97"), (False, "60")])
def test_the_rate_is_the_user_s_then_for_a_batch_the_format_s_then_the_window_s(qtbot, for_project, usual):
    qtbot.addWidget(form := ExportForm(for_project))
    form.set_window_rate(Fraction(30000, 1001))
    for name, text in (("csv", usual), ("fbx", "29.97")):
        form.format.set_value(FORMATS[name])
        assert form.rate.currentText() == text
    form.rate.setEditText("12")
    form.format.set_value(FORMATS["csv"])
    assert form.options().fps == 12


def test_the_name_and_the_format_agree(dialog, tmp_path):
    dialog.file.set_path(tmp_path / "line.fbx")
    dialog.form.format.set_value(FORMATS["rhubarb-json"])
    assert dialog.file.path() == tmp_path / "line.json" and dialog.form.format.value().name == "rhubarb-json"
    dialog.file.edit.setText("Line.GLB")
    assert dialog.form.format.value().name == "glb" and dialog.destination() == tmp_path / "Line.GLB"
    dialog.file.edit.setText("scene.v2")
    assert dialog.destination() == tmp_path / "scene.v2.glb"


def test_the_range_holds_the_very_frames_that_the_timeline_numbers(dialog):
    form, rate = dialog.form, Fraction(30_000, 1001)
    form.set_line(Fraction(600), Timebase(rate, 1001))
    form.start.setValue(1001 + 17_000)
    form.end.setValue(1001 + 17_010)
    assert form.options().frames(Fraction(600), rate) == range(17_000, 17_011)


def test_a_long_name_does_not_widen_the_dialog(dialog, qapp):
    width = dialog.width()
    dialog.activity.show_progress("Writing " + "очень_длинное_имя_" * 12, 0.5)
    dialog.activity.show()
    qapp.processEvents()
    assert dialog.width() == width
