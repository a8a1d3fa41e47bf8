"""Speech in, a take out."""

from functools import partial
from pathlib import Path

from ..audio.recording import load_recording
from ..direction import Direction
from ..face.take import Take
from ..layers.generation import generate
from ..layers.performance import Performance
from ..progress import Progress, silently
from .description import DEFAULT_MODEL, model_file, model_id
from .draw import Draw
from .inference import Inference
from .loading import load_model
from .speech import Speech
from .styling.choice import AnyStyle


class Performer(Inference):
    """A loaded model. `model` is a shipped one's name or a weights file; `encoder` a folder that holds wav2vec 2.0."""

    def __init__(
        self,
        model: str | Path = DEFAULT_MODEL,
        device: str = "auto",
        encoder: Path | None = None,
        progress: Progress = silently,
    ) -> None:
        self.model = path = model_file(model)
        self.edition = _edition(path)
        super().__init__(partial(load_model, path), model_id(path), device, encoder, progress)

    @property
    def is_outdated(self) -> bool:
        """Whether its file has been written again since it was loaded."""
        return self.model.exists() and _edition(self.model) != self.edition

    def animate(
        self,
        audio: Path | str,
        style: AnyStyle | None = None,
        seed: int = 0,
        steps: int | None = None,
        channel: int | None = None,
        progress: Progress = silently,
    ) -> Take:
        speech = self.listen(load_recording(audio, channel, progress), progress)
        return self.perform(speech, style, seed, steps, progress)

    def perform(
        self,
        speech: Speech,
        style: AnyStyle | None = None,
        seed: int = 0,
        steps: int | None = None,
        progress: Progress = silently,
        direction: Direction | None = None,
    ) -> Take:
        direction = direction or Direction()
        return Performance(generate(self, speech, Draw(style, seed, steps), direction, progress), direction).baked()


def _edition(path: Path) -> tuple[Path, int]:
    return path, path.stat().st_mtime_ns
