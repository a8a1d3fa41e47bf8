"""The menu of projects that were open lately, shared by all windows."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMenu

MOST = 10


class Recent:
    def __init__(self, settings: QSettings, menu: QMenu, open: Callable[[Path], object]) -> None:
        self.menu = menu
        self._settings, self._open = settings, open
        menu.aboutToShow.connect(self._fill)

    @property
    def paths(self) -> list[Path]:
        self._settings.sync()
        try:
            return [Path(name) for name in json.loads(str(self._settings.value("recent", "[]")))]
        except (ValueError, TypeError):
            return []

    def add(self, path: Path) -> None:
        self._keep([path, *(other for other in self.paths if other != path)])

    def _keep(self, paths: list[Path]) -> None:
        self._settings.setValue("recent", json.dumps([str(path) for path in paths[:MOST]]))

    def _fill(self) -> None:
        self.menu.clear()
        paths = self.paths
        for path in paths:
            title = f"{path.stem}\t{path.parent.name}".replace("&", "&&")
            self.menu.addAction(title, partial(self._open, path))
        self.menu.addSeparator()
        self.menu.addAction("Clear the list", partial(self._keep, [])).setEnabled(bool(paths))
