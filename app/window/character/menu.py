"""Choosing the character: one from a file, or a built-in head."""

from functools import partial

from PySide6.QtCore import QObject

from ....assets import HEADS
from ....widgets.dialogs.files import documents, pick_file
from ..shell import Shell
from .loader import CharacterLoader

KINDS = "Characters (*.glb *.gltf *.vrm *.fbx *.obj *.ply *.stl)"


class CharacterMenu(QObject):
    def __init__(self, shell: Shell, loader: CharacterLoader) -> None:
        super().__init__(shell)
        self._shell, self._loader = shell, loader
        self.open = shell.action(
            "Character", "&Open character…", self._pick, "Ctrl+Shift+O", "character",
            "Open your own character: GLB, glTF, VRM, FBX or OBJ", "Character",
        )  # fmt: skip
        heads = shell.menus["Character"].addMenu("&Built-in heads")
        for name, path in HEADS.items():
            heads.addAction(shell.action(None, name.capitalize(), partial(loader.open, path)))
        shell.menus["Character"].addSeparator()

    def _pick(self) -> None:
        if path := pick_file(self._shell, self._shell.document.folder or documents(), "Open a character", KINDS):
            self._loader.open(path)
