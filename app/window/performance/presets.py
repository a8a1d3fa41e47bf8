"""The user's saved mixes of emotions."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from ....engine.direction.presets import delete_preset, load_presets, save_preset
from ....engine.errors import LipwrightError, explain
from ....widgets.parts import Choice, ask, ask_text
from ..shell import Shell

NEUTRAL = "Neutral"
Mix = dict[str, float]


class Presets(QObject):
    def __init__(self, shell: Shell, apply: Callable[[Mix], None]) -> None:
        super().__init__(shell)
        self._shell, self._apply = shell, apply
        self._mixes: list[tuple[str, Mix]] = [(NEUTRAL, {})]
        self._mix: Mix = {}
        self.save = shell.action(None, "Save this mix as a preset", self._save, picture="save")
        self.delete = shell.action(None, "Delete this preset", self._delete, picture="remove")

    def attach(self, choice: Choice) -> None:
        self._choice = choice
        choice.activated.connect(lambda: self._apply(choice.value()))
        self._reload()

    def show_mix(self, mix: Mix) -> None:
        """Select the preset that matches the sliders, if any."""
        self._mix, places = mix, [place for place, (_, saved) in enumerate(self._mixes) if saved == mix]
        if self._choice.currentIndex() not in places:
            self._choice.setCurrentIndex(places[0] if places else -1)
        self.save.setEnabled(bool(mix))
        self.delete.setEnabled(self._choice.currentIndex() > 0)

    def _save(self) -> None:
        mix, name = self._mix, ask_text(self._shell, "Save a preset", "Name")

        def save() -> None:
            if name not in load_presets() or ask(self._shell, f"Replace the preset {name}?", "Replace"):
                save_preset(name, mix)

        if name:
            self._reload(after=save)

    def _delete(self) -> None:
        name = self._choice.currentText()
        if ask(self._shell, f"Delete the preset {name}?", "Delete"):
            self._reload(after=partial(delete_preset, name))

    def _reload(self, after: Callable[[], None] = lambda: None) -> None:
        try:
            after()
            self._mixes = [(NEUTRAL, {}), *sorted(load_presets().items(), key=lambda preset: preset[0].casefold())]
        except (LipwrightError, OSError) as error:
            self._shell.notice.warn(explain(error))
        self._choice.set_options(self._mixes)
        self.show_mix(self._mix)
