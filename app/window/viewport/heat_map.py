"""Keeps a heat map of the performances that are compared."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from ....engine.progress import Progress
from ....engine.renderer.look import Look
from ....widgets.viewport import HeatMap
from ..shell import Shell
from ..worker import Worker

if TYPE_CHECKING:
    from ....engine.face.puppet import Puppet
    from ....engine.layers.variant_curves import VariantCurves

SMALLEST_SCALE = 0.5
"""Millimetres. The scale never ends below this, so that tiny differences do not look large."""


class HeatMapController(QObject):
    measured = Signal(object)

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.map: HeatMap | None = None
        self._document, self._worker = shell.document, shell.watch(Worker(self))
        self._subject: tuple[Puppet | None, list[VariantCurves]] = (None, [])
        shell.follow(self._follow, shell.document.events.compared, shell.document.events.puppet)

    def _follow(self) -> None:
        puppet, performances = self._document.puppet, [variant.generated for variant in self._document.compared]
        if (puppet, performances) == self._subject:
            return
        self._subject, self.map = (puppet, performances), None
        if puppet and performances:
            self._worker.start("Comparing", partial(_measure, puppet, performances), self._measured)
        else:
            self._worker.drop()

    def _measured(self, heat_map: HeatMap) -> None:
        self.map = heat_map
        self.measured.emit(heat_map)


def _measure(puppet: Puppet, performances: list[VariantCurves], progress: Progress) -> HeatMap:
    from ....engine.face.difference import compare

    difference = compare(puppet, [generated.take for generated in performances])
    hottest = max(float(difference.distances.max()), SMALLEST_SCALE)
    look = Look("clay", difference.distances / hottest)
    return HeatMap(puppet.rest(), look, difference.diversity, hottest)
