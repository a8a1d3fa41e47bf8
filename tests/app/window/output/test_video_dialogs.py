import threading
from dataclasses import replace
from fractions import Fraction

import av
import numpy as np
import pytest

from lipwright.engine.face.channels import COLUMN

pytest.importorskip("cv2")


class Swatch:
    """Stands for a picture of two faces. Its red is the face's number, its green the smile, and its blue `cartoon`."""

    rate, colours = Fraction(4), None
    go_on = threading.Event()

    def __init__(self, path, face, cartoon=False, **options):
        from lipwright.engine.capture.faces import chosen_face

        self.path, self.face, self.cartoon = path, chosen_face([1, 2], face, path), cartoon

    def frames(self, drive, numbers):
        for row in drive.values(numbers, self.rate):
            assert len(numbers) == 1 or self.go_on.wait(30)
            yield np.full((16, 16, 3), (self.face, 255 * row[COLUMN["mouthSmileLeft"]], self.cartoon), np.uint8)


@pytest.mark.parametrize(("kind", "subject"), [("dub", "dub.Dubbing"), ("portrait", "portrait.Portrait")])
def test_preview_cancel_and_write(user, monkeypatch, tmp_path, kind, subject):
    monkeypatch.setattr(f"lipwright.engine.video.{subject}", Swatch)
    export, document = getattr(user.window, kind), user.window.document
    dialog, source = export.dialog, tmp_path / "pair.mp4"
    source.write_text("footage")

    def shown():
        user.settle()
        return dialog.preview.image.pixelColor(0, 0)

    export.action.trigger()
    assert not dialog.start.isEnabled()
    user.drop(source, on=dialog.source.edit)
    user.until(dialog.face.isVisible)
    assert shown().red() == 1
    user.choose(dialog.face, "2 of 2")
    plain = shown()
    document.direct("joy", document.direction.with_emotions({"joy": 1}))
    assert plain.red() == 2 and (joyful := shown()).green() > plain.green() + 30
    joy = document.direction
    document.undo()
    assert shown() == plain
    document.edit("add speaker", document.project.as_scene())
    document.edit_speaker("default joy", replace(document.speaker, direction=joy))
    assert shown() == joyful
    assert dialog.cartoon.isVisible() == (kind == "portrait")
    dialog.cartoon.click()
    assert plain.blue() == 0 and shown().blue() == (kind == "portrait")

    output = dialog.destination()
    Swatch.go_on.clear()
    user.click(dialog.start)
    user.until(lambda: dialog.activity.isVisible() and "Writing" in dialog.activity.task.text())
    user.click(dialog.activity.cancel)
    Swatch.go_on.set()
    assert dialog.summary.text() == "Cancelled."
    user.until(lambda: list(tmp_path.iterdir()) == [source])

    dialog.file.set_path(source)
    user.click(dialog.start)
    user.settle()
    assert "inputs" in dialog.summary.text() and source.read_text() == "footage"

    dialog.file.set_path(output)
    user.click(dialog.start)
    user.until(output.exists)
    user.settle()
    with av.open(output) as container:
        assert [stream.type for stream in container.streams] == ["video", "audio"]
    assert not dialog.isVisible()

    for is_edited in (False, True):
        if is_edited:
            output.write_text("graded")
        export.action.trigger()
        user.settle()
        user.will_answer("Replace")
        user.click(dialog.start)
        user.until(lambda: not dialog.isVisible())
        assert ("has been changed since" in user.questions[-1]) == is_edited
    assert b"ftyp" in output.read_bytes()[:8]


def test_the_dialog_follows_a_line_that_was_chosen_while_it_wrote(user, monkeypatch, tmp_path):
    monkeypatch.setattr("lipwright.engine.video.portrait.Portrait", lambda path, face, **_: Swatch(path, 1))
    export, source = user.window.portrait, tmp_path / "face.png"
    source.write_text("photo")
    export.dialog.file.edit.clear()
    export.show()
    export.dialog.source.set_path(source)
    user.settle()
    export.dialog.start.click()
    user.window.lines.names.actions()[1].trigger()  # Duplicate.
    export.writing.cancel()
    assert export.dialog.destination().name == "face - sample copy.mp4"
