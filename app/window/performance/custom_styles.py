"""Making a style from a performance, opening a style's file, and blending styles."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from ....engine.audio import RECORDING_EXTENSIONS
from ....engine.models.styling.choice import AnyStyle, Blend
from ....engine.models.styling.file import EXTENSION, FittedStyle, load_style
from ....engine.progress import Progress
from ....widgets.dialogs.blend import BlendDialog
from ....widgets.dialogs.files import documents, pick_destination, pick_file, pick_files
from ....widgets.panels.takes import TakesPanel
from ..shell import Shell
from ..worker import Worker
from .model_cache import ModelCache
from .take_generator import TakeGenerator

PERFORMANCES = "Videos, takes and their sound (*.csv *.json *.take *{})".format(" *".join(sorted(RECORDING_EXTENSIONS)))


class CustomStyles(QObject):
    def __init__(self, shell: Shell, take_generator: TakeGenerator, model: ModelCache, panel: TakesPanel) -> None:
        super().__init__(shell)
        self.fitting, self.opening = shell.watch(Worker(self)), shell.watch(Worker(self))
        self._shell, self._document, self._take_generator, self._model = shell, shell.document, take_generator, model
        self._dialog: BlendDialog | None = None
        action = partial(shell.action, "Direct")
        panel.more.addAction(action("&Make a style from a performance…", self._pick_performance))
        panel.more.addAction(action("&Open a style…", self._pick_style))
        panel.more.addAction(action("B&lend styles…", self._show_blend))
        shell.menus["Direct"].addSeparator()

    def open(self, paths: list[Path]) -> None:
        """Load style files, and apply the last one to the current line."""
        self.opening.start("Opening the style", lambda _: list(map(load_style, paths)), self._adopt)

    def _pick_style(self) -> None:
        if path := pick_file(self._shell, self._folder, "Open a style", f"Styles (*{EXTENSION})"):
            self.open([path])

    def _pick_performance(self) -> None:
        paths = pick_files(self._shell, self._folder, "Make a style from one speaker's performances", PERFORMANCES)
        if paths and (output := pick_destination(self._shell, paths[0].with_suffix(EXTENSION), "Save the style")):
            work = partial(self._fit, paths, output, self._document.device)
            self.fitting.start(f"Fitting {output.stem}", work, self._adopt)

    def _fit(self, paths: list[Path], output: Path, device: str, progress: Progress) -> list[FittedStyle]:
        from ....engine.jobs.fit import fit_with

        return [fit_with(partial(self._model.performer, device), paths, output, progress)]

    def _adopt(self, styles: list[FittedStyle]) -> None:
        self._take_generator.offer(styles)
        self._choose(styles[-1])

    def _show_blend(self) -> None:
        if self._dialog:
            self._dialog.close()
        offered = {style: text for style, text in self._take_generator.offered.items() if not isinstance(style, Blend)}
        dialog = self._dialog = BlendDialog(self._shell, offered, self._take_generator.draw.style)
        dialog.blended.connect(self._choose)
        dialog.finished.connect(lambda: setattr(self, "_dialog", None))
        self._shell.closing.connect(dialog.close)
        dialog.show()

    def _choose(self, style: AnyStyle) -> None:
        self._take_generator.revise("style", style=style)

    @property
    def _folder(self) -> Path:
        return self._document.folder or documents()
