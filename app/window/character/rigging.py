"""Runs the dialog that gives a head shapes. Only its worker threads import engine/rigging."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import QObject

from ....engine.progress import Progress
from ....widgets.dialogs.rig import RigDialog
from ....widgets.parts import ask
from ..output.writing import replacing_question, writer_for
from ..shell import Shell
from ..worker import Worker
from .loader import CharacterLoader

if TYPE_CHECKING:
    from ....engine.face.character import Character
    from ....engine.rigging.clicks import View
    from ....engine.rigging.rigger import Rigged


class RigPreview(NamedTuple):
    rigged: Rigged
    picture: np.ndarray
    poses: list[str]


class Rigging(QObject):
    def __init__(self, shell: Shell, loader: CharacterLoader) -> None:
        super().__init__(shell)
        self.dialog = dialog = RigDialog(shell)
        self.working, self.writing = Worker(self), writer_for(dialog, shell)
        self.action = shell.action(
            "Character", "Rig a &head…", self.show, tip="Give a scan, a sculpt or an avatar the shapes that it lacks"
        )
        self._document, self._notice, self._loader = shell.document, shell.notice, loader
        self._offered: Path | None = None
        self._source: Character | None = None
        self._view: View | None = None
        """The mesh as it is shown for placing points, with the points so far."""
        self._rigged: Rigged | None = None

        dialog.source.changed.connect(self._open)
        dialog.all_shapes.clicked.connect(self._rig)
        dialog.by_hand.clicked.connect(self._place_again)
        dialog.picker.clicked.connect(lambda x, y: self._view and self._follow(self._view.with_point(x, y)))
        dialog.picker.zoomed.connect(lambda x, y, factor: self._view and self._follow(self._view.zoomed(x, y, factor)))
        dialog.turned.connect(lambda *degrees: self._view and self._follow(self._view.turned(*degrees)))
        dialog.undo.clicked.connect(lambda: self._view and self._follow(self._view.without_last_point()))
        dialog.start.clicked.connect(self._start)
        dialog.rejected.connect(self.working.drop)
        self.working.report_to(dialog.activity)
        self.working.failed.connect(dialog.complain)
        self.working.cancelled.connect(lambda: dialog.say("Cancelled. Click Save and open to try again."))
        loader.found_no_rig.connect(self.offer)
        loader.found_no_mouth.connect(self._offer_for_character)

    def offer(self, path: Path, reason: str = "") -> None:
        """Offer to rig a character that cannot speak."""
        reason = reason or f"{path.name} has no shapes that can speak."
        self._notice.tell(reason, "Rig it…", partial(self.show, path), role="problem", topic="mouth")

    def show(self, path: Path | None = None) -> None:
        """Open the dialog on a mesh, or else on the one that it last had, or the project's character."""
        character = self._document.owner.character
        self.dialog.bring_up()
        if self.writing.busy:
            return
        if path := path or self.dialog.source.path() or (character.path if character else None):
            self.dialog.source.set_path(path)
        self._open()

    def _offer_for_character(self) -> None:
        if character := self._document.owner.character:
            advice = "tick the shapes that jawOpen or the visemes drive, or rig it."
            self.offer(character.path, f"No mouth was found that opens on this character: {advice}")

    def _open(self) -> None:
        dialog, path = self.dialog, self.dialog.source.path()
        self._source = self._view = None
        self._clear()
        dialog.by_hand.setChecked(False)
        if not (path and path.name):
            dialog.say("Choose a mesh. Its file is not changed.", ready=False)
            return
        if dialog.file.path() in (None, self._offered):
            self._offered = path.with_name(f"{path.stem} rigged.glb")
            dialog.file.set_path(self._offered)
        self.working.start(f"Opening {path.name}", partial(_open, path), self._opened)

    def _opened(self, opened: tuple[Character, View]) -> None:
        self._source, self._view = opened
        self._rig()

    def _clear(self) -> None:
        self._rigged = None
        self.working.drop()
        self.dialog.show_poses(None)
        self.dialog.show_picker(False)
        self.dialog.say("", ready=False)

    def _place_again(self) -> None:
        self._view = self._view and self._view.turned(0, 0, 0)
        self._rig()

    def _rig(self) -> None:
        if not (self._source and self._view):
            return
        self._clear()
        view = self._view if self.dialog.by_hand.isChecked() else None
        if view and view.wanted:
            self._follow(view)
        else:
            work = partial(_rig, self._source, view, self.dialog.all_shapes.isChecked())
            self.working.start("Rigging", work, self._show_result)

    def _follow(self, view: View, why: str = "") -> None:
        """Show the mesh and its points, and ask for the next. Rig it once all are placed."""
        self._view, dialog = view, self.dialog
        if not view.wanted:
            self._rig()
            return
        dialog.show_picker(True)
        first = "" if view.points else "Turn the face towards you, and zoom with the wheel. "
        dialog.say(f"{why}{first}Click {view.wanted}.", ready=False)
        dialog.picker.points = view.places()
        self.working.start("Drawing", lambda progress: view.picture(), dialog.picker.show_picture)

    def _show_result(self, result: RigPreview | str) -> None:
        if isinstance(result, RigPreview):
            self._rigged = result.rigged
            self.dialog.show_poses(result.picture, result.poses)
            self.dialog.say(result.rigged.summary)
        elif self._view:
            self.dialog.by_hand.setChecked(True)
            self._follow(self._view.turned(0, 0, 0), f"{result} ")

    def _start(self) -> None:
        output = self.dialog.file.path()
        if not self._source:
            self._open()
        elif not self._rigged:  # It failed, or was cancelled: try again.
            self._rig()
        elif not (output and output.name):
            self.dialog.complain("Choose where to save the rig.")
        else:
            write = partial(self._write, self._source, self._rigged, output)
            self.writing.start("Checking", partial(_question, self._source, output), write)

    def _write(self, source: Character, rigged: Rigged, output: Path, question: str | None) -> None:
        if not question or ask(self.dialog, question, "Replace"):
            self.writing.start(
                f"Writing {output.name}", partial(_save, source, rigged, output, bool(question)), self._written
            )

    def _written(self, output: Path) -> None:
        self.dialog.accept()
        self._notice.withdraw("mouth")
        self._loader.open(output)


def _open(path: Path, progress: Progress) -> tuple[Character, View]:
    from ....engine.jobs.rig import load_mesh
    from ....engine.rigging.clicks import View

    return (source := load_mesh(path)), View.of(source)


def _rig(source: Character, view: View | None, all_shapes: bool, progress: Progress) -> RigPreview | str:
    """Rig the mesh from the view's points, or with the tracker. If that finds no face, return the reason."""
    from ....engine.jobs.rig import shapes_to_add
    from ....engine.rigging.landmarks import NoFaceError, detect
    from ....engine.rigging.preview import POSES, contact_sheet
    from ....engine.rigging.rigger import rig_character

    names = shapes_to_add(source, all_shapes)
    try:
        if not (landmarks := view.landmarks() if view else detect(source, progress)):
            return "No human face was found."
        rigged = rig_character(source, landmarks, names, progress)
    except NoFaceError as error:
        return str(error)
    progress("Drawing the preview", 0.9)
    return RigPreview(rigged, contact_sheet(rigged), list(POSES))


def _question(source: Character, output: Path, progress: Progress) -> str | None:
    from ....engine.jobs.rig import check_output

    assert source.source
    check_output(source.source, output, force=True)
    return replacing_question([output] if output.exists() else [])


def _save(source: Character, rigged: Rigged, output: Path, force: bool, progress: Progress) -> Path:
    from ....engine.jobs.rig import save_rig

    save_rig(source, rigged, output, force, progress)
    return output
