"""The public interface to a speech model."""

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
    """A loaded speech model, which generates takes from audio. Loading is slow, so keep one for many takes.

    Args:
        model: The name of a shipped model, or the path of a weights file from `lipwright train`.
        device: "auto", "cuda", "mps" or "cpu". "auto" chooses the fastest, and falls back to the CPU if a GPU fails.
        encoder: A folder with wav2vec 2.0's weights, for a model that needs them. By default they come from the folder
            that LIPWRIGHT_ENCODER names, or are downloaded once.
        progress: Called with a task's name and the fraction done. It may raise `CancelledError` to stop.

    Attributes:
        styles: The model's styles, the default first. Each has a `name` and a `description`.
        model_id: The model's name and checksum, as takes record them.

    Raises:
        LipwrightError: The model or its encoder is missing or damaged, or the device is not available.
    """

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
        """Whether the weights file has changed since it was loaded."""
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
        """Generate a take from a file, by `load_recording`, `listen` and `perform`.

        Args:
            audio: The path of an audio file, or of a video with sound.
            style, seed, steps, progress: As for `perform`.
            channel: The audio channel to use, counting from 1. By default the channels are mixed.

        Returns:
            The take, as from `perform`.

        Raises:
            LipwrightError: The audio cannot be read, or the channel, the style or the steps are invalid.
        """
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
        """Generate a take from encoded speech.

        Args:
            speech: The result of `listen`.
            style: The name of one of `styles`, a style from `load_style`, or a `blend`. None is the default style.
            seed: The random seed. The same arguments give the same take.
            steps: The number of diffusion steps, from 1 to 1000. None is 2. The formant model ignores it.
            progress: Called with a task's name and the fraction done. It may raise `CancelledError` to stop.
            direction: Emotions and other edits to apply.

        Returns:
            Every channel at 50 frames a second, including blinks, gaze and head motion. Pass it to `export`.

        Raises:
            LipwrightError: The model has no such style, or the steps are out of range.
        """
        direction = direction or Direction()
        return Performance(generate(self, speech, Draw(style, seed, steps), direction, progress), direction).baked()


def _edition(path: Path) -> tuple[Path, int]:
    return path, path.stat().st_mtime_ns
