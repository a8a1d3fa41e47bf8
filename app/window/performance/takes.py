"""The Takes panel and its commands: styles, takes, comparing, the selection and pins."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Qt

from ....engine.layers.generation import PARTS
from ....engine.models.styling.choice import title
from ....engine.project import Variant
from ....widgets.dialogs.compare import CompareDialog
from ....widgets.name_list import ListEntry
from ....widgets.panels.takes import TakesPanel
from ..document import MOST_COMPARED
from ..shell import Shell
from .take_generator import TakeGenerator


def _describe(variant: Variant) -> str:
    draw = variant.draw
    return title(draw.style) + ("" if draw.variation == 1 else f" at {draw.variation:g}")


def _tip(variant: Variant) -> str:
    model = f", model {variant.model}" if variant.model else ""
    steered = ", follows a transcript" if variant.transcript else ""
    return f"{variant.name}: {_describe(variant)}, seed {variant.draw.seed}{steered}{model}"


class Takes(QObject):
    def __init__(self, shell: Shell, take_generator: TakeGenerator) -> None:
        super().__init__(shell)
        self._shell, self._document, self._take_generator = shell, shell.document, take_generator
        self._add_actions()
        panel = self.panel = TakesPanel(
            PARTS, resample=self.resample, compare=self.compare, remove=self.remove,
            resample_selection=self.resample_selection, pin=self.pin,
        )  # fmt: skip
        shell.add_dock("takes", "Takes", panel, Qt.DockWidgetArea.LeftDockWidgetArea)
        panel.takes.addActions([shell.action(None, "Rename", panel.takes.rename), self.star, self.remove])

        panel.style_chosen.connect(lambda style: take_generator.revise("style", style=style))
        panel.variation_chosen.connect(lambda variation: take_generator.revise("variation", variation=variation))
        panel.seed_chosen.connect(lambda seed: take_generator.revise("seed", seed=seed))
        panel.takes.chosen.connect(take_generator.choose)
        panel.takes.renamed.connect(self._rename)
        panel.takes.badge_clicked.connect(self._star)
        panel.takes.removal_wanted.connect(self.remove.trigger)
        take_generator.draw_changed.connect(self._show_takes)
        events = self._document.events
        shell.follow(self._show_takes, events.line, events.live)
        shell.follow(lambda: panel.show_selection(bool(self._document.selection)), events.selection)

    def _add_actions(self) -> None:
        document, take_generator, menu = self._document, self._take_generator, self._shell.menus["Direct"]
        action = partial(self._shell.action, "Direct", enabled=lambda: document.variant)
        self.resample = action("&Resample", take_generator.resample, "R", "resample", "Generate a new take of the line")
        action("Next &style", partial(take_generator.step_style, 1), "S")
        action("Previous style", partial(take_generator.step_style, -1), "Shift+S")
        menu.addSeparator()
        action("Next &take", partial(self._step, 1), "V")
        action("Previous take", partial(self._step, -1), "Shift+V")
        self.star = action("St&ar or unstar the take", self._star, "*", tip="Mark the take as approved")
        self.remove = action(
            "&Delete the take", self._remove, picture="remove",
            enabled=lambda: document.line and len(document.line.variants) > 1,
        )  # fmt: skip
        self.compare = action(
            "&Compare…", self._pick_compared, "Shift+C", "compare", "See takes or styles side by side", "Compare"
        )
        menu.addSeparator()
        ranged = partial(action, enabled=lambda: document.variant and document.selection)
        self.resample_selection = ranged(
            "Resample the s&election", self._resample_selection, "Shift+R",
            tip="Generate only the selection again. Nothing outside it changes.", short="Resample selection",
        )  # fmt: skip
        self._shell.selection_actions += [
            self._shell.action(
                None,
                f"Resample the {name.lower()}",
                partial(self._resample_selection, part),
                enabled=self.resample_selection.isEnabled,
            )
            for part, name in PARTS.items()
        ]
        self.pin = action(
            "&Pin or unpin the pose", self._pin, "P", "pin", "Pin this pose, so that every resample keeps it"
        )
        for held in (self.resample, self.resample_selection, self.pin):
            held.setAutoRepeat(False)
        menu.addSeparator()

    def _step(self, step: int) -> None:
        if line := self._document.line:
            ids: list[str | None] = [variant.id for variant in line.variants]
            self._take_generator.choose(line.variants[(ids.index(line.chosen) + step) % len(ids)].id)

    def _rename(self, id: str, name: str) -> None:
        if (line := self._document.line) and (variant := self._variant(id)):
            self._document.edit_line("rename take", line.with_variant(replace(variant, name=name)))

    def _star(self, id: str | None = None) -> None:
        if (line := self._document.line) and (variant := self._variant(id or line.chosen)):
            self._document.edit_line("star", line.with_variant(replace(variant, starred=not variant.starred)))

    def _remove(self) -> None:
        if (line := self._document.line) and line.chosen:
            self._document.edit_line("delete take", line.without_variant(line.chosen))

    def _variant(self, id: str | None) -> Variant | None:
        variants = self._document.line.variants if self._document.line else ()
        return next((variant for variant in variants if variant.id == id), None)

    def _resample_selection(self, part: str | None = None) -> None:
        self._take_generator.resample_selection(part or self.panel.part.value(), self.panel.selection_style.value())

    def _pin(self) -> None:
        document, direction = self._document, self._document.direction
        if document.variant:
            pin = document.variant.generated.pin(document.now)
            near = max(0.5 / document.rate, 0.5 / document.variant.generated.rate) + 1e-6
            if here := next((other for other in direction.pins if abs(other.time - document.now) <= near), None):
                document.direct("unpin", direction.without_event(here))
            else:
                document.direct("pin", direction.with_event(pin))

    def _pick_compared(self) -> None:
        if not (line := self._document.line):
            return
        starred = [variant for variant in line.variants if variant.starred]
        offered = self._document.compared or (starred if starred[1:] else line.variants[-4:])
        ticked = [variant.id if self._variant(variant.id) else variant.draw.style for variant in offered]
        styles = {
            style: text
            for style, text in self._take_generator.offered.items()
            if style != self._take_generator.draw.style
        }
        takes = {variant.id: f"{variant.name} ({_describe(variant)})" for variant in line.variants}
        ticked = ticked[:MOST_COMPARED] if ticked[1:] else [*ticked, *list(styles)[:3]]
        dialog = CompareDialog(self._shell, takes, styles, ticked, MOST_COMPARED)
        dialog.accepted.connect(lambda: self._take_generator.compare(*dialog.ticked()))
        dialog.open()

    def _show_takes(self) -> None:
        line = None if self._document.live else self._document.line
        self.panel.setEnabled(bool(self._document.live or (line and line.variants)))
        self.panel.show_styles(self._take_generator.offered)
        self.panel.show_draw(self._take_generator.draw)
        entries = [
            ListEntry(
                variant.id, variant.name, _describe(variant), "starred" if variant.starred else "star", _tip(variant)
            )
            for variant in (line.variants if line else ())
        ]
        self.panel.takes.show_entries(entries, line.chosen if line else None)
