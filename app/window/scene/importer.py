"""Makes a scene from a production's files, updates it from a changed cut, or copies it into another language."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from ....engine.progress import Progress
from ....engine.project import Project
from ....widgets.dialogs.files import documents, pick_file, pick_folder
from ....widgets.parts import ask, first_problems
from ..files.project_controller import ProjectController
from ..performance.model_cache import ModelCache
from ..shell import Shell
from ..worker import Worker

UPDATE, TRANSLATE, NEW = "Update this scene", "Copy in another language", "New scene"
TITLE = "Import a sheet, subtitles, a cut or a long recording"


class SceneImporter(QObject):
    def __init__(self, shell: Shell, controller: ProjectController, model: ModelCache) -> None:
        super().__init__(shell)
        self.updating = shell.watch(Worker(self))
        self._shell, self._document, self._controller, self._model = shell, shell.document, controller, model
        action = partial(shell.action, "Scene", enabled=lambda: True)
        shell.menus["Scene"].addSeparator()
        action("&Import a file…", partial(self._pick, False), tip=TITLE)
        action("Import a &folder of recordings…", partial(self._pick, True))
        self._document.replaced.connect(self.updating.drop)

    def open(self, source: Path) -> None:
        """Import a source. If a scene is open, ask whether to update it, translate it or make a new one."""
        document = self._document
        answer: str | None = NEW
        if document.project.speakers and document.project.lines:
            answer = ask(self._shell, f"How do you want to import {source.name}?", UPDATE, TRANSLATE, NEW)
        document.commit()
        skipped: list[str] = []
        if answer == UPDATE:
            self._update(source)
        elif answer:
            work = partial(self._imported, source, document.project if answer == TRANSLATE else None, True, skipped)
            self._controller.create(f"Importing {source.name}", work, partial(self._report, skipped))

    def _pick(self, folder: bool) -> None:
        shell, start = self._shell, self._document.folder or documents()
        path = (
            pick_folder(shell, start, "Import recordings") if folder else pick_file(shell, start, TITLE, "Anything (*)")
        )
        if path:
            self.open(path)

    def _update(self, source: Path) -> None:
        document, before, skipped = self._document, self._document.project, list[str]()

        def done(project: Project) -> None:
            from ....engine.jobs.scene_import.placement import changes

            document.commit()
            if document.project is not before:  # It was edited meanwhile, and those edits must stay.
                self._update(source)
                return
            document.edit("update scene", project)
            document.show_scene()
            self._shell.hint(changes(before, project))
            self._report(skipped)

        self.updating.start(f"Importing {source.name}", partial(self._imported, source, before, False, skipped), done)

    def _imported(
        self, source: Path, earlier: Project | None, is_copy: bool, skipped: list[str], progress: Progress
    ) -> Project:
        from ....engine.jobs.scene import import_scene

        performer = partial(self._model.performer, self._document.device)
        project, sentences = import_scene(
            source, earlier, translation=is_copy and earlier is not None, performer=performer, progress=progress
        )
        skipped += sentences
        return project

    def _report(self, skipped: list[str]) -> None:
        if skipped:
            self._shell.notice.warn(" ".join(first_problems(skipped)))
