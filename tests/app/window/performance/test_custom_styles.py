"""Fitted styles and blends, as the animator meets them."""

import shutil

from lipwright.engine.face.reference import lip_gap
from lipwright.engine.formats import ExportOptions, export
from lipwright.engine.models.styling.choice import shares
from lipwright.engine.project.file import load_project, save_project
from lipwright.widgets.dialogs.blend import BlendDialog


def test_a_style_is_made_blended_and_outlives_its_file(user, sample, tmp_path):
    document, window = user.document, user.window
    first = document.variant.generated
    export(
        first.take.with_curves({"jawOpen": 1.5 * first["jawOpen"]}),
        tmp_path / "Ann.csv",
        document.puppet,
        ExportOptions(),
    )
    shutil.copy(sample, tmp_path / "Ann.flac")
    user.will_answer(tmp_path / "Ann.csv", tmp_path / "Ann.style")
    user.pick("Direct", "Make a style")
    user.wait()
    ann = document.variant.draw.style
    assert window.takes.panel.styles.currentText() == "Ann", user.notice()
    assert lip_gap(document.variant.generated.values).mean() > 1.2 * lip_gap(first.values).mean()

    user.pick("Direct", "Blend styles")
    user.slide(window.findChild(BlendDialog).sliders["natural"], 1)
    user.wait()
    assert shares(document.variant.draw.style) == {ann: 0.5, "natural": 0.5}
    document.undo()
    assert document.variant.draw.style == ann

    save_project(document.project, tmp_path / "scene.lipwright")
    (tmp_path / "Ann.style").unlink()
    reopened = load_project(tmp_path / "scene.lipwright")
    document.begin(reopened, reopened)
    user.wait()
    window.takes.resample.trigger()
    user.wait()
    assert (document.variant.draw.style, document.variant.draw.seed) == (ann, 1)
    user.choose(window.takes.panel.styles, "Natural")  # New lines in the shared window take the last style.
    user.wait()


def test_a_dropped_file_that_is_no_style_changes_nothing(user, tmp_path):
    before = user.document.project
    (tmp_path / "notes.style").write_text("Lively")
    user.drop(tmp_path / "notes.style")
    user.until(user.notice)
    assert "not a style" in user.notice() and user.document.project is before
