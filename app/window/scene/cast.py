"""Runs the Cast panel: adds, renames and removes speakers, and changes their settings."""

from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction

from ....assets import HEADS
from ....engine.layers.habits import Habits
from ....engine.models.draw import Draw
from ....engine.models.styling.choice import title
from ....engine.progress import Progress
from ....engine.project.cast import MOST_SPEAKERS
from ....engine.system.paths import folded
from ....widgets.name_list import ListEntry
from ....widgets.panels.cast import CastPanel
from ....widgets.parts import counted, first_problems
from ..character.loader import CharacterLoader
from ..performance.model_cache import ModelCache
from ..performance.take_generator import TakeGenerator
from ..shell import Shell
from ..worker import Worker

PICK = "pick"


class Cast(QObject):
    def __init__(
        self, shell: Shell, model: ModelCache, generator: TakeGenerator, loader: CharacterLoader,
        pick_character: QAction, mapping: QAction,
    ) -> None:  # fmt: skip
        super().__init__(shell)
        self._shell, self._document = shell, shell.document
        self._model, self._generator, self._loader, self._pick_character = model, generator, loader, pick_character
        self.styling = shell.watch(Worker(self))
        self._is_shown = False
        document = self._document
        self.add = shell.action(
            "Scene", "&Add a speaker", self._add, picture="add", short="Add", enabled=lambda: True,
            tip="Add a speaker. If the project has none yet, its lines become a scene.",
        )  # fmt: skip
        self.remove = shell.action(
            "Scene", "&Remove the speaker", self._remove, picture="remove", enabled=lambda: document.speaker,
            tip="Remove the speaker. Their lines stay in the project.",
        )  # fmt: skip
        self.panel = CastPanel(add=self.add, remove=self.remove, mapping=mapping)
        self.dock = shell.add_dock("cast", "Cast", self.panel, Qt.DockWidgetArea.LeftDockWidgetArea)
        self.dock.hide()
        self._connect_panel()
        events = document.events
        document.replaced.connect(self.styling.drop)
        generator.draw_changed.connect(self._show_speaker)
        shell.follow(self._show_speaker, events.speaker, events.project)
        shell.follow(self._show_cast, events.speaker, events.problems, document.stepped)
        events.project.connect(self._follow_project, max_args=0)
        events.line_id.connect(self._raise, max_args=0)

    def show_dock(self) -> None:
        """Show the panel as a tab beside Takes, unless the project has no cast."""
        self._is_shown = bool(self._document.project.speakers)
        if self._is_shown and not self.dock.isFloating():
            self._shell.tabifyDockWidget(self._shell.docks["takes"], self.dock)
        self.dock.setVisible(self._is_shown)
        self.dock.toggleViewAction().setVisible(self._is_shown)
        self._raise()

    def _connect_panel(self) -> None:
        document, panel = self._document, self.panel
        panel.names.chosen.connect(document.show_scene)
        panel.names.renamed.connect(self._rename)
        panel.names.removal_wanted.connect(self.remove.trigger)
        panel.names.addAction(self.remove)
        panel.character.activated.connect(self._set_character)
        panel.styles.activated.connect(self._set_style)
        panel.sliders.activated.connect(lambda: setattr(document, "reacting", panel.sliders.value()))
        panel.listens.clicked.connect(lambda on: self._change("listening", listens=on))
        panel.place.changed.connect(lambda place: self._change("place", place=place))
        panel.facing.valueChanged.connect(lambda facing: self._change("facing", facing=facing))
        panel.camera.changed.connect(lambda point: document.edit("camera", replace(document.project, camera=point)))

    def _change(self, label: str, **fields: Any) -> None:
        if speaker := self._document.speaker:
            self._document.edit_speaker(label, replace(speaker, **fields))

    def _add(self) -> None:
        document = self._document
        document.commit()
        project = document.project.as_scene()
        if len(project.speakers) >= MOST_SPEAKERS:
            self._shell.notice.warn(f"A scene holds {MOST_SPEAKERS} speakers at most.")
            return
        names = (f"Speaker {number}" for number in count(len(project.speakers) + 1))
        project = project.with_new_speaker(next(name for name in names if not self._is_taken(name)))
        if len(project.speakers) == 1:  # The project had no lines, so its character has no speaker yet.
            first = replace(project.speakers[0], character=project.character, mapping=project.mapping)
            project = project.with_speaker(first)
        document.edit("add speaker", project)
        document.show_scene(project.speakers[-1].id)

    def _remove(self) -> None:
        if speaker := self._document.speaker:
            project = self._document.project.without_speaker(speaker.id)
            if speaker.character and not project.speakers:  # It is no longer a scene, and keeps the character.
                project = replace(project, character=speaker.character, mapping=speaker.mapping)
            self._document.edit("remove speaker", project)

    def _is_taken(self, name: str, own: str = "") -> bool:
        return any(folded(each.name) == folded(name) for each in self._document.project.speakers if each.id != own)

    def _rename(self, id: str, name: str) -> None:
        if self._is_taken(name, id):
            self._shell.notice.warn(f"Another speaker is called {name}.")
        elif speaker := self._document.project.speaker(id):
            self._document.edit_speaker("rename speaker", replace(speaker, name=name))

    def _set_character(self) -> None:
        chosen = self.panel.character.value()
        self._show_speaker()
        if chosen == PICK:
            self._pick_character.trigger()
        elif chosen:
            self._loader.open(chosen)

    def _set_style(self) -> None:
        document, style, device = self._document, self.panel.styles.value(), self._document.device

        def habits(progress: Progress) -> Habits:
            performer = self._model.performer(device, progress)
            return performer.habits(Draw(style).within(performer.styles))

        def done(id: str, habits: Habits) -> None:
            if speaker := document.project.speaker(id):
                document.edit_speaker("speaker's style", replace(speaker, style=style, habits=habits))

        if id := document.speaker_id:
            self.styling.enqueue(id, "Changing the style", habits, partial(done, id))

    def _follow_project(self) -> None:
        if bool(self._document.project.speakers) != self._is_shown:
            self.show_dock()

    def _raise(self) -> None:
        if self._is_shown:
            (self.dock if self._document.in_scene else self._shell.docks["takes"]).raise_()

    def _show_cast(self) -> None:
        document, project = self._document, self._document.project
        problem_of = {problem.speaker: problem.sentence for problem in reversed(document.problems)}
        entries, counts = [], Counter(line.speaker for line in project.lines)
        for speaker in project.speakers:
            lines, problem = counts[speaker.id], problem_of.get(speaker.id, "")
            entries.append(ListEntry(speaker.id, speaker.name, counted(lines, "line"), problem and "warning", problem))
        self.panel.names.show_entries(entries, document.speaker_id)
        sentences = first_problems([problem.sentence for problem in document.problems])
        self.panel.problems.setText("\n".join(sentences))
        self.panel.problems.setVisible(bool(sentences))

    def _show_speaker(self) -> None:
        panel, speaker = self.panel, self._document.speaker
        for field in (panel.character, panel.styles, panel.listens, panel.place, panel.facing):
            field.setEnabled(speaker is not None)
        panel.camera.show_point(self._document.project.camera)
        if not speaker:
            return
        path = speaker.character.path if speaker.character else None
        heads: list[tuple[str, Path | None]] = [(name.capitalize(), head) for name, head in HEADS.items()]
        own = [] if path in HEADS.values() else [(path.name if path else "None", path)]
        panel.character.set_options([*own, *heads, ("From a file…", PICK)])
        panel.character.set_value(path)
        styles = dict.fromkeys(filter(None, (*self._generator.offered, speaker.style)))
        panel.styles.set_options([("As last used", None), *((title(style), style) for style in styles)])
        panel.styles.set_value(speaker.style)
        panel.listens.setChecked(speaker.listens)
        panel.place.show_point(speaker.place)
        panel.facing.show_value(speaker.facing)
