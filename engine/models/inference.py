"""A model on a device: encoding recordings, and sampling the learned part of a take."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from ..audio.recording import Recording
from ..errors import LipwrightError
from ..face.channels import COLUMN, SHAPES
from ..face.reference import gap_terms, lip_gap
from ..face.take import Take
from ..layers.habits import Habits
from ..layers.noise import SeededNoise
from ..progress import Progress, silently
from .description import style_index
from .devices import choose_device, is_out_of_memory
from .draw import Draw
from .lip_limits import limited
from .phones import PHONES
from .speech import Speech, encode_recording, encode_stream
from .speech_model import Held, SpeechModel
from .styling.choice import AnyStyle
from .styling.mixer import StyleMixer

Result = TypeVar("Result")

CONTEXT, CROSSFADE = 50, 6
"""Frames in inpainting: the fixed context on each side of a range, and the crossfade inside it."""


class Inference:
    """A model on a device. `load` is called again if a GPU fails, and `model_id` names the model in takes."""

    def __init__(
        self,
        load: Callable[[], SpeechModel],
        model_id: str,
        device: str = "auto",
        encoder: Path | None = None,
        progress: Progress = silently,
    ) -> None:
        self._load, self._device, self._is_auto = load, choose_device(device), device == "auto"
        self._model, self.model_id, self._encoder_folder = load(), model_id, encoder
        self._front_end = self._model.front_end(encoder, progress)
        self.styles, self.consumes = self._model.styles, self._model.consumes
        self.style_mixer = StyleMixer(self.styles[0].name, model_id, self._likeliest)
        self._with_fallback(self._move_to_device)

    @property
    def device(self) -> str:
        """The device in use: "cuda", "mps" or "cpu". It becomes "cpu" after a GPU fails."""
        return self._device.type

    @property
    def is_light(self) -> bool:
        """Whether the model is quick on one CPU core, so that several threads can usefully run it at once."""
        return self.device == "cpu" and self._model.is_light

    def listen(self, recording: Recording, progress: Progress = silently) -> Speech:
        """Encode a recording from `load_recording`. This is the slow step, and its result serves every style and seed.

        Args:
            recording: The audio.
            progress: Called with a task's name and the fraction done. It may raise `CancelledError` to stop.

        Returns:
            The `Speech` to pass to `perform` or `generate`, with this same model.
        """
        samples, duration = torch.from_numpy(recording.samples), recording.duration
        return self._with_fallback(lambda: encode_recording(self._model, self._features, samples, duration, progress))

    def listen_live(self, samples: np.ndarray, frames: int) -> Speech:
        """Encode the last `frames` frames of a stream into `Speech`, from its recent 16 kHz samples in whole frames."""
        return self._with_fallback(
            lambda: encode_stream(self._model, self._features, torch.from_numpy(samples), frames)
        )

    def sample(self, speech: Speech, draw: Draw, progress: Progress = silently) -> Take:
        """Sample a take with only the learned channels: the mouth, small brow motion, visemes, loudness and effort.

        `speech` comes from `listen`. Raises `LipwrightError` if the draw's style or steps are invalid.
        """
        return self.sample_styles(speech, draw, [draw.style], progress)[0]

    def sample_styles(
        self, speech: Speech, draw: Draw, styles: Sequence[AnyStyle | None], progress: Progress = silently
    ) -> list[Take]:
        """Return what `sample` would for each of `styles` in place of the draw's own, computed as one batch."""
        first = speech.resting_take()
        takes = [first, *(replace(first, values=first.values.copy()) for _ in styles[1:])]
        sampling = partial(self._sample, speech.conditioning, draw, styles, SeededNoise.of(first, draw.seed), progress)
        for take, weights in zip(takes, self._with_fallback(sampling), strict=True):
            inside = weights[speech.inside]
            take.values[:, : len(SHAPES)] = limited(inside, speech.phones) if speech.transcript else inside
        return takes

    def emotion_offsets(self, speech: Speech, draw: Draw) -> dict[str, np.ndarray]:
        """Return the (T, SHAPES) offset that each of the model's learned emotions adds to a take, by name."""
        style = [self.style_mixer.base(draw.style)]
        changes = self._with_fallback(
            lambda: self._model.emotion_offsets(speech.conditioning.to(self._device), self._subjects(style))
        )
        return {name: change[speech.inside] for name, change in changes.items()}

    def habits(self, draw: Draw) -> Habits:
        """Return the habits of the draw's style, which shape the procedural motion."""
        return self.style_mixer.habits(draw.style)

    def inpaint(self, speech: Speech, take: Take, free: np.ndarray, draw: Draw, progress: Progress = silently) -> Take:
        """Return a take from `sample` with the frames in the (T,) mask `free` sampled again, and the rest unchanged."""
        if not free.any():
            return take
        first, last = np.flatnonzero(free)[[0, -1]]
        span = slice(max(first - CONTEXT, 0), min(last + 1 + CONTEXT, len(take)))
        conditioning, before = speech.conditioning[:, speech.inside][:, span], take.values[span, : len(SHAPES)]
        noise = SeededNoise.of(speech.during(span).resting_take(), draw.seed)
        held = Held(torch.from_numpy(before)[None], torch.from_numpy(~free[span])[None, :, None])
        (drawn,) = self._with_fallback(partial(self._sample, conditioning, draw, [draw.style], noise, progress, held))
        drawn = limited(drawn, speech.phones[span]) if speech.transcript else drawn
        values = take.values.copy()
        values[span, : len(SHAPES)] += eased(free[span])[:, None] * (drawn - before)
        return replace(take, values=values)

    def _sample(
        self,
        conditioning: Tensor,
        draw: Draw,
        styles: Sequence[AnyStyle | None],
        noise: SeededNoise,
        progress: Progress,
        held: Held | None = None,
    ) -> list[np.ndarray]:
        """Sample (T, SHAPES) weights for each style."""

        def sample(names: list[str]) -> list[np.ndarray]:
            drawn = self._model.sample(
                conditioning.to(self._device), self._subjects(names), draw, noise, progress, held
            )
            return list(map(uncrossed, drawn))

        return self.style_mixer.styled(styles, sample, conditioning[0, :, : len(PHONES)].numpy(), progress)

    def _likeliest(self, recording: Recording, progress: Progress) -> tuple[Take, np.ndarray]:
        speech = self.listen(recording, progress)
        return self.sample(speech, Draw(steps=1, variation=0), progress), speech.phones

    def _subjects(self, styles: Sequence[str]) -> Tensor:
        return self._model.subjects.weight[[style_index(self.styles, style) for style in styles]]

    def _move_to_device(self) -> None:
        self._model.to(self._device)
        self._features = self._front_end(self._device)

    def _with_fallback(self, work: Callable[[], Result]) -> Result:
        with torch.no_grad():
            try:
                return work()
            except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
                if self.device == "cpu":
                    raise
                if not self._is_auto and not is_out_of_memory(error):
                    cause = str(error).strip().partition("\n")[0].rstrip(".")
                    raise LipwrightError(f"The device '{self.device}' failed ({cause}): choose auto or cpu.") from error
            # A GPU that has failed may not give its weights back.
            self._device, self._model = torch.device("cpu"), self._load()
            self._front_end = self._model.front_end(self._encoder_folder, silently)
            self._move_to_device()
            return work()


def uncrossed(weights: np.ndarray) -> np.ndarray:
    """Open the jaw until the lips only touch, wherever a high variation has made them cross."""
    jaw = COLUMN["jawOpen"]
    weights[:, jaw] -= np.minimum(lip_gap(weights), 0) / gap_terms()[1:][jaw]
    return weights


def eased(free: np.ndarray) -> np.ndarray:
    """Return (T,) weights that are 0 on fixed frames and rise smoothly to 1 within `CROSSFADE` frames of them."""
    fixed = np.r_[-np.inf, np.flatnonzero(~free), np.inf]
    frames = np.arange(len(free))
    after = np.searchsorted(fixed, frames)
    distance = np.minimum(fixed[after] - frames, frames - fixed[after - 1])
    return np.sin(np.minimum(distance / CROSSFADE, 1) * np.pi / 2) ** 2
