"""The dialog for dubbing footage or animating a portrait."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from ..parts import Choice, check_box
from ..path_field import PathField
from ..picture import PictureView
from .export_form import add_row, form_layout
from .files import pick_destination, pick_file
from .job import JobDialog


class Wording(NamedTuple):
    title: str
    verb: str
    source: str
    hint: str
    kinds: str


class VideoDialog(JobDialog):
    def __init__(self, parent: QWidget, wording: Wording, is_footage: bool) -> None:
        super().__init__(parent, wording.title, wording.verb)
        self.source = PathField(
            {"Browse…": partial(pick_file, title=wording.source, kinds=wording.kinds)}, wording.hint
        )
        self.face = Choice("Faces are numbered in the first frame that shows a face")
        self.adapt = check_box("Adapt to this person first", "Tunes the network on this footage, for a few minutes")
        self.cartoon = check_box("This is a cartoon", "Draws the eyelids. Use it if a blink smears the eyes")
        self.file = PathField({"Browse…": lambda parent, start: pick_destination(parent, start, "Save as", False)})
        self.preview = PictureView("The frame at the playhead will show here.")
        self.preview.setMinimumSize(320, 180)
        self._form = form_layout()
        for title, field in (
            (wording.source, self.source),
            ("Face", self.face),
            ("Save as", self.file),
            ("", self.adapt),
            ("", self.cartoon),
        ):
            add_row(self._form, title, field)
        self._form.setRowVisible(self.adapt, is_footage)
        self._form.setRowVisible(self.cartoon, not is_footage)
        self.offer_faces(0)
        self.lay_out([self._form], self.preview)

    def offer_faces(self, count: int) -> None:
        """Offer a choice of `count` faces. With 0, hide the choice, whose value is then None."""
        self.face.set_options([(f"{n} of {count}, from the left", n) for n in range(1, count + 1)] or [("", None)])
        self._form.setRowVisible(self.face, count > 0)

    def destination(self) -> Path | None:
        path = self.file.path()
        return path.with_name(f"{path.name}.mp4") if path and path.name and path.suffix.lower() != ".mp4" else path
