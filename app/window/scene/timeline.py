"""Connects the scene's timeline to the document, and switches between the scene and one line."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from ....engine.project import Project
from ....widgets.parts import Choice, action_button, boxed, row
from ....widgets.timeline.scene_state import ReactionLine, SceneState, reaction_line
from ..document import CUTS, SPEAKER, TWO_SHOT
from ..shell import Shell
from ..timeline.dock import TimelineDock

VIEWS = {"Cuts": CUTS, "Two-shot": TWO_SHOT, "This speaker": SPEAKER}


class SceneTimelineController(QObject):
    def __init__(self, shell: Shell, dock: TimelineDock) -> None:
        super().__init__(shell)
        self._shell, self._dock, self.widget = shell, dock, dock.scene_widget
        document = self._document = shell.document
        action = partial(shell.action, "Scene")
        shell.menus["Scene"].addSeparator()
        self.back = action(
            "Show the &scene", document.show_scene, "Ctrl+T", "back", "Go back to the whole scene", "Scene",
            enabled=lambda: document.line and document.project.speakers,
        )  # fmt: skip
        self.reroll = action(
            "Re-roll the &listening", self._reroll, "Ctrl+Shift+R", enabled=lambda: document.in_scene,
            tip="Give the speaker other looks and nods in the selection, or else in the whole scene",
        )  # fmt: skip
        self.view = Choice("Whom the viewport shows", VIEWS.items())
        self.view.setAccessibleName("View")
        self.back_button = action_button(self.back)
        dock.bar.add_first(boxed(row(self.back_button, self.view, spacing=0)))

        requests = self.widget.requests
        requests.changing.connect(self._change)
        requests.speaker_wanted.connect(document.show_scene)
        requests.line_wanted.connect(document.open_from_scene)
        self.widget.canvas.menu_opening.connect(self._finish_menu)
        self.view.activated.connect(self._set_view)
        dock.menus.timecode.toggled.connect(self._show)
        events = document.events
        shell.follow(self._show, events.project, events.speaker, events.line_id, events.selection, events.problems)
        shell.follow(lambda: self.view.set_value(document.view), events.view)

    def _set_view(self) -> None:
        self._document.view = self.view.value()
        self.widget.canvas.setFocus()  # So that Space plays.

    def _change(self, label: str, changed: Project | ReactionLine) -> None:
        document = self._document
        if isinstance(changed, Project):
            document.edit(label, changed, dragging=True)
        elif speaker := document.speaker:
            speaker = replace(speaker, reactions=changed.direction, targets=changed.targets)
            document.edit_speaker(label, speaker, dragging=True)
            if document.view == CUTS:
                self._shell.hint("Cuts shows whoever talks. To see a listener, choose Two-shot or This speaker.")

    def _reroll(self) -> None:
        document = self._document
        if speaker := document.speaker:
            document.edit_speaker("re-roll", speaker.rerolled(*document.selection or (0, float(document.duration))))

    def _finish_menu(self, menu: QMenu, in_range: bool) -> None:
        if in_range:
            menu.addActions([self.reroll, self._dock.menus.zoom_to_range, self._dock.menus.clear_range])

    def _show(self) -> None:
        document, shown, state = self._document, self.widget.canvas.shown, None
        if document.in_scene and (speaker := document.speaker):
            scene = document.scene
            # The canvas ends a drag if it gets another line.
            is_same = isinstance(shown, SceneState) and shown.scene is scene and shown.speaker is speaker
            state = SceneState(
                shown.line if shown and is_same else reaction_line(scene, speaker),
                document.timebase,
                selection=document.selection,
                in_timecode=self._dock.menus.timecode.isChecked(),
                scene=scene,
                speaker=speaker,
                problems={problem.line: problem.sentence for problem in document.problems if problem.line},
            )
        self.back_button.setVisible(bool(document.line and document.project.speakers))
        self.view.setVisible(document.in_scene)
        if state or shown:
            self.widget.show_state(state)
            self._dock.show_view()
