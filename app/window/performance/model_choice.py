"""The status bar's choice of the model, and of the device that runs it."""

from pathlib import Path

from PySide6.QtCore import QObject

from ....engine.errors import LipwrightError, explain
from ....engine.models.description import model_file, shipped_models, styles
from ....widgets.dialogs.files import pick_file
from ....widgets.parts import Text
from ....widgets.status import StatusChoice
from ..shell import Shell
from .model_cache import ModelCache

TIPS: dict[object, str] = {
    "compact": "The default: the fastest, and the most like real faces",
    "wav2vec2": "Self-Diffuser's own encoder. It is far slower, and downloads 380 MB, once.",
    "formant": "The Audio2Face paper's network, whose styles are emotional states",
}


class ModelChoice(QObject):
    def __init__(self, shell: Shell, model: ModelCache) -> None:
        super().__init__(shell)
        self._shell, self._document = shell, shell.document
        self._document.model = model.name = self._remembered() or model.name
        self.model = StatusChoice("Model", "The model that generates new takes")
        self.device = StatusChoice("Device", "Where the model runs. If the GPU fails, the CPU is used.")
        for choice in (self.model, self.device):
            shell.add_status(Text(choice.accessibleName(), "muted"))
            shell.add_status(choice)
        self.model.activated.connect(lambda: self.choose(self.model.value() or self._browse()))
        self.device.activated.connect(lambda: setattr(self._document, "device", self.device.value()))
        events = self._document.events
        shell.follow(self._show, events.model, events.device, events.devices)

    def choose(self, model: str | Path | None) -> None:
        try:
            if model and styles(model):
                if model == self._document.model:  # Training may have written its file again, with other styles.
                    self._document.events.model.emit(model, model)
                self._document.model = model
                self._shell.settings.setValue("model", str(model))
        except (LipwrightError, OSError) as error:
            self._shell.notice.warn(explain(error))
        self._show()

    def _remembered(self) -> str | Path | None:
        name = str(self._shell.settings.value("model", ""))
        try:
            styles(name)
        except (LipwrightError, OSError):
            return None
        return Path(name) if Path(name).suffix else model_file(name).stem

    def _browse(self) -> Path | None:
        return pick_file(self._shell, self._document.folder or Path.home(), "Open a model", "Models (*.safetensors)")

    def _show(self) -> None:
        model, device, devices = self._document.model, self._document.device, self._document.devices
        models: dict[str | Path | None, str] = {name: name.capitalize() for name in shipped_models()}
        if isinstance(model, Path):
            models[model] = model.stem
        self.model.offer(models | {None: "From a file…"}, model)
        self.model.set_tips(TIPS.get(name, "A model that you trained") for name in (*models, None))
        titles = {"auto": "Automatic"} | {name: name.upper() for name in (*devices.available, "cpu")}
        if devices.in_use and devices.in_use != device:
            titles[device] = f"{titles[device]}, on {devices.in_use.upper()}"
        self.device.offer(titles, device)
