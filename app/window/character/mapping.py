"""The mapping editor, which takes the place of the side panels while it is open."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt

from ....assets import ASSETS
from ....widgets.dialogs.files import documents, pick_destination, pick_file
from ....widgets.panels.mapping import MappingEditor
from ..document import Preview
from ..shell import Shell
from .loader import CharacterLoader

EDITOR_WIDTH = 560


class MappingMode(QObject):
    def __init__(self, shell: Shell, loader: CharacterLoader) -> None:
        super().__init__(shell)
        self._shell, self._document, self._loader = shell, shell.document, loader
        mapped = partial(shell.action, "Character", enabled=lambda: loader.has_mapping)
        self.edit = mapped(
            "Edit &mapping", self._toggle, "Ctrl+M", "mapping", "See and correct which of the character's shapes move",
            "Mapping", checkable=True,
        )  # fmt: skip
        self.load = mapped("&Load mapping…", self._pick_mapping, short="Load…")
        self.save = mapped(
            "&Save mapping…", self._save_mapping, short="Save…", tip="Save the mapping, for other projects and commands"
        )
        self.reset = mapped(
            "&Reset mapping",
            partial(loader.remap, "reset mapping", None),
            short="Reset",
            tip="Go back to the automatic mapping",
        )
        self.done = shell.action(None, "Done", partial(self.edit.setChecked, False), tip="Close the mapping editor")

        self.editor = MappingEditor([self.load, self.save, self.reset], self.done)
        self.dock = shell.add_dock("mapping", "Mapping", self.editor, Qt.DockWidgetArea.RightDockWidgetArea)
        shell.panels_menu.removeAction(self.dock.toggleViewAction())
        self.dock.setFeatures(self.dock.DockWidgetFeature.NoDockWidgetFeatures)
        self.dock.hide()
        self._layout = shell.saveState()
        self._opened_for: object = None
        """The character that opened the editor by having no mouth."""

        self.editor.edited.connect(loader.remap)
        self.editor.previewed.connect(self._preview)
        loader.found_no_mouth.connect(self._open_for_character)
        self._document.events.project.connect(self._show_mapping, max_args=0)
        self._document.events.speaker.connect(self._show_mapping, max_args=0)
        self._document.events.puppet.connect(self._show_puppet, max_args=0)
        shell.closing.connect(partial(self.edit.setChecked, False))

    def _toggle(self, shown: bool) -> None:
        """Show the editor in place of the side panels, or restore them."""
        shell = self._shell
        if shown:
            self._layout = shell.saveState()
            for dock in shell.docks.values():
                if shell.dockWidgetArea(dock) != Qt.DockWidgetArea.BottomDockWidgetArea:
                    dock.setVisible(dock is self.dock)
            shell.resizeDocks([self.dock], [EDITOR_WIDTH], Qt.Orientation.Horizontal)
            self._show_puppet()
            self.editor.preview_channel()
        else:
            self._opened_for = None
            self.dock.hide()
            shell.restoreState(self._layout)
            self._document.preview = None
            if central := shell.centralWidget():
                central.setFocus()

    def _open_for_character(self) -> None:
        if self._opened_for or not self.edit.isChecked():
            self._opened_for = self._document.owner.character
        self.edit.setChecked(True)

    def _preview(self, name: str, amount: float, is_shape: bool) -> None:
        if self.edit.isChecked():
            self._document.preview = Preview(name, amount, is_shape)

    def _show_mapping(self) -> None:
        if not self.edit.isChecked():
            return
        if not (mapping := self._loader.mapping):  # The character is not open, and the editor holds another's mapping.
            self.edit.setChecked(False)
        elif puppet := self._document.puppet:
            self.editor.show_mapping(puppet.source_character, mapping.limited_to(puppet.character))

    def _show_puppet(self) -> None:
        self._show_mapping()
        if puppet := self._document.puppet:
            self.editor.show_summary(puppet.account())
            if puppet.speaks:
                self._shell.notice.withdraw("mouth")
                if self._opened_for not in (None, self._document.owner.character):
                    self.edit.setChecked(False)

    def _pick_mapping(self) -> None:
        if path := pick_file(self._shell, self._mapping_path().parent, "Load a mapping", "Mappings (*.json)"):
            self._loader.load_mapping(path)

    def _save_mapping(self) -> None:
        if path := pick_destination(self._shell, self._mapping_path(), "Save the mapping"):
            self._loader.save_mapping(path)

    def _mapping_path(self) -> Path:
        character = self._document.owner.character
        if character is None or character.path.is_relative_to(ASSETS):
            return (self._document.folder or documents()) / "head.mapping.json"
        return character.path.with_name(f"{character.path.stem}.mapping.json")
