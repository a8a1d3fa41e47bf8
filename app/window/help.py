"""The Help menu: the tutorial and the manual, which need no network, the keys, and the version."""

from functools import cached_property, partial
from importlib.metadata import version

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from ...assets import ASSETS
from ...engine.errors import explain
from ...widgets.dialogs.files import documents, pick_destination
from ...widgets.dialogs.keys import KeysDialog
from ...widgets.dialogs.manual import ManualDialog
from ..blender import FILE_NAME, write_addon
from .shell import Shell

DOCS = ASSETS.resolve().parent / "docs"
FIRST_PAGES = ("tutorial", "window", "timeline", "viewport", "directing", "projects", "characters", "export")
"""The first pages of the contents. The others follow in alphabetical order."""
ABOUT = """Lipwright {version}
Lip-sync authoring for 3D characters.

Free software under the Apache License 2.0. It uses Qt under the LGPL 3.
The file NOTICE, which comes with it, credits the data and the assets."""


class Help(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell = shell
        action = partial(shell.action, "Help")
        self.tutorial = action(
            "&Tutorial", partial(self._read, "tutorial"), "F1", tip="Animate your first line in ten minutes"
        )
        action("&Manual", partial(self._read, "window"))
        action("&Keyboard shortcuts", self._show_keys, "?")
        action("Save the &Blender add-on…", self._save_addon, tip="Animate characters from inside Blender")
        shell.menus["Help"].addSeparator()
        action("&About Lipwright", self._show_about)

    @cached_property
    def manual(self) -> ManualDialog:
        first = [DOCS / f"{name}.md" for name in FIRST_PAGES]
        dialog = ManualDialog(first + sorted(set(DOCS.glob("*.md")) - set(first)))
        self._shell.closing.connect(dialog.close)
        return dialog

    def _read(self, page: str) -> None:
        self.manual.turn_to(DOCS / f"{page}.md")
        self.manual.show()
        self.manual.activateWindow()

    def _show_keys(self) -> None:
        groups = {name: keys for name, menu in self._shell.menus.items() if (keys := _keys_in(menu))}
        KeysDialog(self._shell, groups).open()

    def _save_addon(self) -> None:
        if not (path := pick_destination(self._shell, documents() / FILE_NAME, "Save the Blender add-on")):
            return
        try:
            write_addon(path)
        except OSError as error:
            self._shell.notice.warn(explain(error))
        else:
            self._read("blender")

    def _show_about(self) -> None:
        QMessageBox.about(self._shell, "About Lipwright", ABOUT.format(version=version("lipwright")))


def _keys_in(menu: QMenu) -> dict[str, str]:
    return {
        action.text().replace("&", "").rstrip("…"): action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        for action in menu.actions()
        if not action.shortcut().isEmpty()
    }
